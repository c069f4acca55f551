package workload

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// Rejected is the verdict on a workload whose pods the API server refuses to create.
// A quota may be waiting for the old pods to go, so the clock starts again while they do.
func Rejected(c *rule.Context, v verdict.Verdict, revision, message string, p Pods) verdict.Verdict {
	if v.State == verdict.Failed || v.Reason.Fault() {
		return v
	}
	v = v.Wait(reason.CreateRejected, "cannot create its pods").Counted(revision).
		Because(verdict.Quote(pods.Gist(message)))
	if pods.Count(p.Old, pods.Terminating)+pods.Count(p.Current, pods.Terminating) > 0 {
		v.Hints.Starting = false
		return v
	}
	return c.FailAfterHold(v, "rejected")
}

// MissingPods judges a StatefulSet, DaemonSet or Job that ought to be creating a pod.
// Their controllers report a refusal only as an event.
func MissingPods(c *rule.Context, v verdict.Verdict, s Status, p Pods) verdict.Verdict {
	began := c.Since(fmt.Sprint("missing/", s.Object.GetGeneration()))
	event, next := c.LatestEvent(verdict.Involve(c.Resource.Kind, s.Object), began, "FailedCreate", "SuccessfulCreate")
	edited, _ := object.LastWrite(s.Object, object.SpecWrite)
	v = v.Recheck(next)
	if event == nil || event.Reason != "FailedCreate" || verdict.LastSeen(event).Before(edited) {
		return v
	}
	return Rejected(c, v, s.Revision, event.Message, p)
}

// GaveUp is the verdict when the controller has stopped trying. A fault that explains why is the reason.
func GaveUp(v verdict.Verdict, revision string, code reason.Code, what, why string) verdict.Verdict {
	if v.Reason == reason.CreateRejected {
		return v.As(verdict.Failed, v.Reason).Then("; it %s", phrase.Join(": ", what, why))
	}
	if findings := v.Clues.Findings; len(findings) > 0 && findings[0].Reason.Fault() {
		code, what = findings[0].Reason, findings[0].Symptom()+" and "+what
	}
	return v.Fail(code, "%s", what).Because(why).Counted(revision)
}

// ReplicaSetRejection says why a ReplicaSet cannot create its pods, or returns "".
func ReplicaSetRejection(status appsv1.ReplicaSetStatus) string {
	for _, c := range status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason != "FailedDelete" {
			return c.Message
		}
	}
	return ""
}
