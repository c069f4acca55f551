package report

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

const maxChanges = 6

// telling returns the findings that a message quotes: the first, and one more if that is another cause.
func telling(r *outcome.Result) []verdict.Finding {
	if len(r.Clues.Findings) == 0 {
		return nil
	}
	first := r.Clues.Findings[0]
	for _, f := range r.Clues.Findings[1:] {
		sameSort := f.Reason == first.Reason && f.Container == first.Container && f.Effect == first.Effect
		end := f.Says.Quote[strings.LastIndex(f.Says.Quote, ":")+1:]
		repeats := f.Says == first.Says || (end != "" && strings.Contains(first.Says.Quote, end))
		if f.Certainty != verdict.Vague && !sameSort && !repeats && !first.Like(f) {
			return []verdict.Finding{first, f}
		}
	}
	return r.Clues.Findings[:1]
}

// causes has a sentence for the event that explains r, and for each telling finding.
func (rep Reporter) causes(r *outcome.Result) (sentences []string) {
	if r.Clues.Event.String() != "" {
		sentences = append(sentences, sentence(rep.Line(r.Clues.Event.String())))
	}
	for i, f := range telling(r) {
		cause := rep.Line(f.Says.String())
		if i == 0 {
			cause = rep.withOwnWords(r, f)
		}
		sentences = append(sentences, sentence("Pod "+place(f)+": "+cause))
	}
	return sentences
}

// place reads "web-1, container app".
func place(f verdict.Finding) string {
	if f.Container == "" {
		return f.Pod.Name
	}
	return f.Pod.Name + ", container " + f.Container
}

// changes reads "since revision 4: image web:1.4 -> 1.5; variable DB_URL removed", or is empty.
func (rep Reporter) changes(r *outcome.Result) string {
	// With these, it is not this template's rollout that has gone wrong.
	beside := []reason.Code{reason.VersionMismatch, reason.Superseded, reason.RolledBack, reason.Unreachable}
	if r.State == verdict.Ready || slices.Contains(beside, r.Reason) {
		return ""
	}
	all := differences(r)
	if len(all) == 0 {
		return ""
	}
	if len(all) > maxChanges {
		all = append(all[:maxChanges-1], "and "+phrase.Count(len(all)-maxChanges+1, "other change"))
	}
	if r.Rollout.Update == nil {
		return rep.Line("before these pods started: " + strings.Join(all, "; "))
	}
	return rep.Line("since " + r.Rollout.Update.Since + ": " + strings.Join(all, "; "))
}
