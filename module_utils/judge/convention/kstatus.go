package convention

import (
	"slices"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

var readyConditions = []string{"Ready", "Available"}

// ConditionsHold reports whether the user has given conditions, and a current status meets all the user's tests.
func ConditionsHold(c *rule.Context, o object.Object) bool {
	s := status.Of(o)
	stale := func(kind string) bool { found := s.Condition(kind); return found != nil && found.Stale }
	outdated := !s.NamesGeneration() && slices.ContainsFunc(readyConditions, stale)
	complaint, _ := c.Unmet(o, true)
	return c.Conditions != nil && complaint == "" && !outdated && !unobserved(c, o)
}

func unobserved(c *rule.Context, o object.Object) bool {
	return status.Of(o).Behind() && !c.OnlyCurrentConditions(o)
}

// Kstatus follows only the conventions of kstatus: observedGeneration, then Stalled and Reconciling, then Ready
// and Available. It judges an object that has expect or wait_condition, which no other convention may hold back.
func Kstatus(c *rule.Context, o object.Object) verdict.Verdict {
	v, s := c.Base, status.Of(o)
	if unobserved(c, o) {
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
	for _, kind := range readyConditions {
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
