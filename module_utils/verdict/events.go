package verdict

import (
	"fmt"
	"math/bits"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"settled.k8s/module_utils/object"
)

// Events is the query for the events about an object. They are read once, never watched.
func (about Involved) Events() object.Query {
	selector := fields.Set{"involvedObject.name": about.Name, "involvedObject.kind": about.Kind}
	return object.Query{Resource: object.Events, Namespace: about.Namespace, Fields: selector.String(), Once: true}
}

// Concerns reports whether the event is about this very object, and not an earlier one of its name.
func (about Involved) Concerns(event *corev1.Event) bool {
	return event.InvolvedObject.UID == "" || event.InvolvedObject.UID == about.UID
}

// LastSeen is when an event last occurred.
func LastSeen(event *corev1.Event) time.Time {
	last := event.CreationTimestamp.Time
	times := []time.Time{event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	for _, t := range times {
		if t.After(last) {
			last = t
		}
	}
	return last
}

// latestEvent returns the newest event with one of the reasons, about a state that the object has been in
// since began. The events are read after two seconds, and again each time that the state's age has doubled.
func (l *look) latestEvent(o object.Object, began time.Time, reasons ...string) (latest *corev1.Event, next time.Time) {
	const first = 2 * time.Second
	round := bits.Len64(uint64(l.Now.Sub(began) / first))
	next = began.Add(first << round)
	if round == 0 && !l.Once {
		return nil, next
	}
	about := involve(l.resource.Kind, o)
	// The previous answer stands until the new one is in.
	for _, each := range []int{max(1, round-1), max(1, round)} {
		q := about.Events()
		q.Epoch = fmt.Sprint(began.UnixNano(), "/", each)
		for _, event := range object.Items[*corev1.Event](l.Read(q)) {
			for _, wanted := range reasons {
				if event.Reason == wanted && about.Concerns(event) && (latest == nil || !LastSeen(event).Before(LastSeen(latest))) {
					latest = event
				}
			}
		}
	}
	return latest, next
}

// missingPods judges a StatefulSet, DaemonSet or Job that ought to be creating a pod.
// Their controllers report a refusal only as an event.
func (l *look) missingPods(v Verdict, w workload, pods podSet) Verdict {
	event, next := l.latestEvent(w.object, l.since(fmt.Sprint("missing/", w.object.GetGeneration())), "FailedCreate", "SuccessfulCreate")
	edited, _ := object.LastWrite(w.object, func(subresource string) bool { return subresource != "status" })
	if v = v.Recheck(next); event == nil || event.Reason != "FailedCreate" || LastSeen(event).Before(edited) {
		return v
	}
	return l.rejected(v, w.who, event.Message, pods)
}
