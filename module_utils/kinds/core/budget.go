package core

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/registry"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/status"
	"settled.k8s/module_utils/verdict"
)

func init() {
	registry.Add(registry.Kind{
		Resource: object.Namespaced("policy", "poddisruptionbudgets", "PodDisruptionBudget"), ShortNames: []string{"pdb"},
		Older: []string{"policy/v1beta1"}, Inert: true, Rule: budget,
		ReadyWhen: "Its status is not from an earlier generation",
	})
}

// The server refuses every eviction while a budget's status is behind its spec.
func budget(c *rule.Context, o object.Object) verdict.Verdict {
	if status.Of(o).Behind() {
		return c.Base.Progress(verdict.Unobserved)
	}
	return c.Base.Pass("exists")
}
