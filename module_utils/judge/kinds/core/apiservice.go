package core

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API:  apis.API{Resource: object.ClusterWide("apiregistration.k8s.io", "apiservices", "APIService")},
		Rule: apiService, ReadyWhen: "It is `Available`",
	})
}

// An APIService is ready when it is Available.
func apiService(c *rule.Context, o object.Object) verdict.Verdict {
	available := status.Of(o).Condition("Available")
	switch {
	case available == nil:
		return c.Base.Wait(reason.NotReady, "has not been checked by the API server yet")
	case !available.Is("True"):
		return c.Base.Wait(reason.NotReady, "is not available").Because(available)
	}
	return c.Base.Pass("is available")
}
