package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/verdict"
)

var (
	// harmless warnings stop nothing, or only repeat a container's state or a controller's condition.
	harmless = []string{
		"DNSConfigForming", "MissingClusterDNS", "ProbeWarning", "LifecycleHTTPFallback", "BackOff",
		"FailedToRetrieveImagePullSecret", "DeadlineExceeded", "BackoffLimitExceeded", "RolloutTimeout",
	}
	// waits are Normal events that say what an object is waiting for.
	waits = []string{"ExternalProvisioning", "FailedBinding", "Provisioning", "Pulling"}
	// retries are Normal events that come with each try, and so do not show that a warning has passed.
	retries = []string{
		"ExternalProvisioning", "Provisioning", "WaitForPodScheduled", "WaitForFirstConsumer", "EnsuringLoadBalancer",
		"SandboxChanged", "AddedInterface", "NotTriggerScaleUp", "TriggeredScaleUp", "Nominated", "Killing", "BackOff",
	}
)

// chronologically orders events by the second, since only some have finer stamps. Within one, a warning comes last.
func chronologically(a, b *corev1.Event) int {
	return cmp.Or(
		cmp.Compare(verdict.LastSeen(a).Unix(), verdict.LastSeen(b).Unix()),
		cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name),
	)
}

func newest(events []*corev1.Event, wanted func(*corev1.Event) bool) *corev1.Event {
	for _, event := range slices.Backward(events) {
		if wanted(event) {
			return event
		}
	}
	return nil
}

func withReason(reasons ...string) func(*corev1.Event) bool {
	return func(event *corev1.Event) bool { return slices.Contains(reasons, event.Reason) }
}

// saying matches within the message, since from the tenth alike it begins "(combined from similar events)".
func saying(text string) func(*corev1.Event) bool {
	return func(event *corev1.Event) bool { return strings.Contains(event.Message, text) }
}

func isWarning(event *corev1.Event) bool {
	return event.Type == corev1.EventTypeWarning && !slices.Contains(harmless, event.Reason)
}

// unresolved returns the newest warning after which nothing has moved on, or else what is being waited for, or nil.
func unresolved(events []*corev1.Event) (waitsFor *corev1.Event) {
	for _, event := range slices.Backward(events) {
		if isWarning(event) {
			return event
		}
		if slices.Contains(waits, event.Reason) {
			waitsFor = cmp.Or(waitsFor, event)
		}
		if event.Type != corev1.EventTypeWarning && !slices.Contains(retries, event.Reason) {
			break
		}
	}
	return waitsFor
}

// containerOf reads an event's field path, which is spec.containers{NAME} or the like. It is "" for the whole pod.
func containerOf(event *corev1.Event) string {
	_, name, _ := strings.Cut(event.InvolvedObject.FieldPath, "{")
	return strings.TrimSuffix(name, "}")
}

// ofContainer drops the events about other containers.
func ofContainer(events []*corev1.Event, name string) []*corev1.Event {
	return slices.DeleteFunc(slices.Clone(events), func(event *corev1.Event) bool {
		return event.InvolvedObject.FieldPath != "" && containerOf(event) != name
	})
}

// words is an event's message, without the advice that ends some.
func words(event *corev1.Event) string {
	message, _, _ := strings.Cut(event.Message, " or manually by the system administrator")
	return pods.Gist(strings.Replace(message, "created either by", "created by", 1))
}

func quote(event *corev1.Event) verdict.Words {
	if strings.HasPrefix(words(event), event.Reason) {
		return verdict.Quote(words(event))
	}
	return verdict.Quote(event.Reason + ": " + words(event))
}
