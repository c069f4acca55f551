package verdict

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/object"
)

// Involved names an object that events may be about.
type Involved struct {
	Kind, Namespace, Name string
	UID                   types.UID
}

// Involve names o, which is of the kind.
func Involve(kind string, o object.Object) Involved {
	return Involved{Kind: kind, Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID()}
}

// Ref names the object.
func (about Involved) Ref() object.Ref {
	return object.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
}

// Events is the query for the events about an object.
func (about Involved) Events() object.Query {
	selector := fields.Set{"involvedObject.name": about.Name, "involvedObject.kind": about.Kind}
	return object.Query{Resource: object.Events, Namespace: about.Namespace, Fields: selector.String()}
}

// Concerns reports whether the event is about this very object, and not an earlier one of its name.
func (about Involved) Concerns(event *corev1.Event) bool {
	is := event.InvolvedObject
	return is.Kind == about.Kind && (is.UID == "" || about.UID == "" || is.UID == about.UID)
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
