package rules_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

var (
	start   = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	widgets = object.Resource{
		Group: "example.test", Version: "v1", Plural: "widgets", Kind: "Widget", Namespaced: true, HasStatus: true,
	}
	gadgets = object.Resource{Group: "example.test", Version: "v1", Plural: "gadgets", Kind: "Gadget", Namespaced: true}
)

// story maps seconds to what is written then, as YAML. "-" before an object deletes it.
// An object is in the namespace shop, an hour old, and has its kind and name for a UID, unless it says otherwise.
type story map[float64][]string

func (s story) history(t *testing.T) replay.History {
	t.Helper()
	history := replay.History{Start: start}
	for second, documents := range s {
		for _, document := range documents {
			document, deleted := strings.CutPrefix(document, "-")
			change := decode(t, document)
			change.At = time.Duration(second * float64(time.Second))
			if deleted {
				change.Type = watch.Deleted
			}
			history.Changes = append(history.Changes, change)
		}
	}
	slices.SortStableFunc(history.Changes, func(a, b replay.Change) int { return cmp.Compare(a.At, b.At) })
	return history
}

// parsed maps a document to its change. Stories share most of their documents, and YAML is slow.
var parsed sync.Map

func decode(t *testing.T, document string) replay.Change {
	t.Helper()
	known, found := parsed.Load(document)
	if !found {
		known, _ = parsed.LoadOrStore(document, parse(t, document))
	}
	change := known.(replay.Change)
	change.Object = change.Object.DeepCopyObject().(object.Object)
	return change
}

func parse(t *testing.T, document string) replay.Change {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(document), &fields); err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	kind, known := registry.Known(object.Kind{Name: fields["kind"].(string)})
	resource := kind.Resource
	if extra := slices.IndexFunc(extraKinds, func(r object.Resource) bool { return r.Kind == fields["kind"] }); !known {
		resource = extraKinds[extra]
	}
	fields["apiVersion"] = resource.APIVersion()
	metadata := fields["metadata"].(map[string]any)
	if metadata["creationTimestamp"] == nil {
		metadata["creationTimestamp"] = stamp(-3600)
	}
	data, _ := json.Marshal(fields)
	change, err := replay.Decode(data)
	if err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	o := change.Object
	o.SetUID(cmp.Or(o.GetUID(), types.UID(change.Kind+"/"+o.GetName())))
	if resource.Namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), "shop"))
	}
	return change
}

var extraKinds = []object.Resource{
	object.Namespaced("image.openshift.io", "imagestreams", "ImageStream"), object.Namespaced("build.openshift.io", "builds", "Build"),
	object.Namespaced("image.openshift.io", "imagestreamtags", "ImageStreamTag"), object.Namespaced("build.openshift.io", "buildconfigs", "BuildConfig"),
	object.Namespaced("kustomize.toolkit.fluxcd.io", "kustomizations", "Kustomization"), object.Namespaced("helm.toolkit.fluxcd.io", "helmreleases", "HelmRelease"),
	object.Namespaced("source.toolkit.fluxcd.io", "gitrepositories", "GitRepository"), object.Namespaced("source.toolkit.fluxcd.io", "ocirepositories", "OCIRepository"),
	object.ClusterWide(machineConfiguration, "machineconfigpools", "MachineConfigPool"), object.ClusterWide(machineConfiguration, "machineconfigs", "MachineConfig"),
	object.ClusterWide(machineConfiguration, "kubeletconfigs", "KubeletConfig"),
	widgets, gadgets, k3s.HelmChartConfigs, customKind("gateway.networking.k8s.io", "HTTPRoute"),
	{Group: "argoproj.io", Version: "v1alpha1", Plural: "rollouts", Kind: "Rollout", Namespaced: true, HasStatus: true},
	customKind("postgresql.cnpg.io", "Cluster"),
	customKind("operators.coreos.com", "CatalogSource"), customKind("operators.coreos.com", "ClusterServiceVersion"),
}

func stamp(second float64) string {
	return start.Add(time.Duration(second * float64(time.Second))).Format(time.RFC3339)
}

// scenario is a story, a question about it, and the right answer.
type scenario struct {
	name  string
	story story
	// ask is "kind/name", with its options changed by with. goals replaces both.
	ask   string
	with  func(*target.Target)
	goals func() []verdict.Goal
	once  bool
	// forbidden kinds may not be read.
	forbidden []string

	want string
	// at is the second of the answer. A wait that has none ends at 300.
	at float64
	// says must be in the message or a warning, and never must not.
	says, never string
}

