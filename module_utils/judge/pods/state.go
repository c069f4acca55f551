// Package pods diagnoses pods: what is wrong with each, and whether it has been so for long enough to fail a wait.
package pods

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/text/phrase"
)

// Condition returns the pod's condition of a type, which is empty if it has none.
func Condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// Ended reports whether the pod has succeeded or failed.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Alive is false for a pod that is terminating or has ended. What such a pod does is no fault.
func Alive(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && !Ended(pod) }

// Terminating reports whether the pod has been deleted, and may still be running.
func Terminating(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && !Ended(pod) }

// Serving reports whether the pod is alive and ready.
func Serving(pod *corev1.Pod) bool {
	return Alive(pod) && Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// Running reports whether the pod is alive, and all its containers run, ready or not.
func Running(pod *corev1.Pod) bool {
	stopped := func(c corev1.ContainerStatus) bool { return c.State.Running == nil }
	statuses := pod.Status.ContainerStatuses
	return Alive(pod) && len(statuses) > 0 && !slices.ContainsFunc(statuses, stopped)
}

// Up is Serving, or Running if no more than that is waited for.
func Up(wanted rule.State) func(*corev1.Pod) bool {
	if wanted == rule.Running {
		return Running
	}
	return Serving
}

// RunsForever reports whether the pod's containers are restarted however they end.
func RunsForever(pod *corev1.Pod) bool {
	return cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways) == corev1.RestartPolicyAlways
}

// Where returns the pods that pass the test.
func Where(all []*corev1.Pod, test func(*corev1.Pod) bool) (passed []*corev1.Pod) {
	for _, pod := range all {
		if test(pod) {
			passed = append(passed, pod)
		}
	}
	return passed
}

// Count counts the pods that pass the test.
func Count(all []*corev1.Pod, test func(*corev1.Pod) bool) int32 { return int32(len(Where(all, test))) }

// Names names the first few pods.
func Names(all []*corev1.Pod) string {
	names := make([]string, len(all))
	for i, pod := range all {
		names[i] = pod.Name
	}
	return phrase.Some(names, 3)
}
