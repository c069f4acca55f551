// Package expect holds the tests that a user adds to a rule: conditions, and values at paths.
package expect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/text/phrase"
)

// Condition is an entry of status.conditions to wait for. An empty reason matches any.
type Condition struct {
	Type, Status, Reason string
}

// replacesRule reports whether the condition asks for a state that a ready object cannot be in.
func (c Condition) replacesRule() bool {
	good := []string{"ready", "available", "complete", "established", "containersready"}
	bad := []string{"failed", "failuretarget", "stalled", "suspended", "reconciling", "replicafailure"}
	kind, isTrue := strings.ToLower(c.Type), strings.EqualFold(c.Status, "True")
	return (isTrue && slices.Contains(bad, kind)) || (!isTrue && (kind == "progressing" || slices.Contains(good, kind)))
}

func (c Condition) check(o object.Object) (complaint, why string) {
	switch found := status.Of(o).Condition(c.Type); {
	case found == nil:
		return "has no condition " + c.Type, ""
	case found.Stale:
		return fmt.Sprintf("has a condition %s from before its last change", c.Type), ""
	case !found.Is(c.Status) || (c.Reason != "" && c.Reason != found.Reason):
		is := status.Condition{Type: found.Type, Status: found.Status, Reason: found.Reason}
		return fmt.Sprintf("waits for %s, but %s", phrase.Join(" ", c.Type+"="+c.Status, c.Reason), &is), found.Message
	}
	return "", ""
}

// Expectation is a value that a field must have. Every value that the path selects must, and there must be one.
type Expectation struct {
	// source is the path, and wanted the value or the pattern, as far as a message has room for them.
	source, wanted string
	path           *jsonpath.JSONPath
	equals         any
	matches        *regexp.Regexp
}

// Each of thousands of targets may quote one expectation.
const longestQuote = 400

// New takes a JSONPath with or without its braces and first dot, and a value or a pattern.
// With neither, the field must be set and not empty.
func New(path string, equals any, pattern string) (Expectation, error) {
	e := Expectation{source: phrase.Head(path, longestQuote), equals: equals}
	e.path = jsonpath.New("expect").AllowMissingKeys(true)
	e.wanted = phrase.Head(cmp.Or(pattern, spell(equals)), longestQuote)
	if equals != nil && pattern != "" {
		return e, fmt.Errorf("give either equals or matches for %s", path)
	}
	if !strings.HasPrefix(path, "{") {
		path = strings.TrimPrefix(path, "$")
		if !strings.HasPrefix(path, ".") && !strings.HasPrefix(path, "[") {
			path = "." + path
		}
		path = "{" + path + "}"
	}
	err := e.path.Parse(path)
	if err != nil {
		return e, fmt.Errorf("path %q is not JSONPath: %w", e.source, err)
	}
	if pattern != "" {
		e.matches, err = regexp.Compile(pattern)
		if err != nil {
			return e, fmt.Errorf("matches: %w", err)
		}
	}
	return e, nil
}

func (e Expectation) check(o object.Object, private bool) string {
	results, err := e.path.FindResults(object.Fields(o))
	if values := slices.Concat(results...); err == nil && len(values) > 0 {
		for _, value := range values {
			if got := value.Interface(); !e.accepts(got) {
				return e.complaint(got, private)
			}
		}
		return ""
	}
	return "has no " + e.source
}

func (e Expectation) accepts(got any) bool {
	if e.matches != nil {
		return e.matches.MatchString(spell(got))
	}
	if e.equals == nil {
		return !slices.Contains([]string{"", "null", "[]", "{}"}, spell(got))
	}
	// Templating turns numbers and booleans into text, and YAML turns True into a boolean.
	_, wantBool := e.equals.(bool)
	_, gotBool := got.(bool)
	if _, gotText := got.(string); !gotText {
		a, errA := strconv.ParseFloat(spell(got), 64)
		b, errB := strconv.ParseFloat(spell(e.equals), 64)
		if errA == nil && errB == nil {
			return a == b
		}
	}
	return spell(got) == spell(e.equals) || ((wantBool || gotBool) && strings.EqualFold(spell(got), spell(e.equals)))
}

func (e Expectation) complaint(got any, private bool) string {
	switch {
	case e.matches == nil && e.equals == nil:
		return e.source + " is empty"
	case private:
		return e.source + " is not as expected"
	case e.matches != nil:
		return fmt.Sprintf("%s is %q, which does not match %s", e.source, phrase.Head(spell(got), 200), e.wanted)
	}
	return fmt.Sprintf("%s is %q, not %q", e.source, phrase.Head(spell(got), 200), e.wanted)
}

// spell writes text as it is, and all else as JSON.
func spell(value any) string {
	if word, isText := value.(string); isText {
		return word
	}
	data, _ := json.Marshal(value) // it came from JSON
	return string(data)
}

// All is the user's own tests of an object: wait_condition and expect.
type All struct {
	Conditions []Condition
	Expect     []Expectation
}

// Any reports whether the user has given a test.
func (a All) Any() bool { return a.Conditions != nil || a.Expect != nil }

// ReplacesRule reports whether a condition asks for a state that a ready object cannot be in.
func (a All) ReplacesRule() bool { return slices.ContainsFunc(a.Conditions, Condition.replacesRule) }

// OnlyConditions reports whether the user asks for conditions, and for no value. A condition reads the same after
// every change, where a value can name the change that is meant.
func (a All) OnlyConditions() bool { return a.Expect == nil && len(a.Conditions) > 0 }

// OnlyCurrentConditions reports whether the user asks only for conditions, and each of them is about this generation.
func (a All) OnlyCurrentConditions(o object.Object) bool {
	return a.OnlyConditions() && !slices.ContainsFunc(a.Conditions, func(c Condition) bool {
		found := status.Of(o).Condition(c.Type)
		return found == nil || found.Stale
	})
}

// DescribeConditions reads "the condition Failed=True".
func (a All) DescribeConditions() string {
	var all []string
	for _, c := range a.Conditions {
		all = append(all, c.Type+"="+c.Status)
	}
	if len(all) == 1 {
		return "the condition " + all[0]
	}
	return "the conditions " + strings.Join(all, ", ")
}

// Unmet says how the object falls short. It is empty if it does not. No value of a private object is quoted.
func (a All) Unmet(o object.Object, private bool) (complaint, why string) {
	for _, c := range a.Conditions {
		if complaint, why = c.check(o); complaint != "" {
			return complaint, why
		}
	}
	for _, e := range a.Expect {
		complaint = cmp.Or(complaint, e.check(o, private))
	}
	return complaint, ""
}
