package verdict

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// ConfigDetails is what a DeploymentConfig adds to its verdict.
type ConfigDetails struct {
	LatestVersion int64
	// Phase is that of the latest version's ReplicationController, and empty while there is none.
	Phase string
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
func (l *look) deploymentConfig(dc *openshiftv1.DeploymentConfig) Verdict {
	if dc.Spec.Template == nil {
		return l.v.Wait(reason.Progressing, "has no template")
	}
	all, seen := l.controllers(dc)
	if seen.Sight != object.Loaded {
		return l.v.Unread(seen)
	}
	w := configWorkload(dc, all)
	l.v.Details = ConfigDetails{dc.Status.LatestVersion, phaseOf(all.latest)}
	r := revision{noun: "version", latest: dc.Status.LatestVersion}
	current := all.latest != nil && runsTemplate(all.latest, dc.Spec.Template)
	if current {
		r.number = r.latest
	}
	r.reused = func() bool {
		return slices.ContainsFunc(all.others, func(rc *corev1.ReplicationController) bool {
			return versionOf(rc) < r.latest && runsTemplate(rc, dc.Spec.Template)
		})
	}
	if v, ok := l.admit(dc, dc.Spec.Template, w.replicas, r); !ok {
		return v
	}
	if !current {
		l.life.unready, l.witness = true, true
		return l.awaitVersion(dc, all, w.observed)
	}
	w.who = r.String()
	l.v.Related = append(l.v.Related, involve("ReplicationController", all.latest))
	var pods podSet
	if l.curious(w) {
		pods = l.configPods(all)
	}
	if phaseOf(all.latest) != string(openshiftv1.DeploymentStatusComplete) {
		return l.deploying(all.latest, w, pods, dc.Spec.Strategy)
	}
	v, incomplete := l.settle(w, pods)
	switch {
	case !incomplete:
		return v
	case dc.Spec.Paused && w.observed && (replicasOrOne(all.latest.Spec.Replicas) != w.replicas.Desired):
		return v.Fail(reason.Paused, "is paused, which holds back its change to %d replicas; resume it", w.replicas.Desired)
	case controllerRejection(all.latest) != "":
		return l.rejected(v, w.who, controllerRejection(all.latest), pods)
	}
	return v
}

func (l *look) controllers(dc *openshiftv1.DeploymentConfig) (controllers, object.Seen) {
	name := fmt.Sprintf("%s-%d", dc.Name, dc.Status.LatestVersion)
	// A controller of an earlier config with this name is not ours. One with no owner is about to be adopted.
	ours := func(rc *corev1.ReplicationController) bool {
		owner := metav1.GetControllerOfNoCopy(rc)
		return owner == nil || owner.UID == dc.UID
	}
	seen := l.children(object.ReplicationControllers, selectorFor(map[string]string{openshiftv1.DeploymentConfigAnnotation: dc.Name}))
	all := controllers{listed: seen.Sight == object.Loaded}
	for _, rc := range object.Items[*corev1.ReplicationController](seen) {
		if ours(rc) && rc.Name == name {
			all.latest = rc
		} else if ours(rc) {
			all.others = append(all.others, rc)
		}
	}
	if seen.Sight == object.Loading || all.latest != nil {
		return all, seen
	}
	seen = l.Read(object.Query{Resource: object.ReplicationControllers, Namespace: dc.Namespace, Name: name})
	if rc, found := seen.One().(*corev1.ReplicationController); found && ours(rc) {
		all.latest = rc
	}
	return all, seen
}

func configWorkload(dc *openshiftv1.DeploymentConfig, all controllers) workload {
	w := workload{object: dc, spec: &dc.Spec.Template.Spec, observed: dc.Status.ObservedGeneration >= dc.Generation}
	if !dc.Spec.Test { // a test deployment scales back to zero once it has succeeded
		w.replicas.Desired = dc.Spec.Replicas
	}
	for _, rc := range all.others {
		w.outdated += max(rc.Status.Replicas, replicasOrOne(rc.Spec.Replicas))
		w.replicas.Ready += rc.Status.ReadyReplicas
		w.replicas.Available += rc.Status.AvailableReplicas
	}
	if !all.listed {
		w.outdated = max(0, dc.Status.Replicas-dc.Status.UpdatedReplicas)
	}
	rc := all.latest
	if rc == nil {
		return w
	}
	w.object, w.replicas.Updated = rc, rc.Status.Replicas
	w.replicas.Ready += rc.Status.ReadyReplicas
	w.replicas.Available += rc.Status.AvailableReplicas
	w.pending = lacks(w.observed, w.replicas, w.replicas.Updated+w.outdated)
	switch stale := rc.Status.ObservedGeneration != 0 && rc.Status.ObservedGeneration < rc.Generation; {
	case phaseOf(rc) != string(openshiftv1.DeploymentStatusComplete):
		w.pending = "is in phase " + phaseOf(rc)
	case w.pending == "" && (stale || replicasOrOne(rc.Spec.Replicas) != w.replicas.Desired):
		w.pending = "is scaling"
	case w.pending == "" && slices.ContainsFunc(all.others, func(other *corev1.ReplicationController) bool { return versionOf(other) > dc.Status.LatestVersion }):
		w.pending, w.observed = "is about to be replaced", false
	}
	return w
}

func (l *look) configPods(all controllers) podSet {
	selector := maps.Clone(all.latest.Spec.Selector)
	if len(selector) > 1 {
		delete(selector, "deployment") // the one label that tells the versions apart
	}
	seen := l.children(object.Pods, selectorFor(selector))
	pods := podSet{sight: seen.Sight, current: owned[*corev1.Pod](seen, all.latest)}
	for _, rc := range all.others {
		if pods.old = append(pods.old, owned[*corev1.Pod](seen, rc)...); rc.Status.ReadyReplicas > 0 {
			pods.serves = revision{noun: "version", number: versionOf(rc)}.String()
		}
	}
	return pods
}

// awaitVersion judges a config whose template has no ReplicationController yet
// (openshift-controller-manager pkg/apps/deploymentconfig, Handle).
func (l *look) awaitVersion(dc *openshiftv1.DeploymentConfig, all controllers, observed bool) Verdict {
	for _, condition := range dc.Status.Conditions {
		if condition.Reason == "ReplicationControllerCreateError" && all.latest == nil {
			return l.outlasting(l.v.Wait(reason.CreateRejected, "cannot create its ReplicationController: %s", condition.Message), "rejected")
		}
	}
	if dc.Spec.Paused && (observed || all.latest != nil) {
		return l.v.Fail(reason.Paused, "is paused with a change that it holds back; resume it")
	}
	var onChange bool
	var unresolved []string
	for _, trigger := range dc.Spec.Triggers {
		onChange = onChange || trigger.Type == openshiftv1.DeploymentTriggerOnConfigChange
		if image := trigger.ImageChangeParams; image != nil && image.LastTriggeredImage == "" {
			unresolved = append(unresolved, image.From.Name)
		}
	}
	blank := slices.ContainsFunc(dc.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return strings.TrimSpace(c.Image) == "" })
	first := dc.Status.LatestVersion == 0
	switch {
	case !first && all.latest == nil:
		return l.v.rising("version %d has no ReplicationController yet", dc.Status.LatestVersion)
	case len(unresolved) > 0 && (first || blank):
		return l.v.Wait(reason.AwaitingTrigger, "waits for its image trigger to resolve %s", strings.Join(unresolved, ", "))
	case blank:
		return l.v.Wait(reason.AwaitingTrigger, "waits for a trigger to fill in a blank image")
	case onChange || !observed:
		return l.v.rising("waits for version %d to start", dc.Status.LatestVersion+1)
	}
	return l.v.Wait(reason.AwaitingTrigger, "has a template that no trigger rolls out; run oc rollout latest dc/%s", dc.Name)
}

