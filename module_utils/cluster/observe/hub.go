package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Hub owns the mirrors, and chooses which streams serve the readers' queries.
type Hub struct {
	ctx     context.Context
	server  *server
	changes chan func()
	follow  func()

	// own has the mirrors that were made for one query. Those that were made for several are in their scopes.
	own     map[object.Query]*mirror
	scopes  map[object.Query]*scope
	mirrors map[*mirror]struct{}
	idle    map[*mirror]struct{}
	// vacant has the scopes that may have no mirror.
	vacant map[object.Query]struct{}
	// pending are waiting for Serve.
	pending   []*subscription
	batch     batch
	lookups   map[object.Kind]*lookup
	selectors map[string]parsedSelector
	// proxyPolls has the request of each reader that asks an application.
	proxyPolls map[*Reader]*proxyPoll

	warnings, refusals []string
	err                error
}

// NewHub returns a hub whose streams end with ctx.
func NewHub(ctx context.Context, source Source) *Hub {
	following := make(chan struct{})
	return &Hub{
		ctx: ctx, server: newServer(source, following), changes: make(chan func(), 256),
		follow: sync.OnceFunc(func() { close(following) }),
		own:    map[object.Query]*mirror{}, scopes: map[object.Query]*scope{},
		mirrors: map[*mirror]struct{}{}, idle: map[*mirror]struct{}{}, lookups: map[object.Kind]*lookup{},
		proxyPolls: map[*Reader]*proxyPoll{}, vacant: map[object.Query]struct{}{},
	}
}

// NewReader returns a view. The hub calls wake when something that it read has changed.
func (h *Hub) NewReader(wake func()) *Reader { return &Reader{hub: h, wake: wake} }

// Changes delivers what the streams report. The hub's owner must call each.
func (h *Hub) Changes() <-chan func() { return h.changes }

// Follow lets the streams watch. Until then they only read.
func (h *Hub) Follow() { h.follow() }

// Err is the first error that no retry can mend.
func (h *Hub) Err() error { return h.err }

// Warnings says what had to be polled, and has the refusals.
func (h *Hub) Warnings() []string { return h.warnings }

// Refusals says what could not be read at all, for lack of a right.
func (h *Hub) Refusals() []string { return h.refusals }

// Lags reports whether some mirrors may be far behind: there has been too much to poll, or a watch has gone deaf.
func (h *Hub) Lags() bool { return h.server.lags.Load() }

// Refresh reads everything again. Readers are Busy until their part has arrived.
func (h *Hub) Refresh() {
	for r, p := range h.proxyPolls {
		p.stop()
		r.startProxyPoll(p)
		r.wake()
	}
	for m := range h.mirrors {
		if m.state == object.Denied || m.query.Advisory || (m.query.Once && m.state != object.Loading) {
			continue
		}
		m.stop()
		m.refreshing = true
		h.start(m)
		m.wakeAll()
	}
}

// Halt ends the streams, once there is an answer. A fresh read that is still under way would hold up the causes.
func (h *Hub) Halt() {
	for m := range h.mirrors {
		if !m.query.Once {
			m.stop()
		}
	}
}

// Serve starts streams for the queries made since the last call, and stops those that nobody reads.
// Seeing a round's queries together is what lets many of them share a stream.
func (h *Hub) Serve() {
	pending := slices.DeleteFunc(h.batched(h.pending), func(s *subscription) bool { return s.reader == nil })
	h.pending = nil
	h.share(pending)
	for _, s := range pending {
		m := h.covering(s)
		if m == nil {
			m = h.open(s.ownQuery(), nil)
		}
		m.subscribe(s)
		if m.state != object.Loading || m.lost != nil {
			s.reader.wake()
		}
	}
	for m := range h.idle {
		if len(m.subscribers) == 0 {
			h.close(m)
		}
	}
	clear(h.idle)
	h.forgetVacantScopes()
}

// open makes a mirror: a shared one for the queries of a coverage, or else one for q alone.
func (h *Hub) open(q object.Query, shared *coverage) *mirror {
	m := &mirror{
		hub: h, query: q, coverage: shared, learned: &learned{},
		items: map[key]object.Object{}, byLabel: index[key]{}, indexed: map[string]bool{},
		subscribers: index[*subscription]{},
	}
	h.mirrors[m], h.idle[m] = struct{}{}, struct{}{}
	in := h.scopeOf(q)
	if shared == nil {
		h.own[q] = m
	} else {
		in.shared = append(in.shared, m)
	}
	h.count(q, 1)
	// A role may allow a list of some names only. The first few find out, and the others spare the server.
	m.learned.cannotList.Store(shared == nil && in.unlistable && in.streams > streamsPerNamespace && byName(q))
	if q.Once && q.Name != "" && q.After != "" {
		h.batch.reading = append(h.batch.reading, m)
	}
	h.start(m)
	return m
}

