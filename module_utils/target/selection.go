package target

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/verdict"
)

// Selection is all the objects of a kind that a label selector matches. Target's name is unused.
type Selection struct {
	Target
	Selector string
	MinCount int

	members map[string]verdict.Goal
}

// Key implements verdict.Goal.
func (s *Selection) Key() string { return fmt.Sprint(s.Kind, "/", s.Namespace, "?", s.Selector) }

// Judge implements verdict.Goal.
func (s *Selection) Judge(scene verdict.Scene) verdict.Verdict {
	resource, seen := scene.Resolve(s.Kind)
	if seen.State != object.Loaded {
		return s.unresolved(scene, seen)
	}
	v, kind := verdict.About(resource.Ref(s.Namespace, "")), registry.Of(resource)
	s.selector = s.Selector
	seen = scene.Members(s.query(resource))
	v.Subject.APIVersion = cmp.Or(seen.APIVersion, v.Subject.APIVersion)
	switch seen.State {
	case object.Unserved:
		return s.unserved(&rule.Context{Scene: scene, Base: v}, kind)
	case object.Loading, object.Denied:
		return v.Unread(seen)
	}
	// An endless watch would otherwise remember every object that ever matched.
	role := verdict.Member
	if (s.AwaitRecreation || kind.KeepsOutcome) && !s.Endless {
		role = verdict.Required
	}
	s.updateMembers(resource, seen.Items, role == verdict.Required)
	for _, key := range slices.Sorted(maps.Keys(s.members)) {
		v.Parts = append(v.Parts, verdict.Part{Goal: s.members[key], Role: role})
	}
	switch count := len(s.members); {
	case count == 0 && s.MinCount > 0:
		return v.Wait(reason.NotFound, "none matches %q", s.Selector)
	case count < s.MinCount:
		return v.Wait(reason.NotFound, "only %d of the %d expected match %q", count, s.MinCount, s.Selector)
	}
	v.Hidden = len(s.members) > 0
	return v.Pass("%d match %q", len(s.members), s.Selector)
}

// updateMembers makes the members those that match. One that is deleted drops out, unless keep is set.
func (s *Selection) updateMembers(resource object.Resource, matching []object.Object, keep bool) {
	kind := registry.Of(resource)
	members := make(map[string]verdict.Goal, len(matching))
	if keep {
		maps.Copy(members, s.members)
	}
	for _, o := range matching {
		key := o.GetNamespace() + "/" + o.GetName()
		switch {
		case registry.Excluded(s.Exclude, resource, o.GetName()), !keep && o.GetDeletionTimestamp() != nil:
		case kind.Replaced != nil && kind.HasEnded(o) && kind.Replaced(o, matching):
			delete(members, key)
		case s.members[key] != nil:
			members[key] = s.members[key]
		default:
			member := s.Target
			member.Namespace, member.Name = o.GetNamespace(), o.GetName()
			members[key] = member.Goal()
		}
	}
	s.members = members
}
