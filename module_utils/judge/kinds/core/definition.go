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
		API: apis.API{
			Resource:   object.ClusterWide("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition"),
			ShortNames: []string{"crd", "crds"}, Older: []string{"apiextensions.k8s.io/v1beta1"}, Bulky: true,
		},
		Rule: definition, ReadyWhen: "It is `Established`",
	})
}

// A CustomResourceDefinition is ready when it is Established.
func definition(c *rule.Context, o object.Object) verdict.Verdict {
	s := status.Of(o)
	if accepted := s.Condition("NamesAccepted"); accepted.Is("False") {
		return c.Base.Fail(reason.Stalled, "cannot be served").Because(accepted)
	}
	if !s.Condition("Established").Is("True") {
		return c.Base.Progress("is not established yet")
	}
	return c.Base.Pass("is established")
}
