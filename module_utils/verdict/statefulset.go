package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// A StatefulSet is ready when all its pods are available and those from the partition up are updated.
// currentRevision is no guide: it never catches up under OnDelete or a partition.
func (l *look) statefulSet(set *appsv1.StatefulSet) Verdict {
	w, partition := statefulSetWorkload(set)
	selector := selectorOf(set.Spec.Selector)
	_, r := l.controllerRevision(set, selector, func(each *appsv1.ControllerRevision) bool {
		return w.observed && each.Name == set.Status.UpdateRevision
	})
	var pods podSet
	if l.curious(w) {
		pods = statefulSetPods(set, l.children(object.Pods, selector), partition, w.observed)
	}
	if v, ok := l.admit(set, &set.Spec.Template, w.replicas, r); !ok {
		return v
	}
	w.who = r.String()
	// Under a partition, the updated pods that the status counts may be the wrong ones.
	if w.pending == "" && partition > 0 && len(pods.old) > 0 {
		w.pending, w.outdated = "is rolling out", int32(len(pods.old))
	}
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	w.awaitDeletion(onDelete, pods)
	if held := w.replicas.Desired - w.replicas.Updated; w.pending == "" && partition >= w.replicas.Desired && held > 0 {
		l.v = l.v.Warn("its partition of %d keeps every pod at the older revision", partition)
	}
	v, incomplete := l.settle(w, pods)
	if !incomplete || !w.observed {
		return v
	}
	ordered := set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	if ordered && !onDelete && v.State != Failed && !v.Reason.Fault() {
		v = l.blockedByOldPod(v, w.who, pods.old)
	}
	if set.Status.Replicas < w.replicas.Desired && (!ordered || set.Status.ReadyReplicas == set.Status.Replicas) {
		v = l.missingPods(v, w, pods)
	}
	return v
}

func statefulSetWorkload(set *appsv1.StatefulSet) (w workload, partition int32) {
	status := set.Status
	w = workload{
		object: set, spec: &set.Spec.Template.Spec, observed: status.ObservedGeneration >= set.Generation,
		replicas: Replicas{replicasOrOne(set.Spec.Replicas), status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas},
	}
	if set.Spec.MinReadySeconds == 0 {
		w.replicas.Available = status.ReadyReplicas // servers before 1.22 do not report it
	}
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil && update.Partition != nil {
		partition = *update.Partition
	}
	counted := w.replicas
	if status.UpdateRevision == "" || status.UpdateRevision != status.CurrentRevision {
		counted.Updated = min(status.Replicas, counted.Updated+partition)
	}
	w.pending, w.outdated = lacks(w.observed, counted, status.Replicas), status.Replicas-counted.Updated
	w.checkPods = partition > 0 && status.UpdatedReplicas < w.replicas.Desired
	return w, partition
}

func statefulSetPods(set *appsv1.StatefulSet, seen object.Seen, partition int32, observed bool) podSet {
	pods := podSet{sight: seen.Sight}
	if set.Spec.Ordinals != nil {
		partition += set.Spec.Ordinals.Start
	}
	for _, pod := range owned[*corev1.Pod](seen, set) {
		ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
		switch {
		case observed && pod.Labels[appsv1.ControllerRevisionHashLabelKey] == set.Status.UpdateRevision:
			pods.current = append(pods.current, pod)
		case ordinal < int(partition):
			pods.held = append(pods.held, pod)
		default:
			pods.old = append(pods.old, pod)
		}
	}
	return pods
}

// awaitDeletion says whose move it is under the OnDelete strategy.
func (w *workload) awaitDeletion(onDelete bool, pods podSet) {
	old := slices.DeleteFunc(slices.Clone(pods.old), func(pod *corev1.Pod) bool { return !alive(pod) })
	if onDelete && w.observed && w.pending != "" && len(old) > 0 {
		w.pending = "updates only the pods that you delete (OnDelete): " + names(old)
	}
}

// blockedByOldPod finds the trap of OrderedReady: the controller waits for a broken pod to be ready
// before it replaces any, that one included (kubernetes pkg/controller/statefulset, processReplica).
func (l *look) blockedByOldPod(v Verdict, who string, old []*corev1.Pod) Verdict {
	// A pod without a fault may just be slow, unless it has been unready for this long.
	const slowestStart = 10 * time.Minute
	for _, pod := range old {
		if !alive(pod) || serving(pod) {
			continue
		}
		f := unstarted(pod)
		unready := podCondition(pod, corev1.PodReady).LastTransitionTime
		hopeless := f.Reason == reason.NotReady && !unready.IsZero() && l.ServerTime().Sub(unready.Time) > slowestStart
		for _, c := range containersOf(pod) {
			if fault := c.diagnose(); fault.Reason != "" {
				f, hopeless = fault, true
			}
		}
		v = v.Wait(reason.BlockedByOldPod, "%s; delete that pod", v.account(who, fmt.Sprintf("is blocked by the older pod %s, which %s", pod.Name, f.Symptom())))
		f.Reason, f.FailsAt = reason.BlockedByOldPod, l.deadline(l.since(string(pod.UID)))
		if !hopeless {
			f.FailsAt = time.Time{}
		}
		if v.Findings = slices.Insert(v.Findings, 0, f); hopeless {
			return l.outlasting(v, string(pod.UID))
		}
		return v
	}
	return v
}
