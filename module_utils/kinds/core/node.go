package core

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/registry"
)

// A Node is judged by the conventions, which read its Ready condition.
func init() {
	registry.Add(registry.Kind{
		Resource:   object.ClusterWide("", "nodes", "Node"),
		ShortNames: []string{"no"},
	})
}
