package target

import (
	"slices"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// A read that follows a write shows it, unless a cache stands between the client and the server.

// sinceWrite returns the deleted objects whose outcome can be that of the one that was written.
func (t Target) sinceWrite(gone []object.Object) []object.Object {
	if t.Written.UID == "" {
		return gone
	}
	return slices.DeleteFunc(slices.Clone(gone), func(o object.Object) bool { return !t.isWritten(o) })
}

// isWritten reports whether o is the object that was written, as it was then or later, or a successor that is awaited.
func (t Target) isWritten(o object.Object) bool {
	switch written := t.Written; {
	case written.UID == "":
		return true
	case o.GetUID() == written.UID:
		return o.GetGeneration() >= written.Generation && !written.Follows(o)
	default:
		return t.AwaitRecreation && written.Precedes(o)
	}
}

// notWritten judges a target whose read shows something else than what was written.
func (t *tracker) notWritten(c *rule.Context, o object.Object) verdict.Verdict {
	v := c.Base
	v.Listing.Found, t.sawItStart = nil, true
	switch {
	case t.outcome != nil:
		return *t.outcome
	case o.GetUID() == t.Written.UID:
		return v.Wait(reason.VersionMismatch, "is still shown as it was before the write")
	case t.Written.Precedes(o):
		return v.Fail(reason.Deleted, "was deleted after the write, and another object has taken its name")
	}
	return v.Wait(reason.VersionMismatch, "is still shown as the object that had its name before the write")
}

// hasReplacedWritten reports whether o shows that the object which was deleted is gone. An earlier one shows nothing.
func (t Target) hasReplacedWritten(o object.Object) bool {
	return t.Written.UID != "" && o.GetUID() != t.Written.UID && !t.Written.Follows(o)
}
