package wait

import (
	"context"
	"slices"
	"sync"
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
	explained, events := l.findCauses(ctx, verdictsOf(results), min(len(results), evidence.Targets))
	reading.Wait()
	o.Refusals = slices.Concat(l.hub.Refusals(), l.evidence.Refusals())
	o.Warnings = slices.Concat(l.hub.Warnings(), l.evidence.Warnings())
	for i, r := range results {
		if quotes[i].Warning != "" {
			o.Warnings = append(o.Warnings, quotes[i].Warning)
		}
		if quotes[i].Withheld {
			continue
		}
		r.Verdict, r.Logs, r.Response = explained[i], quotes[i].Logs, quotes[i].Response
		if i < len(events) {
			r.Events = events[i]
		}
	}
}

// findCauses explains the verdicts on fresh reads, and gives the events of the first few. One read can lead to
// another, so it looks again until all have been answered, or its time is up.
func (l *loop) findCauses(
	ctx context.Context, verdicts []verdict.Verdict, withEvents int,
) ([]verdict.Verdict, [][]outcome.Event) {
	ctx, cancel := context.WithTimeout(ctx, evidence.Patience)
	defer cancel()
	explained, events := make([]verdict.Verdict, len(verdicts)), make([][]outcome.Event, withEvents)
	look := func(view object.View) {
		l.causes.Look(view, true)
		for i, v := range verdicts {
			if i < withEvents {
				events[i] = evidence.Events(v, l.causes.Events)
			}
			explained[i] = l.causes.Explain(v)
		}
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
	return explained, events
}
