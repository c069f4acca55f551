package core

import (
	"settled.k8s/module_utils/judge/backends"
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
			Resource: object.Definitions, Outline: outlineDefinition,
			ShortNames: []string{"crd", "crds"}, Older: []string{"apiextensions.k8s.io/v1beta1"}, Bulky: true,
		},
		Rule: definition, Links: rule.BackendLinks(backends.Definition),
		ReadyWhen: "It is `Established`, its kind is served, and its converter [serves](readiness.md#does-it-serve)",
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

// outlineDefinition cuts each schema, which can take megabytes, down to the enums of the status's own fields.
func outlineDefinition(o object.Object) object.Object {
	spec, _ := object.Fields(o)["spec"].(map[string]any)
	holders := []any{spec["validation"]} // apiextensions.k8s.io/v1beta1 has one for all versions
	for _, version := range object.Maps(o, "spec", "versions") {
		holders = append(holders, version["schema"])
	}
	for _, holder := range holders {
		top := properties(object.Child(holder, "openAPIV3Schema"))
		fields := properties(top["status"])
		for key, field := range fields {
			fields[key] = map[string]any{"enum": object.Child(field, "enum")}
		}
		for key := range top {
			if key != "status" {
				top[key] = map[string]any{}
			}
		}
	}
	return o
}

func properties(schema any) map[string]any {
	fields, _ := object.Child(schema, "properties").(map[string]any)
	return fields
}
