package backends

import (
	"cmp"
	"fmt"
	"slices"

	routev1 "github.com/openshift/api/route/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/phrase"
)

// toService is a Service that must exist and pass the check. An ExternalName need only exist.
func toService(use, namespace, name string, check func(*corev1.Service) rule.Gap) rule.Backend {
	return rule.Backend{
		Link: rule.Link{Kind: object.Kind{Name: "Service", APIVersion: "v1"}, Namespace: namespace, Name: name}, Use: use,
		Check: func(o object.Object) rule.Gap {
			if service, is := o.(*corev1.Service); is && service.Spec.Type != corev1.ServiceTypeExternalName {
				return check(service)
			}
			return rule.Gap{}
		},
	}
}

// describePorts reads "it has 80 (http) to 8080".
func describePorts(service *corev1.Service) string {
	var ports []string
	for _, port := range service.Spec.Ports {
		described := fmt.Sprint(port.Port)
		if port.Name != "" {
			described += " (" + port.Name + ")"
		}
		if target := port.TargetPort.String(); target != "0" && target != fmt.Sprint(port.Port) {
			described += " to " + target
		}
		ports = append(ports, described)
	}
	return "it has " + cmp.Or(phrase.Some(ports, 8), "none")
}

// findPort takes a port's name or its number, or nil for any.
func findPort(service *corev1.Service, wanted any) (corev1.ServicePort, rule.Gap) {
	for _, port := range service.Spec.Ports {
		if wanted == nil || wanted == port.Name || fmt.Sprint(wanted) == fmt.Sprint(port.Port) {
			return port, rule.Gap{}
		}
	}
	return corev1.ServicePort{}, rule.Gap{What: fmt.Sprint("has no port ", wanted), Why: describePorts(service)}
}

func routedTo(namespace, name string, port any) rule.Backend {
	return toService("routes to", namespace, name, func(service *corev1.Service) rule.Gap {
		_, gap := findPort(service, port)
		return gap
	})
}

// GatewayRoute declares the Services of a route of the Gateway API that get any traffic.
func GatewayRoute(_ *rule.Context, route object.Object) (backends []rule.Backend) {
	for _, each := range object.Maps(route, "spec", "rules") {
		for _, ref := range list(each, "backendRefs") {
			isService := text(ref, "group") == "" && cmp.Or(text(ref, "kind"), "Service") == "Service"
			if isService && fmt.Sprint(object.Child(ref, "weight")) != "0" {
				namespace := cmp.Or(text(ref, "namespace"), route.GetNamespace())
				backends = append(backends, routedTo(namespace, text(ref, "name"), object.Child(ref, "port")))
			}
		}
	}
	return backends
}

// Route declares the Services of an OpenShift Route that get any traffic.
func Route(_ *rule.Context, route *routev1.Route) (backends []rule.Backend) {
	check := func(service *corev1.Service) rule.Gap {
		if route.Spec.Port == nil || len(service.Spec.Selector) == 0 {
			return rule.Gap{}
		}
		return targetPortGap(service, route.Spec.Port.TargetPort)
	}
	for _, to := range append([]routev1.RouteTargetReference{route.Spec.To}, route.Spec.AlternateBackends...) {
		if to.Name != "" && cmp.Or(to.Kind, "Service") == "Service" && (to.Weight == nil || *to.Weight > 0) {
			backends = append(backends, toService("routes to", route.Namespace, to.Name, check))
		}
	}
	return backends
}

// The router looks for a Route's port among the endpoints', which have the names of the Service's ports and the
// numbers of the pods' (openshift/router pkg/router/template/template_helper.go).
func targetPortGap(service *corev1.Service, wanted intstr.IntOrString) rule.Gap {
	mayBe := func(port corev1.ServicePort) bool {
		if wanted.IntValue() == 0 {
			return port.Name == wanted.StrVal
		}
		return port.TargetPort.Type == intstr.String || int(cmp.Or(port.TargetPort.IntVal, port.Port)) == wanted.IntValue()
	}
	if slices.ContainsFunc(service.Spec.Ports, mayBe) {
		return rule.Gap{}
	}
	return rule.Gap{What: "has no target port " + wanted.String(), Why: describePorts(service)}
}
