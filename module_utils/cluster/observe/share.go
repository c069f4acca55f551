package observe

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

const (
	// Past these numbers of streams of one resource, one wider stream serves the further queries.
	// Queries that have a label in common share one from the second on.
	streamsPerNamespace = 8
	streamsPerCluster   = 32
	// A selector names at most this many values of the labels that differ, so that a proxy takes its URL.
	valuesPerSelector = 100
	// Without labels to tell them from their neighbours, it takes this many bulky objects to try a shared list.
	manyBulky = 100
	// A scope remembers this many selectors that have matched too much.
	mostCrowded = 256
)

// scope is what is known of one resource in one namespace, or in the cluster.
type scope struct {
	// mirrors counts its own. streams counts those that could be shared, and in the cluster all namespaces' too.
	mirrors, streams int
	shared           []*mirror
	// common has the labels that all its queries so far have asked for.
	common labels.Set
	// crowded has, for a selector, a number of objects that it was found to exceed.
	crowded map[string]int
	// unlistable is set once a shared list was refused. denied is a mirror that stands for all that need a list.
	unlistable bool
	denied     *mirror
	// unshareable is set once a shared list has failed where a narrower one worked.
	unshareable bool
}

func (h *Hub) scopeOf(q object.Query) *scope {
	q = scopeKey(q)
	if h.scopes[q] == nil {
		h.scopes[q], h.vacant[q] = &scope{crowded: map[string]int{}}, struct{}{}
	}
	return h.scopes[q]
}

// forgetVacantScopes drops what is known of the namespaces in which nothing is read any more.
func (h *Hub) forgetVacantScopes() {
	for q := range h.vacant {
		if q.Namespace != "" && h.scopes[q].mirrors == 0 {
			delete(h.scopes, q)
		}
	}
	clear(h.vacant)
}

// scopeKey is also the query for all of the scope.
func scopeKey(q object.Query) object.Query {
	return object.Query{
		Resource: q.Resource, Namespace: q.Namespace, Detail: q.Detail,
		Optional: q.Optional, Quiet: q.Quiet, Advisory: q.Advisory,
	}
}

func (h *Hub) count(q object.Query, streams int) {
	h.scopeOf(q).mirrors += streams
	h.vacant[scopeKey(q)] = struct{}{}
	if !shareable(q) {
		return
	}
	h.scopeOf(q).streams += streams
	if q.Namespace != "" {
		h.scopeOf(clusterWide(q)).streams += streams
	}
}

// shareable reports whether one stream may answer many queries like q.
func shareable(q object.Query) bool {
	return !q.Once && !q.ByName && q.Fields == "" && (q.Detail == object.Metadata || !apis.Of(q.Resource).Bulky)
}

// byName reports whether q can be answered without the right to list.
func byName(q object.Query) bool { return q.Name != "" || q.Series != "" }

// needsList reports whether q needs the right to list its whole scope. A field selector may name one object.
func needsList(q object.Query) bool { return !byName(q) && !q.Once && q.Fields == "" }

func namespaceWide(q object.Query) object.Query {
	q.Name, q.Selector = "", ""
	return q
}

func clusterWide(q object.Query) object.Query {
	q.Namespace = ""
	return q
}

// share opens the streams that several of the pending queries can use: in each namespace, or in the whole cluster.
func (h *Hub) share(pending []*subscription) {
	type groupKey struct {
		scope object.Query
		// A query with expected labels must not lose them to one without.
		expects bool
	}
	var order []groupKey
	groups, taken := map[groupKey]map[string][]*subscription{}, map[object.Query]bool{}
	for _, s := range pending {
		q := s.ownQuery()
		if taken[q] || !shareable(q) || h.covering(s) != nil {
			continue
		}
		taken[q] = true
		if q == namespaceWide(q) && q.Series == "" {
			h.open(q, nil) // it has all that the others could ask for
			continue
		}
		h.scopeOf(q).note(s)
		by := groupKey{scopeKey(clusterWide(q)), s.expected != nil}
		if groups[by] == nil {
			order, groups[by] = append(order, by), map[string][]*subscription{}
		}
		groups[by][q.Namespace] = append(groups[by][q.Namespace], s)
	}
	covered := func(s *subscription) bool { return h.covering(s) != nil }
	for _, by := range order {
		namespaces := groups[by]
		if len(namespaces) > 1 || namespaces[""] == nil {
			all := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(namespaces))...), covered)
			// No later query that must come after something could use the stream, so it must pay off for these alone.
			pays := len(namespaces) >= streamsPerNamespace || !slices.ContainsFunc(all, isOrdered)
			crowded := h.scopeOf(by.scope).streams+len(namespaces) > streamsPerCluster
			if pays && crowded && h.openShared(by.scope, all, false) {
				continue
			}
		}
		for _, namespace := range slices.Sorted(maps.Keys(namespaces)) {
			if group := slices.DeleteFunc(namespaces[namespace], covered); len(group) > 0 {
				h.shareInNamespace(group)
			}
		}
	}
}

