// Package operators has the rules for kinds that come from CRDs.
package operators

import (
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/apis"
)

// k3s's controller creates the CRD when it starts. The rule is with those of the release that it leads to.
func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: release.HelmCharts}, Rule: release.JudgeChart,
		ReadyWhen: "Its Job, its release and the release's objects are",
		Takes:     registry.Options{Images: true, Revision: true}, Lifecycle: registry.Lifecycle{InstalledLate: true},
	})
}
