package wait

import (
	"slices"
	"time"

	"settled.k8s/module_utils/explain/evidence"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Outcome is the answer for all the goals.
type Outcome struct {
	State    verdict.State
	TimedOut bool
	// Err is set if the question could not be answered. Results then holds what was last seen.
	Err     error
	Elapsed time.Duration
	// Deadline is when the wait times out.
	Deadline time.Time
	Results  []*Result
	Warnings []string
	// Refusals are those of the warnings that say what could not be read for lack of a right.
	Refusals []string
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
	// Held is set while the grace of its fault waits for other goals to start.
	Held bool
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
		Deadline: l.started.Add(l.Timeout), Refusals: l.hub.Refusals(),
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
		r.Held = n.verdict.Holdable && n.othersStarting
		switch {
		case n.freshness.Lost != nil:
			r.Verdict = unreachable(n, "cannot reach %s: %v", l.source.Address(), n.freshness.Lost)
		case n.freshness.Busy && onlySilence && (!n.fullyRead || r.State != verdict.Waiting):
			r.Verdict = unreachable(n, "%s has not answered", l.source.Address())
		case n.freshness.Busy && !n.fullyRead && r.State != verdict.Waiting:
			// Another goal has ended the wait, and this verdict rests on half of its evidence.
			r.Verdict = r.Unread(object.ReadResult{})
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
