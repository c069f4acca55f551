package httpcheck

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/model/object"
)

type port struct {
	name   string
	number int32
}

func (p port) scheme() string {
	if strings.HasPrefix(p.name, "https") || (p.name != "http" && (p.number == 443 || p.number == 8443)) {
		return "https"
	}
	return "http"
}

// choosePort returns the one that is wanted, or else the likeliest to speak HTTP.
func choosePort(o object.Object, wanted intstr.IntOrString) (port, bool) {
	ports := portsOf(o)
	_, isPod := o.(*corev1.Pod)
	if wanted.String() != "" {
		i := slices.IndexFunc(ports, func(p port) bool {
			return p.number == wanted.IntVal || (p.name != "" && p.name == wanted.StrVal)
		})
		if i >= 0 {
			return ports[i], true
		}
		return port{number: wanted.IntVal}, isPod && wanted.Type == intstr.Int // a pod need not declare its ports
	}
	for _, usual := range []port{{"http", 80}, {"web", 8080}, {"https", 443}} {
		i := slices.IndexFunc(ports, func(p port) bool { return p.name == usual.name || p.number == usual.number })
		if i >= 0 {
			return ports[i], true
		}
	}
	if len(ports) > 0 {
		return ports[0], true
	}
	return port{number: 80}, isPod
}

// portsOf returns the TCP ports. Those that a pod's readiness probes use come after those that it declares.
func portsOf(o object.Object) (ports []port) {
	add := func(name string, number int32, protocol corev1.Protocol) {
		if number != 0 && (protocol == "" || protocol == corev1.ProtocolTCP) {
			ports = append(ports, port{name, number})
		}
	}
	switch o := o.(type) {
	case *corev1.Service:
		for _, p := range o.Spec.Ports {
			add(p.Name, p.Port, p.Protocol)
		}
	case *corev1.Pod:
		for _, c := range slices.Concat(o.Spec.Containers, o.Spec.InitContainers) {
			for _, p := range c.Ports {
				add(p.Name, p.ContainerPort, p.Protocol)
			}
		}
		for _, c := range o.Spec.Containers {
			if probe := c.ReadinessProbe; probe != nil && probe.HTTPGet != nil {
				add("", probe.HTTPGet.Port.IntVal, "")
			} else if probe != nil && probe.TCPSocket != nil {
				add("", probe.TCPSocket.Port.IntVal, "")
			}
		}
	}
	return ports
}

// podsBehind returns those that may have written a response.
func podsBehind(view object.View, o object.Object) []*corev1.Pod {
	switch o := o.(type) {
	case *corev1.Pod:
		return []*corev1.Pod{o}
	case *corev1.Service:
		if len(o.Spec.Selector) > 0 {
			return object.Items[*corev1.Pod](view.Read(object.Query{
				Resource: object.Pods, Namespace: o.Namespace, Selector: labels.Set(o.Spec.Selector).String(),
				Detail: object.Outline, Quiet: true,
			}))
		}
	}
	return nil
}
