package convention

import (
	"fmt"
	"slices"
	"strings"

	"settled.k8s/module_utils/model/status"
)

// promises are the conditions that a framework writes for all of its kinds, whatever their group. A field that
// only this framework has gives it away.
var promises = []struct{ inSpec, inStatus, condition string }{
	{inSpec: "forProvider", condition: "Ready"},                        // Crossplane's managed resources
	{inSpec: "compositionRef", condition: "Ready"},                     // its claims and composites
	{inSpec: "crossplane", condition: "Ready"},                         // its composites, from v2
	{inStatus: "ackResourceMetadata", condition: "ACK.ResourceSynced"}, // AWS Controllers for Kubernetes
}

// readPromises looks for a condition that must come. The API conventions read one that is absent as Unknown.
func (r *reading) readPromises() {
	has := func(fields map[string]any, key string) bool { return key == "" || fields[key] != nil }
	for _, p := range promises {
		promised := has(r.spec, p.inSpec) && has(r.status.Fields, p.inStatus) && !r.status.Empty()
		// A spec may have such a field by chance, but then it lacks Crossplane's Synced.
		if promised && p.inSpec != "" {
			promised = r.status.Condition("Synced") != nil
		}
		if promised && r.status.Condition(p.condition) == nil {
			r.add(underway, firm, "it has no %s condition yet", p.condition)
		}
	}
}

// readAttachments reads the status that Gateway API lays down for every vendor's routes and policies: an entry for
// each thing that the object is attached to, in which a controller must say whether it is Accepted.
func (r *reading) readAttachments() {
	for _, list := range []struct{ key, ref string }{{"parents", "parentRef"}, {"ancestors", "ancestorRef"}} {
		entries, isList := r.status.Fields[list.key].([]any)
		if isList && len(entries) == 0 && r.asksToAttach() {
			r.add(unready, faint, "status.%s is empty, so nothing has accepted it", list.key)
		}
		for i, entry := range entries {
			fields, _ := entry.(map[string]any)
			if fields[list.ref] == nil || fields["controllerName"] == nil {
				continue
			}
			at := place{path: fmt.Sprintf("status.%s[%d]", list.key, i), depth: 1}
			conditions := r.status.ConditionsIn(fields["conditions"])
			found := slices.IndexFunc(conditions, func(c status.Condition) bool { return c.Type == "Accepted" })
			switch {
			case found < 0:
				r.add(underway, ofPart, "%s", at.quote("there is no Accepted condition yet"))
			case conditions[found].Is("True"):
				r.add(good, firm, "%s", at.quote(conditions[found].String()))
			}
		}
	}
}

func (r *reading) asksToAttach() bool {
	return slices.ContainsFunc([]string{"parentRefs", "targetRefs", "targetRef"}, func(key string) bool {
		return !blank(r.spec[key])
	})
}

// bookkeeping is what a controller writes when it first sees an object, before it has done anything.
var bookkeeping = setOf(`generation time timestamp at updated selector`)

// barelyBegun reports whether a status that says nothing of readiness looks as if more will follow: it has only
// bookkeeping, an empty state or list of conditions, or has got no further than Initialized.
func barelyBegun(s status.Status) bool {
	substance := false
	for key, value := range s.Fields {
		name := split(key)
		if (key == "conditions" || stateKeys[name.last()]) && blank(value) {
			return true
		}
		substance = substance || (!blank(value) && !bookkeeping[name.last()])
	}
	return !substance || slices.ContainsFunc(s.ConditionsIn(s.Fields["conditions"]), func(c status.Condition) bool {
		return strings.EqualFold(c.Type, "Initialized")
	})
}

// blank reports whether a value is no more than the zero value of its type.
func blank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, below := range value {
			if !blank(below) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == int64(0)
}
