package target

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// AllWorkloads is the kind that stands for every workload that no other workload or CronJob owns.
const AllWorkloads = "all"

// Selection is all the objects of a kind that the selectors match. Target's name is unused.
type Selection struct {
	Target
	// Selector is for labels, and Fields for fields. Either may be empty.
	Selector, Fields string
	MinCount         int
	// MaxCount, if set, holds the selection back while more objects match.
	MaxCount *int

	members map[string]verdict.Part
	// present counts the objects that the last look found, those that are being deleted too.
	present int
	// matched are the objects of the last look, for a custom kind.
	matched []types.NamespacedName
	// wasServed is set once the kind has been read.
	wasServed bool
}

// Key implements verdict.Goal.
func (s *Selection) Key() string { return fmt.Sprint(s.Kind, "/", s.Namespace, "?", s.criteria()) }

func (s *Selection) criteria() string { return strings.Trim(s.Selector+","+s.Fields, ",") }

// Judge implements verdict.Goal.
func (s *Selection) Judge(in verdict.Input) verdict.Verdict {
	v, members := verdict.About(s.ref()), map[string]verdict.Part{}
	v.JudgedBy, s.present = verdict.ByExistence, 0
	if strings.EqualFold(s.Kind.Name, AllWorkloads) {
		v.Subject.Kind = "Workloads"
		if unread := s.addWorkloads(in, members); unread != nil {
			return v.Unread(*unread)
		}
		return s.conclude(v, members)
	}
	member, resolved := s.Target, false
	member.selector, member.fields, member.selected = s.Selector, s.Fields, true
	list := func(resource object.Resource) object.ReadResult {
		v.Subject, resolved = resource.Ref(s.Namespace, ""), true
		return s.withUnlisted(in, member, resource, in.Members(member.query(resource)))
	}
	resource, seen := s.lookUp(in, list)
	v.Subject.APIVersion = cmp.Or(seen.APIVersion, v.Subject.APIVersion)
	switch {
	case seen.State == object.Unserved && s.State == rule.Absent:
		return s.kindIsGone(v, seen, s.wasServed)
	case !resolved:
		return s.unresolved(in, seen)
	case seen.State == object.Unserved:
		return s.unserved(&rule.Context{Input: in, Base: v}, registry.Of(resource))
	case seen.State != object.Loaded:
		return v.Unread(seen)
	}
	s.wasServed = true
	counted, awaited := s.withoutReplaced(in, resource, seen.Items)
	s.add(members, member, resource, counted)
	v = s.conclude(v, members)
	if len(awaited) > 0 {
		v.Listing.Hidden = false
		return v.Progress("waits for the next try of %s", phrase.Some(awaited, 3))
	}
	return v
}

// withoutReplaced leaves out the objects that have ended and that others replace. It names those whose replacement is
// yet to come, unless the user waits for something else than readiness.
func (s *Selection) withoutReplaced(
	view object.View, resource object.Resource, matching []object.Object,
) (counted []object.Object, awaited []string) {
	kind := registry.Of(resource)
	if s.State == rule.Absent || kind.Lifecycle.Replacement == nil {
		return matching, nil
	}
	for _, o := range matching {
		replacement := registry.NotReplaced
		if kind.HasEnded(o) && !registry.Excluded(s.Exclude, resource, o.GetName()) {
			replacement = kind.Lifecycle.Replacement(view, o, matching)
		}
		if replacement == registry.ToBeReplaced && s.State != rule.Present && !s.Any() {
			awaited = append(awaited, o.GetName())
		} else if replacement != registry.Replaced {
			counted = append(counted, o)
			continue
		}
		delete(s.members, memberKey(resource, o))
	}
	slices.Sort(awaited)
	return counted, awaited
}

func memberKey(resource object.Resource, o object.Object) string {
	return o.GetNamespace() + "/" + o.GetName() + "/" + resource.Kind
}

func (s *Selection) lookUp(view object.View, list reader) (object.Resource, object.ReadResult) {
	if s.State == rule.Absent {
		return s.inAnyVersion(view, list)
	}
	resource, seen := view.Resolve(s.Kind)
	if seen.State == object.Loaded {
		seen = list(resource)
	}
	return resource, seen
}

