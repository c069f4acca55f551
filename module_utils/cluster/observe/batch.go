package observe

import (
	"slices"
	"time"

	"settled.k8s/module_utils/model/object"
)

// A batch ends once none of its reads has been answered for this long.
const batchPatience = time.Second

// batch holds back the queries that must come after a read, while more such reads are under way. The records of
// many releases arrive one by one, and their objects can share streams only if they are asked for together.
type batch struct {
	reading []*mirror
	held    []*subscription
	// movedAt is when it began, or when a read was last answered.
	movedAt time.Time
	alarm   bool
}

// batched returns the pending queries that are to be served now, and those that were held once their batch ends.
func (h *Hub) batched(pending []*subscription) []*subscription {
	b, now := &h.batch, time.Now()
	if len(b.held) == 0 {
		b.movedAt = now
	}
	before := len(b.reading)
	b.reading = slices.DeleteFunc(b.reading, func(m *mirror) bool { return !h.isLoading(m) })
	if len(b.reading) < before {
		b.movedAt = now
	}
	if len(b.reading) == 0 || now.Sub(b.movedAt) >= batchPatience {
		pending, b.held = append(b.held, pending...), nil
		return pending
	}
	pending = slices.DeleteFunc(pending, func(s *subscription) bool {
		ordered := s.query.After != "" && !s.query.Once
		if ordered {
			b.held = append(b.held, s)
		}
		return ordered
	})
	if len(b.held) > 0 && !b.alarm {
		b.alarm = true
		left := batchPatience - now.Sub(b.movedAt)
		h.spawn(func() {
			sleep(h.ctx, left)
			h.post(h.ctx, func() { b.alarm = false })
		})
	}
	return pending
}

func (h *Hub) isLoading(m *mirror) bool {
	_, open := h.mirrors[m]
	return open && m.state == object.Loading && m.lost == nil
}
