// Package openshift has the rules for OpenShift's kinds.
package openshift

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	openshiftv1 "github.com/openshift/api/apps/v1"
	appsscheme "github.com/openshift/client-go/apps/clientset/versioned/scheme"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

var deploymentConfigs = object.Namespaced("apps.openshift.io", "deploymentconfigs", "DeploymentConfig")

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource:   object.Namespaced("apps.openshift.io", "deploymentconfigs", "DeploymentConfig"),
			ShortNames: []string{"dc"},
			Types:      typesIn(appsscheme.Scheme, deploymentConfigs), RunsPods: true,
		},
		Rule: rule.For(deploymentConfig),
		ReadyWhen: "The ReplicationController of `latestVersion` runs the current template, its " +
			"`openshift.io/deployment.phase` is `Complete`, all its pods are available, and older versions " +
			"are at zero",
		Takes: registry.Options{Images: true, Revision: true}, Workload: registry.Workload{Versioned: true},
	})
}

// typesIn returns the Go types that a scheme has for a resource and its list. The clientsets themselves slow the start.
func typesIn(scheme *runtime.Scheme, r object.Resource) []runtime.Object {
	kind := r.GroupVersionKind()
	one, _ := scheme.New(kind) // every test that reads the kind would fail
	list, _ := scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return []runtime.Object{one, list}
}

// controllers are a DeploymentConfig's ReplicationControllers.
type controllers struct {
	latest *corev1.ReplicationController
	others []*corev1.ReplicationController
	// listed is false if only the latest may be read.
	listed bool
}

// A DeploymentConfig is ready when the ReplicationController of its latestVersion runs the current
// template, is Complete, and has all the pods. The config's own conditions lag, and are not used.
func deploymentConfig(c *rule.Context, dc *openshiftv1.DeploymentConfig) verdict.Verdict {
	if dc.Spec.Template == nil {
		return c.Base.Wait(reason.Progressing, "has no template")
	}
	all, seen := readControllers(c, dc)
	if seen.State != object.Loaded {
		return c.Base.Unread(seen)
	}
	w := configWorkload(dc, all)
	r := workload.Revision{Noun: "version", Latest: dc.Status.LatestVersion}
	current := all.latest != nil && runsTemplate(all.latest, dc.Spec.Template)
	if current {
		r.Number = r.Latest
	}
	r.Reused = func() bool {
		return slices.ContainsFunc(all.others, func(rc *corev1.ReplicationController) bool {
			return versionOf(rc) < r.Latest && runsTemplate(rc, dc.Spec.Template)
		})
	}
	v := judgeConfig(c, dc, w, r, all, current)
	return workload.WithUpdate(c, v, w, r, func() workload.Lineage { return configLineage(dc, all, current) })
}

// judgeConfig takes whether the latest version runs the current template.
func judgeConfig(
	c *rule.Context, dc *openshiftv1.DeploymentConfig, w workload.Status, r workload.Revision, all controllers,
	current bool,
) verdict.Verdict {
	v, ok := workload.CheckVersion(c, dc, dc.Spec.Template, w.Replicas, r)
	v.Listing.Details = verdict.LatestVersion{Number: dc.Status.LatestVersion, Phase: phaseOf(all.latest)}
	if !ok {
		return v
	}
	if !current {
		workload.Tracker(c).WasUnready, workload.Tracker(c).SawThemStart = true, true
		return awaitVersion(c, v, dc, all, w.Observed)
	}
	w.Revision = r.String()
	v.Clues.Related = append(v.Clues.Related, verdict.Involve("ReplicationController", all.latest))
	var p workload.Pods
	if workload.NeedsPods(c, w) {
		p = configPods(c, all)
	}
	if phaseOf(all.latest) != string(openshiftv1.DeploymentStatusComplete) {
		return deploying(c, v, all.latest, w, p, dc.Spec.Strategy)
	}
	v, incomplete := workload.Judge(c, v, w, p)
	switch {
	case !incomplete:
		return v
	case dc.Spec.Paused && w.Observed && (workload.ReplicasOrOne(all.latest.Spec.Replicas) != w.Replicas.Desired):
		return v.Fail(reason.Paused, "is paused, which holds back its change to %d replicas; resume it", w.Replicas.Desired)
	case controllerRejection(all.latest) != "":
		return workload.Rejected(c, v, w.Revision, controllerRejection(all.latest), p)
	}
	return v
}

func readControllers(c *rule.Context, dc *openshiftv1.DeploymentConfig) (controllers, object.ReadResult) {
	name := fmt.Sprintf("%s-%d", dc.Name, dc.Status.LatestVersion)
	// A controller of an earlier config with this name is not ours. One with no owner is about to be adopted.
	ours := func(rc *corev1.ReplicationController) bool {
		owner := metav1.GetControllerOfNoCopy(rc)
		return owner == nil || owner.UID == dc.UID
	}
	seen := workload.Children(
		c, replicationControllersResource,
		workload.SelectorFor(map[string]string{openshiftv1.DeploymentConfigAnnotation: dc.Name}),
	)
	all := controllers{listed: seen.State == object.Loaded}
	for _, rc := range object.Items[*corev1.ReplicationController](seen) {
		if ours(rc) && rc.Name == name {
			all.latest = rc
		} else if ours(rc) {
			all.others = append(all.others, rc)
		}
	}
	if seen.State == object.Loading || all.latest != nil {
		return all, seen
	}
	seen = c.Read(object.Query{Resource: replicationControllersResource, Namespace: dc.Namespace, Name: name})
	if rc, found := seen.One().(*corev1.ReplicationController); found && ours(rc) {
		all.latest = rc
	}
	return all, seen
}

