package core

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource:   object.Namespaced("policy", "poddisruptionbudgets", "PodDisruptionBudget"),
			ShortNames: []string{"pdb"}, Older: []string{"policy/v1beta1"}, Inert: true,
		},
		Rule: budget, ReadyWhen: "Its status is not from an earlier generation",
	})
}

// The server refuses every eviction while a budget's status is behind its spec.
func budget(c *rule.Context, o object.Object) verdict.Verdict {
	if status.Of(o).Behind() {
		return c.Base.Progress(verdict.Unobserved)
	}
	return c.Base.Pass("exists")
}
