package workload

import (
	"fmt"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// JudgeRunning is Judge for state: running. A status counts only ready pods, so success is taken from the pods.
func JudgeRunning(
	c *rule.Context, v verdict.Verdict, s Status, p Pods, sum pods.Summary,
) (_ verdict.Verdict, runs bool) {
	if c.State != rule.Running || s.Pending == "" || !s.Observed || s.Replicas.Desired < c.MinReplicas {
		return v, false
	}
	if p.State == object.Denied {
		v.Err = reason.Forbidden.Errorf("%s: state: running needs the right to list its pods", v.Subject)
	}
	running := sum.Proven + sum.OnProbation + pods.Count(p.Held, pods.Running)
	needed := c.Needed(s.Replicas.Desired)
	if p.State != object.Loaded || running < needed || needed == 0 || checkImages(c, s, p) != "" {
		return v.Recheck(sum.ProbationEnds), false
	}
	v.Rollout.Tally, v.Hints.Confirm = fmt.Sprintf("%d of %d running", running, s.Replicas.Desired), true
	if v = v.Pass("is running"); running-sum.OnProbation < needed {
		v = sum.Hold(c, v.Recheck(sum.ProbationEnds))
	}
	return v.Counted(s.Revision), true
}
