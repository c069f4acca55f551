package convention

import (
	"fmt"
	"maps"
	"slices"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/text/phrase"
)

// sense is what a word, a field or a condition says of readiness.
type sense int

// Each sense outweighs those before it.
const (
	unknown sense = iota
	good
	underway
	unready
	reconciling // work that accounts for a Ready that is False
	paused
	unapproved
	troubled // an error that the operator may yet get over
	failed   // an error that reads as final
	outdated // every condition is of an older generation
	stalled
	behind // the whole status is of an older generation
)

// takesTime reports whether s is against readiness, and names no cause.
func (s sense) takesTime() bool { return (s > good && s < paused) || s == outdated || s == behind }

// weight says what can overrule a sign against readiness.
type weight int

const (
	// firm signs are about the object as it is now.
	firm weight = iota
	// ofPart signs are about one of its parts, which may be missing if it was asked to stop.
	ofPart
	// minor signs are about a detail, and yield to a condition that sums the object up as ready.
	minor
	// faint signs may be about the past, and yield to any sign for readiness.
	faint
)

// sign is one piece of evidence.
type sign struct {
	sense  sense
	weight weight
	text   string
}

// reading collects the signs on one object.
type reading struct {
	status   status.Status
	spec     map[string]any
	object   object.Object
	signs    []sign
	warnings []string
	// summedUp is set if a current condition says that the object as a whole is ready.
	summedUp bool
	// resting is set if it is stopped or paused, as its spec asks.
	resting bool
	// arrived is set if it has named its goal in so many words, so that its CRD has nothing to add.
	arrived bool
	// running quotes what says that it runs or was accepted, which is not the goal of a task.
	running string
	// started is set if that has the time of a start beside it, and none of an end.
	started bool
	// silent is set if its operator has written nothing that counts.
	silent bool
}

// longestQuote bounds a sign's text, as some operators put a stack trace in their status.
const longestQuote = 600

func (r *reading) add(s sense, w weight, format string, args ...any) {
	if s != unknown {
		r.signs = append(r.signs, sign{s, w, phrase.Head(fmt.Sprintf(format, args...), longestQuote)})
	}
}

// read collects the signs of the status.
func (r *reading) read() {
	if r.status.Behind() {
		r.readBehind()
		return
	}
	r.readFields(place{path: "status"}, r.status.Fields)
	r.readVersions()
	r.readPromises()
	r.readAttachments()
}

// decide returns the gravest sign that counts, and of equals the first to be read.
func (r *reading) decide() (decisive sign) {
	anyGood := slices.ContainsFunc(r.signs, func(s sign) bool { return s.sense == good && s.weight == firm })
	anyAgainst := slices.ContainsFunc(r.signs, func(s sign) bool { return s.sense > good && s.weight == firm })
	overruled := [...]bool{ofPart: r.resting, minor: r.resting || r.summedUp, faint: anyGood}
	for _, s := range r.signs {
		counts := s.weight == firm || (s.sense > good && !overruled[s.weight])
		if s.weight != firm && anyAgainst {
			// It is not ready in any case, so a lesser sign matters only if it names a cause.
			counts = s.sense >= unapproved
		}
		if counts && s.sense > decisive.sense {
			decisive = s
		}
	}
	if decisive.sense == failed && (r.summedUp || r.retrying()) {
		// An operator that calls the object ready, or is still at work on it, has not given up.
		decisive.sense = troubled
	}
	return decisive
}

func (r *reading) retrying() bool {
	return slices.ContainsFunc(r.signs, func(s sign) bool { return s.sense == reconciling && s.weight == firm })
}

// readBehind is for a status of an older generation. Some operators move observedGeneration only with a success, so
// an error is named if it has the current generation, or names none and was written after the spec.
func (r *reading) readBehind() {
	edited, recorded := object.LastWrite(r.object, object.SpecWrite)
	reported, _ := object.LastWrite(r.object, func(subresource string) bool { return subresource == "status" })
	list, _ := r.status.Fields["conditions"].([]any)
	for _, item := range list {
		for _, c := range r.status.ConditionsIn([]any{item}) {
			later := recorded && (reported.After(edited) || !c.At.Before(edited))
			c.Stale = c.Stale && (!later || !blank(below(item, "observedGeneration")))
			if s, w := senseOf(c, split(c.Type)); !c.Stale && s >= troubled && w == firm {
				r.add(troubled, firm, "%s", c.String())
				return
			}
		}
	}
	r.add(behind, firm, "its controller has yet to see its last change")
}

// basis lists the signs, for a user who wants the verdict explained.
func (r *reading) basis() (lines []string) {
	for _, s := range r.signs {
		side := "against"
		if s.sense == good {
			side = "for"
		}
		if s.weight != firm {
			side = "weakly " + side
		}
		lines = append(lines, side+": "+s.text)
	}
	return lines
}

// pausedBy names the field of the spec that tells the controller to leave the object alone, if one does.
func (r *reading) pausedBy() string {
	for _, key := range []string{"paused", "pause", "suspend", "suspended"} {
		if r.spec[key] == true {
			return "spec." + key
		}
	}
	return ""
}

// sortedKeys keeps a message the same from one look to the next.
func sortedKeys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }
