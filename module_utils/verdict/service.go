package verdict

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/reason"
)

// A Service of type LoadBalancer is ready when it has an address. Others are ready once they exist.
func (l *look) service(service *corev1.Service) Verdict {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return l.v.Pass("exists")
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if address := cmp.Or(ingress.IP, ingress.Hostname); address != "" {
			return l.v.Pass("has the address %s", address)
		}
	}
	return l.v.Wait(reason.NotReady, "has no address from its load balancer yet")
}
