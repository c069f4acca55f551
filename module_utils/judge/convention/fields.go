package convention

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// deepest is how many maps and lists below the status are read.
const deepest = 3

// place is where in the status a field is.
type place struct {
	path   string
	depth  int
	weight weight
	// detail is set below a key that names a part of the object, and not its state.
	detail bool
	// health is set below a key that names health.
	health bool
}

// limit keeps a part from failing the whole.
func (p place) limit(s sense) sense {
	if s >= failed && p.detail {
		return troubled
	}
	return s
}

// ofPart is p as the place of a part. The parts of a part are details, unless they are listed for their health.
func (p place) ofPart() place {
	w := ofPart
	if p.depth > 1 && !p.health {
		w = minor
	}
	p.detail, p.weight = true, max(p.weight, w)
	return p
}

func (p place) quote(condition string) string {
	if p.depth == 0 {
		return condition
	}
	return "in " + p.path + ", " + condition
}

// readFields reads one map of the status, and those below it.
func (r *reading) readFields(at place, fields map[string]any) {
	r.readConditions(at, r.status.ConditionsIn(fields["conditions"]))
	r.readCounts(at, fields)
	for _, key := range sortedKeys(fields) {
		name := split(key)
		if key == "conditions" || name.has(foreignKeys) {
			continue
		}
		here := at
		here.path += "." + key
		if slices.Contains(name, "last") {
			here.weight = faint
		}
		if namesError(name) {
			r.readError(here, fields[key])
			continue
		}
		switch value := fields[key].(type) {
		case string:
			r.readText(here, name, value, fields)
		case bool:
			r.readFlag(here, name, value, fields)
		default:
			r.readBelow(here, name, value)
		}
	}
}

func (r *reading) readBelow(at place, name words, value any) {
	if at.depth == deepest {
		return
	}
	at.depth++
	if name.last() == "conditions" {
		at.detail, at.weight = true, max(at.weight, minor)
		r.readConditions(at, r.status.ConditionsIn(value))
		return
	}
	switch value := value.(type) {
	case map[string]any:
		if name.joined() == "condition" && value["type"] != nil {
			r.readConditions(at, r.status.ConditionsIn([]any{value}))
			return
		}
		if !stateKeys[name.last()] || at.depth > 1 {
			at = at.ofPart()
		}
		at.health = name.last() == "health"
		r.readFields(at, value)
	case []any:
		at = at.ofPart()
		for i, item := range value {
			fields, _ := item.(map[string]any)
			here := at
			here.path = fmt.Sprintf("%s[%d]", at.path, i)
			r.readItem(here, fields)
		}
	}
}

// readItem reads an entry of a list, which may be a condition under another name, or the record of a past run.
func (r *reading) readItem(at place, fields map[string]any) {
	conditions := r.status.ConditionsIn([]any{fields})
	if fields["type"] != nil && len(conditions) == 1 && (conditions[0].Is("True") || conditions[0].Is("False")) {
		r.readConditions(at, conditions)
		return
	}
	if hasEnded(fields) {
		at.weight = faint
	}
	if strings.EqualFold(firstText(fields, "level", "severity"), "error") {
		// A finding of a validator, unless the list is of something else that has a severity.
		r.add(troubled, faint, "%s is an error%s", at.path, explanation(troubled, fields))
	}
	r.readFields(at, fields)
}

var (
	errorKeys = setOf(`error errors err failure failures`)
	proseKeys = setOf(`message msg reason description details`)
	noErrors  = setOf(`none nil null false ok noerror noerrors 0`)
)

// namesError is true of error, syncErrors and failureMessage, but not of errorCount.
func namesError(name words) bool {
	if len(name) > 1 && proseKeys[name.last()] {
		name = name[:len(name)-1]
	}
	return errorKeys[name.last()]
}

func (r *reading) readError(at place, value any) {
	switch value := value.(type) {
	case string:
		said := split(value).joined()
		if said != "" && !noErrors[said] {
			r.add(troubled, at.weight, "%s is %s", at.path, value)
		}
	case bool:
		if value {
			r.add(troubled, at.weight, "%s is true", at.path)
		}
	case map[string]any:
		r.readError(at, cmp.Or(prose(value), firstText(value, "error", "code")))
	case []any:
		for _, item := range value {
			r.readError(at, item)
		}
	}
}

func (r *reading) readText(at place, name words, value string, beside map[string]any) {
	said := split(value)
	switch {
	case said.joined() == "true" || said.joined() == "false":
		r.readFlag(at, name, said.joined() == "true", beside)
	case stateKeys[name.last()] || (len(name) == 1 && name.has(goalWords)):
		r.readState(at, name, value, beside)
	case looseKeys[name.joined()] && at.depth == 0:
		// A stage may be left at the last that was run, so only an error outweighs a sign for readiness.
		s := min(senseOfState(said, true), troubled)
		if s < troubled {
			at.weight = faint
		}
		r.add(s, at.weight, "%s is %s%s", at.path, value, explanation(s, beside))
	case proseKeys[name.last()] && at.depth == 0 && said.tellsOfError():
		r.add(troubled, faint, "%s is %s", at.path, value)
	case proseKeys[name.last()] && at.depth == 0 && said.affirms(busyWords):
		r.add(unready, faint, "%s is %s", at.path, value)
	case name.joined() == "reason" && at.depth == 0 && len(said) > 0 && said.sense() != good:
		// As on a Pod, a reason is given for what is amiss.
		r.add(max(unready, min(said.sense(), troubled)), faint, "%s is %s", at.path, value)
	}
}

// prose is what a map says in its reason and its message.
func prose(fields map[string]any) string {
	said := []string{firstText(fields, "reason", "phaseReason"), firstText(fields, "message", "msg", "description")}
	return strings.Join(slices.DeleteFunc(slices.Compact(said), func(s string) bool { return s == "" }), ": ")
}

func explanation(s sense, beside map[string]any) string {
	said := cmp.Or(prose(beside), firstText(beside, "error", "errorMessage", "failureMessage", "failureReason"))
	if s == good || said == "" {
		return ""
	}
	return ": " + said
}

func firstText(fields map[string]any, keys ...string) string {
	for _, key := range keys {
		text, _ := fields[key].(string)
		if text != "" {
			return text
		}
	}
	return ""
}
