package wait

import (
	"context"
	"slices"
	"sync"
	"time"

	"settled.k8s/module_utils/evidence"
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

// Outcome is the answer for all the goals.
type Outcome struct {
	State    verdict.State
	TimedOut bool
	// Err is set if the question could not be answered. Results then holds what was last seen.
	Err      error
	Elapsed  time.Duration
	Results  []*Result
	Warnings []string
}

// Result is the answer for one goal.
type Result struct {
	verdict.Verdict
	evidence.Evidence
	// Elapsed is how long the goal took to be ready or to fail, or the whole wait if it did neither.
	Elapsed time.Duration
	// Below are the results of the verdict's parts.
	Below []*Result
	// Whole is the result that this one is a part of, or nil.
	Whole *Result
	// Explains is set for a result that does not count towards the outcome.
	Explains bool
}

// Flatten lists results and all below them, wholes before their parts.
func Flatten(results []*Result) []*Result {
	var all []*Result
	for _, r := range results {
		all = append(append(all, r), Flatten(r.Below)...)
	}
	return all
}

func (l *loop) outcome(now time.Time, err error) Outcome {
	o := Outcome{
		Err: err, Elapsed: now.Sub(l.started), Results: l.results(l.roots, now), Warnings: slices.Clone(l.hub.Warnings()),
	}
	switch {
	case err != nil || l.provenFailure():
		o.State = verdict.Failed
	case len(l.unready) == 0:
		o.State = verdict.Ready
	default:
		o.TimedOut = l.timedOut
	}
	return o
}

func (l *loop) results(nodes []*node, now time.Time) []*Result {
	results := make([]*Result, len(nodes))
	// A read that is merely slow matters only if nothing else is amiss.
	onlySilence := len(l.waiting) == 0 && len(l.unreachable) == 0 && !l.provenFailure()
	for i, n := range nodes {
		r := &Result{Verdict: n.verdict, Elapsed: now.Sub(l.started), Below: l.results(n.parts, now), Explains: !n.counts()}
		switch {
		case n.freshness.Lost != nil:
			r.Verdict = unreachable(n, "cannot reach %s: %v", l.source.Address(), n.freshness.Lost)
		case n.freshness.Busy && onlySilence && (!n.fullyRead || r.State != verdict.Waiting):
			r.Verdict = unreachable(n, "%s has not answered", l.source.Address())
		case n.freshness.Busy && !n.fullyRead && r.State != verdict.Waiting:
			// Another goal has ended the wait, and this verdict rests on half of its evidence.
			r.Verdict = r.Unread(object.Seen{})
		case r.State != verdict.Waiting:
			r.Elapsed = n.settledAt.Sub(l.started)
		}
		for _, part := range r.Below {
			part.Whole = r
		}
		results[i] = r
	}
	return results
}

func unreachable(n *node, format string, args ...any) verdict.Verdict {
	v := n.verdict.Wait(reason.Unreachable, format, args...)
	v.Findings, v.Related, v.Hidden = nil, nil, false
	if n.fullyRead {
		v.Msg += ". When last seen: " + n.verdict.Msg
	}
	return v
}

// explain adds logs and events to the results that need them most.
func (l *loop) explain(ctx context.Context, o *Outcome) {
	unexplained := slices.DeleteFunc(Flatten(o.Results), func(r *Result) bool {
		// A single look stays cheap unless something is wrong.
		wrong := r.State == verdict.Failed || r.Reason.Fault()
		return r.State == verdict.Ready || len(r.Related)+len(r.Findings) == 0 || (l.Once && !wrong)
	})
	slices.SortStableFunc(unexplained, func(a, b *Result) int { return b.Urgency() - a.Urgency() })
	unexplained = unexplained[:min(len(unexplained), evidence.Targets)]
	verdicts := make([]verdict.Verdict, len(unexplained))
	for i, r := range unexplained {
		verdicts[i] = r.Verdict
	}
	var reading sync.WaitGroup
	var unread map[secretOwner]error
	reading.Go(func() { unread = l.maskLiveSecrets(ctx, unexplained) })
	gathered := l.evidence.Gather(ctx, verdicts)
	reading.Wait()
	for i, found := range gathered {
		unexplained[i].Evidence = found
		unexplained[i].Verdict = evidence.Refine(unexplained[i].Verdict, found.Events)
		o.Warnings = append(o.Warnings, l.guardLogs(unexplained[i], unread)...)
	}
	o.Warnings = append(o.Warnings, l.evidence.Warnings()...)
}
