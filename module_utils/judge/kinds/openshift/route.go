package openshift

import (
	"cmp"

	routev1 "github.com/openshift/api/route/v1"
	routescheme "github.com/openshift/client-go/route/clientset/versioned/scheme"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/backends"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	routes := object.Namespaced("route.openshift.io", "routes", "Route")
	registry.Add(registry.Kind{
		API:  apis.API{Resource: routes, Types: typesIn(routescheme.Scheme, routes)},
		Rule: rule.For(route), Links: rule.BackendLinks(backends.Route),
		ReadyWhen: "A router has admitted its present host, and it [serves](readiness.md#does-it-serve)",
	})
}

// A Route is ready when a router has admitted its present host. A refusal gets the grace:
// another router may yet admit it, and a claim on the host may be about to go.
func route(c *rule.Context, route *routev1.Route) verdict.Verdict {
	var router, refusal string
	for _, ingress := range route.Status.Ingress {
		if route.Spec.Host != "" && ingress.Host != "" && ingress.Host != route.Spec.Host {
			continue
		}
		for _, each := range ingress.Conditions {
			if each.Type == routev1.RouteAdmitted && each.Status == corev1.ConditionTrue {
				return c.Base.Pass("is admitted by the router %s", ingress.RouterName)
			}
			if each.Type == routev1.RouteAdmitted && each.Status == corev1.ConditionFalse {
				router, refusal = ingress.RouterName, cmp.Or(each.Message, each.Reason, "it gives no reason")
			}
		}
	}
	if refusal == "" {
		return c.Base.Wait(reason.NotReady, "has not been admitted by a router yet")
	}
	return c.FailAfterGrace(c.Base.Wait(reason.Stalled, "is refused by the router %s", router).Because(refusal), "refused")
}
