package evidence

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

const eventsPerTarget = 10

// Event is a Kubernetes event.
type Event struct {
	Object   string    `json:"object"`
	Type     string    `json:"type"`
	Reason   string    `json:"reason"`
	Msg      string    `json:"msg"`
	Count    int32     `json:"count"`
	LastSeen time.Time `json:"last_seen"`
}

func (c *Collector) events(ctx context.Context, about verdict.Involved) []Event {
	defer c.survive()
	list, err := c.source.List(ctx, about.Events())
	if err != nil {
		c.noteRefusal(err, "list events", cmp.Or(about.Namespace, "all namespaces"))
		return nil
	}
	var events []Event
	for _, item := range list.Items {
		if event, ok := item.(*corev1.Event); ok && about.Concerns(event) {
			count := max(1, event.Count)
			if event.Series != nil {
				count = event.Series.Count
			}
			subject := object.Ref{Kind: about.Kind, Name: about.Name}.Short()
			events = append(
				events, Event{subject, event.Type, event.Reason, event.Message, count, verdict.LastSeen(event).UTC()},
			)
		}
	}
	return events
}

// mostTelling keeps warnings before others and newer before older, and returns them in order of time.
func mostTelling(events []Event) []Event {
	byTime := func(a, b Event) int {
		return cmp.Or(a.LastSeen.Compare(b.LastSeen), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Msg, b.Msg))
	}
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(b.Type, a.Type), byTime(b, a)) // Warning sorts after Normal
	})
	events = events[:min(len(events), eventsPerTarget)]
	slices.SortFunc(events, byTime)
	return events
}

// Refine names the cause for a pod that is stuck being created or is not ready. Only events have it.
func Refine(v verdict.Verdict, events []Event) verdict.Verdict {
	v.Findings = slices.Clone(v.Findings)
	for i, f := range v.Findings {
		pod := object.Pods.Ref("", f.Pod.Name).Short()
		for _, event := range events {
			if event.Object != pod || event.Type != corev1.EventTypeWarning {
				continue
			}
			switch mount := event.Reason == "FailedMount" || event.Reason == "FailedAttachVolume"; {
			case f.Reason == reason.Progressing && mount:
				v.Findings[i].Reason, v.Findings[i].Msg = reason.VolumePending, event.Msg
			case f.Reason == reason.Progressing, f.Reason == reason.NotReady && event.Reason == "Unhealthy":
				v.Findings[i].Msg = event.Msg
			}
		}
	}
	if v.State == verdict.Waiting && v.Reason == reason.Progressing && len(v.Findings) > 0 &&
		v.Findings[0].Reason == reason.VolumePending {
		v.Reason = reason.VolumePending
	}
	return v
}
