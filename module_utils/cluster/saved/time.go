package saved

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// stamps are the fields that say when something has happened. Others may be plans: a deletion, a renewal, an expiry.
var stamps = strings.Fields(`time lastTransitionTime lastUpdateTime lastHeartbeatTime lastProbeTime
	startedAt finishedAt startTime completionTime startTimestamp completionTimestamp created
	lastTimestamp eventTime lastObservedTime`)

// savedAt returns the time of a file, as far as it tells: that of the last thing that has happened in it.
// It is zero if nothing has, but that somebody once created its objects.
func savedAt(objects []*unstructured.Unstructured) (latest time.Time) {
	var walk func(value any, counts func(key string, at time.Time) bool)
	walk = func(value any, counts func(string, time.Time) bool) {
		items, _ := value.([]any)
		for _, item := range items {
			walk(item, counts)
		}
		fields, _ := value.(map[string]any)
		for key, item := range fields {
			text, _ := item.(string)
			if at, err := time.Parse(time.RFC3339, text); err == nil && at.After(latest) && counts(key, at) {
				latest = at
			}
			walk(item, counts)
		}
	}
	// A request such as restartAt leaves no other stamp until it is answered, and must not pass for a plan.
	requested := func(key string, at time.Time) bool { return strings.HasSuffix(key, "At") && at.Before(time.Now()) }
	stamped := func(key string, _ time.Time) bool { return slices.Contains(stamps, key) }
	var created time.Time
	happened := false
	for _, o := range objects {
		if at := o.GetCreationTimestamp().Time; at.After(created) {
			created = at
		}
		happened = happened || len(o.GetOwnerReferences()) > 0 || o.GetKind() == "Event"
		for key, value := range o.Object {
			if key == "spec" {
				walk(value, requested)
			} else if key != "data" {
				walk(map[string]any{key: value}, stamped)
			}
		}
	}
	if (happened || !latest.IsZero()) && created.After(latest) {
		return created
	}
	return latest
}
