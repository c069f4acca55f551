// Package wait is the only loop: it judges goals as the cluster changes, until there is an answer.
package wait

import (
	"context"
	"time"

	"settled.k8s/module_utils/cluster/observe"
	"settled.k8s/module_utils/explain/evidence"
	"settled.k8s/module_utils/explain/stale"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
)

const (
	// Overtime is how long past its timeout a wait may end: a last look, the evidence's own two seconds, and what
	// is left for stale configuration. The rest of five seconds is for writing the result.
	Overtime = 4500 * time.Millisecond
	lastLook = 2 * time.Second
	// A failure waits this long for the other targets to be read, so that the result has them all.
	stragglers = time.Second
	// A fresh read outlasts errors for this long. To begin again at each would seldom get many streams through at once.
	confirmRetries = 2 * time.Second
	// A single look tries for this long to reach the server.
	onceRetries = 5 * time.Second
)

// Source is a cluster.
type Source interface {
	observe.Source
	evidence.Source
	Address() string
}

// Options says how to wait.
type Options struct {
	Timeout time.Duration
	// Once looks once, and does not watch.
	Once bool
	// Forever ignores verdicts and the timeout. Only an error or the context ends the wait.
	Forever  bool
	LogLines int
	// Decided, if set, must agree before a failure ends the wait. Other goals may need their own answer.
	Decided func([]*outcome.Result) bool
	// Secrets is given the data of a pod's Secrets before its containers are quoted.
	Secrets *redact.Secrets
	// Answered, if set, is called once there is an answer, before it is explained.
	Answered func()
	// VerdictsOnly is set where nobody will read why a goal is still waiting.
	VerdictsOnly bool
	// Unexplained is set where nobody will read why one has failed either.
	Unexplained bool
	// Observe is shown the state after each change. With ObserveEvery, it is shown no more often than that,
	// and also while nothing changes.
	Observe      func(outcome.Outcome)
	ObserveEvery time.Duration
	// JobLogs, if set, chooses the goals whose Jobs and hooks get their logs read, whatever the answer.
	JobLogs func(object.Ref) bool
	// Record gives an outcome that is not ready its history. Namespace is that of the targets which name none.
	Record    bool
	Namespace string
}

// loop is the state of one wait.
type loop struct {
	Options
	*tree
	source   Source
	evidence *evidence.Collector
	started  time.Time

	following bool
	// confirming is set while an answer is checked against a fresh read, which began at confirmingSince.
	confirming      bool
	confirmingSince time.Time
	lostSince       time.Time
	// alarm is the next time at which the loop has something to do by itself.
	alarm time.Time

	explainer
	unobserved bool
	// observedAt is when the state was last shown, and observing how long that took.
	observedAt time.Time
	observing  time.Duration
}

// Run waits for all the goals under one deadline.
func Run(ctx context.Context, source Source, goals []verdict.Goal, options Options) outcome.Outcome {
	streams, stop := context.WithCancel(ctx)
	defer stop()
	l := newLoop(streams, source, goals, options)
	var recorder *recorder
	if options.Record {
		recorder = l.record()
	}
	l.onFindings = func(findings []verdict.Finding) {
		if l.keepsLogs() {
			l.evidence.Keep(streams, findings)
		}
	}
	err := l.run(streams)
	if l.Answered != nil {
		l.Answered()
	}
	o := l.outcome(time.Now(), err)
	l.hub.Halt()
	if err == nil && !l.Unexplained {
		l.explain(ctx, &o)
	}
	if err == nil && !l.Unexplained && !l.VerdictsOnly {
		// It matters least, and so makes up for any time that the other steps have lost.
		left, cancel := context.WithDeadline(ctx, o.Deadline.Add(Overtime))
		defer cancel()
		stale.Find(left, source, o)
	}
	if err == nil && l.JobLogs != nil {
		l.addJobLogs(ctx, &o)
	}
	if recorder != nil && o.State != verdict.Ready {
		o.History = recorder.finish(ctx, l, o)
	}
	return o
}