// addWorkloads reads only metadata, since most pods and ReplicaSets are another's.
func (s *Selection) addWorkloads(in verdict.Input, members map[string]verdict.Part) (unread *object.ReadResult) {
	kinds, exists := registry.RunningPods(), map[types.UID]bool{}
	found := make([][]object.Object, len(kinds))
	for i, kind := range kinds {
		seen := s.listWorkloads(in, kind)
		if seen.State == object.Denied || (seen.State == object.Loading && unread == nil) {
			unread = &seen
		}
		found[i] = seen.Items
		for _, o := range seen.Items {
			exists[o.GetUID()] = true
		}
	}
	if unread != nil {
		return unread
	}
	spokenFor := func(owner metav1.OwnerReference) bool {
		kind := registry.Spelled(object.Kind{Name: owner.Kind, APIVersion: owner.APIVersion})
		// Pods outlive the workload that is deleted in the background, and nothing is absent while they run.
		return kind.SchedulesJobs || (kind.RunsPods && (s.State != rule.Absent || exists[owner.UID]))
	}
	for i, kind := range kinds {
		member := s.Target
		member.Kind = kind.Spelling()
		s.add(members, member, kind.Resource, slices.DeleteFunc(found[i], func(o object.Object) bool {
			return slices.ContainsFunc(o.GetOwnerReferences(), spokenFor)
		}))
	}
	return nil
}

func (s *Selection) listWorkloads(in verdict.Input, kind *registry.Kind) object.ReadResult {
	seen := in.Members(object.Query{
		Resource: kind.Resource, Namespace: s.Namespace, Selector: s.Selector, Fields: s.Fields,
		Detail: object.Metadata, Optional: true, Quiet: true,
	})
	// RBAC refuses a kind that the server does not have, such as OpenShift's, before the server says so.
	if seen.State == object.Denied && !apis.BuiltIn(kind.Spelling()) && kind.Group != "" {
		_, served := in.Discover(kind.Spelling())
		if why, _ := errors.AsType[object.NotServed](served.Err); served.State != object.Loaded && !why.GroupIsDown {
			return served
		}
	}
	return seen
}

// add makes a member of each object that matches. One that is deleted drops out, unless it is expected back or its
// outcome still counts. An endless watch keeps none, or it would remember every object that ever matched.
func (s *Selection) add(
	members map[string]verdict.Part, member Target, resource object.Resource, matching []object.Object,
) {
	kind, role := registry.Of(resource), verdict.Member
	absent := s.State == rule.Absent
	if (s.AwaitRecreation || (kind.Lifecycle.KeepsOutcome && s.Fields == "")) && !s.Endless && !absent {
		role = verdict.Required
	}
	for _, o := range matching {
		if registry.Excluded(s.Exclude, resource, o.GetName()) {
			continue
		}
		s.present++
		key := memberKey(resource, o)
		known, isKnown := s.members[key]
		switch {
		case o.GetDeletionTimestamp() != nil && role == verdict.Member && !absent:
		case isKnown:
			members[key] = known
		default:
			member.Namespace, member.Name = o.GetNamespace(), o.GetName()
			members[key] = verdict.Part{Goal: member.Goal(), Role: role}
		}
	}
}

func (s *Selection) conclude(v verdict.Verdict, members map[string]verdict.Part) verdict.Verdict {
	for key, member := range s.members {
		if member.Role == verdict.Required {
			members[key] = member
		}
	}
	s.members = members
	for _, key := range slices.Sorted(maps.Keys(members)) {
		v.Parts = append(v.Parts, members[key])
	}
	none, some := "none exists", "exist"
	if s.criteria() != "" {
		none, some = fmt.Sprintf("none matches %q", s.criteria()), fmt.Sprintf("match %q", s.criteria())
	}
	if len(s.Exclude) > 0 {
		none += ", unless it is excluded"
	}
	switch count := len(members); {
	case count == 0 && s.State == rule.Absent:
		v.Listing.Gone = true
		return v.Pass("%s", none)
	case s.MaxCount != nil && s.present > *s.MaxCount:
		return v.Wait(reason.ConditionNotMet, "%d %s, where max_count is %d", s.present, some, *s.MaxCount)
	case count == 0 && s.MinCount > 0:
		return v.Wait(reason.NotFound, "%s", none)
	case count < s.MinCount && s.State != rule.Absent:
		return v.Wait(reason.NotFound, "only %d of the %d expected %s", count, s.MinCount, some)
	}
	v.Listing.Hidden = len(members) > 0
	return v.Pass("%d %s", len(members), some)
}
