package operators

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// A Composition has no status. Crossplane's other kinds are in rules/crossplane.yaml.
func init() {
	compositions := object.Resource{Group: "apiextensions.crossplane.io", Kind: "Composition"}
	registry.Add(registry.Kind{API: apis.API{Resource: compositions, Inert: true}, OwnsNothing: true})
}
