package verdict

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/object"
)

// A DaemonSet is ready when every eligible node has an updated, available pod. The status counts
// each node's oldest pod, so a surge is not done until the old ones are gone.
func (l *look) daemonSet(set *appsv1.DaemonSet) Verdict {
	status := set.Status
	w := workload{
		object: set, spec: &set.Spec.Template.Spec, observed: status.ObservedGeneration >= set.Generation,
		replicas: Replicas{status.DesiredNumberScheduled, status.UpdatedNumberScheduled, status.NumberReady, status.NumberAvailable},
		outdated: max(0, status.CurrentNumberScheduled-status.UpdatedNumberScheduled),
	}
	w.pending = lacks(w.observed, w.replicas, w.replicas.Updated)
	selector := selectorOf(set.Spec.Selector)
	current, r := l.controllerRevision(set, selector, func(each *appsv1.ControllerRevision) bool {
		template := revisionTemplate(each)
		if template == nil {
			return w.observed
		}
		return equality.Semantic.DeepEqual(template, &set.Spec.Template)
	})
	var pods podSet
	if l.curious(w) {
		pods = daemonSetPods(set, l.children(object.Pods, selector), current)
	}
	if v, ok := l.admit(set, &set.Spec.Template, w.replicas, r); !ok {
		return v
	}
	w.who = r.String()
	w.awaitDeletion(set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType, pods)
	if w.observed && w.replicas.Desired == 0 {
		l.v = l.v.Warn("no node is eligible, so it runs no pods")
	}
	v, incomplete := l.settle(w, pods)
	surgeMissing := len(pods.current) == 0 && len(pods.old) > 0 && set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	if incomplete && w.observed && (status.CurrentNumberScheduled < w.replicas.Desired || surgeMissing) {
		return l.missingPods(v, w, pods)
	}
	return v
}

// daemonSetPods tells the revisions apart by hash, or by template generation, as the controller does.
func daemonSetPods(set *appsv1.DaemonSet, seen object.Seen, current *appsv1.ControllerRevision) podSet {
	pods := podSet{sight: seen.Sight}
	generation := set.Annotations[appsv1.DeprecatedTemplateGeneration]
	for _, pod := range owned[*corev1.Pod](seen, set) {
		hash := pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]
		if (current != nil && hash != "" && hash == current.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]) ||
			(generation != "" && pod.Labels["pod-template-generation"] == generation) {
			pods.current = append(pods.current, pod)
		} else {
			pods.old = append(pods.old, pod)
		}
	}
	return pods
}
