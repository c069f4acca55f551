// Package target makes goals of what a user names: one object, a selector's objects, or a manifest's.
// Around each kind's rule it does what is the same for all: absence, deletion, expectations and stability.
package target

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/links"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

// Target names one object to wait for.
type Target struct {
	Kind            object.Kind
	Namespace, Name string
	rule.Options
	// Rule, if set, replaces the kind's.
	Rule rule.Func
	// After is that of its query, for an object that another was seen to write.
	After string
	// Written, if it has a UID, is what a task has just written or deleted. Nothing older is judged.
	Written object.Stored

	// selector and fields are what the object was found by, so that it needs no stream of its own.
	selector, fields string
	selected         bool
	// labels are those that a manifest gives it, as a selector.
	labels string
	// linked is set if a link found it. It is then asked for as links ask, so that the same read answers both.
	linked bool
}

// Goal returns the wait for the target.
func (t Target) Goal() verdict.Goal { return &tracker{Target: t} }

// tracker is a target and the memory of its earlier looks.
type tracker struct {
	Target
	// sawItStart is set once the wait has seen the cluster without the object, or with another version of it.
	sawItStart bool
	// wanted is set once the object was seen at the version asked for, so that its deletion matters.
	wanted bool
	// wasServed is set once its kind has been read.
	wasServed bool
	// outcome is that of an object that ran to its end, and outlives it.
	outcome *verdict.Verdict
	current instance
}

// instance is what is remembered of one object, and forgotten if another takes its name.
type instance struct {
	uid         types.UID
	firstSeen   time.Time
	readySince  time.Time
	disruptions int
	memory      rule.Memory
}

func (t *tracker) Key() string {
	return fmt.Sprint(t.Kind, "/", t.Namespace, "/", t.Name, "/", t.After)
}

func (t *tracker) Judge(in verdict.Input) verdict.Verdict {
	if t.State == rule.Absent {
		return t.awaitAbsence(in)
	}
	resource, seen := in.Resolve(t.Kind)
	if seen.State == object.Loading {
		t.readDuringDiscovery(in)
	}
	if seen.State != object.Loaded {
		return t.unresolved(in, seen)
	}
	kind := registry.Of(resource)
	seen = t.read(in, resource)
	c := t.context(in, resource)
	if seen.State == object.Loading && !t.Any() {
		links.ReadAhead(c)
	}
	if seen.APIVersion != "" {
		c.Base.Subject.APIVersion = seen.APIVersion
	}
	o := seen.One()
	c.Base.Listing.Found = t.found(resource, seen, o)
	switch {
	case seen.State == object.Denied && in.Role.WasInstalled() && kind.Inert:
		return c.Base.Pass("may not be read, so it was not checked")
	case seen.State == object.Unserved:
		return t.unserved(c, kind)
	case seen.State != object.Loaded:
		return c.Base.Unread(seen)
	case o != nil && !t.isWritten(o):
		return t.notWritten(c, o)
	case o == nil || o.GetDeletionTimestamp() != nil:
		return t.absent(c, o, t.sinceWrite(seen.Gone))
	}
	return t.present(c, o)
}

// JudgeObject implements links.Goal.
func (t *tracker) JudgeObject(in verdict.Input, resource object.Resource, o object.Object) verdict.Verdict {
	c := t.context(in, resource)
	c.Owned = false // its products would be parts, which are not judged in place
	return t.present(c, o)
}

func (t Target) context(in verdict.Input, resource object.Resource) *rule.Context {
	c := &rule.Context{Input: in, Options: t.Options, Resource: resource}
	c.Base = verdict.About(resource.Ref(t.Namespace, t.Name))
	c.Base.JudgedBy, c.Base.Listing.Indirect = t.defaultAuthority(resource), t.Depth > 0
	return c
}

func (t Target) query(resource object.Resource) object.Query {
	q := object.Query{Resource: resource, Namespace: t.Namespace, Name: t.Name, After: t.After}
	q.Selector, q.Fields = t.selector, t.fields
	if t.State != rule.Absent {
		q.Labels = t.labels
	}
	q.Quiet, q.Optional = t.linked, t.linked
	kind := registry.Of(resource)
	explainsDeletion := t.State == rule.Absent && (kind.Lifecycle.Deleting != nil || kind.Lifecycle.Stopping != nil)
	own, _ := t.UserRule(resource)
	needsFields := t.FailWhen != nil || own.Links != nil || len(t.Images) > 0 || t.HTTP != nil || explainsDeletion
	hasBackends := kind.Links != nil && t.FollowsBackends(verdict.ByExistence)
	if t.defaultAuthority(resource) == verdict.ByExistence && !needsFields && !hasBackends {
		q.Detail = object.Metadata
	}
	return q
}

