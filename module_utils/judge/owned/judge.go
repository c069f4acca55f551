package owned

import (
	"fmt"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// memory is what is remembered of an owned workload.
type memory struct {
	// rolling is set from when it is seen in mid-rollout until it is seen ready.
	rolling bool
}

// Judge is the rule for a workload that an operator owns.
func Judge(c *rule.Context, o object.Object) verdict.Verdict {
	kind, m := registry.Of(c.Resource), rule.Remembered[memory](c)
	if kind.Workload.Summary != nil {
		summary := kind.Workload.Summary(o)
		m.rolling = (m.rolling && summary.Available < summary.Desired) || summary.Rolling
		down := summary.Available == 0 && summary.Desired > 0
		if c.Role == verdict.Supports && !m.rolling && !down && !workload.Tracker(c).OnProbation(c.Now) {
			return supporting(c.Base, summary)
		}
	}
	v := kind.Rule(c, o)
	// An operator pauses its own workloads, and deletes their pods to update them.
	if v.State == verdict.Failed && (v.Reason == reason.Paused || v.Reason == reason.BlockedByOldPod) {
		return v.As(verdict.Waiting, v.Reason)
	}
	return v
}

func supporting(v verdict.Verdict, s registry.Summary) verdict.Verdict {
	v.Rollout.Tally = fmt.Sprintf("%d of %d ready", s.Available, s.Desired)
	if s.Available < s.Desired {
		v = v.Warn("has only %s, although its owner is ready", v.Rollout.Tally)
	}
	return v.Pass("is not rolling out").Counted("")
}
