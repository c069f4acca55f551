package convention

import (
	"slices"
	"strings"
)

// wholeWords can stand before a state's key without making it that of a part.
var wholeWords = setOf(`current overall cluster application app job`)

// readState reads a phase, or a field like it.
func (r *reading) readState(at place, name words, value string, beside map[string]any) {
	said := split(value)
	s := said.sense()
	if s == unknown && slices.Contains(said, "not") {
		// Some states are whole sentences, and none says "not" of a sound object.
		s = unready
		if len(said) > 3 {
			s = troubled
		}
	}
	whole := len(name) == 1 || wholeWords[name[len(name)-2]]
	if !whole {
		at.detail = true
	}
	switch {
	case (s == unready || s == paused) && r.asksFor(value):
		s = good
		r.resting = r.resting || at.weight == firm
	case s == good && !at.detail && said.joined() == "running" && hasBegun(beside) && !hasEnded(beside):
		r.add(underway, minor, "%s is %s, and it has not finished", at.path, value)
		return
	case s > good && s < troubled && split(prose(beside)).tellsOfError():
		s = troubled
	case (s == unready || s == paused) && at.detail && at.depth > 0:
		// A part may be stopped by design.
		at.weight = faint
	case s > good && s < troubled && !whole:
		at.weight = max(at.weight, minor)
	}
	if s > good && !whole {
		at.weight = max(at.weight, ofPart)
	}
	r.add(at.limit(s), at.weight, "%s is %s%s", at.path, value, explanation(s, beside))
}

// hasBegun and hasEnded go by the times that the status of a run has.
func hasBegun(fields map[string]any) bool {
	return firstText(fields, "startedAt", "startTime", "startTimestamp") != ""
}

func hasEnded(fields map[string]any) bool {
	return firstText(fields, "finishedAt", "completedAt", "completionTime", "completionTimestamp", "endTime") != ""
}

// asksFor reports whether the spec names this as the state to be in, as with state: Stopped.
func (r *reading) asksFor(state string) bool {
	return inSpec(r.spec, 1, func(name words, value any) bool {
		text, _ := value.(string)
		return stateKeys[name.last()] && strings.EqualFold(text, state)
	})
}

// inSpec reports whether a field matches, down to a depth.
func inSpec(fields map[string]any, depth int, matches func(name words, value any) bool) bool {
	for key, value := range fields {
		below, _ := value.(map[string]any)
		if matches(split(key), value) || (depth > 0 && inSpec(below, depth-1, matches)) {
			return true
		}
	}
	return false
}

// outcomeFlags are false once something has gone wrong, where other flags are false from the start.
var outcomeFlags = setOf(`success pass passed valid`)

// readFlag reads a field like ready: true.
func (r *reading) readFlag(at place, name words, value bool, beside map[string]any) {
	if len(name) > 1 && name[0] == "is" {
		name = name[1:]
	}
	named, s := name.sense(), unknown
	plain := len(name) == 1 || name.joined() == "readytouse"
	switch {
	case named > good && value && plain:
		s = named
	case named != good:
	case value && plain && name.has(goalWords):
		s = good
	case !value && plain && name.has(outcomeFlags):
		s = troubled
	case !value && (plain || goalWords[name.last()]) && (name.has(goalWords) || name.has(stepWords)):
		s = unready
	}
	if s > good && !plain {
		at.weight = faint
	}
	r.add(at.limit(s), at.weight, "%s is %t%s", at.path, value, explanation(s, beside))
}
