package report

import (
	"slices"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// group is the targets that one cause keeps from being ready, the most urgent first.
type group []*outcome.Result

func (g group) first() *outcome.Result { return g[0] }

// grouped sorts the results that keep the wait from succeeding by their cause, the most urgent first.
func (rep Reporter) grouped(all []*outcome.Result) []group {
	blamed := outcome.Culprits(all)
	if len(blamed) > 0 && blamed[0].Reason == reason.Unreachable {
		blamed = blamed[:1]
	}
	var groups []group
	causes, byCause := rep.fingerprints(blamed), map[fingerprint]int{}
	// An object that is a target and also another's part is told once.
	told := map[object.Ref]string{}
	for n, r := range blamed {
		if told[r.Subject] == r.Text() {
			continue
		}
		told[r.Subject] = r.Text()
		cause := causes[n]
		i, known := byCause[cause]
		if !known {
			i, groups = len(groups), append(groups, nil)
			byCause[cause] = i
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// fingerprints has one for each result. Only the logs of the first few are read. Another is taken to have the same
// cause as those with its status and its termination message, if their logs all agree.
func (rep Reporter) fingerprints(results []*outcome.Result) []fingerprint {
	all := make([]fingerprint, len(results))
	// seen has the fingerprints as they would be without a log.
	seen := make([]fingerprint, len(results))
	logged := map[fingerprint][]fingerprint{}
	for i, r := range results {
		all[i] = rep.fingerprint(r)
		seen[i].status = all[i].status
		if findings := deepest(r).Clues.Findings; len(findings) > 0 {
			message := rep.Secrets.ScrubTerminationMessage(findings[0].TerminationMessage)
			seen[i].words = steady(findings[0], rep.tellingLines(message))
		}
		if !logIsUnread(r) && !slices.Contains(logged[seen[i]], all[i]) {
			logged[seen[i]] = append(logged[seen[i]], all[i])
		}
	}
	for i, r := range results {
		if logIsUnread(r) && len(logged[seen[i]]) == 1 {
			all[i] = logged[seen[i]][0]
		}
	}
	return all
}

// logIsUnread reports whether r has a log that may tell its cause, and that was not asked for.
func logIsUnread(r *outcome.Result) bool {
	leaf := deepest(r)
	return leaf.Logs == nil && len(leaf.Clues.Findings) > 0 && leaf.Clues.Findings[0].Run != verdict.NoRun
}

// others names all but the first, and owns up to those that are alike only as far as is known.
func (g group) others() string {
	names := phrase.Some(shortNames(g[1:]), 5)
	unread := len(g) - len(slices.DeleteFunc(slices.Clone(g), logIsUnread))
	if unread == 0 || unread == len(g) {
		return names
	}
	return names + " (" + phrase.Count(unread, "log") + " not read)"
}

// onlyFailed drops the targets that might yet have become ready.
func onlyFailed(groups []group) (failed []group) {
	for _, g := range groups {
		g = slices.DeleteFunc(slices.Clone(g), func(r *outcome.Result) bool { return r.State != verdict.Failed })
		if len(g) > 0 {
			failed = append(failed, g)
		}
	}
	return failed
}
