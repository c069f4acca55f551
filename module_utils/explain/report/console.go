package report

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// This many causes after the first get a line each.
const otherCauses = 5

// layout tells the most urgent cause in full, and the others in a line each.
func (rep Reporter) layout(o outcome.Outcome, groups []group) Layout {
	r := groups[0].first()
	leaf := deepest(r)
	var rows []Row
	add := func(label string, worth rank, lines ...string) { rows = append(rows, labelled(label, lines, worth)...) }
	title := rep.withoutTally(r)
	add("Where", ofPlace, path(leaf))
	why := rep.Line(leaf.Clues.Event.String())
	if leaf != r {
		add("Below", ofDetail, subjectOf(leaf).Short()+": "+rep.withoutTally(leaf))
	} else if says := r.Says; says.Why.String() != "" && len(r.Clues.Findings) == 0 {
		title = rep.Line(phrase.Join(" ", says.Revision, says.What))
		why = phrase.Join(". ", rep.Line(says.Why.String()+says.Tail), why)
	}
	findings := telling(leaf)
	switch {
	case why != "":
		add("Cause", essential, why)
	case leaf.HasCause():
		add("Cause", essential, rep.Line(findings[0].Says.String()))
	case len(findings) > 0:
		add("State", essential, rep.Line(findings[0].Says.String()))
	}
	if len(findings) > 0 {
		message, log := rep.quotes(leaf, findings[0])
		rows = slices.Concat(rows, quoted("Message", message, ofTerminationMessage), quoted("Log", log, ofRootCause))
	}
	add("Body", essential, rep.response(leaf))
	if len(o.Refusals) > 0 && !leaf.HasCause() {
		add("Unread", ofPlace, rep.Line(o.Refusals[0]))
	}
	add("Changed", ofDetail, rep.changes(leaf))
	add("Pods", ofDetail, phrase.Join("; ", leaf.Rollout.Tally, leaf.Rollout.StillServing))
	if alike := groups[0][1:]; len(alike) > 0 {
		add("Same", essential, phrase.Count(len(alike), "more target")+": "+groups[0].others())
	}
	var others []string
	if len(findings) > 1 {
		others = []string{"pod " + place(findings[1]) + ": " + rep.Line(findings[1].Says.String())}
	}
	// No cause gives way to another's details.
	add("Also", essential, append(others, rep.otherCauses(r, groups[1:])...)...)
	ownUndo, undos := rep.Kubectl.undos(o, groups)
	commands := ansible.Commands{Next: []string{rep.Kubectl.next(leaf)}, Undo: undos}
	add(next, essential, commands.Next[0], rep.Kubectl.caveat())
	add(undo, ofUndo, strings.Join(ownUndo, " && "))
	subject := subjectOf(r).String()
	if root := rootOf(r); root != r {
		subject = subjectOf(root).String() + ": " + subjectOf(r).Short()
	}
	return Layout{timeoutNote(o) + subject + ": " + phrase.Middle(title, reportWidth), rows, commands}
}

// rootOf returns the target that the user named, of which r is a part.
func rootOf(r *outcome.Result) *outcome.Result {
	root := r
	for ; r != nil; r = r.Whole {
		if !r.Listing.Hidden {
			root = r
		}
	}
	return root
}

// withoutTally is r's message without the counts, which have a row of their own.
func (rep Reporter) withoutTally(r *outcome.Result) string { return rep.Line(r.Says.String()) }

// path leads from the target that the user named down to the pod: "release/shop > deployment/web > pod web-1".
func path(leaf *outcome.Result) string {
	var steps []string
	for r := leaf; r != nil; r = r.Whole {
		if !r.Listing.Hidden {
			steps = slices.Insert(steps, 0, subjectOf(r).Short())
		}
	}
	if len(steps) == 1 {
		steps = nil // the title has it
	}
	if len(leaf.Clues.Findings) > 0 {
		f := leaf.Clues.Findings[0]
		pod := "pod " + place(f)
		alike := slices.DeleteFunc(slices.Clone(leaf.Clues.Findings), func(other verdict.Finding) bool {
			return !f.Like(other)
		})
		if len(alike) > 1 {
			pod += " (and " + phrase.Count(len(alike)-1, "more pod") + ")"
		}
		steps = append(steps, pod)
	}
	return strings.Join(steps, " > ")
}

// otherCauses has a line for each of the next groups, and counts the rest. What only waits for told is left out.
func (rep Reporter) otherCauses(told *outcome.Result, groups []group) (lines []string) {
	var rest []group
	for _, g := range groups {
		g = slices.DeleteFunc(slices.Clone(g), func(r *outcome.Result) bool { return leadsTo(r, told) })
		switch {
		case len(g) == 0:
		case len(lines) == otherCauses || (len(lines) == otherCauses-1 && len(groups) > otherCauses):
			rest = append(rest, g)
		default:
			lines = append(lines, phrase.Some(shortNames(g), 2)+": "+rep.gist(deepest(g.first())))
		}
	}
	if len(rest) > 0 {
		lines = append(lines, phrase.Some(shortNames(slices.Concat(rest...)), 3)+": "+phrase.Count(len(rest), "other cause"))
	}
	return lines
}

// leadsTo reports whether part is r, or below it.
func leadsTo(r, part *outcome.Result) bool {
	for part != nil && part != r {
		part = part.Whole
	}
	return part != nil
}

// gist is r's cause in a few words, or else its message.
func (rep Reporter) gist(r *outcome.Result) string {
	switch {
	case !r.HasCause():
		return rep.withoutTally(r)
	case r.Clues.Event.String() != "":
		return rep.withoutTally(r) + ". " + rep.Line(r.Clues.Event.String())
	}
	f := r.Clues.Findings[0]
	return f.Symptom() + ": " + rep.withOwnWords(r, f)
}
