package backends

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/phrase"
)

// Service declares the pods that it selects. An ExternalName has none.
func Service(c *rule.Context, service *corev1.Service) []rule.Backend {
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	return []rule.Backend{{Check: func(object.Object) rule.Gap { return selectorGap(c, service) }}}
}

// selectorGap asks the cheapest evidence first: the manifest's templates, the endpoints, and then the pods. Only the
// last two count against a Service, since pods may be given labels and containers that their template lacks.
func selectorGap(c *rule.Context, service *corev1.Service) rule.Gap {
	var written []*rule.Template
	for _, peer := range c.Task[service.Namespace] {
		if t := peer.Template; t != nil && !t.Idle && selects(service, t) {
			written = append(written, t)
		}
	}
	if len(written) > 0 && portGap(service, written).What == "" {
		return rule.Gap{}
	}
	all, listed := readEndpoints(c, service.Namespace, service.Name, c.MinEndpoints == 0)
	if len(written) == 0 && (listed.State == object.Loading || all.readyFor(service) > 0) {
		return rule.Gap{}
	}
	var doubt rule.Gap
	if listed.State == object.Loaded && all.readyFor(service) == 0 {
		doubt = rule.Gap{What: "has no ready endpoint", Severity: rule.Doubtful}
	}
	if len(service.Spec.Selector) == 0 {
		return doubt
	}
	selector := labels.Set(service.Spec.Selector).String()
	// The controller leaves an empty slice for a Service that selects nothing.
	selectsNone := listed.State == object.Loaded && len(all) == 0
	if len(written) > 0 || !selectsNone || !hasSlice(listed) {
		running, state := selectedPods(c, service.Namespace, selector)
		if gap := portGap(service, running); len(running) > 0 && gap.What != "" {
			return gap
		}
		if state != object.Denied {
			selectsNone = state == object.Loaded && len(running) == 0
		}
	}
	if !selectsNone {
		return doubt
	}
	if meant := nearMiss(c, service); meant != "" {
		return rule.Gap{What: "selects no pod", Why: "its selector is " + selector + ", and " + meant}
	}
	return rule.Gap{What: "has no endpoint", Why: "no pod matches its selector " + selector, Severity: rule.Doubtful}
}

func selectedPods(c *rule.Context, namespace, selector string) (running []*rule.Template, _ object.ReadState) {
	seen := c.Read(rule.Link{Resource: object.Pods, Namespace: namespace, Selector: selector}.Query())
	for _, pod := range pods.Where(object.Items[*corev1.Pod](seen), pods.Alive) {
		if t := rule.TemplateOf(object.Fields(pod)); t != nil {
			running = append(running, t)
		}
	}
	return running, seen.State
}

func selects(service *corev1.Service, t *rule.Template) bool {
	selector := service.Spec.Selector
	return len(selector) > 0 && labels.ValidatedSetSelector(selector).Matches(labels.Set(t.Labels))
}

// portGap is for a named targetPort that none of the selected pods has.
func portGap(service *corev1.Service, selected []*rule.Template) rule.Gap {
	var have []string
	for _, t := range selected {
		have = append(have, t.Ports...)
	}
	slices.Sort(have)
	why := "the pods name no port"
	if have = slices.Compact(have); len(have) > 0 {
		why = "the pods' ports are named " + phrase.Some(have, 8)
	}
	for _, port := range service.Spec.Ports {
		wanted := rule.PortName(port.TargetPort.StrVal, port.Protocol)
		if hasNamedTarget(service, port) && !slices.Contains(have, wanted) {
			return rule.Gap{What: fmt.Sprintf("sends port %d to %q, which none of its pods has", port.Port, wanted), Why: why}
		}
	}
	return rule.Gap{}
}

// Controllers give each pod or revision its own value of these, so a Service may wait for one that is yet to come.
var perPodLabels = []string{
	appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey,
	appsv1.DefaultDeploymentUniqueLabelKey, "rollouts-pod-template-hash",
}

// nearMiss describes the workload of the task that the Service was meant to select, or returns "". One that another
// Service selects is taken for another component, unless its name or a slip of the finger says otherwise.
func nearMiss(c *rule.Context, service *corev1.Service) (meant string) {
	services, workloads := readPeers(c, service.Namespace)
	if slices.ContainsFunc(workloads, func(w peerWorkload) bool { return selects(service, w.Template) }) {
		return ""
	}
	for _, w := range workloads {
		has, differing, slips := labels.Set{}, 0, 0
		for label, wanted := range service.Spec.Selector {
			value, found := w.Labels[label]
			if found && (value == wanted || !slices.Contains(perPodLabels, label)) {
				has[label] = value
			}
			if value != wanted {
				differing++
			}
			if value != wanted && isSlip(value, wanted) {
				slips++
			}
		}
		if w.Idle || len(has) < len(service.Spec.Selector) {
			continue
		}
		described := w.ref.Short() + " has the pod labels " + has.String()
		if slips == differing || w.ref.Name == service.Name {
			return described
		}
		taken := slices.ContainsFunc(services, func(other *corev1.Service) bool { return selects(other, w.Template) })
		if differing == 1 && !taken && meant == "" {
			meant = described
		}
	}
	return meant
}

// isSlip does not take v1 and v2 for one.
func isSlip(a, b string) bool {
	const digits = "0123456789"
	return strings.TrimRight(a, digits) != strings.TrimRight(b, digits) && phrase.IsSlip(a, b)
}

type peerWorkload struct {
	ref object.Ref
	*rule.Template
}

// readPeers returns the task's Services and workloads in a namespace, as they are now.
func readPeers(c *rule.Context, namespace string) (services []*corev1.Service, workloads []peerWorkload) {
	for _, peer := range slices.Concat(c.Task[namespace], c.Task[""]) {
		resource, _ := c.Resolve(peer.Kind)
		found := slices.Clone(peer.Read(c.View).Items)
		slices.SortFunc(found, func(a, b object.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
		for _, o := range found {
			if o.GetNamespace() != namespace || o.GetDeletionTimestamp() != nil {
				continue
			}
			if service, is := o.(*corev1.Service); is {
				services = append(services, service)
			} else if t := rule.TemplateOf(object.Fields(o)); t != nil {
				workloads = append(workloads, peerWorkload{resource.Ref(namespace, o.GetName()), t})
			}
		}
	}
	return services, workloads
}
