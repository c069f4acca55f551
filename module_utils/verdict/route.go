package verdict

import (
	"cmp"

	routev1 "github.com/openshift/api/route/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/reason"
)

// A Route is ready when a router has admitted its present host. A refusal gets the grace:
// another router may yet admit it, and a claim on the host may be about to go.
func (l *look) route(route *routev1.Route) Verdict {
	var refusal string
	for _, ingress := range route.Status.Ingress {
		if route.Spec.Host != "" && ingress.Host != "" && ingress.Host != route.Spec.Host {
			continue
		}
		for _, c := range ingress.Conditions {
			if c.Type == routev1.RouteAdmitted && c.Status == corev1.ConditionTrue {
				return l.v.Pass("is admitted by the router %s", ingress.RouterName)
			}
			if c.Type == routev1.RouteAdmitted && c.Status == corev1.ConditionFalse {
				refusal = ingress.RouterName + ": " + cmp.Or(c.Message, c.Reason)
			}
		}
	}
	if refusal == "" {
		return l.v.Wait(reason.NotReady, "has not been admitted by a router yet")
	}
	return l.outlasting(l.v.Wait(reason.Stalled, "is refused by the router %s", refusal), "refused")
}
