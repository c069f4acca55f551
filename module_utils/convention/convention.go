// Package convention judges an object of a kind that has no rule.
package convention

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/status"
	"settled.k8s/module_utils/verdict"
)

// Judge follows the conventions of kstatus: observedGeneration, then Stalled and Reconciling,
// then Ready and Available.
func Judge(c *rule.Context, o object.Object) verdict.Verdict {
	v, s := c.Base, status.Of(o)
	if s.Behind() {
		return v.Progress("has a change that its controller has yet to see")
	}
	if stalled := s.Condition("Stalled"); stalled.Is("True") {
		return v.Fail(reason.Stalled, "is stalled: %s", stalled)
	}
	if reconciling := s.Condition("Reconciling"); reconciling.Is("True") {
		return v.Progress("is being reconciled: %s", reconciling)
	}
	v.Starting = true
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
			return v.Wait(reason.NotReady, "is not ready: %s", condition)
		default:
			judged = true
		}
	}
	if judged {
		return v.Pass("is ready")
	}
	return unjudged(c, o, s)
}

// unjudged is the verdict on an object that follows none of the conventions.
func unjudged(c *rule.Context, o object.Object, s status.Status) verdict.Verdict {
	if c.Any() {
		return c.Base.Pass("is as expected")
	}
	// A status subresource promises a controller, which may not have come round yet.
	age := max(c.ServerTime().Sub(o.GetCreationTimestamp().Time), c.Now.Sub(c.FirstSeen))
	if c.Resource.HasStatus && s.Empty() && age < c.Grace {
		return c.Base.Wait(reason.Progressing, "has no status yet").Recheck(c.Now.Add(c.Grace - age))
	}
	const note = "only its existence was checked: it has no Ready or Available condition"
	v := c.Base.Pass("exists; %s", note)
	if !c.Resource.HasStatus && s.Empty() {
		return v
	}
	v.Confirm = true
	return v.Warn("%s", note)
}
