package verdict

import (
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// A Pod is ready when it is Ready, or has succeeded.
func (l *look) pod(pod *corev1.Pod) Verdict {
	if mismatch := l.Images.check(&pod.Spec); mismatch != "" {
		return l.v.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	v := l.v
	if l.final = !alive(pod); pod.Status.Phase == corev1.PodSucceeded {
		return v.Pass("has succeeded")
	}
	if v.Findings = exits(pod, reason.PodFailed); pod.Status.Phase == corev1.PodFailed {
		return v.Fail(reason.PodFailed, "has failed")
	}
	w := workload{object: pod, spec: &pod.Spec, observed: true, replicas: Replicas{Desired: 1, Updated: 1}}
	switch {
	case pod.Status.ObservedGeneration != 0 && pod.Status.ObservedGeneration < pod.Generation:
		w.pending = "has a change that the kubelet has yet to see"
	case l.Hook:
		w.pending = "is running"
	case serving(pod):
		w.replicas.Ready, w.replicas.Available = 1, 1
	default:
		w.pending = "is starting"
	}
	v, _ = l.settle(w, podSet{sight: object.Loaded, current: []*corev1.Pod{pod}})
	return v
}
