package convention

import (
	"cmp"
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

var (
	// wholeWords can stand before a state's key without making it that of a part.
	wholeWords = setOf(`current overall cluster application app job`)
	// changeWords before a state's key make it that of a change, during which the old version stays Ready.
	changeWords = setOf(`transition update upgrade rollout`)
	// workNouns are work when they are the whole of a state. In any other place they are only a subject.
	workNouns = setOf(`create creation provision deploy install installation initialize initialization startup
		bootstrap reconcile reconciliation restart rollback rollout migration recovery scaleup scaledown scaleout
		scalein resize inqueue maintenance deletion cleanup`)
	demandWords = setOf(`needs needed requires required`)
)

// senseOfState is what words say as the value of a phase.
func senseOfState(said words, ofWhole bool) sense {
	s := said.sense()
	switch {
	case ofWhole && workNouns[said.joined()]:
		return underway
	case s == good && ofWhole && len(said) > 1 && (said.last() == "started" || isReadyFor(said)):
		return underway
	case s == good && isStep(said):
		return unknown
	case s != unknown:
		return s
	case slices.Contains(said, "not") && len(said) > 3:
		// Some states are whole sentences, and none says "not" of a sound object.
		return troubled
	case slices.Contains(said, "not"), ofWhole && said.affirms(demandWords):
		return unready
	}
	return unknown
}

// isReadyFor is true of ReadyToStart and ReadyForUpload, but not of ReadyToUse.
func isReadyFor(said words) bool {
	return said[0] == "ready" && (said[1] == "to" || said[1] == "for") && !said.has(setOf(`use serve traffic`))
}

// isStep is true of a state that an object passes on its way, like Accepted or BackupCreated.
func isStep(said words) bool {
	return firstSteps[said.last()] && !said.has(restWords) && said.sense() == good
}

func isGoal(said words) bool { return senseOfState(said, true) == good }

func isCompletion(said words) bool { return endWords[said.last()] && said.sense() == good }

// noteGood remembers whether good words are the last that an object has to say, or say only that it is under way.
func (r *reading) noteGood(said words, quote string, beside map[string]any) {
	switch {
	case isCompletion(said) && (len(said) == 1 || surelyTasks[said[0]] || oftenTasks[said[0]]), isSummary(said):
		r.arrived = true
	case (runWords[said.last()] || isStep(said)) && !r.asksFor(said.last()):
		r.running, r.started = cmp.Or(r.running, quote), r.started || (hasBegun(beside) && !hasEnded(beside))
	}
}

// readState reads a phase, or a field like it.
func (r *reading) readState(at place, name words, value string, beside map[string]any) {
	said := split(value)
	whole := len(name) == 1 || wholeWords[name[len(name)-2]]
	s := senseOfState(said, whole && !at.detail)
	if !whole {
		at.detail = true
	}
	switch {
	case (s == unready || s == paused) && r.asksFor(value):
		s = good
		r.resting = r.resting || at.weight == firm
	case (s == good || isStep(said)) && !at.detail && at.weight == firm && (at.depth == 0 || !said.has(goalWords)):
		r.noteGood(said, at.path+" is "+value, beside)
	case s > good && s < troubled && split(prose(beside)).tellsOfError():
		s = troubled
	case (s == unready || s == paused) && at.detail && at.depth > 0:
		// A part may be stopped by design.
		at.weight = faint
	case s == underway && !whole && changeWords[name[len(name)-2]] && at.weight == firm:
		// It does not yield to Ready, as the state of any other part would.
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
	return slices.ContainsFunc(sortedKeys(fields), func(key string) bool { return namesEnd(key) && !blank(fields[key]) })
}

var endTime = lazy.Regexp(`^(finish|finished|completed|completion|end|ended|termination)(At|Time|Timestamp)$`)

func namesEnd(key string) bool { return endTime().MatchString(key) }

// asksFor reports whether the spec names this as the state to be in, as with state: Stopped.
func (r *reading) asksFor(state string) bool {
	return inSpec(r.spec, 3, func(name words, value any) bool {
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
	case named > good && value && (name.last() == "inprogress" || name.last() == "failed"):
		s = min(named, troubled)
	case named != good:
	case value && plain && name.has(goalWords):
		s = good
		r.arrived = r.arrived || at.depth == 0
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
