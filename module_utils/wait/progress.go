package wait

import (
	"context"
	"time"

	"settled.k8s/module_utils/explain/evidence"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

const (
	// While nothing changes, the state is still shown this often: news that was held back falls due.
	idleObservation = time.Second
	// To show the state takes at most one part in this many of the wait's time, however many goals there are.
	observationShare = 20
)

// show reports progress, once all that counts has been read. To wait for explanations too would miss a short phase.
func (l *loop) show(ctx context.Context, now time.Time) {
	if l.Observe == nil || !l.following || (!l.unobserved && l.ObserveEvery == 0) {
		return
	}
	pause := max(l.ObserveEvery, observationShare*l.observing)
	if !l.unobserved {
		pause = max(pause, idleObservation)
	}
	if !l.past(l.observedAt.Add(pause), now) {
		return
	}
	for n := range l.busy {
		if n.counts() {
			return
		}
	}
	began := time.Now()
	o := l.outcome(now, nil)
	results := l.unexplained(o)
	explained := make([]verdict.Verdict, len(results))
	reads := l.reader.Look(func(view object.View) {
		l.causes.Look(view, false)
		for i, r := range results {
			explained[i] = l.causes.Explain(r.Verdict)
		}
	})
	l.unobserved, l.observedAt, l.observing = false, now, time.Since(began)
	l.hub.Serve()
	l.alarm = now // to set it for the next time
	// A cause is worth one look's delay, so that it is not told first by halves.
	l.delayed = reads.Busy && !l.delayed && l.ObserveEvery > 0
	if l.delayed {
		l.unobserved = true
		return
	}
	l.addCauses(ctx, results, explained)
	began = time.Now()
	l.Observe(o)
	if l.Forever {
		l.evidence.Release(outcome.Flatten(o.Results))
	}
	l.observing += time.Since(began)
}

// addCauses gives the results their causes and the logs that have been kept, as far as those may be shown yet.
func (l *loop) addCauses(ctx context.Context, results []*outcome.Result, explained []verdict.Verdict) {
	for _, r := range results[:min(len(results), evidence.Targets)] {
		if l.keepsLogs() {
			l.evidence.KeepShown(ctx, r.Clues.Findings)
		}
	}
	for i, quotes := range l.evidence.Shown(ctx, results, explained) {
		if !quotes.Withheld {
			results[i].Verdict, results[i].Logs = explained[i], quotes.Logs
		}
	}
}
