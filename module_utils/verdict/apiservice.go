package verdict

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// An APIService is ready when it is Available.
func (l *look) apiService(o object.Object) Verdict {
	available := statusOf(o).condition("Available")
	switch {
	case available == nil:
		return l.v.Wait(reason.NotReady, "has not been checked by the API server yet")
	case !available.is("True"):
		return l.v.Wait(reason.NotReady, "is not available: %s", available)
	}
	return l.v.Pass("is available")
}
