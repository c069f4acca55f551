package pods

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// eventsOf returns the pod's events of one reason, and whether they could be read. A namespace's pods share the stream.
func eventsOf(c *rule.Context, pod *corev1.Pod, why string) (events []*corev1.Event, known bool) {
	seen := c.Read(object.Query{
		Resource: object.Events, Namespace: pod.Namespace, Fields: "reason=" + why, Quiet: true, Advisory: true,
	})
	about := verdict.Involve("Pod", pod)
	for _, event := range object.Items[*corev1.Event](seen) {
		if event.Reason == why && event.InvolvedObject.Name == pod.Name && about.Concerns(event) {
			events = append(events, event)
		}
	}
	slices.SortFunc(events, func(a, b *corev1.Event) int { return strings.Compare(a.Name, b.Name) })
	return events, seen.State == object.Loaded
}
