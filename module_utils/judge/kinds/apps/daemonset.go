package apps

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("apps", "daemonsets", "DaemonSet"), ShortNames: []string{"ds"},
			Types: []runtime.Object{&appsv1.DaemonSet{}, &appsv1.DaemonSetList{}}, FormerGroup: "extensions", RunsPods: true,
			Intern: apis.Interning(func(set *appsv1.DaemonSet) { intern.Workload(set.Spec.Selector, &set.Spec.Template) }),
		},
		Rule: rule.For(daemonSet), ReadyWhen: "Each eligible node has an updated, available pod",
		Takes: registry.Options{Images: true, Revision: true},
		Workload: registry.Workload{
			History: controllerRevisionHistory, WhenOwned: registry.HoldsOwner,
		},
	})
}

// A DaemonSet is ready when every eligible node has an updated, available pod. The status counts
// each node's oldest pod, so a surge is not done until the old ones are gone.
func daemonSet(c *rule.Context, set *appsv1.DaemonSet) verdict.Verdict {
	status := set.Status
	w := workload.Status{
		Object: set, Spec: &set.Spec.Template.Spec, MinReadySeconds: set.Spec.MinReadySeconds,
		Observed: status.ObservedGeneration >= set.Generation,
		Replicas: verdict.Replicas{
			Desired:   status.DesiredNumberScheduled,
			Updated:   status.UpdatedNumberScheduled,
			Ready:     status.NumberReady,
			Available: status.NumberAvailable,
		},
		Outdated: max(0, status.CurrentNumberScheduled-status.UpdatedNumberScheduled),
	}
	w.Pending = workload.Lacks(w.Observed, w.Replicas, w.Replicas.Updated)
	selector := workload.Selector(set.Spec.Selector)
	history, r, err := controllerRevision(c, set, selector, func(each *appsv1.ControllerRevision) bool {
		template := revisionTemplate(each)
		if template == nil {
			return w.Observed
		}
		return equality.Semantic.DeepEqual(template, &set.Spec.Template)
	})
	var p workload.Pods
	if workload.NeedsPods(c, w) {
		p = daemonSetPods(set, workload.Children(c, object.Pods, selector), history.current)
	}
	v, ok := workload.CheckVersion(c, set, &set.Spec.Template, w.Replicas, r)
	v.Err, w.Revision = err, r.String()
	if ok {
		v = judgeDaemonSet(c, v, set, w, p)
	}
	return workload.WithUpdate(c, v, w, r, func() workload.Lineage { return daemonSetLineage(set, w, history, p) })
}

func judgeDaemonSet(
	c *rule.Context, v verdict.Verdict, set *appsv1.DaemonSet, w workload.Status, p workload.Pods,
) verdict.Verdict {
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	awaitDeletion(&w, onDelete, p)
	if w.Observed && w.Replicas.Desired == 0 {
		v = v.Warn("no node is eligible, so it runs no pods")
	}
	v, incomplete := workload.Judge(c, v, w, p)
	surgeMissing := len(p.Current) == 0 && len(p.Old) > 0 && !onDelete
	if incomplete && w.Observed && (set.Status.CurrentNumberScheduled < w.Replicas.Desired || surgeMissing) {
		return workload.MissingPods(c, v, w, p)
	}
	return v
}

// daemonSetPods tells the revisions apart by hash, or by template generation, as the controller does.
func daemonSetPods(set *appsv1.DaemonSet, seen object.ReadResult, current *appsv1.ControllerRevision) workload.Pods {
	p := workload.Pods{State: seen.State}
	generation := set.Annotations[appsv1.DeprecatedTemplateGeneration]
	for _, pod := range workload.Owned[*corev1.Pod](seen, set) {
		hash := pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]
		if (current != nil && hash != "" && hash == current.Labels[appsv1.DefaultDaemonSetUniqueLabelKey]) ||
			(generation != "" && pod.Labels["pod-template-generation"] == generation) {
			p.Current = append(p.Current, pod)
		} else {
			p.Old = append(p.Old, pod)
		}
	}
	return p
}
