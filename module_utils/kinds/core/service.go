package core

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/verdict"
)

func init() {
	registry.Add(registry.Kind{
		Resource:   object.Namespaced("", "services", "Service"),
		ShortNames: []string{"svc"},
		Types:      []runtime.Object{&corev1.Service{}, &corev1.ServiceList{}},
		Rule:       rule.For(service),
		ReadyWhen:  "It exists. One of type LoadBalancer also needs an address, or `externalIPs`",
	})
}

// A Service of type LoadBalancer is ready when it has an address. Others are ready once they exist.
func service(c *rule.Context, service *corev1.Service) verdict.Verdict {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return c.Base.Pass("exists")
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if address := cmp.Or(ingress.IP, ingress.Hostname); address != "" {
			return c.Base.Pass("has the address %s", address)
		}
	}
	if len(service.Spec.ExternalIPs) > 0 {
		return c.Base.Pass("has the external address %s", service.Spec.ExternalIPs[0])
	}
	return c.Base.Wait(reason.NotReady, "has no address from its load balancer yet")
}