func (t Target) found(resource object.Resource, seen object.ReadResult, o object.Object) *verdict.Found {
	if !t.KeepObject || o == nil {
		return nil
	}
	if version, _ := schema.ParseGroupVersion(seen.APIVersion); !version.Empty() {
		resource.Group, resource.Version = version.Group, version.Version
	}
	among := object.Query{Resource: resource, Namespace: o.GetNamespace(), Selector: t.selector, Fields: t.fields}
	return &verdict.Found{Object: o, Among: among}
}

func (t *tracker) present(c *rule.Context, o object.Object) verdict.Verdict {
	if o.GetUID() != t.current.uid || t.current.firstSeen.IsZero() {
		t.sawItStart = t.sawItStart || !t.current.firstSeen.IsZero()
		t.current, t.outcome = instance{uid: o.GetUID(), firstSeen: c.Now}, nil
	}
	c.FirstSeen, c.SawItStart = t.current.firstSeen, t.sawItStart
	c.Base.Listing.Found = cmp.Or(c.Base.Listing.Found, t.found(c.Resource, object.ReadResult{}, o))
	c.Base.Clues.Related = []verdict.Involved{verdict.Involve(c.Resource.Kind, o)}
	c.Base.Clues.Object, c.Base.Listing.Managed = o, object.Managed(o)
	kind := registry.Of(c.Resource)
	if err := t.checkOptions(c.Resource, c.Base.Subject); err != nil {
		v := c.Base
		v.Err = err
		return v
	}
	v := t.current.memory.Look(t.judge, c, o)
	if v.Reason == reason.VersionMismatch {
		t.sawItStart = true
	} else if v.Rollout.Replicas == nil || v.Rollout.Replicas.Desired >= t.MinReplicas {
		t.wanted = true
	}
	v = t.meetExpectations(v, o, kind)
	v = t.HTTP.Judge(c.Input, v, c.Resource, o)
	v.Hints.MovedAt = movedAt(o, v)
	if !kind.HasEnded(o) || t.State == rule.Present {
		return t.holdUntilStable(c, v)
	}
	if v.State != verdict.Waiting {
		t.outcome = &v
	}
	return v
}

func (t Target) checkOptions(resource object.Resource, subject object.Ref) error {
	kind := registry.Of(resource)
	_, hasOwn := t.UserRule(resource)
	switch {
	case hasOwn && t.Rule == nil && (t.Revision != 0 || len(t.Images) > 0):
		const message = "revision and images need the kind's own rule, which yours replaces for %s"
		return reason.InvalidArguments.Errorf(message, subject)
	case t.Revision != 0 && !kind.Takes.Revision:
		return reason.InvalidArguments.Errorf("revision: %s has no revisions", subject)
	case len(t.Images) > 0 && !kind.Takes.Images:
		return reason.InvalidArguments.Errorf("images: %s runs no pods; use expect", subject)
	}
	return nil
}

// movedAt goes by the conditions on a server before 1.18, which does not record its writes.
func movedAt(o object.Object, v verdict.Verdict) time.Time {
	at, recorded := object.LastWrite(o, func(subresource string) bool {
		return subresource != "status" || !v.Reason.Fault()
	})
	if recorded || v.State == verdict.Ready || v.Reason.Fault() {
		return at
	}
	if changed := status.Of(o).LastChange(); changed.After(at) {
		return changed
	}
	return at
}

// meetExpectations adds the user's own tests to the rule's.
func (t Target) meetExpectations(v verdict.Verdict, o object.Object, kind *registry.Kind) verdict.Verdict {
	replaced := t.ReplacesRule() && v.Reason != reason.VersionMismatch
	if v.Err != nil || (v.State != verdict.Ready && !replaced) {
		return v
	}
	if complaint, why := t.Unmet(o, kind.Private); complaint != "" {
		return v.Wait(reason.ConditionNotMet, "%s", complaint).Because(why)
	}
	if replaced {
		return v.Pass("has %s", t.DescribeConditions())
	}
	return v
}

// holdUntilStable holds a ready verdict back until it has lasted for StableFor without a restart.
func (t *tracker) holdUntilStable(c *rule.Context, v verdict.Verdict) verdict.Verdict {
	current := &t.current
	if v.State != verdict.Ready || v.Hints.Disruptions != current.disruptions {
		current.readySince = time.Time{}
	}
	current.disruptions = v.Hints.Disruptions
	if v.State != verdict.Ready || t.StableFor == nil || *t.StableFor == 0 || c.Once {
		return v
	}
	if current.readySince.IsZero() {
		current.readySince = c.Now
	}
	if due := current.readySince.Add(*t.StableFor); c.Now.Before(due) {
		v.Hints.PollWithin = time.Second
		return v.As(verdict.Waiting, reason.Progressing).Then(", and must stay so for %s", *t.StableFor).Recheck(due)
	}
	v.Hints.Confirm = true
	return v
}
