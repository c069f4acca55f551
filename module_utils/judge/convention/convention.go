// Package convention judges an object of a kind that has no rule.
//
// Each reader turns one habit of operators into signs: conditions, state words, counts, versions.
// The gravest sign decides.
package convention

import (
	"slices"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

// Judge reads the status as most operators write it.
func Judge(c *rule.Context, o object.Object) verdict.Verdict {
	v, s := c.Base, status.Of(o)
	v.JudgedBy = verdict.ByConvention
	spec, _ := object.Fields(o)["spec"].(map[string]any)
	r := reading{status: s, spec: spec, object: o}
	word, isWord := object.Fields(o)["status"].(string)
	if isWord {
		r.readState(place{path: "status"}, words{"status"}, word, nil)
	}
	r.read()
	decisive := r.decide()
	if decisive.sense <= good {
		if r.readUnfinished(c, decisive.sense == good) {
			v.Hints.LikelyReady = decisive.sense == good
			return v.Unread(object.ReadResult{})
		}
		decisive = r.decide()
	}
	if c.Explain {
		v.Clues.Basis = r.basis()
	}
	pausedBy := r.pausedBy()
	if pausedBy != "" && decisive.sense.takesTime() {
		return v.Wait(reason.Paused, "is paused by %s", pausedBy).Because(decisive.text)
	}
	switch decisive.sense {
	case unknown:
		return unjudged(c, o, s)
	case good:
		v.Warnings = slices.Concat(v.Warnings, r.warnings)
		if pausedBy != "" {
			v = v.Warn("%s is set, so its status may not reflect its spec", pausedBy)
		}
		return v.Pass("is ready").Because(decisive.text)
	case underway, reconciling, outdated:
		if r.silent {
			return v.Progress("has not said whether it is ready").Because(decisive.text).Then("; is its operator running?")
		}
		return v.Progress("is in progress").Because(decisive.text)
	case unready:
		v.Hints.Starting = true
		return v.Wait(reason.NotReady, "is not ready").Because(decisive.text)
	case paused:
		return v.Wait(reason.Paused, "is paused").Because(decisive.text)
	case unapproved:
		return c.FailAfterGrace(v.Wait(reason.AwaitingApproval, "awaits approval").Because(decisive.text), "unapproved")
	case troubled:
		return v.Wait(reason.Degraded, "reports a problem").Because(decisive.text)
	case failed:
		return c.FailAfterGrace(v.Wait(reason.OperationFailed, "has failed").Because(decisive.text), "failed")
	case stalled:
		return v.Fail(reason.Stalled, "is stalled").Because(decisive.text)
	}
	return v.Progress(verdict.Unobserved)
}

// unjudged is the verdict on an object that follows none of the conventions.
func unjudged(c *rule.Context, o object.Object, s status.Status) verdict.Verdict {
	// A status subresource promises a controller, which may not have come round yet.
	age := max(c.ServerTime().Sub(o.GetCreationTimestamp().Time), c.Now.Sub(c.FirstSeen))
	if c.Resource.HasStatus && age < c.Grace && hollow(s.Fields, bookkeeping) {
		return c.Base.Wait(reason.Progressing, "has no status yet").Recheck(c.Now.Add(c.Grace - age))
	}
	const note = "it has no condition, phase or count that says whether it is ready"
	v := c.Base
	v.JudgedBy = verdict.ByExistence
	switch {
	case !c.Resource.HasStatus && s.Empty():
		return v.Pass("exists; only its existence was checked").Because(note)
	case c.Strict:
		v = v.Wait(reason.Unverifiable, "cannot be verified").Because(note).Then("; give ready_when")
		return c.FailAfterGrace(v, "unverifiable")
	}
	v.Hints.Confirm = true
	return v.Pass("exists; only its existence was checked").Because(note).Warn("only its existence was checked: %s", note)
}
