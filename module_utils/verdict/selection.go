package verdict

import (
	"fmt"
	"maps"
	"slices"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// Selection is all the objects of a kind that a label selector matches. Target's name is unused.
type Selection struct {
	Target
	Selector string
	MinCount int
	Exclude  Exclusions

	members map[string]Goal
}

// Exclusion leaves out a kind, or with a name one object of it.
type Exclusion struct {
	Kind object.Kind
	Name string
}

// Exclusions are the objects to leave out of a manifest or a selection.
type Exclusions []Exclusion

// Cover reports whether the named object is left out.
func (all Exclusions) Cover(resource object.Resource, name string) bool {
	return slices.ContainsFunc(all, func(e Exclusion) bool {
		return e.Kind.Means(resource) && (e.Name == "" || e.Name == name)
	})
}

// Key implements Goal.
func (s *Selection) Key() string { return fmt.Sprint(s.Kind, "/", s.Namespace, "?", s.Selector) }

// Judge implements Goal.
func (s *Selection) Judge(scene Scene) Verdict {
	resource, seen := scene.Resolve(s.Kind)
	if seen.Sight != object.Loaded {
		return unresolved(s.Kind, object.Ref{Namespace: s.Namespace}, seen)
	}
	v := Verdict{Subject: resource.Ref(s.Namespace, "")}
	s.selector = s.Selector
	switch seen = scene.Members(s.query(resource)); seen.Sight {
	case object.Unserved:
		return unserved(s.Kind, v)
	case object.Loading, object.Denied:
		return v.Unread(seen)
	}
	s.enrol(resource, seen.Items)
	for _, key := range slices.Sorted(maps.Keys(s.members)) {
		v.Parts = append(v.Parts, s.members[key])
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

// enrol makes the members those that match. One that is deleted drops out, unless it is expected
// back, or is a Job, whose outcome still counts.
func (s *Selection) enrol(resource object.Resource, matching []object.Object) {
	keep := s.AwaitRecreation || resource == object.Jobs
	members := make(map[string]Goal, len(matching))
	if keep {
		maps.Copy(members, s.members)
	}
	for _, o := range matching {
		key := o.GetNamespace() + "/" + o.GetName()
		switch {
		case s.Exclude.Cover(resource, o.GetName()), !keep && o.GetDeletionTimestamp() != nil:
		case s.members[key] != nil:
			members[key] = s.members[key]
		default:
			member := s.Target
			member.Namespace, member.Name = o.GetNamespace(), o.GetName()
			member.AwaitRecreation = member.AwaitRecreation || !keep
			members[key] = member.Goal()
		}
	}
	s.members = members
}
