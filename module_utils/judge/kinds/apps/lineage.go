package apps

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/workload"
)

func deploymentLineage(d *appsv1.Deployment, sets replicaSets) workload.Lineage {
	l := workload.Lineage{Template: &d.Spec.Template}
	// The reason is the last rollout's until the controller has taken up the new template.
	l.Finished = sets.current != nil &&
		deploymentCondition(d, appsv1.DeploymentProgressing).Reason == "NewReplicaSetAvailable"
	if sets.current != nil {
		l.Created = sets.current.CreationTimestamp.Time
	}
	for _, set := range sets.old {
		l.Finished = l.Finished && revisionOf(set) < revisionOf(sets.current) && set.Status.AvailableReplicas == 0
		l.Earlier = append(l.Earlier, workload.Earlier{
			Number: revisionOf(set), Created: set.CreationTimestamp.Time, Worked: set.Status.AvailableReplicas > 0,
			Template: set.Template.Unpack,
		})
	}
	l.Finished = l.Finished && revisionOf(sets.current) <= revisionOf(d)
	return l
}

func statefulSetLineage(
	set *appsv1.StatefulSet, w workload.Status, history revisions, p workload.Pods,
) workload.Lineage {
	if !w.Observed { // updateRevision may be the last template's
		for _, each := range history.all {
			if equality.Semantic.DeepEqual(revisionTemplate(each), &set.Spec.Template) {
				history.current = each
			}
		}
	}
	serves := func(each *appsv1.ControllerRevision) bool { return hasReadyPod(each, p.Old, p.Held) }
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType { // currentRevision does not catch up
		l := history.lineage(&set.Spec.Template, serves)
		l.Finished = history.current != nil && (history.current.Name == set.Status.CurrentRevision || allReplaced(w, p))
		return l
	}
	l := history.lineage(&set.Spec.Template, func(each *appsv1.ControllerRevision) bool {
		// The first revision is current from the start, and a later one only once all its pods are ready
		// (kubernetes pkg/controller/statefulset, completeRollingUpdate).
		promoted := slices.ContainsFunc(history.all, func(other *appsv1.ControllerRevision) bool {
			return other.CreationTimestamp.Before(&each.CreationTimestamp)
		})
		return each.Name == set.Status.CurrentRevision && (promoted || serves(each))
	})
	l.Finished = history.current != nil && history.current.Name == set.Status.CurrentRevision
	// The revision that the status names may have yet to arrive.
	l.Finished = l.Finished || (w.Observed && set.Status.CurrentRevision == set.Status.UpdateRevision)
	return l
}

func daemonSetLineage(
	set *appsv1.DaemonSet, w workload.Status, history revisions, p workload.Pods,
) workload.Lineage {
	l := history.lineage(&set.Spec.Template, func(each *appsv1.ControllerRevision) bool {
		return hasReadyPod(each, p.Old)
	})
	l.Finished = allReplaced(w, p)
	return l
}

// allReplaced stands in for the end of a rollout where no status records it: no older pod is left, and the
// new template has shown that it can work.
func allReplaced(w workload.Status, p workload.Pods) bool {
	return w.Outdated == 0 && len(p.Old) == 0 && w.Replicas.Ready > 0 && (w.Observed || len(p.Current) > 0)
}

func hasReadyPod(revision *appsv1.ControllerRevision, among ...[]*corev1.Pod) bool {
	return slices.ContainsFunc(among, func(some []*corev1.Pod) bool {
		return slices.ContainsFunc(some, func(pod *corev1.Pod) bool {
			// A StatefulSet labels its pods with the revision's name, and a DaemonSet with its hash.
			hash := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
			ofIt := hash == revision.Name || hash == revision.Labels[appsv1.ControllerRevisionHashLabelKey]
			return hash != "" && ofIt && pods.Serving(pod)
		})
	})
}

func (r revisions) lineage(
	template *corev1.PodTemplateSpec, worked func(*appsv1.ControllerRevision) bool,
) workload.Lineage {
	l := workload.Lineage{Template: template}
	for _, each := range r.all {
		if each == r.current {
			l.Created = each.CreationTimestamp.Time
			continue
		}
		// Of a revision that cannot be decoded, no difference is known.
		decode := func() *corev1.PodTemplateSpec { return cmp.Or(revisionTemplate(each), template) }
		l.Earlier = append(l.Earlier, workload.Earlier{
			Number: each.Revision, Created: each.CreationTimestamp.Time, Worked: worked(each), Template: decode,
		})
	}
	return l
}
