package pods

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

// Diagnose says why a pod is not ready: a container's fault if there is one, and else how far it has come.
func Diagnose(pod *corev1.Pod) verdict.Finding {
	for _, c := range containersOf(pod) {
		if fault := c.diagnose(); fault.Reason != "" {
			return fault
		}
	}
	return unstarted(pod)
}

// unstarted describes a pod that is not ready although none of its containers has a fault.
func unstarted(pod *corev1.Pod) verdict.Finding {
	f := verdict.Finding{Pod: verdict.Involve("Pod", pod), Reason: reason.Progressing, Msg: "is being created"}
	if scheduled := Condition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		f.Reason, f.Msg = reason.Unschedulable, cmp.Or(scheduled.Message, scheduled.Reason)
		if strings.Contains(strings.ToLower(f.Msg), "persistentvolumeclaim") {
			f.Reason = reason.VolumePending
		}
		return f
	}
	for _, c := range containersOf(pod) {
		if c.State.Running != nil && !c.Ready {
			f = c.finding(reason.NotReady, "runs, but is not ready")
			f.Run = verdict.LatestRun
			if pod.Status.Phase == corev1.PodPending {
				f.Reason, f.Msg = reason.Progressing, "is still initialising the pod"
			}
			return f
		}
	}
	if pod.Status.Phase == corev1.PodRunning {
		f.Reason, f.Msg = reason.NotReady, cmp.Or(Condition(pod, corev1.PodReady).Message, "runs, but is not ready")
	}
	return f
}

// Exits describes a pod that has failed for good.
func Exits(pod *corev1.Pod, code reason.Code) []verdict.Finding {
	var findings []verdict.Finding
	for _, c := range containersOf(pod) {
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			findings = append(findings, c.exit(code))
		}
	}
	cause := strings.TrimSuffix(pod.Status.Reason+": "+pod.Status.Message, ": ")
	if pod.Status.Phase == corev1.PodFailed && (len(findings) == 0 || cause != "") {
		findings = slices.Insert(
			findings, 0, verdict.Finding{Pod: verdict.Involve("Pod", pod), Reason: code, Msg: cmp.Or(cause, "has failed")},
		)
	}
	return findings
}
