package observe

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

const (
	// A watch that has brought nothing for this long is audited.
	quietFor = 20 * time.Second
	// It has this long to bring a change that the audit has seen first.
	eventPatience = 2 * time.Second
	// A stream of more objects is not listed for an audit.
	mostAudited = 100
	// The audits of one wait are made at this rate, between them.
	auditsPerSecond = 2
)

// audit finds a watch that has gone deaf, which looks like a cluster at rest. It lasts from one list to the next.
type audit struct {
	// trialDue and reopen ask the stream for a trial of watches, and for a new watch of its own.
	trialDue, reopen chan struct{}

	mu sync.Mutex
	// versions are the resourceVersions of the objects, by what the list and the watch have brought.
	versions map[key]string
	heardAt  time.Time
}

func newAudit(listed []runtime.Object) *audit {
	return &audit{
		trialDue: make(chan struct{}, 1), reopen: make(chan struct{}, 1), versions: versionsOf(listed), heardAt: time.Now(),
	}
}

func versionsOf(items []runtime.Object) map[key]string {
	versions := make(map[key]string, len(items))
	for _, item := range items {
		if o, ok := item.(object.Object); ok {
			versions[keyOf(o)] = o.GetResourceVersion()
		}
	}
	return versions
}

func (a *audit) hear(change watch.EventType, o object.Object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.heardAt = time.Now()
	switch change {
	case watch.Added, watch.Modified:
		a.versions[keyOf(o)] = o.GetResourceVersion()
	case watch.Deleted:
		delete(a.versions, keyOf(o))
	}
}

func (a *audit) state() (heardAt time.Time, objects int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.heardAt, len(a.versions)
}

// sample returns any of the objects.
func (a *audit) sample() (key, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for k := range a.versions {
		return k, true
	}
	return key{}, false
}

func (a *audit) holds(k key) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, held := a.versions[k]
	return held
}

func (a *audit) agreesWith(listed []runtime.Object) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Equal(a.versions, versionsOf(listed))
}

// run compares a quiet watch with a list of metadata, until ctx ends. Where that is too costly, a trial shows
// whether new watches work, and a new watch brings what the old one has held back.
func (a *audit) run(ctx context.Context, server *server, q object.Query) {
	q.Detail = object.Metadata
	for due := time.Now().Add(quietFor); ; {
		if sleep(ctx, time.Until(due)); ctx.Err() != nil {
			return
		}
		heardAt, objects := a.state()
		if due = heardAt.Add(quietFor); time.Now().Before(due) {
			continue
		}
		turn := server.audits.Reserve().Delay()
		if turn > 0 || objects > mostAudited {
			signal(a.trialDue)
		}
		sleep(ctx, turn)
		due = time.Now().Add(quietFor)
		if objects > mostAudited {
			signal(a.reopen)
			continue
		}
		list, err := server.List(ctx, q)
		if err != nil {
			due = time.Now().Add(eventPatience)
		} else if !a.agreesWith(list.Items) {
			sleep(ctx, eventPatience)
			if latest, _ := a.state(); latest.Equal(heardAt) && ctx.Err() == nil {
				server.noteDeaf()
			}
		}
	}
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
