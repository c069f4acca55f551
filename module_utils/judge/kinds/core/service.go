package core

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"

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

var (
	endpointsResource      = object.Namespaced("", "endpoints", "Endpoints")
	endpointSlicesResource = object.Namespaced("discovery.k8s.io", "endpointslices", "EndpointSlice")
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Namespaced("", "services", "Service"), ShortNames: []string{"svc"},
			Types: []runtime.Object{&corev1.Service{}, &corev1.ServiceList{}},
		},
		Rule: rule.For(service),
		ReadyWhen: "It exists, and has `min_endpoints`. One of type LoadBalancer also needs an address, " +
			"or `externalIPs`",
		Takes: registry.Options{MinEndpoints: true},
	}, inert(endpointsResource, "ep"), inert(endpointSlicesResource))
}

// A Service is ready when it has the endpoints asked for and, if it is a load balancer, an address.
func service(c *rule.Context, service *corev1.Service) verdict.Verdict {
	v, has := c.Base, "exists"
	if c.MinEndpoints > 0 {
		ready, seen := readyEndpoints(c, service)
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

// readyEndpoints counts each pod once, though it may be in a slice for each IP family and each set of ports.
// A server before 1.21 has no slices, and an old role allows only Endpoints.
func readyEndpoints(c *rule.Context, service *corev1.Service) (int, object.ReadResult) {
	ready := map[string]bool{}
	count := func(pod *corev1.ObjectReference, address string) {
		ready[cmp.Or(cmp.Or(pod, &corev1.ObjectReference{}).Name, address)] = true
	}
	seen := c.Read(object.Query{
		Resource: endpointSlicesResource, Namespace: service.Namespace, Optional: true, Quiet: true,
		Selector: workload.SelectorFor(map[string]string{discoveryv1.LabelServiceName: service.Name}),
	})
	for _, o := range seen.Items {
		var slice discoveryv1.EndpointSlice
		_ = object.Decode(o, &slice) // the server has checked it
		for _, endpoint := range slice.Endpoints {
			if is := endpoint.Conditions.Ready; is == nil || *is {
				count(endpoint.TargetRef, strings.Join(endpoint.Addresses, ","))
			}
		}
	}
	if seen.State == object.Loading || seen.State == object.Loaded {
		return len(ready), seen
	}
	seen = c.Read(object.Query{Resource: endpointsResource, Namespace: service.Namespace, Name: service.Name})
	var endpoints struct{ Subsets []corev1.EndpointSubset } //nolint:staticcheck // for old servers and roles
	if seen.One() != nil {
		_ = object.Decode(seen.One(), &endpoints) // likewise
	}
	for _, subset := range endpoints.Subsets {
		for _, address := range subset.Addresses {
			count(address.TargetRef, address.IP)
		}
	}
	return len(ready), seen
}
