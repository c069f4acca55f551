package pods

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// unscheduled describes a pod about which no scheduler has said anything.
func unscheduled(pod *corev1.Pod) verdict.Finding {
	name := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
	f := about(pod, reason.Progressing, verdict.Scheduling,
		verdict.Say("has no node yet: the scheduler %s has not answered", name))
	f.Effect = "waits to be scheduled"
	// The scheduler passes over a pod in silence while one of its resource claims is missing.
	for _, claim := range pod.Spec.ResourceClaims {
		if claim.ResourceClaimName != nil {
			f.Says.Add("; check that its ResourceClaim %s exists", *claim.ResourceClaimName)
		}
	}
	if name == corev1.DefaultSchedulerName {
		return vague(f)
	}
	return f
}

// unschedulable describes a pod whose condition PodScheduled is False.
func unschedulable(pod *corev1.Pod) verdict.Finding {
	scheduled := Condition(pod, corev1.PodScheduled)
	message := Gist(cmp.Or(scheduled.Message, scheduled.Reason))
	f := about(pod, reason.Unschedulable, verdict.Scheduling, verdict.Quote(message))
	if strings.Contains(strings.ToLower(scheduled.Message), "persistentvolumeclaim") {
		f.Reason = reason.VolumePending
	}
	var gates, wants []string
	for _, gate := range pod.Spec.SchedulingGates {
		gates = append(gates, gate.Name)
	}
	requested := requests(pod)
	for _, name := range slices.Sorted(maps.Keys(requested)) {
		if strings.Contains(message, "Insufficient "+string(name)) {
			wants = append(wants, fmt.Sprintf("%s %s", name, new(requested[name])))
		}
	}
	if node := pinnedTo(pod); node != "" {
		f.Says.Add("; it can run only on node %s", node)
	} else if len(pod.Spec.NodeSelector) > 0 && strings.Contains(message, "selector") {
		wants = append(wants, "a node with "+labels.Set(pod.Spec.NodeSelector).String())
	}
	switch nominated := pod.Status.NominatedNodeName; {
	case len(gates) > 0:
		f.Says = verdict.Say("is held by the scheduling gate %s", strings.Join(gates, ", "))
	case nominated != "":
		f.Says.Add("; it is nominated for node %s, and waits for room there", nominated)
	case len(wants) > 0:
		f.Says.Add("; it asks for %s", strings.Join(wants, " and "))
	}
	return f
}

// pinnedTo returns the one node that the pod's affinity allows, as a DaemonSet's does, or "".
func pinnedTo(pod *corev1.Pod) string {
	affinity := cmp.Or(cmp.Or(pod.Spec.Affinity, &corev1.Affinity{}).NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(affinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	var nodes []string
	for _, term := range required.NodeSelectorTerms {
		if len(term.MatchFields) != 1 || term.MatchFields[0].Operator != corev1.NodeSelectorOpIn {
			return ""
		}
		nodes = append(nodes, term.MatchFields[0].Values...)
	}
	if nodes = slices.Compact(nodes); len(nodes) != 1 {
		return ""
	}
	return nodes[0]
}

// requests adds up what the scheduler must find room for: all that runs together, or else the largest init container.
func requests(pod *corev1.Pod) corev1.ResourceList {
	together, alone := corev1.ResourceList{}, corev1.ResourceList{}
	for i, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for name, amount := range c.Resources.Requests {
			if i < len(pod.Spec.InitContainers) && c.RestartPolicy == nil {
				alone[name] = larger(alone[name], amount)
				continue
			}
			sum := together[name]
			sum.Add(amount)
			together[name] = sum
		}
	}
	for name, amount := range alone {
		together[name] = larger(together[name], amount)
	}
	if pod.Spec.Resources != nil {
		maps.Copy(together, pod.Spec.Resources.Requests)
	}
	return together
}

func larger(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) > 0 {
		return a
	}
	return b
}
