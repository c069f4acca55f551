package convention

import (
	"fmt"
	"slices"

	"settled.k8s/module_utils/model/status"
)

// readPromises looks for a condition that a framework writes for all of its kinds, whatever their group. It is for
// users who may not read the CRD. The API conventions read a condition that is absent as Unknown.
func (r *reading) readPromises() {
	crossplane := r.spec["forProvider"] != nil || r.spec["compositionRef"] != nil || r.spec["crossplane"] != nil
	switch s := r.status; {
	case crossplane && s.Condition("Synced") != nil && s.Condition("Ready") == nil:
		r.add(underway, firm, "it has no Ready condition yet")
	case s.Fields["ackResourceMetadata"] != nil && s.Condition("ACK.ResourceSynced") == nil:
		r.add(underway, firm, "it has no ACK.ResourceSynced condition yet")
	}
}

// readAttachments reads the status that Gateway API lays down for every vendor's routes and policies: an entry for
// each thing that the object is attached to, in which a controller must say whether it is Accepted.
func (r *reading) readAttachments() {
	for _, list := range []struct{ key, ref string }{{"parents", "parentRef"}, {"ancestors", "ancestorRef"}} {
		entries, _ := r.status.Fields[list.key].([]any)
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
