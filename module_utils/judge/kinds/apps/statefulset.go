package apps

import (
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("apps", "statefulsets", "StatefulSet"), ShortNames: []string{"sts"},
			Types: []runtime.Object{&appsv1.StatefulSet{}, &appsv1.StatefulSetList{}}, RunsPods: true,
			Intern: apis.Interning(func(set *appsv1.StatefulSet) { intern.Workload(set.Spec.Selector, &set.Spec.Template) }),
		},
		Rule:      rule.For(statefulSet),
		ReadyWhen: "All its pods are available, none is left to scale down, and those from the partition up are updated",
		Takes:     registry.Options{Images: true, Revision: true},
		Workload: registry.Workload{
			History: controllerRevisionHistory, WhenOwned: registry.HoldsOwner,
		},
	})
}

// A StatefulSet is ready when all its pods are available and those from the partition up are updated.
// currentRevision is no guide: it never catches up under OnDelete or a partition.
func statefulSet(c *rule.Context, set *appsv1.StatefulSet) verdict.Verdict {
	w, partition := statefulSetWorkload(set)
	selector := workload.Selector(set.Spec.Selector)
	history, r, err := controllerRevision(c, set, selector, func(each *appsv1.ControllerRevision) bool {
		return w.Observed && each.Name == set.Status.UpdateRevision
	})
	var p workload.Pods
	if workload.NeedsPods(c, w) {
		p = statefulSetPods(set, workload.Children(c, object.Pods, selector), partition, w.Observed)
	}
	v, ok := workload.CheckVersion(c, set, &set.Spec.Template, w.Replicas, r)
	v.Err, w.Revision = err, r.String()
	if ok {
		v = judgeStatefulSet(c, v, set, w, p, partition)
	}
	return workload.WithUpdate(c, v, w, r, func() workload.Lineage { return statefulSetLineage(set, w, history, p) })
}

func judgeStatefulSet(
	c *rule.Context, v verdict.Verdict, set *appsv1.StatefulSet, w workload.Status, p workload.Pods, partition int32,
) verdict.Verdict {
	// Under a partition, the updated pods that the status counts may be the wrong ones.
	if w.Pending == "" && partition > 0 && len(p.Old) > 0 {
		w.Pending, w.Outdated = workload.IsRollingOut, int32(len(p.Old))
	}
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	awaitDeletion(&w, onDelete, p)
	if held := w.Replicas.Desired - w.Replicas.Updated; w.Pending == "" && partition >= w.Replicas.Desired && held > 0 {
		v = v.Warn("its partition of %d keeps every pod at the older revision", partition)
	}
	v, incomplete := workload.Judge(c, v, w, p)
	if !incomplete || !w.Observed {
		return v
	}
	ordered := set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	if ordered && !onDelete && v.State != verdict.Failed && !v.Reason.Fault() {
		v = blockedByOldPod(c, v, w.Revision, p.Old)
	}
	if !ordered && !onDelete && len(v.Clues.Findings) == 0 {
		v.Clues.Findings = workload.UnreadyOlder(p.Old) // they use up its maxUnavailable
	}
	if set.Status.Replicas < w.Replicas.Desired && (!ordered || set.Status.ReadyReplicas == set.Status.Replicas) {
		v = workload.MissingPods(c, v, w, p)
	}
	return v
}

func statefulSetWorkload(set *appsv1.StatefulSet) (w workload.Status, partition int32) {
	status := set.Status
	w = workload.Status{
		Object: set, Spec: &set.Spec.Template.Spec, MinReadySeconds: set.Spec.MinReadySeconds,
		Observed: status.ObservedGeneration >= set.Generation,
		Replicas: verdict.Replicas{
			Desired:   workload.ReplicasOrOne(set.Spec.Replicas),
			Updated:   status.UpdatedReplicas,
			Ready:     status.ReadyReplicas,
			Available: status.AvailableReplicas,
		},
	}
	if set.Spec.MinReadySeconds == 0 {
		w.Replicas.Available = status.ReadyReplicas // servers before 1.22 do not report it
	}
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil && update.Partition != nil {
		partition = *update.Partition
	}
	// The pods below the partition stay at whichever revision they have.
	counted := w.Replicas
	counted.Updated = min(status.Replicas, counted.Updated+partition)
	w.Pending, w.Outdated = workload.Lacks(w.Observed, counted, status.Replicas), status.Replicas-counted.Updated
	w.CheckPods = partition > 0 && status.UpdatedReplicas < w.Replicas.Desired
	return w, partition
}

func statefulSetPods(set *appsv1.StatefulSet, seen object.ReadResult, partition int32, observed bool) workload.Pods {
	p := workload.Pods{State: seen.State}
	if set.Spec.Ordinals != nil {
		partition += set.Spec.Ordinals.Start
	}
	for _, pod := range workload.Owned[*corev1.Pod](seen, set) {
		ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
		switch {
		case observed && pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.UpdateRevision:
			p.Current = append(p.Current, pod)
		case ordinal < int(partition):
			p.Held = append(p.Held, pod)
		default:
			p.Old = append(p.Old, pod)
		}
	}
	return p
}

// awaitDeletion says whose move it is under the OnDelete strategy.
func awaitDeletion(w *workload.Status, onDelete bool, p workload.Pods) {
	old := pods.Where(p.Old, pods.Alive)
	if onDelete && w.Observed && w.Pending != "" && len(old) > 0 {
		w.Pending, w.Why = "updates only the pods that you delete (OnDelete)", pods.Names(old)
	}
}

// blockedByOldPod finds the trap of OrderedReady: the controller waits for a broken pod to be ready
// before it replaces any, that one included (kubernetes pkg/controller/statefulset, processReplica).
func blockedByOldPod(c *rule.Context, v verdict.Verdict, revision string, old []*corev1.Pod) verdict.Verdict {
	// A pod without a fault may just be slow, unless it has been unready for this long.
	const slowestStart = 10 * time.Minute
	for _, pod := range old {
		if !pods.Alive(pod) || pods.Serving(pod) {
			continue
		}
		f := pods.Diagnose(pod)
		unready := pods.Condition(pod, corev1.PodReady).LastTransitionTime
		tooSlow := f.Reason == reason.NotReady && !unready.IsZero() && c.ServerTime().Sub(unready.Time) > slowestStart
		hopeless, since := tooSlow || f.Reason.Fault(), c.Since(string(pod.UID))
		v = v.Wait(reason.BlockedByOldPod, "is blocked by the older pod %s, which %s", pod.Name, f.Symptom())
		v = v.Counted(revision).Then("; delete that pod")
		f.Reason, f.Effect = reason.BlockedByOldPod, ""
		v.Clues.Findings = slices.Insert(v.Clues.Findings, 0, f)
		if !hopeless {
			return v
		}
		v.Clues.Findings[0].FailsAt = c.Deadline(since)
		return c.FailAfterGrace(v, string(pod.UID))
	}
	return v
}
