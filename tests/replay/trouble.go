package replay

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

// Trouble is a bad network and a busy server. The zero value has none.
type Trouble struct {
	Seed uint64
	// Latency is the most that a request, its answer, or a watch's event is delayed by.
	Latency time.Duration
	// Errors is the share of requests that fail.
	Errors float64
	// WatchLife is the longest that a watch lasts. Zero is for ever.
	WatchLife time.Duration
}

// Troubles counts what a Trouble has done.
type Troubles struct{ Errors, Drops int }

var passingErrors = []error{
	apierrors.NewInternalError(errors.New("etcdserver: leader changed")),
	apierrors.NewServiceUnavailable("the server is shutting down"),
	apierrors.NewTooManyRequests("try again later", 1),
	syscall.ECONNREFUSED,
	io.ErrUnexpectedEOF,
}

// luck is that of one request.
type luck struct {
	Trouble
	*rand.Rand
}

// luckOf depends on the request and on how often it was made before, not on the order in which goroutines run.
func (t Trouble) luckOf(request string, nth int) luck {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, nth, request) // a hash takes all
	return luck{t, rand.New(rand.NewPCG(t.Seed, hash.Sum64()))}
}

func requestKey(verb string, q object.Query) string {
	return fmt.Sprint(verb, "/", q.Kind, "/", q.Namespace, "/", q.Name, "?", q.Selector, "&", q.Fields)
}

func (l luck) delay() time.Duration { return time.Duration(l.Float64() * float64(l.Latency)) }

// travel is one way over the network.
func (l luck) travel(ctx context.Context) error {
	if l.Latency == 0 {
		return nil
	}
	return pause(ctx, l.delay())
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l luck) failure() error {
	if l.Float64() >= l.Errors {
		return nil
	}
	return passingErrors[l.IntN(len(passingErrors))]
}

// drop delivers when the watch breaks.
func (l luck) drop() <-chan time.Time {
	if l.WatchLife == 0 {
		return nil
	}
	return time.After(time.Duration(l.Float64() * float64(l.WatchLife)))
}

// finalEvent is that of a watch that breaks. Without one, the client may resume where it was.
func (l luck) finalEvent() (watch.Event, bool) {
	expired := apierrors.NewResourceExpired("too old resource version").ErrStatus
	return watch.Event{Type: watch.Error, Object: &expired}, l.IntN(2) == 0
}
