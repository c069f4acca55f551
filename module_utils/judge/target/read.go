package target

import (
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/links"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// read returns the target's object. A list may come from a cache, or mishandle its selector, so an object that it
// lacks is read by name. Only for a user who may not do that is the list believed.
func (t Target) read(view object.View, resource object.Resource) object.ReadResult {
	if apis.HasUnreliableList(resource) && !t.selected {
		// Without the right to get, a list can still show that the object exists.
		if direct := view.Read(t.queryByName(resource)); direct.State != object.Denied || t.State == rule.Absent {
			return direct
		}
	}
	listed := view.Read(t.query(resource))
	if listed.State != object.Loaded || listed.One() != nil || listed.ByName {
		return listed
	}
	// The last state of a deleted object is shown only once, so it is judged now. No verdict counts during a read.
	direct := view.Read(t.queryByName(resource))
	if direct.One() != nil || len(direct.Gone) > 0 || (direct.State == object.Loading && len(listed.Gone) == 0) {
		return direct
	}
	return listed
}

// readDuringDiscovery saves a round trip where the kind's resource can be guessed. What is found by a selector or
// by a link needs no guess: the server has just listed its kind.
func (t Target) readDuringDiscovery(in verdict.Input) {
	guess, ok := apis.Guess(t.Kind)
	if !ok || t.selected || t.Depth > 0 {
		return
	}
	in.ReadAhead(t.query(guess))
	if !t.Any() {
		links.ReadAhead(t.context(in, guess))
	}
}

func (t Target) queryByName(resource object.Resource) object.Query {
	q := t.query(resource)
	q.Labels, q.ByName, q.Quiet, q.Optional = "", true, true, !apis.HasUnreliableList(resource)
	return q
}

// withUnlisted adds the objects that a selection's list has wrongly left out, as far as their names are known:
// those that it had before, and the one that a field selector names. Kubernetes' own kinds need no such check,
// which would cost a request for each pod that goes.
func (s *Selection) withUnlisted(
	view object.View, member Target, resource object.Resource, listed object.ReadResult,
) object.ReadResult {
	if listed.State != object.Loaded || !registry.Of(resource).Custom() || apis.BuiltIn(resource.Spelling()) {
		return listed
	}
	unlisted := map[types.NamespacedName]bool{}
	for _, name := range s.matched {
		unlisted[name] = true
	}
	if selector, err := fields.ParseSelector(s.Fields); err == nil && (s.Namespace != "" || !resource.Namespaced) {
		if name, _ := selector.RequiresExactMatch("metadata.name"); name != "" {
			unlisted[types.NamespacedName{Namespace: resource.Ref(s.Namespace, name).Namespace, Name: name}] = true
		}
	}
	for _, o := range listed.Items {
		delete(unlisted, nameOf(o))
	}
	for name := range unlisted {
		member.Namespace, member.Name = name.Namespace, name.Name
		direct := view.Read(member.queryByName(resource))
		listed.Items = append(listed.Items, direct.Items...)
		unproven := direct.State == object.Denied && s.State == rule.Absent && apis.HasUnreliableList(resource)
		if direct.State == object.Loading || unproven {
			listed.State, listed.Err = direct.State, direct.Err
		}
	}
	if listed.State == object.Loaded {
		s.matched = s.matched[:0]
		for _, o := range listed.Items {
			s.matched = append(s.matched, nameOf(o))
		}
	}
	return listed
}

func nameOf(o object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()}
}
