package observe

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
)

// Past these numbers of streams of one resource, one wider stream serves the further queries.
const (
	streamsPerNamespace = 8
	streamsPerCluster   = 32
)

// Hub owns the mirrors, and chooses which streams serve the readers' queries.
type Hub struct {
	ctx     context.Context
	source  *versioned
	changes chan func()

	following chan struct{}
	follow    func()

	mirrors map[object.Query]*mirror
	idle    map[*mirror]struct{}
	pending []*subscription // waiting for Serve
	tooWide map[object.Query]bool
	lookups map[object.Kind]*lookup

	warnings []string
	err      error
}

// NewHub returns a hub whose streams end with ctx.
func NewHub(ctx context.Context, source Source) *Hub {
	following := make(chan struct{})
	return &Hub{
		ctx: ctx, source: &versioned{Source: source}, changes: make(chan func(), 256),
		following: following, follow: sync.OnceFunc(func() { close(following) }),
		mirrors: map[object.Query]*mirror{}, idle: map[*mirror]struct{}{},
		tooWide: map[object.Query]bool{}, lookups: map[object.Kind]*lookup{},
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

// Warnings names the rights that were missed.
func (h *Hub) Warnings() []string { return h.warnings }

// Refresh reads everything again. Readers are Busy until their part has arrived.
func (h *Hub) Refresh() {
	for _, m := range h.mirrors {
		if m.state == object.Denied || (m.query.Once && m.state != object.Loading) {
			continue
		}
		m.stop()
		m.refreshing = true
		h.start(m)
		m.wakeAll()
	}
}

// Serve starts streams for the queries made since the last call, and stops those that nobody reads.
// Seeing a round's queries together is what lets many of them share a stream.
func (h *Hub) Serve() {
	pending := slices.DeleteFunc(h.pending, func(s *subscription) bool { return s.reader == nil })
	h.pending = nil
	streams := h.countStreams(pending)
	for _, s := range pending {
		m := h.covering(s.query)
		if m == nil {
			m = h.open(s.query, streams)
		}
		m.subscribe(s)
		if m.state != object.Loading || m.lost != nil {
			s.reader.wake()
		}
	}
	for m := range h.idle {
		if len(m.subscribers) == 0 {
			m.stop()
			delete(h.mirrors, m.query)
		}
	}
	clear(h.idle)
}

// shareable reports whether one unfiltered stream may answer many queries like q.
func shareable(q object.Query) bool {
	return !q.Once && q.Fields == "" && q.Series == "" && (q.Detail == object.Metadata || !registry.Of(q.Resource).Bulky)
}

func namespaceWide(q object.Query) object.Query {
	q.Name, q.Selector = "", ""
	return q
}

func clusterWide(q object.Query) object.Query {
	q.Namespace = ""
	return q
}

// countStreams counts, for each wider query, the streams that it could replace.
func (h *Hub) countStreams(pending []*subscription) map[object.Query]int {
	if len(pending) == 0 {
		return nil
	}
	streams, counted := map[object.Query]int{}, map[object.Query]bool{}
	count := func(q object.Query) {
		if counted[q] || !shareable(q) {
			return
		}
		counted[q] = true
		wide := namespaceWide(q)
		streams[wide]++
		if wide.Namespace != "" && streams[wide] <= streamsPerNamespace {
			streams[clusterWide(wide)]++
		}
	}
	for q := range h.mirrors {
		count(q)
	}
	for _, s := range pending {
		count(s.query)
	}
	return streams
}

func (h *Hub) open(q object.Query, streams map[object.Query]int) *mirror {
	chosen := q
	if wide := namespaceWide(q); shareable(q) {
		if all := clusterWide(wide); streams[all] > streamsPerCluster && !h.tooWide[all] {
			chosen = all
		} else if streams[wide] > streamsPerNamespace && !h.tooWide[wide] {
			chosen = wide
		}
	}
	m := &mirror{
		hub: h, query: chosen, shared: chosen != q,
		items: map[key]object.Object{}, byLabel: index[key]{}, subscribers: index[*subscription]{},
	}
	h.mirrors[chosen] = m
	h.start(m)
	return m
}

// covering returns a mirror that holds all that q matches.
func (h *Hub) covering(q object.Query) *mirror {
	if m := h.mirrors[q]; m != nil || q.Once {
		return m
	}
	unnamed := q
	unnamed.Name = ""
	for _, wider := range []object.Query{unnamed, clusterWide(unnamed), namespaceWide(q), clusterWide(namespaceWide(q))} {
		if m := h.mirrors[wider]; m != nil && m.state != object.Denied {
			return m
		}
	}
	return nil
}

func (h *Hub) start(m *mirror) {
	ctx, stop := context.WithCancel(h.ctx)
	m.stop = stop
	s := &stream{source: h.source, query: m.query, shared: m.shared, following: h.following}
	s.send = func(change func(*mirror)) { h.post(ctx, func() { change(m) }) }
	h.spawn(func() { s.run(ctx) })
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
	if m := h.covering(s.query); m != nil {
		m.subscribe(s)
	} else {
		h.pending = append(h.pending, s)
	}
}

func (h *Hub) unsubscribe(s *subscription) {
	s.reader = nil
	if s.mirror != nil {
		s.mirror.subscribers.remove(s.filedUnder, s)
		h.idle[s.mirror] = struct{}{}
	}
}

// unshare hands the subscribers of a stream that proved too wide for the user's rights back to Serve.
func (h *Hub) unshare(m *mirror) {
	m.stop()
	delete(h.mirrors, m.query)
	delete(h.idle, m)
	h.tooWide[m.query] = true
	for _, subscriptions := range m.subscribers {
		for s := range subscriptions {
			s.mirror = nil
			h.pending = append(h.pending, s)
			s.reader.wake()
		}
	}
}

func (h *Hub) fail(err error) {
	if h.err == nil {
		h.err = err
	}
}

func (h *Hub) warn(warning string) {
	if !slices.Contains(h.warnings, warning) {
		h.warnings = append(h.warnings, warning)
	}
}

func (h *Hub) warnDenied(q object.Query) {
	h.warn(fmt.Sprintf("no right to list %s%s, so what they would tell is missing", q.Resource, in(q.Namespace)))
}
