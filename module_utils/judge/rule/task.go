package rule

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// Task has the workloads and Services that a task names, by namespace. Those of all namespaces are under "".
type Task map[string][]Peer

// Peer is one of them, or a selection of them.
type Peer struct {
	Kind object.Kind
	// Name is empty for a selection.
	Name string
	// Template is the one that a manifest gives it, if any.
	Template *Template
	// Read shares the stream of the peer's own goal, and so costs no request.
	Read func(object.View) object.ReadResult
}

// Named returns the peer that is this object, or nil.
func (t Task) Named(resource object.Resource, namespace, name string) *Peer {
	for i, peer := range t[namespace] {
		if name != "" && peer.Name == name && apis.Means(peer.Kind, resource) {
			return &t[namespace][i]
		}
	}
	return nil
}

// Template is what a Service sees of a pod, or of a workload's pods.
type Template struct {
	Labels map[string]string
	// Ports are the named ones, as PortName writes them.
	Ports []string
	// Idle is set if no pod of it is meant to stay up: it is a Job, or is scaled to zero.
	Idle bool
}

// PortName reads "http", or "dns/UDP". A targetPort finds only a port of its own protocol.
func PortName(name string, protocol corev1.Protocol) string {
	if protocol == "" || protocol == corev1.ProtocolTCP {
		return name
	}
	return name + "/" + string(protocol)
}

// TemplateOf reads the fields of a pod or a workload. It returns nil if they have no containers.
func TemplateOf(fields map[string]any) *Template {
	pod, spec := fields, dict(fields["spec"])
	if template := dict(spec["template"]); template != nil {
		pod = template
	}
	containers, _ := dict(pod["spec"])["containers"].([]any)
	if len(containers) == 0 {
		return nil
	}
	t := &Template{Labels: map[string]string{}}
	for label, value := range dict(dict(pod["metadata"])["labels"]) {
		t.Labels[label], _ = value.(string)
	}
	t.addPorts(containers)
	initContainers, _ := dict(pod["spec"])["initContainers"].([]any)
	for i, container := range initContainers {
		if dict(container)["restartPolicy"] == "Always" {
			t.addPorts(initContainers[i : i+1])
		}
	}
	isZero := func(number any) bool { return fmt.Sprint(number) == "0" }
	restarts := dict(pod["spec"])["restartPolicy"]
	runsToEnd := spec["template"] != nil && (restarts == "Never" || restarts == "OnFailure")
	t.Idle = runsToEnd || isZero(spec["replicas"]) || dict(fields["status"])["phase"] == "Succeeded"
	return t
}

func (t *Template) addPorts(containers []any) {
	for _, container := range containers {
		ports, _ := dict(container)["ports"].([]any)
		for _, port := range ports {
			protocol, _ := dict(port)["protocol"].(string)
			if name, _ := dict(port)["name"].(string); name != "" {
				t.Ports = append(t.Ports, PortName(name, corev1.Protocol(protocol)))
			}
		}
	}
}

func dict(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}
