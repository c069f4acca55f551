package verdict

import (
	openshiftv1 "github.com/openshift/api/apps/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// A ReplicaSet is ready when it has exactly the desired pods, all available.
func (l *look) replicaSet(set *appsv1.ReplicaSet) Verdict {
	status := set.Status
	replicas := Replicas{replicasOrOne(set.Spec.Replicas), status.Replicas, status.ReadyReplicas, status.AvailableReplicas}
	l.v.Revision = revisionOf(set)
	return l.replicated(l.plain(set, &set.Spec.Template.Spec, replicas, status.ObservedGeneration), selectorOf(set.Spec.Selector), replicaSetRejection(set))
}

// A ReplicationController is judged alike. One that OpenShift deploys starts at zero replicas, so its phase comes first.
func (l *look) replicationController(rc *corev1.ReplicationController) Verdict {
	status := rc.Status
	replicas := Replicas{replicasOrOne(rc.Spec.Replicas), status.Replicas, status.ReadyReplicas, status.AvailableReplicas}
	w := l.plain(rc, &rc.Spec.Template.Spec, replicas, status.ObservedGeneration)
	if phase := rc.Annotations[openshiftv1.DeploymentStatusAnnotation]; phase != "" && phase != string(openshiftv1.DeploymentStatusComplete) {
		w.pending = "is in phase " + phase
		return l.deploying(rc, w, l.ownPods(rc, selectorFor(rc.Spec.Selector)), openshiftv1.DeploymentStrategy{})
	}
	return l.replicated(w, selectorFor(rc.Spec.Selector), controllerRejection(rc))
}

// plain describes a workload that never replaces its pods, so that its template says nothing of their images.
func (l *look) plain(o object.Object, spec *corev1.PodSpec, replicas Replicas, observedGeneration int64) workload {
	w := workload{object: o, spec: spec, replicas: replicas, observed: observedGeneration >= o.GetGeneration(), checkPods: len(l.Images) > 0}
	w.pending = lacks(w.observed, replicas, replicas.Updated)
	return w
}

func (l *look) replicated(w workload, selector, rejection string) Verdict {
	if mismatch := l.Images.check(w.spec); mismatch != "" {
		return l.v.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	var pods podSet
	if l.curious(w) {
		pods = l.ownPods(w.object, selector)
	}
	v, incomplete := l.settle(w, pods)
	if incomplete && w.observed && rejection != "" {
		return l.rejected(v, "", rejection, pods)
	}
	return v
}

func replicaSetRejection(set *appsv1.ReplicaSet) string {
	for _, c := range set.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason != "FailedDelete" {
			return c.Message
		}
	}
	return ""
}

func controllerRejection(rc *corev1.ReplicationController) string {
	for _, c := range rc.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason != "FailedDelete" {
			return c.Message
		}
	}
	return ""
}
