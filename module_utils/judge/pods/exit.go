package pods

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// exitMeanings are the codes that a shell or a signal gives, and that say more than their number.
var exitMeanings = map[int32]string{
	126: "not executable", 127: "command not found", 132: "SIGILL", 134: "SIGABRT", 137: "SIGKILL", 139: "SIGSEGV",
	143: "SIGTERM",
}

func (c container) lastExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
}

// exit describes the container's last exit.
func (c container) exit(code reason.Code) verdict.Finding {
	restarts := phrase.Count(c.RestartCount, "restart")
	f := c.finding(code, verdict.Crashed, verdict.Incidental(restarts))
	f.Run = verdict.LatestRun
	if c.State.Running != nil {
		f.Run = verdict.PreviousRun
	}
	ended := c.lastExit()
	if ended == nil {
		return f
	}
	f.ExitCode, f.TerminationMessage, f.Says = &ended.ExitCode, ended.Message, verdict.Say("exit %d", ended.ExitCode)
	meaning := ended.Reason
	if meaning == "" || meaning == "Error" || meaning == "Completed" {
		meaning = exitMeanings[ended.ExitCode]
	}
	if meaning != "" {
		f.Says.Add(" (%s)", meaning)
	}
	if c.RestartCount > 0 {
		f.Says.Add("%s", verdict.Incidental(", "+restarts))
	}
	switch ended.Reason {
	case "OOMKilled":
		f.Says.Add("; %s", c.memoryLimit())
	case "StartError", "ContainerCannotRun", "ContainerStatusUnknown":
		// These are the runtime's words. The container has none, and no log.
		f.Says, f.TerminationMessage, f.Run = f.Says.Because(Gist(ended.Message)), "", verdict.NoRun
	}
	return f
}

func (c container) memoryLimit() string {
	if limit, has := c.spec.Resources.Limits[corev1.ResourceMemory]; has {
		return "its memory limit is " + limit.String()
	}
	if whole := c.pod.Spec.Resources; whole != nil && !whole.Limits.Memory().IsZero() {
		return "its pod's memory limit is " + whole.Limits.Memory().String()
	}
	return "it has no memory limit, so its node ran out of memory"
}

// Exits describes a pod that has failed for good: what ended it, and then its containers in the order that they failed.
// A sidecar is killed once the others have ended, so its exit counts only if there is no other.
func Exits(pod *corev1.Pod, code reason.Code) []verdict.Finding {
	failed := slices.DeleteFunc(containersOf(pod), func(c container) bool { return !c.failed() })
	if slices.ContainsFunc(failed, func(c container) bool { return !c.sidecar }) {
		failed = slices.DeleteFunc(failed, func(c container) bool { return c.sidecar })
	}
	slices.SortStableFunc(failed, func(a, b container) int {
		return a.State.Terminated.FinishedAt.Compare(b.State.Terminated.FinishedAt.Time)
	})
	var findings []verdict.Finding
	cause := disruption(pod)
	if pod.Status.Phase == corev1.PodFailed && (len(failed) == 0 || cause != "") {
		findings = append(findings, about(pod, code, verdict.Explained, verdict.Quote(cmp.Or(cause, "has failed"))))
	}
	for _, c := range failed {
		f := c.exit(code)
		if cause != "" {
			f.Certainty = verdict.Vague // it was killed with its pod
		}
		findings = append(findings, f)
	}
	return findings
}

// disruption says what ended a pod from outside: an eviction, a preemption, a deadline, or its node's refusal.
func disruption(pod *corev1.Pod) string {
	why, words := pod.Status.Reason, pod.Status.Message
	if target := Condition(pod, corev1.DisruptionTarget); why == "" && target.Status == corev1.ConditionTrue {
		why, words = target.Reason, target.Message
	}
	if why != "" && pod.Spec.NodeName != "" {
		why += " on node " + pod.Spec.NodeName
	}
	return phrase.Join(": ", why, words)
}

// A failed pod lies about for days. One that was lost longer ago than this explains no wait.
const lossMatters = 5 * time.Minute

// recentlyLost describes the latest of the pods that were ended from outside.
func recentlyLost(all []*corev1.Pod, now time.Time) []verdict.Finding {
	lost := Where(all, func(pod *corev1.Pod) bool {
		return !Alive(pod) && disruption(pod) != "" && isRecent(pod, now)
	})
	slices.SortStableFunc(lost, func(a, b *corev1.Pod) int { return lastTransition(b).Compare(lastTransition(a)) })
	var findings []verdict.Finding
	for _, pod := range lost[:min(len(lost), rememberedPods)] {
		f := about(pod, reason.Progressing, verdict.Explained, verdict.Quote(disruption(pod)))
		f.Certainty, f.Effect = verdict.Hint, "is losing pods"
		findings = append(findings, f)
	}
	return findings
}

func isRecent(pod *corev1.Pod, now time.Time) bool { return now.Sub(lastTransition(pod)) < lossMatters }

func lastTransition(pod *corev1.Pod) time.Time {
	last := pod.CreationTimestamp.Time
	for _, condition := range pod.Status.Conditions {
		if condition.LastTransitionTime.After(last) {
			last = condition.LastTransitionTime.Time
		}
	}
	return last
}
