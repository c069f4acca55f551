// Package links proves that an object is current, is done and serves, where the evidence lies in other objects.
//
//	sources ───> the object and its rule ───> products, backends
//
// It goes around every rule. A link that may not be read leaves the object to be judged alone.
package links

import (
	"cmp"
	"errors"
	"slices"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// Links are followed this far from the object that the user named. That also ends a cycle.
const maxDepth = 4

// Goal is the wait for a linked object.
type Goal interface {
	verdict.Goal
	// JudgeObject judges in place an object that has been read already, without its products.
	JudgeObject(verdict.Input, object.Resource, object.Object) verdict.Verdict
}

// Follower follows the links of one object, for one look.
type Follower struct {
	*rule.Context
	Object object.Object
	// Goal makes the wait for a linked object. Without a rule, it is judged as a target would be.
	Goal func(object.Resource, object.Object, rule.Func) Goal

	declared rule.Links
	// outage is set if the API group of a link is down, so that nothing is known of it.
	outage error
}

// Declare asks for the object's links: the user's for its kind, or else the built-in ones.
func (f *Follower) Declare() {
	own, _ := f.UserRule(f.Resource)
	declare := own.Links
	if declare == nil {
		declare = registry.ExtensionOf(f.Resource).Links
	}
	if declare == nil || f.Depth >= maxDepth || f.State == rule.Present {
		return
	}
	f.declared = declare(f.Context, f.Object)
	f.HasSources = len(f.declared.Sources) > 0
	if own.OwnsNothing && own.Links == nil {
		f.declared.Products = nil
	}
	if f.IgnoreSources || f.Revision != 0 {
		f.declared.Sources = nil
	}
}

// find returns what a link leads to. Reads that are still under way keep the look from counting.
func (f *Follower) find(link rule.Link) (_ object.Resource, found []object.Object, readable bool) {
	seen := object.ReadResult{State: object.Loaded}
	if link.Resource.Plural == "" {
		link.Resource, seen = f.Resolve(link.Kind.WithoutVersion())
	}
	if seen.State == object.Loaded {
		seen = f.Read(link.Query())
	}
	if why, _ := errors.AsType[object.NotServed](seen.Err); seen.State == object.Unserved && why.GroupIsDown {
		f.outage = why
	}
	for _, o := range seen.Items {
		if o.GetDeletionTimestamp() == nil && (link.Where == nil || link.Where(o)) {
			found = append(found, o)
		}
	}
	return link.Resource, found, seen.State == object.Loaded
}

// newest returns the last to be created, of at least one. Builds of one second are told apart by their numbers.
func newest(all []object.Object) object.Object {
	return slices.MaxFunc(all, func(a, b object.Object) int {
		byTime := a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
		return cmp.Or(byTime, cmp.Compare(len(a.GetName()), len(b.GetName())), cmp.Compare(a.GetName(), b.GetName()))
	})
}
