package workload

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Unfinished is the verdict on a workload whose status lacks something. findings are those of its current pods.
// Only they can fail it. If they are all up, it is the other pods that hold it back.
func Unfinished(c *rule.Context, v verdict.Verdict, s Status, p Pods, findings []verdict.Finding) verdict.Verdict {
	what := s.Pending
	switch maturing := s.MinReadySeconds > 0 && s.Replicas.Ready > s.Replicas.Available; {
	case !s.Observed || len(findings) > 0:
	case maturing:
		what, s.Why = fmt.Sprintf("has pods that must stay ready for its minReadySeconds of %d", s.MinReadySeconds), ""
	default:
		findings = slices.Concat(stopping(p), UnreadyOlder(p.Held))
	}
	if pods.Count(p.Current, pods.Serving) < s.Replicas.Desired {
		findings = append(findings, Tracker(c).Lost...)
	}
	v = v.Progress("%s", what).Because(s.Why).Counted(s.Revision)
	generic := slices.Contains([]string{IsRollingOut, IsStarting, IsRunning, awaitsAvailable}, what)
	v.Says.Provisional = generic && s.Why == ""
	return pods.Blame(v, c.Now, s.Revision, findings)
}

// stopping describes the pods that have been deleted and are still there, the longest first.
func stopping(p Pods) []verdict.Finding {
	deleted := pods.Where(slices.Concat(p.Old, p.Held, p.Current), func(pod *corev1.Pod) bool {
		return pods.Terminating(pod) || (pod.DeletionTimestamp != nil && len(pod.Finalizers) > 0)
	})
	slices.SortStableFunc(deleted, func(a, b *corev1.Pod) int {
		return a.DeletionTimestamp.Compare(b.DeletionTimestamp.Time)
	})
	findings := make([]verdict.Finding, len(deleted))
	for i, pod := range deleted {
		findings[i] = pods.Stopping(pod)
		if slices.Contains(p.Old, pod) {
			findings[i].Effect = "waits for an old pod to terminate"
		}
	}
	return findings
}

// UnreadyOlder describes those of some older pods that are not ready, for a rollout that needs them to be.
func UnreadyOlder(older []*corev1.Pod) (findings []verdict.Finding) {
	for _, pod := range older {
		if pods.Alive(pod) && !pods.Serving(pod) {
			f := pods.Diagnose(pod)
			f.Reason, f.Effect = reason.Progressing, fmt.Sprintf("waits for the older pod %s, which %s", pod.Name, f.Symptom())
			findings = append(findings, f)
		}
	}
	return findings
}
