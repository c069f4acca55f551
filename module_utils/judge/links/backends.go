package links

import (
	"errors"
	"slices"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// Serves returns v if the object's backends would answer for it.
func (f *Follower) Serves(v verdict.Verdict) verdict.Verdict {
	if v.Err != nil || v.State == verdict.Failed || v.Reason == reason.VersionMismatch {
		return v
	}
	var gaps []rule.Gap
	for _, backend := range f.declared.Backends {
		if gap := f.check(backend); gap.What != "" && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
		// A backend's stream may be behind that of the workload which the task also waits for.
		v.Hints.Confirm = true
	}
	slices.SortStableFunc(gaps, func(a, b rule.Gap) int { return int(a.Severity - b.Severity) })
	for _, gap := range gaps {
		text := phrase.Join(": ", gap.What, gap.Why)
		switch {
		case gap.Severity == rule.Broken:
			return f.broken(v, gap)
		case v.State != verdict.Ready:
			return v
		case gap.Severity == rule.Pending:
			return notServing(v, gap)
		case gap.HoldFor > 0:
			v = f.Hold(v, gap.HoldFor, text)
		default:
			v = v.Warn("%s", text)
		}
	}
	return v
}

// broken gives a gap its grace. Until that ends, an object that is not ready by itself keeps its own reason.
func (f *Follower) broken(own verdict.Verdict, gap rule.Gap) verdict.Verdict {
	v := f.FailAfterHold(notServing(own, gap), "backends")
	if own.State == verdict.Ready || v.State == verdict.Failed {
		return v
	}
	own.Hints = v.Hints
	return own.Then("; it %s", v.Text())
}

func notServing(v verdict.Verdict, gap rule.Gap) verdict.Verdict {
	v.JudgedBy = verdict.ByRule
	v = v.Wait(reason.NotServing, "%s", gap.What).Because(gap.Why)
	v.Clues.Conclusive = gap.Severity == rule.Broken
	return v
}

func (f *Follower) check(backend rule.Backend) rule.Gap {
	if backend.Name == "" {
		return backend.Check(nil)
	}
	subject, seen := f.readBackend(backend.Link)
	why, discovered := errors.AsType[object.NotServed](seen.Err)
	gap := rule.Gap{What: backend.Use + " " + subject, Severity: backend.IfMissing}
	switch o := seen.One(); {
	case seen.State == object.Unserved && discovered && !why.GroupIsDown:
		gap.Why = why.Message
	case seen.State != object.Loaded:
		return rule.Gap{}
	case o == nil:
		gap.What += ", which does not exist"
	case o.GetDeletionTimestamp() != nil:
		gap.What += ", which is being deleted"
	case backend.Check == nil:
		return rule.Gap{}
	default:
		if gap = backend.Check(o); gap.What != "" {
			gap.What = backend.Use + " " + subject + ", which " + gap.What
		}
	}
	return gap
}

// readBackend also names it, with its namespace if that is not the object's.
func (f *Follower) readBackend(link rule.Link) (subject string, seen object.ReadResult) {
	ref := object.Ref{Kind: link.Kind.Name, Name: link.Name}
	if link.Namespace != f.Object.GetNamespace() {
		ref.Namespace = link.Namespace
	}
	if link.Resource, seen = f.Resolve(link.Kind.WithoutVersion()); seen.State != object.Loaded {
		return ref.String(), seen
	}
	if peer := f.Task.Named(link.Resource, link.Namespace, link.Name); peer != nil {
		return ref.String(), peer.Read(f.View)
	}
	return ref.String(), f.Read(link.Query())
}
