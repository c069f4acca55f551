package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/phrase"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
)

// This many targets are described in the message, and the rest are counted.
const describedTargets = 3

// summary returns the reason and the message of the whole task. A failure names only what failed.
func (rep Reporter) summary(o wait.Outcome, all []*wait.Result) (reason.Code, string) {
	blamed := culprits(all)
	if len(blamed) == 0 {
		return "", rep.success(o.Results, all)
	}
	if worst := blamed[0]; worst.State == verdict.Failed {
		blamed = slices.DeleteFunc(blamed, func(r *wait.Result) bool { return r.State != verdict.Failed })
	} else if worst.Reason == reason.Unreachable {
		blamed = blamed[:1]
	}
	blamed = distinct(blamed)
	var lines []string
	described := blamed[:min(len(blamed), describedTargets)]
	told := slices.Clone(described)
	for _, r := range described {
		line := rep.describe(r)
		// An object that the user did not name is told with all that leads to it.
		for part := r; part.Whole != nil && (part == r || part.Indirect); part = part.Whole {
			if whole := part.Whole; !whole.Hidden && !slices.Contains(told, whole) {
				line, told = rep.describe(whole)+" "+line, append(told, whole)
			}
		}
		lines = append(lines, line)
	}
	if rest := blamed[len(lines):]; len(rest) > 0 {
		lines = append(lines, "Also: "+phrase.Some(shortNames(rest), 5)+".")
	}
	if o.TimedOut {
		lines[0] = fmt.Sprintf("Timed out after %s. %s", o.Elapsed.Truncate(time.Second), lines[0])
	}
	return blamed[0].Reason, strings.Join(lines, "\n")
}

// distinct drops a result that says what an earlier one does, as when an object is a target and also another's part.
func distinct(results []*wait.Result) []*wait.Result {
	type saying struct {
		subject object.Ref
		msg     string
	}
	said := map[saying]bool{}
	return slices.DeleteFunc(results, func(r *wait.Result) bool {
		s := saying{r.Subject, r.Msg}
		repeated := said[s]
		said[s] = true
		return repeated
	})
}

func shortNames(results []*wait.Result) []string {
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = subjectOf(r).Short()
	}
	return names
}

func (rep Reporter) success(roots, all []*wait.Result) string {
	all = slices.DeleteFunc(slices.Clone(all), func(r *wait.Result) bool { return !listed(r) || r.Explains })
	switch {
	case len(all) == 0:
		return "There is nothing to wait for."
	case len(all) == 1:
		return rep.describe(all[0])
	case !slices.ContainsFunc(all, func(r *wait.Result) bool { return !r.Gone }):
		return fmt.Sprintf("All %d targets are gone.", len(all))
	case len(roots) == 1 && listed(roots[0]):
		return fmt.Sprintf("%s Ready with it: %s.", rep.describe(roots[0]), phrase.Count(len(all)-1, "object"))
	}
	return fmt.Sprintf("All %d targets are ready.", len(all))
}

// describe gives a result's verdict, and then its cause: a finding, or the part that is to blame.
func (rep Reporter) describe(r *wait.Result) string {
	msg := sentence(subjectOf(r).String() + ": " + rep.Line(r.Msg))
	if len(r.Findings) > 0 {
		return msg + " " + rep.cause(r)
	}
	if part := explanation(r); part != nil {
		return msg + " " + rep.describe(part)
	}
	return msg
}

// explanation returns the part that best explains why r is not ready, or nil.
func explanation(r *wait.Result) (best *wait.Result) {
	if r.State == verdict.Ready {
		return nil
	}
	for _, part := range wait.Flatten(r.Below) {
		telling := part.State == verdict.Failed || len(part.Findings) > 0 || part.Reason.Fault()
		if part.Explains && part.State != verdict.Ready && telling && (best == nil || part.Urgency() > best.Urgency()) {
			best = part
		}
	}
	return best
}

func (rep Reporter) cause(r *wait.Result) string {
	f := r.Findings[0]
	where := "Pod " + f.Pod.Name
	if f.Container != "" {
		where += ", container " + f.Container
	}
	cause := sentence(where + ": " + rep.Line(f.Msg))
	lines := slices.DeleteFunc(
		strings.Split(rep.Secrets.Scrub(r.Logs[0]), "\n"),
		func(line string) bool { return strings.TrimSpace(line) == "" },
	)
	if len(lines) == 0 {
		return cause
	}
	last := lines[len(lines)-1]
	// Helm's error is followed by its own advice, and by the traces of the script that runs it.
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "Error: ") && line != last {
			return fmt.Sprintf(
				"%s Logged: %s Last log line: %s", cause, sentence(phrase.Head(phrase.OneLine(line), 500)),
				phrase.Head(phrase.OneLine(last), 200),
			)
		} else if line == last && strings.HasPrefix(line, "Error: ") {
			break
		}
	}
	return cause + " Last log line: " + phrase.Head(phrase.OneLine(last), 500)
}

func sentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return strings.TrimSuffix(s, ":") + "."
}
