package convention

import (
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

// Kstatus follows only the conventions of kstatus: observedGeneration, then Stalled and Reconciling, then Ready
// and Available. It judges an object that has expect or wait_condition, which no other convention may hold back.
func Kstatus(c *rule.Context, o object.Object) verdict.Verdict {
	v, s := c.Base, status.Of(o)
	if s.Behind() && !c.OnlyCurrentConditions(o) {
		return v.Progress(verdict.Unobserved)
	}
	if stalled := s.Condition("Stalled"); stalled.Is("True") {
		return v.Fail(reason.Stalled, "is stalled").Because(stalled)
	}
	if reconciling := s.Condition("Reconciling"); reconciling.Is("True") {
		return v.Progress("is being reconciled").Because(reconciling)
	}
	v.Hints.Starting = true
	ready, judged := s.Fields["ready"].(bool)
	if judged && !ready {
		return v.Wait(reason.NotReady, "has status.ready false")
	}
	for _, kind := range []string{"Ready", "Available"} {
		switch condition := s.Condition(kind); {
		case condition == nil:
		case condition.Stale:
			return v.Progress("has a %s condition from before its last change", condition.Type)
		case !condition.Is("True"):
			return v.Wait(reason.NotReady, "is not ready").Because(condition)
		default:
			judged = true
		}
	}
	if judged {
		return v.Pass("is ready")
	}
	v.JudgedBy = verdict.ByUser
	return v.Pass("is as expected")
}
