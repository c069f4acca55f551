package backends

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
)

// The resources that list a Service's endpoints.
var (
	Endpoints      = object.Namespaced("", "endpoints", "Endpoints")
	EndpointSlices = object.Namespaced("discovery.k8s.io", "endpointslices", "EndpointSlice")
)

// ReadyEndpoints counts those of the Service's port that has the fewest.
func ReadyEndpoints(c *rule.Context, service *corev1.Service) (int, object.ReadResult) {
	all, seen := readEndpoints(c, service.Namespace, service.Name, false)
	return all.readyFor(service), seen
}

// endpoint is a pod or an address behind a Service.
type endpoint struct {
	ready bool
	// ports has the names of the Service's ports that it answers. A pod that lacks a named targetPort is listed
	// all the same, without that port.
	ports []string
}

// endpoints has each pod once, though it may be in a slice for each IP family and each set of ports.
type endpoints map[string]endpoint

func (all endpoints) add(pod *corev1.ObjectReference, address string, ready bool, ports []string) {
	key := cmp.Or(cmp.Or(pod, &corev1.ObjectReference{}).Name, address)
	all[key] = endpoint{ready: ready || all[key].ready, ports: slices.Concat(all[key].ports, ports)}
}

// readyAt counts the ready ones that answer a port of the Service.
func (all endpoints) readyAt(service *corev1.Service, port corev1.ServicePort) (count int) {
	for _, each := range all {
		if each.ready && (!hasNamedTarget(service, port) || slices.Contains(each.ports, port.Name)) {
			count++
		}
	}
	return count
}

// readyFor counts those of the port that has the fewest.
func (all endpoints) readyFor(service *corev1.Service) int {
	count := all.readyAt(service, corev1.ServicePort{})
	for _, port := range service.Spec.Ports {
		count = min(count, all.readyAt(service, port))
	}
	return count
}

func hasNamedTarget(service *corev1.Service, port corev1.ServicePort) bool {
	return port.TargetPort.Type == intstr.String && len(service.Spec.Selector) > 0
}

// hasSlice tells slices from Endpoints, which leave out a pod that lacks every port.
func hasSlice(seen object.ReadResult) bool {
	return seen.One() != nil && object.Text(seen.One(), "addressType") != ""
}

// readEndpoints falls back on Endpoints: a server before 1.21 has no slices, and an old role does not allow them.
func readEndpoints(c *rule.Context, namespace, service string, quiet bool) (endpoints, object.ReadResult) {
	all := endpoints{}
	seen := c.Read(object.Query{
		Resource: EndpointSlices, Namespace: namespace, Optional: true, Quiet: true,
		Selector: workload.SelectorFor(map[string]string{discoveryv1.LabelServiceName: service}),
	})
	for _, o := range seen.Items {
		var slice discoveryv1.EndpointSlice
		_ = object.Decode(o, &slice) // the server has checked it
		var ports []string
		for _, port := range slice.Ports {
			ports = append(ports, *cmp.Or(port.Name, new("")))
		}
		for _, each := range slice.Endpoints {
			all.add(each.TargetRef, strings.Join(each.Addresses, ","), *cmp.Or(each.Conditions.Ready, new(true)), ports)
		}
	}
	if seen.State == object.Loading || seen.State == object.Loaded {
		return all, seen
	}
	seen = c.Read(object.Query{Resource: Endpoints, Namespace: namespace, Name: service, Quiet: quiet})
	var old struct{ Subsets []corev1.EndpointSubset } //nolint:staticcheck // for old servers and roles
	if seen.One() != nil {
		_ = object.Decode(seen.One(), &old) // likewise
	}
	for _, subset := range old.Subsets {
		var ports []string
		for _, port := range subset.Ports {
			ports = append(ports, port.Name)
		}
		for _, address := range subset.Addresses {
			all.add(address.TargetRef, address.IP, true, ports)
		}
	}
	return all, seen
}