func configWorkload(dc *openshiftv1.DeploymentConfig, all controllers) workload.Status {
	w := workload.Status{Object: dc, Spec: &dc.Spec.Template.Spec, Observed: dc.Status.ObservedGeneration >= dc.Generation}
	w.MinReadySeconds = dc.Spec.MinReadySeconds
	if !dc.Spec.Test { // a test deployment scales back to zero once it has succeeded
		w.Replicas.Desired = dc.Spec.Replicas
	}
	for _, rc := range all.others {
		w.Outdated += max(rc.Status.Replicas, workload.ReplicasOrOne(rc.Spec.Replicas))
		w.Replicas.Ready += rc.Status.ReadyReplicas
		w.Replicas.Available += rc.Status.AvailableReplicas
	}
	if !all.listed {
		w.Outdated = max(0, dc.Status.Replicas-dc.Status.UpdatedReplicas)
	}
	rc := all.latest
	if rc == nil {
		return w
	}
	w.Object, w.Replicas.Updated = rc, rc.Status.Replicas
	w.Replicas.Ready += rc.Status.ReadyReplicas
	w.Replicas.Available += rc.Status.AvailableReplicas
	w.Pending = workload.Lacks(w.Observed, w.Replicas, w.Replicas.Updated+w.Outdated)
	newer := func(other *corev1.ReplicationController) bool { return versionOf(other) > dc.Status.LatestVersion }
	switch stale := rc.Status.ObservedGeneration != 0 && rc.Status.ObservedGeneration < rc.Generation; {
	case phaseOf(rc) != string(openshiftv1.DeploymentStatusComplete):
		w.Pending = "is in phase " + phaseOf(rc)
	case w.Pending == "" && (stale || workload.ReplicasOrOne(rc.Spec.Replicas) != w.Replicas.Desired):
		w.Pending = "is scaling"
	case w.Pending == "" && slices.ContainsFunc(all.others, newer):
		w.Pending, w.Observed = "is about to be replaced", false
	}
	return w
}

func configPods(c *rule.Context, all controllers) workload.Pods {
	selector := maps.Clone(all.latest.Spec.Selector)
	if len(selector) > 1 {
		delete(selector, "deployment") // the one label that tells the versions apart
	}
	seen := workload.Children(c, object.Pods, workload.SelectorFor(selector))
	p := workload.Pods{State: seen.State, Current: workload.Owned[*corev1.Pod](seen, all.latest)}
	for _, rc := range all.others {
		p.Old = append(p.Old, workload.Owned[*corev1.Pod](seen, rc)...)
		if rc.Status.ReadyReplicas > 0 {
			p.StillServing = workload.Revision{Noun: "version", Number: versionOf(rc)}.String()
		}
	}
	return p
}

// awaitVersion judges a config whose template has no ReplicationController yet
// (openshift-controller-manager pkg/apps/deploymentconfig, Handle).
func awaitVersion(
	c *rule.Context, v verdict.Verdict, dc *openshiftv1.DeploymentConfig, all controllers, observed bool,
) verdict.Verdict {
	for _, condition := range dc.Status.Conditions {
		if condition.Reason == "ReplicationControllerCreateError" && all.latest == nil {
			return c.FailAfterHold(
				v.Wait(reason.CreateRejected, "cannot create its ReplicationController").Because(verdict.Quote(condition.Message)),
				"rejected",
			)
		}
	}
	if dc.Spec.Paused && (observed || all.latest != nil) {
		return v.Fail(reason.Paused, "is paused with a change that it holds back; resume it")
	}
	var onChange bool
	var unresolved []string
	for _, trigger := range dc.Spec.Triggers {
		onChange = onChange || trigger.Type == openshiftv1.DeploymentTriggerOnConfigChange
		if image := trigger.ImageChangeParams; image != nil && image.LastTriggeredImage == "" {
			unresolved = append(unresolved, image.From.Name)
		}
	}
	blank := slices.ContainsFunc(
		dc.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return strings.TrimSpace(c.Image) == "" },
	)
	first := dc.Status.LatestVersion == 0
	switch {
	case !first && all.latest == nil:
		return v.Progress("version %d has no ReplicationController yet", dc.Status.LatestVersion)
	case len(unresolved) > 0 && (first || blank):
		return v.Wait(reason.AwaitingTrigger, "waits for its image trigger to resolve %s", strings.Join(unresolved, ", "))
	case blank:
		return v.Wait(reason.AwaitingTrigger, "waits for a trigger to fill in a blank image")
	case onChange || !observed:
		return v.Progress("waits for version %d to start", dc.Status.LatestVersion+1)
	}
	return v.Wait(reason.AwaitingTrigger, "has a template that no trigger rolls out; run oc rollout latest dc/%s", dc.Name)
}

func versionOf(rc *corev1.ReplicationController) int64 {
	version, _ := strconv.ParseInt(rc.Name[strings.LastIndex(rc.Name, "-")+1:], 10, 64)
	return version
}
