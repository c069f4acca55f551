package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

const (
	// ProgressEvery is how often the state is looked at for news.
	ProgressEvery = 250 * time.Millisecond
	// A new cause is shown at once. Other news waits until this long after the last line.
	quietTime = 2 * time.Second
	logDelay  = time.Second
	// At most this many causes are shown at one look, and in all.
	causesPerLook, causesInAll = 3, 50
	progressWidth              = 400
)

// progress shows a line whenever there is something new to say.
type progress struct {
	Reporter
	show func(string)
	// told has the fingerprints of the causes that have been shown, and toldStatus their statuses.
	told       map[fingerprint]bool
	toldStatus map[string]bool
	// state is what the last line said of the most urgent target.
	state   string
	shownAt time.Time
	// crash is the cause that is held back for its log, since crashedAt.
	crash     fingerprint
	crashedAt time.Time
}

// Progress returns an observer that shows each cause once, as soon as it is known, and else how far the wait has come.
func (rep Reporter) Progress(show func(string)) func(outcome.Outcome) {
	rep.steadyWords = map[logKey]string{}
	return (&progress{Reporter: rep, show: show, told: map[fingerprint]bool{}, toldStatus: map[string]bool{}}).observe
}

func (p *progress) observe(o outcome.Outcome) {
	all := slices.DeleteFunc(outcome.Flatten(o.Results), func(r *outcome.Result) bool {
		return r.Listing.Hidden || r.Explains
	})
	blamed := outcome.Culprits(all)
	if len(blamed) == 0 {
		return
	}
	var count string
	if len(all) > 1 {
		count = fmt.Sprintf("%d of %d targets ready; ", len(all)-len(blamed), len(all))
	}
	say := func(r *outcome.Result, withCause bool) {
		p.shownAt = time.Now()
		line := phrase.Middle(p.brief(r, withCause), progressWidth)
		if root := rootOf(r); root != r {
			line = subjectOf(root).Short() + ": " + line
		}
		p.show(count + line + timeLeft(r, o.Deadline))
		if r == blamed[0] {
			p.state = count + p.brief(r, false)
		}
	}
	shown := 0
	for _, r := range blamed {
		if shown == causesPerLook || len(p.told) == causesInAll {
			break
		}
		if !deepest(r).HasCause() && !r.Reason.Fault() {
			continue
		}
		cause := p.fingerprint(r)
		// Without its container's words, a cause would add nothing to one that was told with them.
		if p.told[cause] || (cause.words == "" && p.toldStatus[cause.status]) {
			continue
		}
		if p.awaitsLog(deepest(r), cause) {
			return
		}
		p.told[cause], p.toldStatus[cause.status], shown = true, true, shown+1
		say(r, true)
	}
	if count+p.brief(blamed[0], false) != p.state && time.Since(p.shownAt) >= quietTime {
		say(blamed[0], false)
	}
}

// awaitsLog holds a crash back for a moment, so that it is told once, with its log.
func (p *progress) awaitsLog(r *outcome.Result, cause fingerprint) bool {
	if len(r.Clues.Findings) == 0 || r.Clues.Findings[0].ExitCode == nil || r.Logs.Of(r.Clues.Findings[0]).Recent != "" {
		return false
	}
	if p.crash != cause {
		p.crash, p.crashedAt = cause, time.Now()
	}
	return time.Since(p.crashedAt) < logDelay
}

// brief reads "deployment/web: revision 2 is crash-looping", and goes on with the cause or else with the counts.
func (p *progress) brief(r *outcome.Result, withCause bool) string {
	line := p.withoutTally(r)
	switch part := explanation(r); {
	case part != nil && len(r.Clues.Findings) == 0:
		line += "; " + p.brief(part, withCause)
	case withCause && r.Clues.Event.String() != "":
		line += ". " + p.Line(r.Clues.Event.String())
	case withCause && len(r.Clues.Findings) > 0:
		f := r.Clues.Findings[0]
		line += "; pod " + place(f) + ": " + p.withOwnWords(r, f)
	case r.Says.Counted && r.Rollout.Tally != "":
		line += "; " + r.Rollout.Tally
	}
	return subjectOf(r).Short() + ": " + line
}

// timeLeft says when r will fail the task, if nothing changes.
func timeLeft(r *outcome.Result, timeout time.Time) string {
	var failsAt time.Time
	var awaitsRetry bool
	if len(r.Clues.Findings) > 0 && r.Clues.Findings[0].Reason == r.Reason {
		failsAt, awaitsRetry = r.Clues.Findings[0].FailsAt, r.Clues.Findings[0].AwaitsRetry
	} else if r.Reason.AfterGrace() {
		failsAt = r.Hints.RecheckAt
	}
	switch left := time.Until(failsAt); {
	case r.State == verdict.Failed:
		return ""
	case failsAt.IsZero() || failsAt.After(timeout):
		return " (times out in " + span(time.Until(timeout)) + ")"
	case left > 0 && r.Held:
		return " (fails in " + span(left) + ", or sooner once the other targets are up)"
	case left > 0 && awaitsRetry:
		return " (fails in " + span(left) + ", or at the kubelet's next try if that is later)"
	case left > 0:
		return " (fails in " + span(left) + ")"
	}
	return " (fails if it keeps happening)"
}

// span reads "45 s", or from two minutes on "10 min".
func span(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0f s", math.Ceil(max(0, d).Seconds()))
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}
