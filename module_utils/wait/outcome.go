package wait

import (
	"slices"
	"time"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func (l *loop) outcome(now time.Time, err error) outcome.Outcome {
	o := outcome.Outcome{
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

func (l *loop) results(nodes []*node, now time.Time) []*outcome.Result {
	// A read that is merely slow matters only if nothing else is amiss.
	onlySilence := len(l.unreachable) == 0 && !l.provenFailure() && !l.seenWaiting()
	return l.resultsOf(nodes, now, onlySilence)
}

// seenWaiting reports whether a node was waiting when it was last read. A fresh read of thousands can outlast the
// last look, which must not turn their answer into Unreachable.
func (l *loop) seenWaiting() bool {
	for n := range l.unready {
		if n.fullyRead && n.verdict.State == verdict.Waiting {
			return true
		}
	}
	return false
}

func (l *loop) resultsOf(nodes []*node, now time.Time, onlySilence bool) []*outcome.Result {
	results := make([]*outcome.Result, len(nodes))
	for i, n := range nodes {
		r := &outcome.Result{Verdict: n.verdict, Elapsed: now.Sub(l.started), Below: l.resultsOf(n.parts, now, onlySilence)}
		r.Explains, r.Held = !n.counts(), n.verdict.Hints.Holdable && n.othersStarting
		switch {
		case n.freshness.Lost != nil:
			r.Verdict = unreachable(n, "cannot reach %s", l.source.Address()).Because(n.freshness.Lost)
		case n.freshness.Busy && onlySilence && (!n.fullyRead || r.State != verdict.Waiting):
			r.Verdict = unreachable(n, "%s has not answered", l.source.Address())
		case n.freshness.Busy && !n.fullyRead && r.State != verdict.Waiting:
			// Another goal has ended the wait, and this verdict rests on half of its evidence.
			r.Verdict = r.Unread(object.ReadResult{})
		case r.State != verdict.Waiting:
			r.Elapsed = n.settledAt.Sub(l.started)
		}
		for j, part := range r.Below {
			part.Whole = r
			if n.parts[j].role == verdict.Causes && part.Reason.Fault() && r.State == verdict.Failed && !r.Reason.Fault() {
				r.Reason = part.Reason
			}
		}
		results[i] = r
	}
	return results
}

func unreachable(n *node, format string, args ...any) verdict.Verdict {
	v := n.verdict.Wait(reason.Unreachable, format, args...)
	v.Clues.Findings, v.Clues.Related, v.Listing.Hidden = nil, nil, false
	if n.fullyRead {
		v = v.Then(". When last seen: %s", n.verdict.Text())
	}
	return v
}
