package workload

import (
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Plain describes a workload that never replaces its pods, so that its template says nothing of their images.
func Plain(c *rule.Context, s Status, observedGeneration int64) Status {
	s.Observed, s.CheckPods = observedGeneration >= s.Object.GetGeneration(), len(c.Images) > 0
	s.Pending = Lacks(s.Observed, s.Replicas, s.Replicas.Updated)
	return s
}

// JudgePlain judges what Plain describes. rejection is why its controller cannot create pods, or empty.
func JudgePlain(c *rule.Context, v verdict.Verdict, s Status, selector, rejection string) verdict.Verdict {
	if mismatch := c.Images.Check(s.Spec); mismatch != "" {
		return v.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	var p Pods
	if NeedsPods(c, s) {
		p = OwnPods(c, s.Object, selector)
	}
	v, incomplete := Judge(c, v, s, p)
	if incomplete && s.Observed && rejection != "" {
		return Rejected(c, v, "", rejection, p)
	}
	return v
}
