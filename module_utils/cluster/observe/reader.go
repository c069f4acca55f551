package observe

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/model/object"
)

// subscription is one reader's standing interest in one query.
type subscription struct {
	reader *Reader
	query  object.Query
	parsedSelector
	tags        []tag // every matching object has each of these
	membersOnly bool
	used        bool

	// expected are the labels that its object should have.
	expected labels.Set
	// byExpectation is set if its mirror has only objects with the expected labels, and so cannot prove an absence.
	byExpectation bool

	mirror     *mirror // nil until the hub has chosen one
	filedUnder tag
	gone       []object.Object
}

// labels are those by which its objects can be told from their neighbours.
func (s *subscription) labels() labels.Set {
	if s.expected != nil {
		return s.expected
	}
	return s.required
}

// ownQuery is that of a stream for it alone.
func (s *subscription) ownQuery() object.Query {
	q := s.query
	q.Labels = ""
	return q
}

func (s *subscription) matches(o object.Object) bool {
	return (s.query.Name == "" || s.query.Name == o.GetName()) &&
		(s.query.Namespace == "" || s.query.Namespace == o.GetNamespace()) &&
		s.selector.Matches(labels.Set(o.GetLabels()))
}

// Reader is one goal's object.View. It remembers what the goal read, and wakes it when that changes.
type Reader struct {
	// Need is set by its owner, and matters only where there is more to poll than the server should be asked.
	Need Need

	hub           *Hub
	wake          func()
	subscriptions []*subscription
	byQuery       map[object.Query]*subscription // only for the few readers with many subscriptions
	freshness     Freshness
	// guessed is the resource that it has read ahead, until discovery answers.
	guessed object.Resource
}

// Need is how much a reader depends on news.
type Need struct {
	// Settled readers have their answer, and a last read will confirm it.
	Settled bool
	// Within, if set, is the longest pause between two reads that the reader can bear.
	Within time.Duration
}

// Freshness says how far the reads of one look can be trusted.
type Freshness struct {
	// Busy is set if a read, first or fresh, is under way.
	Busy bool
	// Lost is the error of a stream that has lost the server.
	Lost error
}

// Current reports whether all that was read is current.
func (c Freshness) Current() bool { return !c.Busy && c.Lost == nil }

// Look runs judge, and drops the subscriptions that it no longer uses.
func (r *Reader) Look(judge func(object.View)) Freshness {
	r.freshness = Freshness{}
	judge(r)
	r.dropUnusedProxyPoll()
	r.subscriptions = slices.DeleteFunc(r.subscriptions, func(s *subscription) bool {
		if !s.used {
			delete(r.byQuery, s.query)
			r.hub.unsubscribe(s)
			return true
		}
		s.used = false
		if s.mirror != nil && s.mirror.state != object.Loading {
			s.gone = nil
		}
		return false
	})
	return r.freshness
}

// Close drops all subscriptions.
func (r *Reader) Close() { r.Look(func(object.View) {}) }

// Read implements object.View.
func (r *Reader) Read(q object.Query) object.ReadResult { return r.read(q, false) }

// Members implements object.View.
func (r *Reader) Members(q object.Query) object.ReadResult { return r.read(q, true) }

// ServerTime implements object.View.
func (r *Reader) ServerTime() time.Time { return r.hub.server.ServerTime() }

// use keeps the subscription to q for this look, and makes it if it is new.
func (r *Reader) use(q object.Query, membersOnly bool) *subscription {
	if !q.Namespaced {
		q.Namespace = ""
	}
	q.HasStatus = false // it changes no request, and a guess cannot know it
	s := r.find(q)
	if s == nil {
		s = r.subscribe(q)
	}
	s.membersOnly = membersOnly && (s.membersOnly || !s.used)
	s.used = true
	return s
}

func (r *Reader) read(q object.Query, membersOnly bool) object.ReadResult {
	s := r.use(q, membersOnly)
	q = s.query
	if s.byExpectation && s.mirror != nil && s.mirror.state == object.Loaded && len(s.mirror.matching(s)) == 0 {
		s.expected = nil
		r.hub.detach(s)
		r.hub.subscribe(s)
	}
	m := s.mirror
	if m == nil {
		r.freshness.Busy = true
		return object.ReadResult{}
	}
	r.note(m.state == object.Loading || m.refreshing, m.lost)
	if m.state == object.Denied && !q.Quiet {
		r.hub.warnDenied(q)
	}
	seen := object.ReadResult{State: m.state, Items: m.matching(s), Gone: s.gone, ByName: m.byName, Err: m.err}
	if served := r.hub.server.as(q.Resource); served != q.Resource {
		seen.APIVersion = served.APIVersion()
	}
	return seen
}

func (r *Reader) note(busy bool, lost error) {
	if lost != nil {
		r.freshness.Lost = lost
	} else if busy {
		r.freshness.Busy = true
	}
}

const fewSubscriptions = 16

func (r *Reader) find(q object.Query) *subscription {
	if r.byQuery != nil {
		return r.byQuery[q]
	}
	for _, s := range r.subscriptions {
		if s.query == q {
			return s
		}
	}
	return nil
}

func (r *Reader) subscribe(q object.Query) *subscription {
	s := &subscription{reader: r, query: q, parsedSelector: r.hub.parse(q.Selector)}
	s.tags = tagsFor(q, s.required)
	if q.Labels != "" {
		s.expected, _ = labels.ConvertSelectorToLabelsMap(q.Labels) // it has checked those that it returns
	}
	r.subscriptions = append(r.subscriptions, s)
	if r.byQuery != nil {
		r.byQuery[q] = s
	} else if len(r.subscriptions) > fewSubscriptions {
		r.byQuery = map[object.Query]*subscription{}
		for _, each := range r.subscriptions {
			r.byQuery[each.query] = each
		}
	}
	r.hub.subscribe(s)
	return s
}

func tagsFor(q object.Query, required labels.Set) []tag {
	if q.Name != "" {
		return []tag{nameTag(q.Name)}
	}
	if len(required) == 0 {
		return []tag{{}}
	}
	var tags []tag
	for _, label := range slices.Sorted(maps.Keys(required)) {
		tags = append(tags, tag{label, required[label]})
	}
	return tags
}
