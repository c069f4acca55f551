// Package convention judges an object of a kind that has no rule.
package convention

import (
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/status"
	"settled.k8s/module_utils/verdict"
)

// Judge reads the status as most operators write it.
func Judge(c *rule.Context, o object.Object) verdict.Verdict {
	if v := Kstatus(c, o); v.JudgedBy != verdict.ByUser {
		return v
	}
	return unjudged(c, o, status.Of(o))
}

// unjudged is the verdict on an object that follows none of the conventions.
func unjudged(c *rule.Context, o object.Object, s status.Status) verdict.Verdict {
	// A status subresource promises a controller, which may not have come round yet.
	age := max(c.ServerTime().Sub(o.GetCreationTimestamp().Time), c.Now.Sub(c.FirstSeen))
	if c.Resource.HasStatus && s.Empty() && age < c.Grace {
		return c.Base.Wait(reason.Progressing, "has no status yet").Recheck(c.Now.Add(c.Grace - age))
	}
	const note = "it has no condition, phase or count that says whether it is ready"
	v := c.Base
	v.JudgedBy = verdict.ByExistence
	switch {
	case !c.Resource.HasStatus && s.Empty():
		return v.Pass("exists; only its existence was checked: %s", note)
	case c.Strict:
		return c.FailAfterGrace(v.Wait(reason.Unverifiable, "cannot be verified: %s; give ready_when", note), "unverifiable")
	}
	v.Confirm = true
	return v.Pass("exists; only its existence was checked: %s", note).Warn("only its existence was checked: %s", note)
}
