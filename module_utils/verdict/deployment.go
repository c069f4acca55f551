package verdict

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	// Only a ReplicaSet that was returned to has earlier numbers.
	formerRevisionsAnnotation = "deployment.kubernetes.io/revision-history"
)

// replicaSets are a Deployment's, by what the rollout does with them.
type replicaSets struct {
	sight   object.Sight
	current *appsv1.ReplicaSet
	old     []*appsv1.ReplicaSet
}

// A Deployment is ready when its status is for its generation, and counts exactly the desired
// pods, all updated and available (kubernetes pkg/controller/deployment/util, DeploymentComplete).
func (l *look) deployment(d *appsv1.Deployment) Verdict {
	status := d.Status
	w := workload{
		object: d, spec: &d.Spec.Template.Spec, observed: status.ObservedGeneration >= d.Generation,
		replicas: Replicas{replicasOrOne(d.Spec.Replicas), status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas},
		outdated: max(0, status.Replicas-status.UpdatedReplicas),
	}
	w.pending = lacks(w.observed, w.replicas, status.Replicas)
	var sets replicaSets
	var pods podSet
	past := l.life.history
	if edited := past.changed || (past.template != nil && past.generation != d.Generation); edited || l.curious(w) {
		// A Deployment that has been ready all along needs its pods at most.
		if w.pending != "" || l.life.unready || edited || l.WaitForOldPods || l.Images.needPods(w.spec) {
			sets = l.replicaSets(d, w.observed)
		}
		pods = l.deploymentPods(d, sets)
	}
	r := l.deploymentRevision(d, w, sets)
	if v, ok := l.admit(d, &d.Spec.Template, w.replicas, r); !ok {
		return v
	}
	if w.who = r.String(); sets.current != nil {
		l.v.Related = append(l.v.Related, involve("ReplicaSet", sets.current))
	}
	deadline := l.deadlineCondition(d, sets)
	v, incomplete := l.settle(w, pods)
	if !incomplete || !w.observed {
		return v
	}
	if d.Spec.Paused && holdsBack(w, sets) {
		return v.Fail(reason.Paused, "%s", v.account("", "is paused with a change that it holds back; resume it"))
	}
	if message := deploymentRejection(d, sets); message != "" && w.replicas.Updated < w.replicas.Desired {
		v = l.rejected(v, w.who, message, pods)
	}
	return l.pastDeadline(v, w.who, deadline)
}

func revisionOf(o object.Object) int64 {
	number, _ := strconv.ParseInt(o.GetAnnotations()[revisionAnnotation], 10, 64)
	return number
}

// replicaSets tells the current ReplicaSet by its template, as the controller does.
// The revision annotation still names the old one while a Deployment is paused or being recreated.
func (l *look) replicaSets(d *appsv1.Deployment, observed bool) replicaSets {
	seen := l.children(object.ReplicaSets, selectorOf(d.Spec.Selector))
	all := owned[*appsv1.ReplicaSet](seen, d)
	slices.SortFunc(all, func(a, b *appsv1.ReplicaSet) int { return int(revisionOf(b) - revisionOf(a)) })
	i := slices.IndexFunc(all, func(set *appsv1.ReplicaSet) bool { return sameButForHash(set.Spec.Template, d.Spec.Template) })
	if i < 0 && observed && d.Status.UpdatedReplicas > 0 && d.Status.UpdatedReplicas == d.Status.Replicas && len(all) == 1 && revisionOf(all[0]) == revisionOf(d) {
		i = 0 // an admission webhook has altered the only ReplicaSet's template
	}
	if i < 0 {
		return replicaSets{sight: seen.Sight, old: all}
	}
	current := all[i]
	return replicaSets{seen.Sight, current, slices.Delete(all, i, i+1)}
}

