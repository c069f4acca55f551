package observe

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

const (
	firstRetry = 50 * time.Millisecond
	// The longest pause bounds how late a server's return is noticed.
	longestRetry = time.Second
	// What is denied, or optional and not served, is unlikely to change.
	lookAgainEvery = 30 * time.Second
	// A booting server denies everything until it has loaded RBAC, and lacks kinds until it has loaded their CRDs.
	bootPatience = 10 * time.Second
)

// learned is what a mirror's streams have found out, and pass on to the next.
type learned struct {
	cannotList, cannotWatch atomic.Bool
	// series holds a series, which takes hundreds of requests to find.
	series atomic.Value
}

// stream feeds one mirror until its context ends. A refresh replaces the stream and keeps the mirror.
type stream struct {
	server *server
	query  object.Query
	filter fieldFilter
	// narrower is set for a shared stream, to one of the queries that it serves. They take over if it is denied.
	narrower *object.Query
	learned  *learned
	send     func(func(*mirror))
	spawn    func(func())

	deniedSince time.Time
	// booted is set if the server has said so since deniedSince.
	booted bool
	// missing is set if the last read by name found nothing.
	missing bool
	// readTook is how long the last read did. polls is set once one has been repeated, to the requests that it takes.
	readTook time.Duration
	polls    int
	// listedAt is when the watches since the last list began.
	listedAt time.Time
	// watchErrors counts those in a row. After a few, the stream polls until unwatchedUntil.
	watchErrors    int
	unwatchedUntil time.Time
}

func (s *stream) run(ctx context.Context) {
	defer s.stopPolling()
	retry := firstRetry
	for ctx.Err() == nil {
		started := time.Now()
		err := s.cycle(ctx)
		if ctx.Err() != nil || (err == nil && s.query.Once) {
			return
		}
		if time.Since(started) > longestRetry {
			retry = firstRetry
		}
		pause := retry
		retry = min(2*retry, longestRetry)
		switch {
		case err != nil:
			pause = max(pause, s.report(ctx, err, started))
			sleep(ctx, pause)
			// A server that keeps answering with errors is not helped by hundreds of streams that each try once a second.
			_, answered := errors.AsType[*apierrors.StatusError](err)
			if refused(err) && pause >= lookAgainEvery {
				sleep(ctx, s.server.rechecks.Reserve().Delay())
			} else if answered && pause >= longestRetry {
				s.server.takeTurns(ctx, 1)
			}
		case s.query.ByName && s.missing && !apis.HasUnreliableList(s.query.Resource):
			s.awaitRecheck(ctx)
		case s.neverWatches() || s.whyPolling() != "":
			s.awaitPoll(ctx)
		default:
			s.stopPolling()
			sleep(ctx, pause)
		}
	}
}

// cycle reads once, and then watches for as long as it can.
func (s *stream) cycle(ctx context.Context) error {
	if s.query.ByName || (s.query.Name != "" && s.query.Once) {
		return s.get(ctx)
	}
	if s.learned.cannotList.Load() {
		if err := s.getByName(ctx); !refused(err) {
			return err
		}
		s.learned.cannotList.Store(false) // it may list this name, and not get it
	}
	err := s.listAndWatch(ctx)
	if s.narrower != nil || !refused(err) || !byName(s.query) {
		return err
	}
	err = s.getByName(ctx)
	s.learned.cannotList.Store(err == nil)
	return err
}

func (s *stream) getByName(ctx context.Context) error {
	get := s.get
	if s.query.Name == "" {
		get = s.getSeries
	}
	err := get(ctx)
	if err == nil && s.polls == 0 {
		s.warnOfPolling("no right to list")
	}
	return err
}

func (s *stream) get(ctx context.Context) error {
	found, err := s.server.Get(ctx, s.query)
	if err != nil && (!apierrors.IsNotFound(err) || resourceMissing(err)) {
		return err
	}
	var items []object.Object
	if s.missing = err != nil || !s.filter.passes(found); !s.missing {
		items = append(items, found)
	}
	s.loaded(items, true)
	return nil
}