func (s scenario) play(t *testing.T) answer {
	t.Helper()
	var goals []verdict.Goal
	if s.goals != nil {
		goals = s.goals()
	} else {
		kind, name, _ := strings.Cut(s.ask, "/")
		asked := named(kind, "shop", name)
		if s.with != nil {
			s.with(&asked)
		}
		goals = []verdict.Goal{asked.Goal()}
	}
	cluster := &replay.Cluster{History: s.story.history(t), Kinds: extraKinds, Forbidden: s.forbidden}
	return playPinned(t, cluster, wait.Options{Timeout: 300 * time.Second, Once: s.once, LogLines: 20}, goals...)
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if strings.HasPrefix(s.want, "waiting:") && !s.once {
				s.at = 300
			}
			a := s.play(t)
			said := a.Msg + "\n" + strings.Join(a.Warnings, "\n")
			if a.word() != s.want || a.Elapsed < s.at || a.Elapsed > s.at+0.5 || !strings.Contains(said, s.says) {
				t.Errorf("got %s at %v: %s\nwant %s at %v, saying %q", a.word(), a.Elapsed, said, s.want, s.at, s.says)
			}
			if s.never != "" && strings.Contains(said, s.never) {
				t.Errorf("%q is in: %s", s.never, said)
			}
		})
	}
}

// containers has a readiness probe, unless the image's name says otherwise.
func containers(image string) string {
	probe := ", readinessProbe: {exec: {command: [probe]}}"
	if strings.Contains(image, "unprobed") {
		probe = ""
	}
	return fmt.Sprintf("containers: [{name: app, image: %q%s}]", image, probe)
}

func template(app, image string) string {
	return fmt.Sprintf("template: {metadata: {labels: {app: %s}}, spec: {%s}}", app, containers(image))
}

// workload has the fields spec and status beside its selector and template. Its name is its label.
func workload(kind, name string, generation int, image, spec, status string) string {
	return fmt.Sprintf(
		"{kind: %s, metadata: {name: %s, generation: %d, labels: {tier: front}, annotations: {deployment.kubernetes.io/revision: '%[3]d'}}, spec: {selector: {matchLabels: {app: %[2]s}}, %[4]s, %s}, status: {%s}}",
		kind, name, generation, template(name, image), spec, status,
	)
}

func counts(observed, total, updated, available int) string {
	return fmt.Sprintf(
		"observedGeneration: %d, replicas: %d, updatedReplicas: %d, readyReplicas: %d, availableReplicas: %[4]d",
		observed, total, updated, available,
	)
}

func web(generation int, image, status string) string {
	return workload("Deployment", "web", generation, image, "replicas: 1", status)
}

func ownedBy(owner string) string {
	kind, name, _ := strings.Cut(owner, "/")
	return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, uid: %s, controller: true}]", kind, name, owner)
}

// set is the ReplicaSet "APP-REVISION".
func set(app string, revision int, image string, replicas int) string {
	return fmt.Sprintf(
		"{kind: ReplicaSet, metadata: {name: %s-%d, labels: {app: %[1]s}, annotations: {deployment.kubernetes.io/revision: '%[2]d'}, %[3]s}, spec: {replicas: %d, %s}}",
		app, revision, ownedBy("Deployment/"+app), replicas, template(app, image),
	)
}

// pod has the labels, and one container in the state.
func pod(name, owner, labels, image, state string) string {
	ready := "False"
	if strings.Contains(state, "ready: true") {
		ready = "True"
	}
	return fmt.Sprintf(
		"{kind: Pod, metadata: {name: %s, labels: {%s}, %s}, spec: {%s}, status: {phase: Running, conditions: [{type: Ready, status: '%s'}], containerStatuses: [{name: app, %s}]}}",
		name, labels, ownedBy(owner), containers(image), ready, state,
	)
}

// webPod is the pod of one of web's revisions.
func webPod(revision int, image, state string) string {
	return pod(
		fmt.Sprintf("web-%d-a", revision), fmt.Sprintf("ReplicaSet/web-%d", revision),
		fmt.Sprintf("app: web, pod-template-hash: '%d'", revision), image, state,
	)
}

func edited(document string, oldAndNew ...string) string {
	changed := strings.NewReplacer(oldAndNew...).Replace(document)
	if changed == document {
		panic("nothing to edit in " + document)
	}
	return changed
}

func dying(document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {deletionTimestamp: '"+stamp(0)+"', ", 1)
}

func up(restarts int, since float64) string {
	return fmt.Sprintf("ready: true, restartCount: %d, state: {running: {startedAt: '%s'}}", restarts, stamp(since))
}

func crashed(restarts int) string {
	return fmt.Sprintf("restartCount: %d, state: {terminated: {exitCode: 3}}", restarts)
}

func waiting(reason string) string { return "state: {waiting: {reason: " + reason + "}}" }

const unready = "state: {running: {}}"

func images(image string) func(*target.Target) {
	return func(t *target.Target) {
		wanted, err := rule.ParseImage(image)
		if err != nil {
			panic(err)
		}
		t.Images = rule.Images{"app": wanted}
	}
}

// then returns the story with more in it.
func (s story) then(more story) story {
	joined := story{}
	for _, each := range []story{s, more} {
		for second, documents := range each {
			joined[second] = slices.Concat(joined[second], documents)
		}
	}
	return joined
}
