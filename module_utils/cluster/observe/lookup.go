package observe

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// A kind that was found while a preferred group was down, or whose lookup was refused, is looked up again this often.
const resolveAgainEvery = 10 * time.Second

// Each answer wakes those who wait for a kind, and they ask again. A lookup that none has asked for this long ends.
const abandonedAfter = time.Minute

// lookup is the discovery of one kind.
type lookup struct {
	resource object.Resource
	seen     object.ReadResult
	lost     error
	waiting  map[*Reader]struct{}
	askedAt  time.Time
	stop     context.CancelFunc
}

// Resolve implements object.View. A kind that is not served is asked for again, as its CRD may be on the way.
func (r *Reader) Resolve(kind object.Kind) (object.Resource, object.ReadResult) {
	if known, ok := apis.Known(kind); ok {
		return known.Resource, object.ReadResult{State: object.Loaded}
	}
	return r.Discover(kind)
}

// Discover implements object.View.
func (r *Reader) Discover(kind object.Kind) (object.Resource, object.ReadResult) {
	hub := r.hub
	l := hub.lookups[kind]
	if l == nil {
		ctx, stop := context.WithCancel(hub.ctx)
		l = &lookup{waiting: map[*Reader]struct{}{}, stop: stop}
		hub.lookups[kind] = l
		hub.spawn(func() { hub.discover(ctx, kind, l) })
	}
	l.askedAt = time.Now()
	if l.seen.State != object.Loaded || l.seen.Err != nil {
		l.waiting[r] = struct{}{}
	}
	r.note(l.seen.State == object.Loading, l.lost)
	return l.resource, l.seen
}

// ReadAhead implements object.View.
func (r *Reader) ReadAhead(q object.Query) {
	r.guessed = q.Resource
	r.use(q, true)
}

// checkGuess has all that the reader asked for on a wrong guess read again. It would be older than the object, and so
// might lack a workload that the object's status speaks of. Nothing of a namespace is used for a cluster-wide kind.
func (r *Reader) checkGuess(found object.Resource) {
	guessed := r.guessed
	r.guessed, found.HasStatus = object.Resource{}, false
	if guessed.Kind == "" || !found.Namespaced || found == guessed {
		return
	}
	for _, s := range r.subscriptions {
		if s.mirror != nil {
			r.hub.dissolve(s.mirror)
		}
	}
}

func (h *Hub) discover(ctx context.Context, kind object.Kind, l *lookup) {
	var booted bool
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, longestRetry) {
		resource, err := h.server.Resolve(ctx, kind)
		if apierrors.IsForbidden(err) && booted {
			err = reason.Forbidden.Errorf("cannot look up the kind %s: %w", kind.Name, err)
		}
		booted = apierrors.IsForbidden(err) && h.server.Serving(ctx)
		code, final := reason.Of(err)
		h.post(ctx, func() {
			if err != nil && len(l.waiting) == 0 && time.Since(l.askedAt) > abandonedAfter {
				l.stop()
				delete(h.lookups, kind)
				return
			}
			l.lost = nil
			switch {
			case resource.Kind != "":
				l.resource, l.seen = resource, object.ReadResult{State: object.Loaded, Err: err}
			case code == reason.UnknownKind:
				l.seen = object.ReadResult{State: object.Unserved, Err: err}
			case code == reason.Forbidden: // it ends the wait only if a target needs the kind
				l.seen = object.ReadResult{State: object.Denied, Err: err}
			case final:
				h.fail(err)
			default:
				l.lost = err
			}
			for reader := range l.waiting {
				reader.checkGuess(resource)
				reader.wake()
			}
			clear(l.waiting)
		})
		switch {
		case err == nil:
			return
		case resource.Kind != "" || code == reason.Forbidden:
			sleep(ctx, resolveAgainEvery)
		case pause < longestRetry:
			sleep(ctx, pause)
		default:
			// All lookups wake at the same moments, and so share one read.
			sleep(ctx, time.Until(time.Now().Truncate(pause).Add(pause)))
		}
	}
}
