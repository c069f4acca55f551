package core

import "settled.k8s/module_utils/model/apis"

// The servers of metrics are often down, and have no kind that could be waited for.
func init() {
	for _, group := range []string{"metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io"} {
		apis.AddAggregated(group)
	}
}
