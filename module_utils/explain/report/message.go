package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// This many causes are described in the message, and the targets with others are only named.
const describedCauses = 3

// summary returns the reason and the message of the whole task. A failure names only what failed.
func (rep Reporter) summary(o outcome.Outcome, all []*outcome.Result, groups []group) (reason.Code, string) {
	if len(groups) == 0 {
		return "", rep.success(o.Results, all)
	}
	if groups[0].first().State == verdict.Failed {
		groups = onlyFailed(groups)
	}
	var lines []string
	var told []*outcome.Result
	described := groups[:min(len(groups), describedCauses)]
	for _, g := range described {
		told = append(told, g.first())
	}
	for _, g := range described {
		r := g.first()
		line := rep.describe(r)
		if changes := rep.changes(deepest(r)); changes != "" {
			line += " " + sentence("Changed "+changes)
		}
		// An object that the user did not name is told with all that leads to it.
		for part := r; part.Whole != nil && (part == r || part.Listing.Indirect); part = part.Whole {
			if whole := part.Whole; !whole.Listing.Hidden && !slices.Contains(told, whole) {
				lead := sentence(rep.verdictOf(whole))
				if whole.State == verdict.Ready {
					lead = rep.verdictOf(whole) + ", but"
				}
				line, told = lead+" "+line, append(told, whole)
			}
		}
		if len(g) > 1 {
			line += " Likewise: " + g.others() + "."
		}
		lines = append(lines, line)
	}
	if rest := slices.Concat(groups[len(lines):]...); len(rest) > 0 {
		lines = append(lines, "Also: "+phrase.Some(shortNames(rest), 5)+".")
	}
	return groups[0].first().Reason, timeoutNote(o) + strings.Join(lines, "\n")
}

func timeoutNote(o outcome.Outcome) string {
	if !o.TimedOut {
		return ""
	}
	return fmt.Sprintf("Timed out after %s. ", o.Elapsed.Truncate(time.Second))
}

func shortNames(results []*outcome.Result) []string {
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = subjectOf(r).Short()
	}
	return names
}

func (rep Reporter) success(roots, all []*outcome.Result) string {
	all = slices.DeleteFunc(slices.Clone(all), func(r *outcome.Result) bool { return !listed(r) || r.Explains })
	switch {
	case len(all) == 0:
		return "There is nothing to wait for."
	case len(all) == 1:
		return rep.describe(all[0])
	case !slices.ContainsFunc(all, func(r *outcome.Result) bool { return !r.Listing.Gone }):
		return fmt.Sprintf("All %d targets are gone.", len(all))
	case len(roots) == 1 && listed(roots[0]):
		return fmt.Sprintf("%s Ready with it: %s.", rep.describe(roots[0]), phrase.Count(len(all)-1, "object"))
	}
	return fmt.Sprintf("All %d targets are ready.", len(all))
}

func (rep Reporter) verdictOf(r *outcome.Result) string {
	return subjectOf(r).String() + ": " + rep.Line(r.Text())
}

// describe gives a result's verdict, and then its causes, or the part that is to blame.
func (rep Reporter) describe(r *outcome.Result) string {
	sentences := append([]string{sentence(rep.verdictOf(r))}, rep.causes(r)...)
	if body := rep.response(r); body != "" {
		sentences = append(sentences, sentence("Body: "+body))
	}
	if part := explanation(r); part != nil && len(r.Clues.Findings) == 0 {
		sentences = append(sentences, rep.describe(part))
	}
	return strings.Join(sentences, " ")
}

// deepest returns the result, r or a part that explains it, that has the cause.
func deepest(r *outcome.Result) *outcome.Result {
	if part := explanation(r); part != nil && len(r.Clues.Findings) == 0 {
		return deepest(part)
	}
	return r
}

// explanation returns the part that best explains why r is not ready, or nil.
func explanation(r *outcome.Result) (best *outcome.Result) {
	if r.State == verdict.Ready {
		return nil
	}
	for _, part := range outcome.Flatten(r.Below) {
		telling := part.State == verdict.Failed || len(part.Clues.Findings) > 0 || part.Clues.Event.String() != "" ||
			part.Reason.Fault()
		if part.Explains && part.State != verdict.Ready && telling && (best == nil || part.Urgency() > best.Urgency()) {
			best = part
		}
	}
	return best
}

func sentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return strings.TrimSuffix(s, ":") + "."
}
