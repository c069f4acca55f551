package convention

import (
	"cmp"
	"slices"
	"strings"

	"settled.k8s/module_utils/model/status"
)

// summaries are the types of condition that speak for a whole object.
var summaries = setOf(`ready available`)

func isSummary(name words) bool { return len(name) == 1 && name.has(summaries) }

func sumsUp(c status.Condition) bool { return summaries[strings.ToLower(c.Type)] && c.Is("True") }

// readConditions reads one list of conditions.
func (r *reading) readConditions(at place, list []status.Condition) {
	if isHistory(list) {
		r.readHistory(at, list)
		return
	}
	list = latestOfEach(list)
	summedUp := slices.ContainsFunc(list, sumsUp)
	r.summedUp = r.summedUp || (summedUp && at.depth == 0)
	r.arrived = r.arrived || r.summedUp
	// A Ready that names no generation may be as old as the condition beside it.
	current := r.status.ConditionsIn(r.status.CurrentConditions())
	outranked := summedUp && (at.depth > 0 || slices.ContainsFunc(current, sumsUp))
	rerun := slices.ContainsFunc(list, func(c status.Condition) bool {
		return c.Type == "Running" && c.Is("True") && isOperatorsLoop(c)
	})
	staleness := underway
	if at.depth == 0 && !slices.ContainsFunc(list, func(c status.Condition) bool { return !c.Stale && c.Status != "" }) {
		// A phase beside them is as old, even one that says Failed.
		staleness = outdated
	}
	for _, c := range list {
		name := split(c.Type)
		s, w := senseOf(c, name)
		// With a reason like Successful, what is Running is the operator, and its work is done.
		if at.depth == 0 && s == good && !c.Stale && (name.has(goalWords) || !isCompletion(split(c.Reason))) {
			r.noteGood(name, c.String(), r.status.Fields)
		}
		switch {
		case c.Stale && (isSummary(name) || (s != unknown && !outranked)):
			r.add(staleness, at.weight, "%s is from before its last change", at.quote(c.Type))
		case c.Stale:
			// Many controllers stamp only the conditions that they have touched.
		case rerun && c.Type == "Successful":
			// An operator made with Ansible sets it False for each run, and keeps the words of the last.
		case at.depth == 0 && c.Is("True") && offStates[name.last()] && r.asksFor(name.last()) && !split(c.Reason).busy():
			r.resting = true
			r.add(good, firm, "%s, as its spec asks", c.String())
		case name.last() == "warning" || name.last() == "warnings":
			if c.Is("True") != name.has(negations) && (c.Is("True") || c.Is("False")) {
				r.warnings = append(r.warnings, at.quote(c.String()))
			}
		case slices.Contains(name, "last"):
			r.add(min(s, troubled), max(w, at.weight, minor), "%s", at.quote(c.String()))
		default:
			r.add(at.limit(s), max(w, at.weight), "%s", at.quote(c.String()))
		}
	}
}

// latestOfEach keeps one condition of each type, with the summaries first, so that they are the ones quoted.
func latestOfEach(list []status.Condition) (kept []status.Condition) {
	seen := map[string]int{}
	for _, c := range list {
		// A list that is only appended to has Ready after PartiallyReady.
		kind := strings.ToLower(c.Type)
		if c.Is("True") {
			kind = strings.TrimPrefix(kind, "partially")
		}
		i, repeated := seen[kind]
		switch {
		case !repeated:
			seen[kind] = len(kept)
			kept = append(kept, c)
		case supersedes(c, kept[i]) && (c.Is("True") || c.Is("False") || c.Is("Unknown") || c.Stale):
			kept[i] = c
		}
	}
	rank := func(c status.Condition) int {
		return -slices.Index([]string{"available", "ready"}, strings.ToLower(c.Type))
	}
	slices.SortStableFunc(kept, func(a, b status.Condition) int { return cmp.Compare(rank(a), rank(b)) })
	return kept
}

// supersedes reports whether c, which is later in its list, is also no earlier in time.
func supersedes(c, other status.Condition) bool { return c.At.IsZero() || !c.At.Before(other.At) }

// isHistory reports whether a list is a log of the states that an object has been in. Such entries have no status,
// or they are all True and some come twice.
func isHistory(list []status.Condition) bool {
	seen, repeats, bare, total := set{}, false, 0, 0
	for _, c := range list {
		if split(c.Type).sense() == unknown {
			continue
		}
		if c.Status == "" {
			bare++
		} else if !strings.EqualFold(c.Status, "True") {
			return false
		}
		total++
		repeats = repeats || seen[c.Type]
		seen[c.Type] = true
	}
	return total > 0 && (bare == total || (bare == 0 && repeats && len(seen) > 1))
}

// readHistory reads the latest entry that is understood. If another follows, it can still count against.
func (r *reading) readHistory(at place, list []status.Condition) {
	var latest, known status.Condition
	for _, c := range list {
		if supersedes(c, latest) {
			latest = c
		}
		if split(c.Type).sense() != unknown && supersedes(c, known) {
			known = c
		}
	}
	s := split(known.Type).sense()
	switch {
	case s == underway && known.Is("True"):
		s = senseOfWork(known, split(known.Type))
	case s == underway && isCompletion(split(known.Reason)):
		s = unknown
	}
	switch {
	case known.Stale:
		r.add(underway, at.weight, "%s is from before its last change", at.quote(known.Type))
	case s == good && known.Status == "" && split(known.Type).has(summaries) && len(list) == 1:
		// A lone Ready without a status is more likely half written than a log.
		r.add(unready, faint, "%s has no status", at.quote(known.Type))
	case s != good || latest == known:
		if s == good && at.depth == 0 {
			r.noteGood(split(known.Type), "the latest condition is "+known.Summary(), r.status.Fields)
		}
		r.add(at.limit(worsened(s, known)), at.weight, "%s", at.quote("the latest condition is "+known.Summary()))
	}
}
