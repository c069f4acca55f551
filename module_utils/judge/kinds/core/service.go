package core

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/backends"
	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("", "services", "Service"), ShortNames: []string{"svc"},
			Types: []runtime.Object{&corev1.Service{}, &corev1.ServiceList{}},
		},
		Rule: rule.For(service), Links: rule.BackendLinks(backends.Service),
		ReadyWhen: "It [serves](readiness.md#does-it-serve), and has `min_endpoints`. " +
			"One of type LoadBalancer also needs an address, or `externalIPs`",
		Takes: registry.Options{MinEndpoints: true},
	}, inert(backends.Endpoints, "ep"), inert(backends.EndpointSlices))
}

// A Service is ready when it has the endpoints asked for and, if it is a load balancer, an address.
func service(c *rule.Context, service *corev1.Service) verdict.Verdict {
	v, has := c.Base, "exists"
	if c.MinEndpoints > 0 {
		ready, seen := backends.ReadyEndpoints(c, service)
		if seen.State != object.Loaded {
			return v.Unread(seen)
		}
		has = "has " + phrase.Count(ready, "ready endpoint")
		if ready < c.MinEndpoints {
			return awaitEndpoints(c, service, has)
		}
	}
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer {
		return v.Pass("%s", has)
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if address := cmp.Or(ingress.IP, ingress.Hostname); address != "" {
			return v.Pass("has the address %s", address)
		}
	}
	if len(service.Spec.ExternalIPs) > 0 {
		return v.Pass("has the external address %s", service.Spec.ExternalIPs[0])
	}
	return v.Wait(reason.NotReady, "has no address from its load balancer yet")
}

// awaitEndpoints lets the pods that the Service selects say why it has too few.
func awaitEndpoints(c *rule.Context, service *corev1.Service, has string) verdict.Verdict {
	v := c.Base.Wait(reason.NotReady, "%s, not %d", has, c.MinEndpoints)
	if len(service.Spec.Selector) == 0 {
		return v
	}
	selector := workload.SelectorFor(service.Spec.Selector)
	q := workload.ChildQuery(object.Pods, service.Namespace, selector)
	q.Quiet = true
	seen := c.Read(q)
	alive := pods.Where(object.Items[*corev1.Pod](seen), pods.Alive)
	if seen.State == object.Loaded && len(alive) == 0 {
		v = v.Because("no pod matches its selector " + selector)
	}
	for _, pod := range alive {
		if !pods.Serving(pod) {
			v.Clues.Findings = append(v.Clues.Findings, pods.Diagnose(pod))
		}
	}
	verdict.SortFindings(v.Clues.Findings)
	return v
}
