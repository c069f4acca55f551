package verdict

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// A CustomResourceDefinition is ready when it is Established.
func (l *look) definition(o object.Object) Verdict {
	status := statusOf(o)
	if accepted := status.condition("NamesAccepted"); accepted.is("False") {
		return l.v.Fail(reason.Stalled, "cannot be served: %s", accepted)
	}
	if !status.condition("Established").is("True") {
		return l.v.rising("is not established yet")
	}
	return l.v.Pass("is established")
}
