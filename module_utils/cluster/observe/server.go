package observe

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	// All that cannot be watched is polled with this many requests a second, between them.
	pollsPerSecond = 30
	// What has been refused is asked for again at this rate, so that it takes no turn from the polls.
	rechecksPerSecond = 2
	// The server's word that it has booted holds for this long, or until it is lost.
	bootedFor = 10 * time.Second
)

// server is the source, and what all the streams of one wait learn of it together.
type server struct {
	*versioned
	// following is closed once the streams may watch.
	following <-chan struct{}
	watchdog  watchdog

	polls, rechecks, audits *rate.Limiter
	// pollers counts the requests of one poll of every stream. lags is set once they were more than a second allows.
	pollers atomic.Int64
	lags    atomic.Bool

	asking   singleflight.Group
	bootedAt atomic.Pointer[time.Time]
}

func newServer(source Source, following <-chan struct{}) *server {
	return &server{
		versioned: &versioned{Source: source}, following: following,
		polls: rate.NewLimiter(pollsPerSecond, pollsPerSecond), rechecks: rate.NewLimiter(rechecksPerSecond, 10),
		audits: rate.NewLimiter(auditsPerSecond, 20), watchdog: watchdog{failed: make(chan struct{})},
	}
}

// takeTurns waits until that many requests fit into the rate of polls, or until ctx ends.
func (s *server) takeTurns(ctx context.Context, requests int) {
	sleep(ctx, s.polls.ReserveN(time.Now(), requests).Delay())
}

// backlog is how long a poll would wait for its turn.
func (s *server) backlog() time.Duration {
	return time.Duration(max(0, 1-s.polls.Tokens()) / pollsPerSecond * float64(time.Second))
}

// hadBooted reports whether the server had said that it was up, shortly before a request that began then.
func (s *server) hadBooted(began time.Time) bool {
	at := s.bootedAt.Load()
	return at != nil && !began.Before(*at) && began.Sub(*at) < bootedFor
}

// Serving asks the server once for all who want to know at the same time.
func (s *server) Serving(ctx context.Context) bool {
	if s.hadBooted(time.Now()) {
		return true
	}
	serving, _, _ := s.asking.Do("", func() (any, error) {
		serving := s.versioned.Serving(context.WithoutCancel(ctx))
		if serving {
			s.bootedAt.Store(new(time.Now()))
		}
		return serving, nil
	})
	return serving == true
}

// noteDeaf makes all streams poll until a trial passes. Any of them may be behind, so a success needs a fresh read.
func (s *server) noteDeaf() {
	s.lags.Store(true)
	s.watchdog.record(false)
}

// noteLost forgets that the server was up, since it may be booting when it next answers.
func (s *server) noteLost() { s.bootedAt.Store(nil) }