func versionOf(rc *corev1.ReplicationController) int64 {
	version, _ := strconv.ParseInt(rc.Name[strings.LastIndex(rc.Name, "-")+1:], 10, 64)
	return version
}

// runsTemplate reports whether rc was made from template. Its own template has gained labels and
// defaults, so the comparison is with the copy of the config that it carries.
func runsTemplate(rc *corev1.ReplicationController, template *corev1.PodTemplateSpec) bool {
	var config struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal([]byte(rc.Annotations[openshiftv1.DeploymentEncodedConfigAnnotation]), &config) != nil || config.Spec.Template == nil {
		return rc.Spec.Template != nil && sameImages(&rc.Spec.Template.Spec, &template.Spec)
	}
	return equality.Semantic.DeepEqual(withoutDefaults(config.Spec.Template), withoutDefaults(template))
}

// withoutDefaults clears what the API server has begun to fill in since old versions were rolled out.
func withoutDefaults(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	spec := &template.Spec
	clearIf(&spec.SchedulerName, corev1.DefaultSchedulerName)
	if equality.Semantic.DeepEqual(spec.SecurityContext, &corev1.PodSecurityContext{}) {
		spec.SecurityContext = nil
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			clearIf(&containers[i].TerminationMessagePolicy, corev1.TerminationMessageReadFile)
		}
	}
	return template
}

func clearIf[T ~string](field *T, value T) {
	if *field == value {
		*field = ""
	}
}
