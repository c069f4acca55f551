package wait

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"settled.k8s/module_utils/cluster/observe"
	"settled.k8s/module_utils/explain/cause"
	"settled.k8s/module_utils/explain/evidence"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// explainer is what the loop needs to find causes. Its reads are apart from the goals', so no answer waits for them.
type explainer struct {
	reader *observe.Reader
	causes cause.Finder
	// delayed is set if the last look was not shown, because causes were still being read.
	delayed bool
}

// unexplained returns the results of which more can be said, the most urgent first.
func (l *loop) unexplained(o outcome.Outcome) []*outcome.Result {
	all := slices.DeleteFunc(outcome.Flatten(o.Results), func(r *outcome.Result) bool {
		wrong := r.State == verdict.Failed || r.Reason.Fault()
		return r.State == verdict.Ready || (l.VerdictsOnly && !wrong) || (!hasClues(r) && !cause.Applies(r.Verdict))
	})
	// Only the first few get logs and events, which one without clues has no use for.
	rank := func(r *outcome.Result) int {
		if !hasClues(r) {
			return 0
		}
		return r.Urgency()
	}
	slices.SortStableFunc(all, func(a, b *outcome.Result) int { return rank(b) - rank(a) })
	return all
}

func hasClues(r *outcome.Result) bool { return len(r.Clues.Related)+len(r.Clues.Findings) > 0 }

func verdictsOf(results []*outcome.Result) []verdict.Verdict {
	verdicts := make([]verdict.Verdict, len(results))
	for i, r := range results {
		verdicts[i] = r.Verdict
	}
	return verdicts
}

// explain adds causes to the results, and logs and events to those that need them most.
func (l *loop) explain(ctx context.Context, o *outcome.Outcome) {
	results := l.unexplained(*o)
	if len(results) == 0 {
		return
	}
	var reading sync.WaitGroup
	var quotes []evidence.Quotes
	reading.Go(func() { quotes = l.evidence.Gather(ctx, results) })
	found := l.findCausesInTime(ctx, verdictsOf(results))
	reading.Wait()
	o.Refusals = slices.Concat(found.refusals, l.evidence.Refusals())
	o.Warnings = slices.Concat(found.warnings, l.evidence.Warnings())
	for i, r := range results {
		if quotes[i].Warning != "" {
			o.Warnings = append(o.Warnings, quotes[i].Warning)
		}
		if quotes[i].Withheld {
			continue
		}
		r.Verdict, r.Logs, r.Response = found.explained[i], quotes[i].Logs, quotes[i].Response
		if i < len(found.events) {
			r.Events = found.events[i]
		}
	}
}

// causes is what one look has found.
type causes struct {
	explained []verdict.Verdict
	// events are those of the first few verdicts.
	events             [][]outcome.Event
	refusals, warnings []string
}

// The look that begins when the time for causes is up has this long.
const lastLookForCauses = 250 * time.Millisecond

// findCausesInTime returns the last look that has ended in time. One may be busy with a release's manifests, and is
// then left with the hub, which the loop must not use again.
func (l *loop) findCausesInTime(ctx context.Context, verdicts []verdict.Verdict) causes {
	var latest atomic.Pointer[causes]
	latest.Store(&causes{explained: verdicts, refusals: l.hub.Refusals(), warnings: l.hub.Warnings()})
	find := func() { l.findCauses(ctx, verdicts, latest.Store) }
	if l.Record {
		find() // the history is read from the same hub
	} else {
		Within(evidence.Patience+lastLookForCauses, find)
	}
	return *latest.Load()
}

// findCauses explains the verdicts on fresh reads. One read can lead to another, so it looks again until all have been
// answered, or its time is up.
func (l *loop) findCauses(ctx context.Context, verdicts []verdict.Verdict, found func(*causes)) {
	ctx, cancel := context.WithTimeout(ctx, evidence.Patience)
	defer cancel()
	look := func(view object.View) {
		l.causes.Look(view, true)
		explained := make([]verdict.Verdict, len(verdicts))
		events := make([][]outcome.Event, min(len(verdicts), evidence.Targets))
		for i, v := range verdicts {
			if i < len(events) {
				events[i] = evidence.Events(v, l.causes.Events)
			}
			explained[i] = l.causes.Explain(v)
		}
		found(&causes{explained, events, l.hub.Refusals(), l.hub.Warnings()})
	}
	for l.look(l.reader, time.Now(), look).Busy && ctx.Err() == nil {
		l.unobserved = false
		l.hub.Serve()
		for !l.unobserved && ctx.Err() == nil {
			select {
			case change := <-l.hub.Changes():
				change()
				l.applyQueuedChanges()
			case <-ctx.Done():
			}
		}
	}
}