func isOrdered(s *subscription) bool { return s.query.After != "" }

func (in *scope) note(s *subscription) {
	if in.common == nil {
		in.common = labels.Merge(nil, s.labels())
	}
	maps.DeleteFunc(in.common, func(label, value string) bool { return s.labels()[label] != value })
}

func (h *Hub) shareInNamespace(group []*subscription) {
	all := scopeKey(group[0].query)
	streams := h.scopeOf(all).streams
	// Queries that come a few at a time need a stream that will serve the next ones too. Those that must come after
	// something would not be served by it.
	if streams >= streamsPerNamespace && !isOrdered(group[0]) && h.openShared(all, group, true) {
		return
	}
	c, _ := coverageOf(group)
	worthIt := len(group) > 1 && (len(c.labels) > 0 || streams+len(group) > streamsPerNamespace)
	if !worthIt || h.openShared(all, group, false) || len(group) <= valuesPerSelector {
		return
	}
	// A smaller group may fit into a selector that names each.
	for part := range slices.Chunk(group, valuesPerSelector) {
		h.shareInNamespace(part)
	}
}

// openShared opens one stream for the group, within the scope whose query is all, and reports whether it has.
// The list is given up if it has far more objects than the group can want.
func (h *Hub) openShared(all object.Query, group []*subscription, broad bool) bool {
	in := h.scopeOf(all)
	if len(group) == 0 || in.unlistable || in.unshareable {
		return false
	}
	c, exact := coverageOf(group)
	wanted := len(group)
	switch {
	case broad:
		maps.DeleteFunc(c.labels, func(label string, _ map[string]bool) bool { return !in.common.Has(label) })
		wanted, exact = wanted+in.streams, false
	case wanted < streamsPerNamespace && all.Namespace != group[0].query.Namespace:
		clear(c.labels) // so few tell nothing of the labels in the other namespaces
		wanted, exact = wanted+in.streams, false
	}
	all.Selector = c.selector()
	switch named, bulky := group[0].query.Name != "", apis.Of(all.Resource).Bulky; {
	case bulky && all.Selector == "" && wanted < manyBulky:
		return false
	case named && (bulky || all.Selector != ""):
		all.AtMost = 4 * wanted
	case all.Selector == "":
		all.AtMost = max(500, 20*wanted)
	case !exact:
		all.AtMost = 100 * wanted // a release may have as many records
	}
	if all.AtMost > 0 && all.AtMost <= 2*in.crowded[all.Selector] {
		return false
	}
	h.open(all, c)
	return true
}

// tooMany gives up a shared stream that would download its subscribers' neighbours.
func (h *Hub) tooMany(m *mirror) {
	crowded := h.scopeOf(m.query).crowded
	if len(crowded) == mostCrowded {
		clear(crowded)
	}
	crowded[m.query.Selector] = m.query.AtMost
	h.dissolve(m)
}

// stopSharing leaves each query of the mirror's scope to a stream of its own.
func (h *Hub) stopSharing(m *mirror) {
	h.scopeOf(m.query).unshareable = true
	h.dissolve(m)
}

func (h *Hub) dissolve(m *mirror) {
	h.handBack(m, func(*subscription) bool { return true })
	h.close(m)
}

// refused handles a list that RBAC forbids. Its mirror answers for all that need a list of the namespace, so that
// the server is not asked for each. The others may have narrower rights.
func (h *Hub) refused(m *mirror) {
	in := h.scopeOf(m.query)
	if !needsList(m.query) {
		return
	}
	in.unlistable = true
	if in.denied == nil {
		in.denied = m
	}
	if in.denied != m { // it was opened before the first refusal came
		h.dissolve(m)
		return
	}
	h.handBack(m, func(s *subscription) bool {
		return s.ownQuery() != m.query && (byName(s.query) || s.query.Namespace != m.query.Namespace)
	})
}

// allowed handles a list that was refused before. Its mirror no longer answers for other selectors.
func (h *Hub) allowed(m *mirror) {
	if in := h.scopeOf(m.query); in.denied == m {
		in.denied, in.unlistable = nil, false
		h.handBack(m, func(*subscription) bool { return true })
	}
}
