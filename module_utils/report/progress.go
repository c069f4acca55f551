package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/phrase"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
)

// ProgressEvery is the least time between two lines of progress.
const ProgressEvery = 2 * time.Second

// Progress returns an observer that shows a line whenever there is something new to say.
func (rep Reporter) Progress(show func(string)) func(wait.Outcome) {
	var last string
	return func(o wait.Outcome) {
		line, failsAt := rep.progress(o)
		if line == last || line == "" {
			return
		}
		last = line
		if time.Until(failsAt) > 0 {
			line += fmt.Sprintf(" (fails in %.0f s)", math.Ceil(time.Until(failsAt).Seconds()))
		}
		show(line)
	}
}

// progress describes the target that most needs it, after a count if there are several.
func (rep Reporter) progress(o wait.Outcome) (line string, failsAt time.Time) {
	all := slices.DeleteFunc(wait.Flatten(o.Results), func(r *wait.Result) bool { return r.Hidden || r.Explains })
	blamed := culprits(all)
	if len(blamed) == 0 {
		return "", failsAt
	}
	line, failsAt = rep.brief(blamed[0])
	if len(all) > 1 {
		line = fmt.Sprintf("%d of %d targets ready; %s", len(all)-len(blamed), len(all), line)
	}
	return line, failsAt
}

func (rep Reporter) brief(r *wait.Result) (line string, failsAt time.Time) {
	line = r.Msg
	if part := explanation(r); part != nil {
		detail, _ := rep.brief(part)
		line += "; " + detail
	} else if len(r.Findings) > 0 && r.Tally != "" && r.Reason != reason.Progressing && r.Reason == r.Findings[0].Reason {
		f := r.Findings[0]
		tally, _, _ := strings.Cut(r.Tally, ";")
		line, failsAt = fmt.Sprintf("%s; pod %s %s", tally, f.Pod.Name, f.Symptom()), f.FailsAt
	} else if r.State == verdict.Waiting && r.Reason.AfterGrace() {
		failsAt = r.RecheckAt
	}
	return phrase.Head(subjectOf(r).Short()+": "+rep.Line(line), 240), failsAt
}
