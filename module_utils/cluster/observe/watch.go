package observe

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

const (
	// A watch has this long to begin, and a trial as long to bring its object.
	watchPatience = 5 * time.Second
	// A wait that has watched for this long makes sure that watches work.
	trialAfter = 3 * time.Second
	// Until any watch has brought something, a stream reads again after this long.
	// It may have no object to make a trial with.
	blindFor = 10 * time.Second
	// While watches fail, one is tried this often.
	trialEvery = 30 * time.Second
	// A stream whose lists work gives up on watching after this many errors in a row.
	mostWatchErrors = 3
)

var errNoAnswer = errors.New("the watch got no answer")

// watchdog finds a proxy that swallows watches. Such a one passes the pings, so that it looks like a cluster at rest.
// A watch without a resourceVersion must begin with the object as it is, which makes a trial that needs no write.
type watchdog struct {
	mu             sync.Mutex
	proven, trying bool
	triedAt        time.Time
	// heard is set once any watch has brought something. That is no proof: a proxy may hold back what comes last.
	heard atomic.Bool
	// failed is closed while watches are taken not to work.
	failed chan struct{}
}

func (w *watchdog) state() (proven bool, failed <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.proven, w.failed
}

func (w *watchdog) broken() bool {
	_, failed := w.state()
	return isClosed(failed)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (w *watchdog) record(works bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.proven = works
	if works {
		w.heard.Store(true)
	}
	if works && isClosed(w.failed) {
		w.failed = make(chan struct{})
	} else if !works && !isClosed(w.failed) {
		close(w.failed)
	}
}

// begin reports whether a trial is due, and if so takes it on.
func (w *watchdog) begin() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.proven || w.trying || time.Since(w.triedAt) < trialEvery {
		return false
	}
	w.trying, w.triedAt = true, time.Now()
	return true
}

// doubt makes a trial due again, unless one has only just been made.
func (w *watchdog) doubt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.triedAt) >= watchPatience {
		w.proven, w.triedAt = false, time.Time{}
	}
}

func (w *watchdog) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trying = false
}

// tryWatch makes a trial with one of the stream's objects, if one is due. An error proves nothing either way.
func (s *stream) tryWatch(ctx context.Context, audit *audit) {
	sample, has := audit.sample()
	if !has || !s.server.watchdog.begin() {
		return
	}
	q := object.Query{Resource: s.query.Resource, Namespace: sample.namespace, Name: sample.name, Detail: object.Metadata}
	s.spawn(func() {
		defer s.server.watchdog.end()
		trial, cancel := context.WithTimeout(ctx, watchPatience)
		defer cancel()
		if events, err := s.server.Watch(trial, q, ""); err == nil {
			defer events.Stop()
			select {
			case event := <-events.ResultChan():
				if event.Type == watch.Added {
					s.server.watchdog.record(true)
				}
			case <-trial.Done():
			}
		}
		if proven, _ := s.server.watchdog.state(); proven || trial.Err() == nil {
			return
		}
		// Either the trial has not brought an object that exists, or the stream has not heard that it is gone.
		if list, err := s.server.List(ctx, q); err == nil && (len(list.Items) > 0 || audit.holds(sample)) {
			s.server.noteDeaf()
		}
	})
}

// openWatch gives up on a server that sends not even the headers.
func (s *stream) openWatch(ctx context.Context, giveUp context.CancelFunc, version string) (watch.Interface, error) {
	timer := time.AfterFunc(watchPatience, giveUp)
	events, err := s.server.Watch(ctx, s.query, version)
	if timer.Stop() {
		return events, err
	}
	if err == nil {
		events.Stop()
	}
	return nil, errNoAnswer
}

// cannotWatch decides between polling and another try, after a watch could not be opened.
func (s *stream) cannotWatch(ctx context.Context, err error) error {
	s.watchErrors++
	switch _, final := reason.Of(err); {
	case refused(err) && s.server.Serving(ctx):
		s.learned.cannotWatch.Store(true)
	case errors.Is(err, errNoAnswer), s.watchErrors >= mostWatchErrors && !final:
		s.unwatchedUntil = time.Now().Add(trialEvery)
	default:
		return err
	}
	return nil
}

// watch passes on the changes after a version. It returns the version to go on from, or "" if a list is needed.
func (s *stream) watch(ctx context.Context, version string, audit *audit) (string, error) {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	events, err := s.openWatch(watching, cancel, version)
	if err != nil {
		return "", s.cannotWatch(ctx, err)
	}
	defer events.Stop()
	s.watchErrors = 0
	watchdog, began, delivered := &s.server.watchdog, time.Now(), false
	trial := time.After(time.Until(s.listedAt.Add(trialAfter)))
	blind := time.After(time.Until(s.listedAt.Add(blindFor)))
	for {
		_, failed := watchdog.state()
		select {
		case event, open := <-events.ResultChan():
			o, isObject := event.Object.(object.Object)
			switch {
			case !open && (delivered || time.Since(began) >= time.Second):
				return version, nil
			case !open || !isObject || event.Type == watch.Error:
				return "", nil // the list will tell if there is more to it than an old version
			}
			version, delivered = o.GetResourceVersion(), true
			watchdog.heard.Store(true)
			audit.hear(event.Type, o)
			s.pass(event.Type, o)
			if time.Since(s.listedAt) > trialAfter {
				s.tryWatch(ctx, audit) // it may have had no object to try with
			}
		case <-trial:
			s.tryWatch(ctx, audit)
		case <-audit.trialDue:
			watchdog.doubt()
			s.tryWatch(ctx, audit)
		case <-audit.reopen:
			return version, nil
		case <-blind:
			if proven, _ := watchdog.state(); !proven && !watchdog.heard.Load() {
				s.server.takeTurns(ctx, 2)
				return "", nil
			}
		case <-failed:
			return "", nil
		case <-ctx.Done():
			return "", nil
		}
	}
}

func (s *stream) pass(change watch.EventType, o object.Object) {
	switch {
	case change == watch.Bookmark:
	case !s.filter.passes(o):
		s.send(func(m *mirror) { m.drop(o) })
	case change == watch.Deleted:
		s.send(func(m *mirror) { m.remove(o) })
	default:
		s.send(func(m *mirror) { m.put(o) })
	}
}
