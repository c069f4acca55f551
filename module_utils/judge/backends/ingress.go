package backends

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
)

// AWS's controller takes a backend with this port for the name of an action in an annotation.
const annotationPort = "use-annotation"

// Ingress declares its Services, and its address.
func Ingress(c *rule.Context, ingress object.Object) (backends []rule.Backend) {
	spec := object.Fields(ingress)["spec"]
	all := []any{object.Child(spec, "defaultBackend"), object.Child(spec, "backend")}
	for _, host := range list(spec, "rules") {
		for _, path := range list(object.Child(host, "http"), "paths") {
			all = append(all, object.Child(path, "backend"))
		}
	}
	for _, backend := range all {
		name, port := text(backend, "serviceName"), object.Child(backend, "servicePort") // before networking.k8s.io/v1
		if service := object.Child(backend, "service"); service != nil {
			name, port = text(service, "name"), object.Child(object.Child(service, "port"), "number")
			if named := text(object.Child(service, "port"), "name"); named != "" {
				port = named
			}
		}
		if name != "" && port != annotationPort {
			backends = append(backends, ingressBackend(c, ingress, name, port))
		}
	}
	if !hasAddress(ingress) {
		backends = append(backends, rule.Backend{Check: func(object.Object) rule.Gap { return addressGap(c, ingress) }})
	}
	return backends
}

// ingressBackend allows for ingress-nginx, which also finds a Service's port by its targetPort.
func ingressBackend(c *rule.Context, ingress object.Object, name string, port any) rule.Backend {
	isTarget := func(p corev1.ServicePort) bool { return p.TargetPort.String() == fmt.Sprint(port) }
	return toService("routes to", ingress.GetNamespace(), name, func(service *corev1.Service) rule.Gap {
		_, gap := findPort(service, port)
		if gap.What != "" && slices.ContainsFunc(service.Spec.Ports, isTarget) &&
			controllerOf(c, ingress) == "k8s.io/ingress-nginx" {
			gap.Severity = rule.Doubtful
		}
		return gap
	})
}

// controllerOf returns the controller of the Ingress's class, or "" if that cannot be read.
func controllerOf(c *rule.Context, ingress object.Object) string {
	classes := object.ClusterWide("networking.k8s.io", "ingressclasses", "IngressClass")
	for _, class := range c.Read(rule.Link{Resource: classes}.Query()).Items {
		isDefault := class.GetAnnotations()["ingressclass.kubernetes.io/is-default-class"] == "true"
		if named := classOf(ingress); named == class.GetName() || (named == "" && isDefault) {
			return object.Text(class, "spec", "controller")
		}
	}
	return ""
}

func hasAddress(ingress object.Object) bool {
	return len(object.Maps(ingress, "status", "loadBalancer", "ingress")) > 0
}

func classOf(ingress object.Object) string {
	annotated := ingress.GetAnnotations()["kubernetes.io/ingress.class"]
	return cmp.Or(annotated, object.Text(ingress, "spec", "ingressClassName"))
}

// ingress-nginx writes the addresses once a minute, if it has any to write.
const addressTakes = 75 * time.Second

// addressGap looks for a sign that an address will come. Many controllers never write one.
func addressGap(c *rule.Context, ingress object.Object) rule.Gap {
	gap := rule.Gap{What: "has no address yet", Severity: rule.Pending}
	// Those that make a load balancer, as AWS's and Google's do, add a finalizer first.
	for _, finalizer := range ingress.GetFinalizers() {
		if strings.Contains(finalizer, "ingress") {
			gap.Why = "its controller has taken it on, with the finalizer " + finalizer
			return gap
		}
	}
	neighbours := c.Read(rule.Link{Resource: c.Resource, Namespace: ingress.GetNamespace()}.Query()).Items
	if slices.ContainsFunc(neighbours, func(o object.Object) bool {
		return o.GetUID() != ingress.GetUID() && classOf(o) == classOf(ingress) && hasAddress(o)
	}) {
		gap.Why = "others of its class have one"
		return gap
	}
	left := addressTakes - c.ServerTime().Sub(ingress.GetCreationTimestamp().Time)
	if left <= 0 {
		return rule.Gap{}
	}
	q := rule.Link{Resource: object.Events, Namespace: ingress.GetNamespace()}.Query()
	q.Fields = "involvedObject.kind=Ingress"
	for _, event := range object.Items[*corev1.Event](c.Read(q)) {
		if event.InvolvedObject.UID == ingress.GetUID() {
			gap.Why, gap.Severity, gap.HoldFor = "its controller has seen it", rule.Doubtful, left
			return gap
		}
	}
	return rule.Gap{}
}