// listAndWatch opens no watch until something has to be waited for: a target that is ready must cost none.
// It does the work of client-go's Reflector, which hides the errors, and whose package slows every start.
func (s *stream) listAndWatch(ctx context.Context) error {
	list, err := s.list(ctx)
	if err != nil || s.query.Once || s.neverWatches() || !await(ctx, s.server.following) {
		return err
	}
	s.listedAt = time.Now()
	version, audit, q := list.ResourceVersion, newAudit(list.Items), s.query
	auditing, stop := context.WithCancel(ctx)
	defer stop()
	if !q.Advisory {
		s.spawn(func() { audit.run(auditing, s.server, q) })
	}
	for s.whyPolling() == "" && ctx.Err() == nil {
		version, err = s.watch(ctx, version, audit)
		if version == "" {
			break
		}
	}
	if why := s.whyPolling(); why != "" && s.polls == 0 {
		s.warnOfPolling(why)
	}
	if s.server.watchdog.broken() {
		s.tryWatch(ctx, audit)
	}
	return err
}

func (s *stream) list(ctx context.Context) (*metainternalversion.List, error) {
	began := time.Now()
	list, err := s.listShared(ctx)
	if err != nil {
		return nil, err
	}
	objects := make([]object.Object, 0, len(list.Items))
	for _, item := range list.Items {
		if o, ok := item.(object.Object); ok && s.filter.passes(o) {
			objects = append(objects, o)
		}
	}
	s.query.AtMost, s.readTook = 0, time.Since(began)
	s.loaded(objects, false)
	return list, nil
}

var errUnshareable = errors.New("a list fails where a narrower one works")

// listShared is List. It finds out if a shared list fails by its own fault, as with a neighbour that the server
// cannot decode, or a proxy that refuses its selector. One failure proves little, so it tries both lists in turn.
func (s *stream) listShared(ctx context.Context) (*metainternalversion.List, error) {
	const tries = 3
	for try := 1; ; try++ {
		list, err := s.server.List(ctx, s.query)
		suspect := apierrors.IsInternalError(err) || apierrors.IsBadRequest(err) || apierrors.IsTimeout(err)
		if s.narrower == nil || !suspect {
			return list, err
		}
		if try == tries {
			return nil, errUnshareable
		}
		if _, failure := s.server.List(ctx, *s.narrower); failure != nil {
			return nil, err
		}
	}
}

// report tells the mirror of the error of a read that began then, and returns the least pause before the next try.
func (s *stream) report(ctx context.Context, err error, began time.Time) time.Duration {
	unserved := apierrors.IsNotFound(err)
	switch _, final := reason.Of(err); {
	case errors.Is(err, object.ErrTooMany):
		s.send(func(m *mirror) { m.hub.tooMany(m) })
		return lookAgainEvery
	case errors.Is(err, errUnshareable):
		s.send(func(m *mirror) { m.hub.stopSharing(m) })
		return lookAgainEvery
	case final && s.query.Advisory:
		return s.unreadable(false, err)
	case final:
		s.send(func(m *mirror) { m.hub.fail(err) })
		return lookAgainEvery
	case !unserved && !refused(err):
		s.deniedSince, s.booted = time.Time{}, false
		s.server.noteLost()
	case s.booted || s.server.hadBooted(began) || (!s.deniedSince.IsZero() && time.Since(s.deniedSince) > bootPatience):
		s.booted = true
		return s.unreadable(unserved, err)
	default:
		// Only a refusal that comes after the server has said that it is up is believed.
		s.deniedSince, s.booted = cmp.Or(s.deniedSince, time.Now()), s.server.Serving(ctx)
		if s.booted {
			return 0
		}
	}
	s.send(func(m *mirror) { m.disconnect(err) })
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return time.Duration(seconds) * time.Second
}

func (s *stream) unreadable(unserved bool, err error) time.Duration {
	state := object.Denied
	if unserved {
		state = object.Unserved
	}
	s.send(func(m *mirror) { m.unreadable(state, err) })
	if unserved && !s.query.Optional {
		return 0
	}
	return lookAgainEvery
}

func (s *stream) loaded(items []object.Object, byName bool) {
	s.deniedSince, s.booted = time.Time{}, false
	s.send(func(m *mirror) {
		m.byName = byName
		m.replace(items)
	})
}

func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
}

func in(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " in " + namespace
}

func await(ctx context.Context, gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-ctx.Done():
		return false
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	if pause <= 0 {
		return
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}
