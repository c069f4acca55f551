package target

import (
	"errors"
	"time"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// ref names the target as the user spelled it.
func (t Target) ref() object.Ref {
	return object.Ref{Kind: t.Kind.Name, APIVersion: t.Kind.APIVersion, Namespace: t.Namespace, Name: t.Name}
}

// unresolved judges a kind that discovery has not found. With a group given, its CRD may be on the way.
func (t Target) unresolved(in verdict.Input, seen object.ReadResult) verdict.Verdict {
	v := verdict.About(t.ref())
	v.JudgedBy, v.Listing.Indirect = verdict.ByExistence, t.Depth > 0
	switch why, _ := errors.AsType[object.NotServed](seen.Err); {
	case seen.State != object.Unserved:
		return v.Unread(seen)
	case why.GroupIsDown:
		return v.Wait(reason.Unreachable, "cannot be read").Because(seen.Err)
	case why.Booting:
	case in.Role.WasInstalled() && apis.BuiltIn(t.Kind):
		return removedKind(v)
	case !t.Kind.Qualified():
		v.Err = seen.Err
	}
	return v.Wait(reason.UnknownKind, "%s", seen.Err)
}

// unserved judges a kind that is known here, but not to the server.
func (t Target) unserved(c *rule.Context, kind *registry.Kind) verdict.Verdict {
	v := c.Base
	if c.Role.WasInstalled() && kind.Inert && apis.BuiltIn(t.Kind) {
		return removedKind(v)
	}
	err := reason.UnknownKind.Errorf("the server has no kind %s in %s", v.Subject.Kind, v.Subject.APIVersion)
	if !t.Kind.Qualified() && !kind.Lifecycle.InstalledLate {
		v.Err = err
	}
	return v.Wait(reason.UnknownKind, "%s", err)
}

// removedKind judges an object of a release that has outlived one of Kubernetes' own kinds.
// A custom kind is different: without its CRD, the release lacks something.
func removedKind(v verdict.Verdict) verdict.Verdict {
	const note = "is of a kind that this Kubernetes does not serve, so it was not checked"
	return v.Pass(note).Warn(note)
}

// absent judges an object that is missing or, if deleting is not nil, being deleted.
func (t *tracker) absent(c *rule.Context, deleting object.Object, gone []object.Object) verdict.Verdict {
	last := deleting
	if last == nil && len(gone) > 0 {
		last = gone[len(gone)-1]
	}
	if last != nil && t.endedInTime(c, last) && (t.outcome == nil || last.GetUID() != t.current.uid) {
		t.present(c, last)
	}
	t.sawItStart = true
	v := c.Base
	switch {
	case t.outcome != nil:
		return *t.outcome
	case c.Role == verdict.MayBeGone && !t.wanted:
		const note = "is gone, as a TTL or a hook's delete policy allows"
		return v.Pass(note).Warn(note + ", so its outcome is unknown")
	case t.wanted && !t.AwaitRecreation && c.Role != verdict.Member:
		return v.Fail(reason.Deleted, "was deleted during the wait")
	case deleting != nil:
		return v.Wait(reason.NotFound, "is being deleted")
	}
	v = v.Wait(reason.NotFound, "does not exist").Conclude()
	if explain := registry.ExtensionOf(c.Resource).Missing; explain != nil {
		return explain(c, v)
	}
	return v
}

// endedInTime reports whether a deleted object's outcome counts: it was seen before, or only its own TTL
// removed it. One that somebody deleted before the wait began is about to be replaced.
func (t *tracker) endedInTime(c *rule.Context, last object.Object) bool {
	kind := registry.Of(c.Resource)
	if kind.Lifecycle.Expired == nil || t.State == rule.Present || !kind.HasEnded(last) {
		return false
	}
	deletedAt := c.ServerTime()
	if stamp := last.GetDeletionTimestamp(); stamp != nil {
		deletedAt = stamp.Time
	}
	// Stamps and the server's clock are cut to the second.
	return last.GetUID() == t.current.uid || kind.Lifecycle.Expired(last, deletedAt.Add(2*time.Second))
}
