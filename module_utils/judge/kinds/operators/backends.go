package operators

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/backends"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
)

// These kinds are judged by a rule in YAML or by convention, and have backends besides.
func init() {
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		routes := schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: kind}
		registry.Extend(routes, registry.Extension{Links: rule.BackendLinks(backends.GatewayRoute)})
	}
	vertical := schema.GroupKind{Group: "autoscaling.k8s.io", Kind: "VerticalPodAutoscaler"}
	registry.Extend(vertical, registry.Extension{Links: rule.BackendLinks(backends.Autoscaler)})
}