func sameButForHash(a, b corev1.PodTemplateSpec) bool {
	for _, template := range []*corev1.PodTemplateSpec{&a, &b} {
		template.Labels = maps.Clone(template.Labels)
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	// The images are a quick way to tell most revisions apart.
	return sameImages(&a.Spec, &b.Spec) && equality.Semantic.DeepEqual(a, b)
}

func (l *look) deploymentPods(d *appsv1.Deployment, sets replicaSets) podSet {
	seen := l.children(object.Pods, selectorOf(d.Spec.Selector))
	pods := podSet{sight: seen.Sight}
	if sets.sight != object.Loaded {
		if d.Status.ObservedGeneration < d.Generation || d.Status.UpdatedReplicas != d.Status.Replicas || d.Status.AvailableReplicas < replicasOrOne(d.Spec.Replicas) {
			return podSet{} // no pod may be blamed without proof of its revision
		}
		// The status is complete, so all that live and bear the Deployment's name are current.
		pods.current = slices.DeleteFunc(object.Items[*corev1.Pod](seen), func(pod *corev1.Pod) bool {
			owner := metav1.GetControllerOfNoCopy(pod)
			return owner == nil || owner.Name != d.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		})
		return pods
	}
	if sets.current != nil {
		pods.current = owned[*corev1.Pod](seen, sets.current)
	}
	for _, set := range sets.old {
		pods.old = append(pods.old, owned[*corev1.Pod](seen, set)...)
		if set.Status.ReadyReplicas > 0 && pods.serves == "" {
			pods.serves = revision{noun: "revision", number: revisionOf(set)}.String()
		}
	}
	return pods
}

func (l *look) deploymentRevision(d *appsv1.Deployment, w workload, sets replicaSets) revision {
	r := revision{noun: "revision", latest: revisionOf(d)}
	switch {
	case sets.current != nil && revisionOf(sets.current) >= r.latest:
		r.number = revisionOf(sets.current)
	case w.observed && (w.pending == "" || w.replicas.Updated > 0):
		r.number = r.latest
	}
	for _, set := range sets.old {
		if revisionOf(set) < r.number {
			l.life.history.noteOlder(set.Name)
		}
	}
	r.reused = func() bool {
		return sets.current != nil && (l.life.history.older[sets.current.Name] || sets.current.Annotations[formerRevisionsAnnotation] != "")
	}
	return r
}

// holdsBack reports whether a paused Deployment can never finish. It still scales.
func holdsBack(w workload, sets replicaSets) bool {
	if sets.current == nil {
		return sets.sight != object.Loading && (w.outdated > 0 || w.replicas.Updated == 0)
	}
	return slices.ContainsFunc(sets.old, func(set *appsv1.ReplicaSet) bool { return replicasOrOne(set.Spec.Replicas) > 0 })
}

func deploymentCondition(d *appsv1.Deployment, kind appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range d.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

// deploymentRejection returns why pods cannot be created. The Deployment's own condition may be a copy of an old ReplicaSet's.
func deploymentRejection(d *appsv1.Deployment, sets replicaSets) string {
	if sets.current != nil && replicaSetRejection(sets.current) != "" {
		return replicaSetRejection(sets.current)
	}
	if progress := deploymentCondition(d, appsv1.DeploymentProgressing); progress.Reason == "ReplicaSetCreateError" {
		return progress.Message
	}
	failure := deploymentCondition(d, appsv1.DeploymentReplicaFailure)
	if failure.Status != corev1.ConditionTrue || failure.Reason == "FailedDelete" ||
		slices.ContainsFunc(sets.old, func(set *appsv1.ReplicaSet) bool { return replicaSetRejection(set) != "" }) {
		return ""
	}
	return failure.Message
}

type deadlineState int

const (
	withinDeadline deadlineState = iota
	passedBefore
	passedNow
)

// deadlineCondition reads ProgressDeadlineExceeded. An undo does not reset it, so it can sit beside a
// fresh observedGeneration and name another ReplicaSet (kubernetes pkg/controller/deployment/sync.go).
func (l *look) deadlineCondition(d *appsv1.Deployment, sets replicaSets) deadlineState {
	progress := deploymentCondition(d, appsv1.DeploymentProgressing)
	if progress.Reason != "ProgressDeadlineExceeded" {
		l.life.withinDeadline = true
		return withinDeadline
	}
	if d.Status.ObservedGeneration < d.Generation {
		l.life.withinDeadline = false
	}
	names := func(set *appsv1.ReplicaSet) bool { return strings.Contains(progress.Message, strconv.Quote(set.Name)) }
	namesAnother := sets.current != nil && strings.HasPrefix(progress.Message, `ReplicaSet "`) && !names(sets.current)
	switch {
	case namesAnother || slices.ContainsFunc(sets.old, names):
		return withinDeadline
	case l.life.withinDeadline:
		return passedNow
	}
	return passedBefore
}

func (l *look) pastDeadline(v Verdict, who string, state deadlineState) Verdict {
	if state == withinDeadline || v.State == Failed {
		return v
	}
	failed := givenUp(v, who, reason.ProgressDeadlineExceeded, "has passed its progress deadline")
	if state == passedNow {
		return failed
	}
	return l.outlasting(failed.Wait(failed.Reason, "%s", failed.Msg), "deadline")
}
