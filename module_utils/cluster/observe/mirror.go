package observe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

type key struct{ namespace, name string }

func keyOf(o object.Object) key { return key{o.GetNamespace(), o.GetName()} }

// mirror is the local copy of what one query matches.
type mirror struct {
	hub   *Hub
	query object.Query
	// coverage is set for a mirror that was made for several queries.
	coverage *coverage
	learned  *learned
	stop     context.CancelFunc

	state object.ReadState
	err   error
	// lost is why the copy cannot be trusted now; refreshing, that a new read is under way.
	lost       error
	refreshing bool
	// byName is set if its last read was no list.
	byName bool

	// writing is held while items changes, and by a stream that reads it.
	writing sync.Mutex
	items   map[key]object.Object
	// byLabel has only the labels that are indexed: those that some subscriber has selected by.
	byLabel     index[key]
	indexed     map[string]bool
	subscribers index[*subscription]
}

func (m *mirror) subscribe(s *subscription) {
	s.mirror, s.filedUnder = m, m.subscribers.rarest(s.tags)
	m.subscribers.add(s.filedUnder, s)
	for _, t := range s.tags {
		if t.label != "" && !m.indexed[t.label] {
			m.indexBy(t.label)
		}
	}
}

func (m *mirror) indexBy(label string) {
	m.indexed[label] = true
	for k, o := range m.items {
		if value, has := o.GetLabels()[label]; has {
			m.byLabel.add(tag{label, value}, k)
		}
	}
}

// write makes a change to the items.
func (m *mirror) write(change func()) {
	m.writing.Lock()
	defer m.writing.Unlock()
	change()
}

// unchanged returns the mirror's copy of o if that is of the same version, or else nil. Any goroutine may call it.
func (m *mirror) unchanged(o object.Object) object.Object {
	m.writing.Lock()
	defer m.writing.Unlock()
	// An aggregated server need not give its objects a version.
	held, version := m.items[keyOf(o)], o.GetResourceVersion()
	if held == nil || version == "" || held.GetResourceVersion() != version {
		return nil
	}
	return held
}

func (m *mirror) matching(s *subscription) []object.Object {
	var found []object.Object
	consider := func(o object.Object) {
		if o != nil && s.matches(o) {
			found = append(found, o)
		}
	}
	switch t := m.byLabel.rarest(s.tags); {
	case s.query.Name != "" && (s.query.Namespace != "" || !s.query.Namespaced):
		consider(m.items[key{s.query.Namespace, s.query.Name}])
	case t.label != "":
		for k := range m.byLabel[t].all {
			consider(m.items[k])
		}
	default:
		for _, o := range m.items {
			consider(o)
		}
	}
	slices.SortFunc(found, func(a, b object.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found
}

func (m *mirror) put(o object.Object) {
	k := keyOf(o)
	old := m.items[k]
	m.write(func() { m.items[k] = o })
	if old != nil && old.GetUID() == o.GetUID() && maps.Equal(old.GetLabels(), o.GetLabels()) {
		kind := apis.Of(m.query.Resource)
		leaves := kind.HasEnded(o) != kind.HasEnded(old) || !o.GetDeletionTimestamp().Equal(old.GetDeletionTimestamp())
		adopted := !slices.EqualFunc(o.GetOwnerReferences(), old.GetOwnerReferences(), sameOwner)
		m.interested(o, func(s *subscription) {
			if !s.membersOnly || leaves || adopted {
				s.reader.wake()
			}
		})
		return
	}
	if old != nil {
		m.unlabel(old)
		m.interested(old, func(s *subscription) { s.reader.wake() })
	}
	for label, value := range o.GetLabels() {
		if m.indexed[label] {
			m.byLabel.add(tag{label, value}, k)
		}
	}
	m.interested(o, func(s *subscription) { s.reader.wake() })
}

func sameOwner(a, b metav1.OwnerReference) bool { return a.UID == b.UID }

// remove takes the object's last state, which a subscriber may not have seen yet.
func (m *mirror) remove(last object.Object) {
	if old := m.items[keyOf(last)]; old != nil {
		m.unlabel(old)
		m.write(func() { delete(m.items, keyOf(last)) })
	}
	m.interested(last, func(s *subscription) {
		s.gone = append(s.gone, last)
		s.reader.wake()
	})
}

// drop removes an object that its query no longer matches, if it ever did.
func (m *mirror) drop(o object.Object) {
	if m.items[keyOf(o)] != nil {
		m.remove(o)
	}
}

func (m *mirror) unlabel(o object.Object) {
	for label, value := range o.GetLabels() {
		m.byLabel.remove(tag{label, value}, keyOf(o))
	}
}

func (m *mirror) interested(o object.Object, visit func(*subscription)) {
	for _, t := range tagsOf(o) {
		for s := range m.subscribers[t].all {
			if s.matches(o) {
				visit(s)
			}
		}
	}
}

func (m *mirror) replace(items []object.Object) {
	listed := make(map[key]bool, len(items))
	for _, o := range items {
		listed[keyOf(o)] = true
		if m.unchanged(o) == nil {
			m.put(o)
		}
	}
	for k, old := range m.items {
		if !listed[k] {
			m.remove(old)
		}
	}
	m.setState(object.Loaded, nil)
}

func (m *mirror) unreadable(state object.ReadState, err error) {
	if state == object.Denied {
		m.hub.refused(m)
	}
	m.write(func() { clear(m.items) })
	clear(m.byLabel)
	m.setState(state, err)
}

func (m *mirror) setState(state object.ReadState, err error) {
	if m.state == object.Denied && state != object.Denied {
		m.hub.allowed(m)
	}
	changed := m.state != state || m.lost != nil || m.refreshing
	m.state, m.err, m.lost, m.refreshing = state, err, nil, false
	if changed {
		m.wakeAll()
	}
}

func (m *mirror) disconnect(err error) {
	changed := m.lost == nil || m.lost.Error() != err.Error()
	m.lost = err
	if changed {
		m.wakeAll()
	}
}

func (m *mirror) allSubscribers() (all []*subscription) {
	for _, subscriptions := range m.subscribers {
		all = slices.AppendSeq(all, subscriptions.all)
	}
	return all
}

func (m *mirror) wakeAll() {
	for _, s := range m.allSubscribers() {
		s.reader.wake()
	}
}

// need is the greatest of its readers'.
func (m *mirror) need() Need {
	need := Need{Settled: true}
	for _, s := range m.allSubscribers() {
		each := s.reader.Need
		need.Settled = need.Settled && each.Settled
		if each.Within > 0 && (need.Within == 0 || each.Within < need.Within) {
			need.Within = each.Within
		}
	}
	return need
}