func newLoop(ctx context.Context, source Source, goals []verdict.Goal, options Options) *loop {
	l := &loop{
		Options: options, source: source, started: time.Now(),
		evidence: evidence.NewCollector(source, options.LogLines, options.Secrets),
		tree:     newTree(ctx, observe.NewHub(ctx, source), goals, options.Once),
	}
	l.endless = options.Forever
	l.reader = l.hub.NewReader(func() { l.unobserved = true })
	return l
}

func (l *loop) keepsLogs() bool { return !l.Once && !l.Forever }

func (l *loop) run(ctx context.Context) error {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		now := time.Now()
		l.alarm = now.Add(time.Hour)
		l.unobserved = l.judge(now) || l.unobserved
		if err := l.hub.Err(); err != nil {
			return err
		}
		if l.err != nil {
			return l.err
		}
		if l.decide(now) {
			return nil
		}
		l.show(ctx, now)
		timer.Reset(l.alarm.Sub(now))
		select {
		case change := <-l.hub.Changes():
			change()
			l.applyQueuedChanges()
		case n := <-l.due:
			l.wake(n)
		case <-l.evidence.Arrived:
			l.unobserved = true
		case <-timer.C:
		case <-ctx.Done():
			return reason.Interrupted.Errorf("%w", context.Cause(ctx))
		}
	}
}

func (l *loop) applyQueuedChanges() {
	for range len(l.hub.Changes()) {
		(<-l.hub.Changes())()
	}
}

// past reports whether the time has come, and otherwise sets the alarm for it.
func (l *loop) past(at, now time.Time) bool {
	if now.Before(at) && at.Before(l.alarm) {
		l.alarm = at
	}
	return !now.Before(at)
}

// decide reports whether the wait is over.
func (l *loop) decide(now time.Time) bool {
	switch {
	case l.Forever:
		l.follow()
		return false
	case l.Once:
		return l.lookedOnce(now)
	}
	ready := len(l.unready) == 0
	failed := l.provenFailure() && (l.Decided == nil || l.Decided(l.results(l.roots, now)))
	switch {
	case ready && (l.confirming || !l.following || (len(l.unconfirmed) == 0 && !l.hub.Lags())):
		return true
	case failed && l.confirming:
		if len(l.busy) == 0 || l.past(l.confirmingSince.Add(stragglers), now) {
			return true
		}
	case ready || failed:
		// Streams lag behind one another, and a silent one looks like a cluster at rest.
		l.confirm(now)
	case len(l.busy) == 0 && l.confirming:
		l.confirming = len(l.unreachable) > 0 && !l.past(l.confirmingSince.Add(confirmRetries), now)
	}
	if len(l.waiting) > 0 || len(l.unreachable) > 0 {
		l.follow()
	}
	return l.outOfTime(now)
}

func (l *loop) follow() {
	l.following = true
	l.hub.Follow()
}

func (l *loop) confirm(now time.Time) {
	l.confirming, l.confirmingSince, l.alarm = true, now, now
	l.hub.Refresh()
}

// outOfTime ends the wait after one last fresh look.
func (l *loop) outOfTime(now time.Time) bool {
	deadline := l.started.Add(l.Timeout)
	if !l.past(deadline, now) {
		return false
	}
	if !l.timedOut {
		l.alarm = now
		l.timeOut()
		if !l.confirming && l.Timeout > 0 {
			l.confirm(now)
		}
		return false
	}
	// One request that fails is tried again, or it would hide the reason behind Unreachable.
	return (len(l.busy)+len(l.unreachable) == 0 && l.alarm.After(now)) || l.past(deadline.Add(lastLook), now)
}

// timeOut makes the next look of each goal that waits its last.
func (l *loop) timeOut() {
	l.timedOut = true
	for n := range l.waiting {
		l.wake(n)
	}
}

func (l *loop) lookedOnce(now time.Time) bool {
	if len(l.unreachable) == 0 {
		l.lostSince = time.Time{}
		return len(l.busy) == 0 || l.past(l.started.Add(l.Timeout+lastLook), now)
	}
	if l.lostSince.IsZero() {
		l.lostSince = now
	}
	return l.past(l.lostSince.Add(onceRetries), now) || l.past(l.started.Add(l.Timeout), now)
}
