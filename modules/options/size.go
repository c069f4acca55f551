package options

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/expression"
	"settled.k8s/module_utils/model/reason"
)

// Limits on all the entries of a list together. A pattern of ten bytes can take megabytes once it is compiled, and what
// an entry inherits is quoted in its own answer, so the size of the arguments bounds neither.
const (
	maxCompiledBytes = 256 << 20
	maxRepeatedBytes = 32 << 20
)

// What compiling takes, in bytes. These are measured, and rounded up.
const (
	perExpression, perExpressionByte = 7000, 100
	perPattern, perStep, perRune     = 1000, 64, 6
	// A JSONPath or a selector.
	perParsedByte = 48
)

// repeated are the options of which each entry keeps a copy, or that it goes through for each object.
var repeated = []string{"label_selectors", "field_selectors", "exclude", "images", "wait_condition", "http"}

// CheckSize refuses a task that would take too much memory, before anything is compiled. list names the option whose
// entries inherit the top level.
func CheckSize(call ansible.Call, list string) error {
	s := sizes{call: call}
	s.addCompiled(call.Values)
	for _, entry := range call.Values.List(list) {
		own, _ := entry.(ansible.Values)
		s.addCompiled(own)
		s.addRepeated(own)
	}
	switch {
	case s.compiled > maxCompiledBytes:
		const message = "the task's patterns, expressions, paths, selectors and rules would take more than the limit of " +
			"%d MiB to compile. Those that are the same count once"
		return reason.InvalidArguments.Errorf(message, maxCompiledBytes>>20)
	case s.repeated > maxRepeatedBytes:
		const message = "%s: more than the limit of %d MiB of %s in all, inherited ones included"
		return reason.InvalidArguments.Errorf(message, list, maxRepeatedBytes>>20, strings.Join(repeated, ", "))
	}
	return nil
}

type sizes struct {
	call               ansible.Call
	compiled, repeated int
}

func (s *sizes) addCompiled(v ansible.Values) {
	add := func(option string, value any, size func() int) {
		if value == nil || s.compiled > maxCompiledBytes {
			return
		}
		_, _ = ansible.Once(s.call, "size of "+option, value, func() (bool, error) {
			s.compiled += size()
			return true, nil
		})
	}
	for _, option := range []string{"ready_when", "fail_when"} {
		add(option, v[option], func() int { return expressionSize(v.String(option)) })
	}
	for _, option := range []string{"label_selectors", "field_selectors"} {
		add(option, v[option], func() int { return perParsedByte * textSize(v[option]) })
	}
	for _, entry := range v.List("expect") {
		e, _ := entry.(ansible.Values)
		add("expect", e, func() int { return perParsedByte*len(e.String("path")) + patternSize(e.String("matches")) })
	}
	add("rules", v["rules"], func() (size int) {
		specs, _ := readSpecs(s.call, v["rules"]) // Policy reports it
		for _, spec := range specs {
			for _, source := range spec.Expressions() {
				if size <= maxCompiledBytes {
					size += expressionSize(source)
				}
			}
		}
		return size
	})
}

func (s *sizes) addRepeated(own ansible.Values) {
	for _, option := range repeated {
		value := own[option]
		if value == nil {
			value = s.call.Values[option]
		}
		if value != nil && s.repeated <= maxRepeatedBytes {
			s.repeated += textSize(value)
		}
	}
}

// textSize is about the length of a value as text.
func textSize(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		for _, item := range value {
			size += textSize(item)
		}
	case ansible.Values:
		for key, item := range value {
			size += len(key) + textSize(item)
		}
	default:
		return len(fmt.Sprint(value))
	}
	return size
}

// expressionSize is 0 for one that is refused for its own length, so that the error is about that.
func expressionSize(source string) int {
	if len(source) > expression.MaxLength {
		return 0
	}
	size := perExpression + perExpressionByte*len(source)
	for _, pattern := range expression.Patterns(source) {
		if size <= maxCompiledBytes {
			size += patternSize(pattern)
		}
	}
	return size
}

func patternSize(pattern string) int {
	if least := perStep * len(pattern); least == 0 || least > maxCompiledBytes {
		return least
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if refusal, is := errors.AsType[*syntax.Error](err); is && refusal.Code == syntax.ErrLarge {
		return maxCompiledBytes + 1
	} else if err != nil {
		return 0 // compiling it will say what is wrong
	}
	// Go makes a second program of a pattern that begins with ^, with a copy of a class for each time that it repeats.
	return perPattern + programSize(parsed, beginsText(parsed))
}

func beginsText(re *syntax.Regexp) bool {
	return re.Op == syntax.OpBeginText || slices.ContainsFunc(re.Sub, beginsText)
}

// programSize cannot overflow: the parser refuses what would repeat more than 1,000 times.
func programSize(re *syntax.Regexp, copiesClasses bool) int {
	var walk func(re *syntax.Regexp, times int) int
	walk = func(re *syntax.Regexp, times int) int {
		size := times * perStep
		switch {
		case re.Op == syntax.OpLiteral:
			size *= len(re.Rune)
		case re.Op == syntax.OpRepeat:
			times *= max(1, re.Min, re.Max)
		case copiesClasses:
			size += times * perRune * len(re.Rune)
		default:
			size += perRune * len(re.Rune)
		}
		for _, sub := range re.Sub {
			size += walk(sub, times)
		}
		return size
	}
	return walk(re, 1)
}
