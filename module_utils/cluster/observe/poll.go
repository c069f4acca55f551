package observe

import (
	"context"
	"fmt"
	"time"

	"settled.k8s/module_utils/model/apis"
)

const (
	pollEvery = time.Second
	// A poll pauses this many times as long as its read took, so that a large list is not read back to back.
	pollPauses = 3
	// What only explains is polled this seldom.
	advisoryPollEvery = 5 * time.Second
)

// neverWatches is set for a stream that polls on any server, which is worth no warning.
func (s *stream) neverWatches() bool {
	return s.query.ByName || apis.HasUnreliableList(s.query.Resource)
}

// awaitRecheck returns when an absence is to be confirmed again. A list and its watch are expected to end it sooner.
func (s *stream) awaitRecheck(ctx context.Context) {
	s.stopPolling()
	await(ctx, s.server.following)
	sleep(ctx, quietFor)
	for s.need(ctx).Settled {
		sleep(ctx, quietFor)
	}
	sleep(ctx, s.server.rechecks.Reserve().Delay())
}

// whyPolling is empty for a stream that can watch.
func (s *stream) whyPolling() string {
	switch {
	case s.learned.cannotList.Load():
		return "no right to list"
	case s.learned.cannotWatch.Load():
		return "no right to watch"
	case s.server.watchdog.broken() || time.Now().Before(s.unwatchedUntil):
		return "no answer to a watch of"
	}
	return ""
}

func (s *stream) warnOfPolling(why string) {
	if s.query.Quiet {
		return
	}
	warning := fmt.Sprintf("%s %s%s, so they are polled", why, s.query.Resource, in(s.query.Namespace))
	s.send(func(m *mirror) { m.hub.warn(warning) })
}

// awaitPoll returns when it is the stream's turn to read again. If there is more to poll than a second allows,
// what only ready goals read is left alone: it is all read again before a success is reported.
func (s *stream) awaitPoll(ctx context.Context) {
	await(ctx, s.server.following)
	turns := s.pollRequests()
	if s.polls == 0 {
		s.polls = turns
		s.server.pollers.Add(int64(turns))
		if s.learned.cannotList.Load() {
			turns *= 2 // its first read was a moment ago, and had none
		}
	}
	pause := max(pollEvery, pollPauses*s.readTook)
	if s.query.Advisory {
		pause = max(pause, advisoryPollEvery)
	}
	sleep(ctx, pause)
	if s.server.pollers.Load() <= pollsPerSecond {
		return
	}
	s.server.lags.Store(true)
	need := s.need(ctx)
	for ; need.Settled; need = s.need(ctx) {
		sleep(ctx, 5*pollEvery)
	}
	if need.Within > 0 && pause+s.server.backlog() > need.Within {
		sleep(ctx, need.Within-pause)
		return
	}
	s.server.takeTurns(ctx, turns)
}

// pollRequests is how many requests a poll takes.
func (s *stream) pollRequests() int {
	if s.query.Name == "" && s.learned.cannotList.Load() {
		return seriesPoll
	}
	return 1
}

func (s *stream) stopPolling() {
	s.server.pollers.Add(-int64(s.polls))
	s.polls = 0
}

func (s *stream) need(ctx context.Context) Need {
	answer := make(chan Need, 1)
	s.send(func(m *mirror) { answer <- m.need() })
	select {
	case need := <-answer:
		return need
	case <-ctx.Done():
		return Need{}
	}
}
