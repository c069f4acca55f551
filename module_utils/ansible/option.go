// Package ansible speaks Ansible's protocol for binary modules. It knows no Kubernetes.
package ansible

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// Type is the type that an option's value is coerced to.
type Type string

// The types of options.
const (
	String   Type = "str"
	Path     Type = "path" // ~ and variables are expanded
	Bool     Type = "bool"
	Int      Type = "int"      // never negative
	Duration Type = "duration" // seconds, or text such as 10m
	List     Type = "list"
	Dict     Type = "dict"
	Raw      Type = "raw"
)

// Option declares an option. Validation, flags and documentation all come from it.
type Option struct {
	Name    string
	Aliases []string
	Type    Type
	// Elements is the type of a List's items. Raw items that are dicts are checked against Options.
	Elements Type
	// Options are the keys of a Dict, or of a List's dicts. Without them any keys are allowed.
	Options []Option
	Default any
	Choices []string
	// Required applies to an entry of Options.
	Required bool
	// Env lists the variables that give the value when no argument does, strongest first.
	Env []string
	// Secret values are masked in all output.
	Secret bool
	// FreeText is set for a String that may look like a document, as a pattern does. Other Strings refuse one.
	FreeText bool
	// OneOrMore lets a Dict be a list of them. Its value is always a list.
	OneOrMore bool
	// NotesBlank is for an option whose absence means more than a blank variable should be able to ask for.
	NotesBlank bool
	// Code is set for text that may span lines, as an expression or a rule does, and that messages must quote.
	Code bool
	// Whole keeps a string given for a List in one piece, where commas are part of the syntax.
	Whole bool
	Doc   string
}

// Values holds parsed options under their main names. Options that are unset are absent.
type Values map[string]any

func get[T any](v Values, name string) T {
	value, _ := v[name].(T)
	return value
}

// Has reports whether the option is set, by the user or by its default.
func (v Values) Has(name string) bool { return v[name] != nil }

const blankMark = "blank "

// Blank reports whether an option with NotesBlank was given, but as null or as empty text.
func (v Values) Blank(name string) bool { return v.Bool(blankMark + name) }

// Forget makes it as if the option had not been given, not even as blank.
func (v Values) Forget(name string) {
	delete(v, name)
	delete(v, blankMark+name)
}

// String returns a String or Path option.
func (v Values) String(name string) string { return get[string](v, name) }

// Bool returns a Bool option.
func (v Values) Bool(name string) bool { return get[bool](v, name) }

// Int returns an Int option.
func (v Values) Int(name string) int { return get[int](v, name) }

// Duration returns a Duration option.
func (v Values) Duration(name string) time.Duration { return get[time.Duration](v, name) }

// Dict returns a Dict option.
func (v Values) Dict(name string) Values { return get[Values](v, name) }

// List returns a List option.
func (v Values) List(name string) []any { return get[[]any](v, name) }

// Strings returns a List of String.
func (v Values) Strings(name string) []string {
	var all []string
	for _, item := range v.List(name) {
		if s, ok := item.(string); ok {
			all = append(all, s)
		}
	}
	return all
}

// Over returns v with the values of defaults for what it leaves unset.
func (v Values) Over(defaults Values) Values {
	merged := maps.Clone(defaults)
	maps.Copy(merged, v)
	return merged
}

// parser coerces arguments, and notes the secrets among them.
type parser struct {
	secrets *redact.Secrets
	// advice ends the error for content in the wrong option.
	advice string
}

// Parse checks arguments against options.
func Parse(options []Option, arguments map[string]any, secrets *redact.Secrets) (Values, error) {
	return parser{secrets, adviceFor(options)}.parse(options, arguments, "")
}

func (p parser) parse(options []Option, arguments map[string]any, prefix string) (Values, error) {
	var names []string
	for _, option := range options {
		names = append(append(names, option.Name), option.Aliases...)
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(names, name) {
			shown := redact.Quote(prefix + name)
			if redact.IsContent(name) {
				shown = redact.Quote(name)
			}
			return nil, reason.InvalidArguments.Errorf("unknown option %s%s", shown, phrase.Suggest(name, names))
		}
	}
	values := Values{}
	for _, option := range options {
		value, err := p.value(option, arguments, prefix)
		if err != nil {
			return nil, err
		}
		if value != nil {
			values[option.Name] = value
		} else if option.Required {
			return nil, reason.InvalidArguments.Errorf("%s%s is required", prefix, option.Name)
		} else if option.NotesBlank && givenBlank(option, arguments) {
			values[blankMark+option.Name] = true
		}
	}
	return values, nil
}

func (p parser) value(option Option, arguments map[string]any, prefix string) (any, error) {
	var value any
	var givenAs string
	for _, name := range append([]string{option.Name}, option.Aliases...) {
		if unset(arguments[name]) {
			continue
		}
		next, err := p.coerce(option, arguments[name], prefix+name)
		if err != nil {
			return nil, err
		}
		if givenAs != "" && !reflect.DeepEqual(value, next) {
			return nil, reason.InvalidArguments.Errorf(
				"%s%s and %s are the same option, with different values", prefix, givenAs, name,
			)
		}
		value, givenAs = next, name
	}
	if value != nil {
		return value, nil
	}
	for _, variable := range option.Env {
		if fromEnv := os.Getenv(variable); !unset(fromEnv) {
			return p.coerce(option, fromEnv, prefix+option.Name+" (from "+variable+")")
		}
	}
	if option.Default != nil {
		return p.coerce(option, option.Default, prefix+option.Name)
	}
	if option.Type == Dict && len(option.Options) > 0 && len(option.Options[0].Env) > 0 {
		return p.coerce(option, map[string]any{}, prefix+option.Name)
	}
	return nil, nil
}

func givenBlank(option Option, arguments map[string]any) bool {
	return slices.ContainsFunc(append([]string{option.Name}, option.Aliases...), func(name string) bool {
		value, given := arguments[name]
		word, _ := value.(string)
		return given && strings.TrimSpace(word) == ""
	})
}

// unset is true for what ansible-core 2.16 makes of none and of omit inside a list, too.
func unset(value any) bool {
	s, isString := value.(string)
	return value == nil || (isString && (strings.TrimSpace(s) == "" || strings.HasPrefix(s, "__omit_place_holder__")))
}
