package links

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
)

// pendingRequest names a request that the controller has not answered, or returns "". Such a change raises no
// generation, or is done long after the generation was seen. It is known by its shape, for any kind.
func (f *Follower) pendingRequest() string {
	if !f.isCustom() || f.State == rule.Present || status.Of(f.Object).Empty() {
		return ""
	}
	return cmp.Or(f.pendingAnnotation(), f.pendingTime())
}

// pendingAnnotation pairs example.test/refresh, or refreshAt, with status.lastHandledRefresh or lastHandledRefreshAt.
// Flux's requestedAt goes with lastHandledReconcileAt (fluxcd/pkg apis/meta/annotations.go).
func (f *Follower) pendingAnnotation() string {
	handled := map[string]any{}
	for key, value := range status.Of(f.Object).Fields {
		if verb, is := strings.CutPrefix(key, "lastHandled"); is {
			handled[strings.ToLower(strings.TrimSuffix(verb, "At"))] = value
		}
	}
	annotations := f.Object.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		prefix, name, _ := strings.Cut(key, "/")
		verb, domain, _ := strings.Cut(prefix, ".")
		// The first request finds no field yet. The annotation is also copied to kinds that will never answer it.
		promised := name == "requestedAt" && strings.HasSuffix(f.Resource.Group, domain)
		if name != "requestedAt" {
			verb = strings.ToLower(strings.TrimSuffix(name, "At"))
		}
		if answer, has := handled[verb]; (has || promised) && answer != annotations[key] && annotations[key] != "" {
			return "the annotation " + key
		}
	}
	return ""
}

// pendingTime pairs spec.restartAt with status.restartedAt, and so for any verb. A time to come is only a plan.
func (f *Follower) pendingTime() string {
	spec, _ := object.Fields(f.Object)["spec"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		verb, isTime := strings.CutSuffix(key, "At")
		if !isTime {
			continue
		}
		answer := object.Text(f.Object, "status", strings.TrimSuffix(verb, "e")+"edAt")
		asked, err := time.Parse(time.RFC3339, object.Text(f.Object, "spec", key))
		done, _ := time.Parse(time.RFC3339, answer) // zero if it never was
		due := err == nil && !asked.After(f.ServerTime().Add(clockSkew))
		if due && done.Before(asked) && (answer != "" || verb == "restart") {
			return "spec." + key
		}
	}
	return ""
}

// Whoever asks for "now" goes by their own clock.
const clockSkew = time.Minute
