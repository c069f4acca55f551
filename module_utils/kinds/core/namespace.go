package core

import (
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/verdict"
)

func init() {
	registry.Add(registry.Kind{
		Resource: object.ClusterWide("", "namespaces", "Namespace"), ShortNames: []string{"ns"},
		Inert: true, Rule: namespace, ReadyWhen: "It is not `Terminating`",
	})
}

func namespace(c *rule.Context, o object.Object) verdict.Verdict {
	if object.Text(o, "status", "phase") == string(corev1.NamespaceTerminating) {
		return c.Base.Wait(reason.NotFound, "is being deleted")
	}
	return c.Base.Pass("exists")
}
