package workload

import (
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Pod is the rule for a pod, which is ready when it is Ready, or has succeeded.
func Pod(c *rule.Context, pod *corev1.Pod) verdict.Verdict {
	if pods.Serving(pod) {
		return judgePod(c, pod, "")
	}
	return judgePod(c, pod, IsStarting)
}

// PodToCompletion is the rule for a pod that is ready only once it has succeeded, such as a hook.
func PodToCompletion(c *rule.Context, pod *corev1.Pod) verdict.Verdict {
	return judgePod(c, pod, IsRunning)
}

// judgePod takes what the pod lacks if it is alive, which is empty if it lacks nothing.
func judgePod(c *rule.Context, pod *corev1.Pod, pending string) verdict.Verdict {
	v := c.Base
	if mismatch := c.Images.Check(&pod.Spec); mismatch != "" {
		return v.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	switch pod.Status.Phase {
	case corev1.PodSucceeded:
		return v.Pass("has succeeded")
	case corev1.PodFailed:
		v.Clues.Findings = pods.Exits(pod, reason.PodFailed)
		return v.Fail(reason.PodFailed, "has failed")
	}
	w := Status{Object: pod, Spec: &pod.Spec, Observed: true, Pending: pending}
	w.Replicas = verdict.Replicas{Desired: 1, Updated: 1}
	if observed := pod.Status.ObservedGeneration; observed != 0 && observed < pod.Generation {
		w.Pending = "has a change that the kubelet has yet to see"
	}
	for _, resize := range []corev1.PodConditionType{corev1.PodResizePending, corev1.PodResizeInProgress} {
		if condition := pods.Condition(pod, resize); condition.Status == corev1.ConditionTrue && !c.Any() {
			w.Pending, w.Why = "is being resized", condition.Message
		}
	}
	if w.Pending == "" {
		w.Replicas.Ready, w.Replicas.Available = 1, 1
	}
	v, _ = Judge(c, v, w, Pods{State: object.Loaded, Current: []*corev1.Pod{pod}})
	return v
}