func (h *Hub) close(m *mirror) {
	m.stop()
	delete(h.mirrors, m)
	delete(h.idle, m)
	h.count(m.query, -1)
	in := h.scopeOf(m.query)
	if m.coverage == nil {
		delete(h.own, m.query)
	}
	in.shared = slices.DeleteFunc(in.shared, func(other *mirror) bool { return other == m })
	if in.denied == m {
		in.denied = nil
	}
}

// covering returns a mirror that holds all that the subscription matches, or nil.
func (h *Hub) covering(s *subscription) *mirror {
	q := s.ownQuery()
	s.byExpectation = false
	if m := h.own[q]; m != nil || q.Once || q.ByName {
		return m
	}
	unnamed := q
	unnamed.Name = ""
	for _, wider := range []object.Query{unnamed, clusterWide(unnamed), namespaceWide(q), clusterWide(namespaceWide(q))} {
		if m := h.own[wider]; m != nil && m.state != object.Denied {
			return m
		}
	}
	if denied := h.scopeOf(q).denied; denied != nil && needsList(q) {
		return denied
	}
	if !shareable(q) {
		return nil
	}
	for _, m := range slices.Concat(h.scopeOf(q).shared, h.scopeOf(clusterWide(q)).shared) {
		if m.state != object.Denied && m.coverage.covers(s) {
			s.byExpectation = len(m.coverage.labels) > 0 && s.expected != nil
			return m
		}
	}
	return nil
}

func (h *Hub) start(m *mirror) {
	ctx, stop := context.WithCancel(h.ctx)
	m.stop = stop
	s := &stream{server: h.server, learned: m.learned, spawn: h.spawn}
	s.filter, s.query = filterFor(m.query)
	if m.coverage != nil {
		s.narrower = &m.coverage.example
	}
	if m.state != object.Loading {
		s.query.AtMost = 0
	}
	s.send = func(change func(*mirror)) { h.post(ctx, func() { change(m) }) }
	h.spawn(func() { s.run(object.WithHeld(ctx, m.unchanged)) })
}

// spawn turns a panic into an error of the wait, so that it is still answered with a result.
func (h *Hub) spawn(work func()) {
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				h.post(h.ctx, func() { h.fail(reason.Internal.Errorf("panic: %v", cause)) })
			}
		}()
		work()
	}()
}

// post queues a change for the owner. One whose sender was stopped in the meantime is dropped.
func (h *Hub) post(ctx context.Context, change func()) {
	select {
	case h.changes <- func() {
		if ctx.Err() == nil {
			change()
		}
	}:
	case <-ctx.Done():
	}
}

func (h *Hub) subscribe(s *subscription) {
	if m := h.covering(s); m != nil {
		m.subscribe(s)
	} else {
		h.pending = append(h.pending, s)
	}
}

func (h *Hub) unsubscribe(s *subscription) {
	s.reader = nil
	h.detach(s)
}

func (h *Hub) detach(s *subscription) {
	if s.mirror != nil {
		s.mirror.subscribers.remove(s.filedUnder, s)
		h.idle[s.mirror], s.mirror = struct{}{}, nil
	}
}

// handBack returns to Serve those of a mirror's subscribers that it cannot serve.
func (h *Hub) handBack(m *mirror, unserved func(*subscription) bool) {
	for _, s := range m.allSubscribers() {
		if unserved(s) {
			h.detach(s)
			h.pending = append(h.pending, s)
			s.reader.wake()
		}
	}
}

func (h *Hub) fail(err error) { h.err = cmp.Or(h.err, err) }

func (h *Hub) warn(warning string) { h.warnings = withNote(h.warnings, warning) }

func (h *Hub) warnDenied(q object.Query) {
	refusal := fmt.Sprintf("no right to list %s%s, so what they would tell is missing", q.Resource, in(q.Namespace))
	h.refusals, h.warnings = withNote(h.refusals, refusal), withNote(h.warnings, refusal)
}

// Each namespace may have warnings of its own, and an endless watch may see any number of them.
const mostNotes = 500

func withNote(notes []string, note string) []string {
	if slices.Contains(notes, note) {
		return notes
	}
	return append(notes[max(0, len(notes)+1-mostNotes):], note)
}
