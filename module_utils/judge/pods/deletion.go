package pods

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Stopping describes a pod that has been deleted, and is still there.
func Stopping(pod *corev1.Pod) verdict.Finding {
	f := about(pod, reason.Progressing, verdict.Stopping, verdict.Say("is terminating"))
	f.Effect = "waits for a pod to terminate"
	var runs []container
	for _, c := range containersOf(pod) {
		if c.State.Running != nil {
			runs = append(runs, c)
		}
	}
	if seconds := pod.DeletionGracePeriodSeconds; len(runs) > 0 && seconds != nil && *seconds > 0 {
		const slow = ", and container %s may take up to its terminationGracePeriodSeconds of %d"
		f.Says.Add(slow, runs[0].Name, *seconds)
		if hooks := runs[0].spec.Lifecycle; hooks != nil && hooks.PreStop != nil {
			f.Says.Add(" (it has a preStop hook)")
		}
	}
	if len(pod.Finalizers) > 0 {
		f.Says.Add("; it is held by the finalizer %s", strings.Join(pod.Finalizers, ", "))
	}
	return f
}

// KeepsClaim describes a pod whose claim has been deleted, and stays for its sake.
func KeepsClaim(pod *corev1.Pod) verdict.Finding {
	if pod.DeletionTimestamp != nil {
		return Stopping(pod)
	}
	msg := "uses the claim, and nobody has deleted it"
	if Ended(pod) {
		msg = "has ended, but keeps the claim until it is deleted"
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		msg += "; it belongs to " + strings.ToLower(owner.Kind) + "/" + owner.Name
	}
	f := about(pod, reason.Progressing, verdict.Explained, verdict.Say("%s", msg))
	f.Effect = "is still in use"
	return f
}
