package verdict

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// A custom resource is judged by the conventions of kstatus: observedGeneration, then Stalled and
// Reconciling, then Ready and Available.
func (l *look) custom(o object.Object) Verdict {
	status := statusOf(o)
	if status.behind(status.fields) {
		return l.v.rising("has a change that its controller has yet to see")
	}
	if stalled := status.condition("Stalled"); stalled.is("True") {
		return l.v.Fail(reason.Stalled, "is stalled: %s", stalled)
	}
	if reconciling := status.condition("Reconciling"); reconciling.is("True") {
		return l.v.rising("is being reconciled: %s", reconciling)
	}
	ready, judged := status.fields["ready"].(bool)
	if judged && !ready {
		return l.v.rising("").Wait(reason.NotReady, "has status.ready false")
	}
	for _, kind := range []string{"Ready", "Available"} {
		switch c := status.condition(kind); {
		case c == nil:
		case c.stale:
			return l.v.rising("has a %s condition from before its last change", c.kind)
		case !c.is("True"):
			return l.v.rising("").Wait(reason.NotReady, "is not ready: %s", c)
		default:
			judged = true
		}
	}
	if judged {
		return l.v.Pass("is ready")
	}
	return l.unjudged(o, status)
}

// unjudged is the verdict on an object that follows none of the conventions.
func (l *look) unjudged(o object.Object, status status) Verdict {
	if l.Condition != nil || l.Expect != nil {
		return l.v.Pass("is as expected")
	}
	// A status subresource promises a controller, which may not have come round yet.
	age := max(l.ServerTime().Sub(o.GetCreationTimestamp().Time), l.Now.Sub(l.life.firstSeen))
	if l.resource.HasStatus && status.empty() && age < l.Grace {
		return l.v.Wait(reason.Progressing, "has no status yet").Recheck(l.Now.Add(l.Grace - age))
	}
	const note = "only its existence was checked: it has no Ready or Available condition"
	v := l.v.Pass("exists; %s", note)
	if !l.resource.HasStatus && status.empty() {
		return v
	}
	v.Confirm = true
	return v.Warn("%s", note)
}
