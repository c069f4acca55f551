package ansible

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/text/textfile"
)

const (
	longestDuration = 365 * 24 * time.Hour
	maxValuesInText = jsonlimit.MaxValues / 2
)

// coerce accepts the forms that Ansible's own validation does. Templated values and
// key=value arguments arrive as strings whatever they hold.
func (p parser) coerce(option Option, value any, name string) (any, error) {
	// Text that is given for a list or a dict is parsed as YAML, or split at its commas.
	if word, isWord := value.(string); isWord && (option.Type == List || option.Type == Dict || option.OneOrMore) {
		if err := jsonlimit.CheckYAML([]byte(word), maxValuesInText); err != nil {
			return nil, reason.InvalidArguments.Errorf("%s: %w", name, err)
		}
	}
	if option.OneOrMore {
		return p.oneOrMore(option, value, name)
	}
	switch option.Type {
	case Raw:
		if dict, isDict := value.(map[string]any); isDict && option.Options != nil {
			return p.parse(option.Options, dict, name+".")
		}
		return value, p.screen(option, value, name)
	case List:
		return p.list(option, value, name)
	case Dict:
		dict, ok := Structured(value).(map[string]any)
		if !ok {
			return nil, wrong(option, name, "a dict", value)
		}
		if option.Options != nil {
			return p.parse(option.Options, dict, name+".")
		}
		return Values(dict), p.screen(option, dict, name)
	}
	word, ok := Scalar(value)
	if !ok {
		return nil, wrong(option, name, "a single value", value)
	}
	if option.Secret {
		p.secrets.Add(word)
	} else if option.Type != Path { // a path is checked where it is opened, and may never be
		if err := p.screen(option, word, name); err != nil {
			return nil, err
		}
	}
	coerced, expected := coerceWord(option, strings.TrimSpace(word))
	if expected != "" {
		return nil, wrong(option, name, expected, value)
	}
	return coerced, nil
}

// coerceWord returns the value, or else what was expected.
func coerceWord(option Option, word string) (value any, expected string) {
	lower := strings.ToLower(word)
	number, err := strconv.ParseFloat(word, 64)
	isNumber := err == nil && number >= 0
	switch option.Type {
	case Bool:
		if slices.Contains([]string{"true", "yes", "on", "y", "t", "1", "1.0"}, lower) {
			return true, ""
		}
		if slices.Contains([]string{"false", "no", "off", "n", "f", "0", "0.0"}, lower) {
			return false, ""
		}
		return nil, "true or false"
	case Int:
		if !isNumber || number != math.Trunc(number) || number > math.MaxInt32 {
			return nil, "a whole number from 0 to 2147483647"
		}
		return int(number), ""
	case Duration:
		if isNumber && number <= longestDuration.Seconds() {
			return time.Duration(number * float64(time.Second)), ""
		}
		if d, err := time.ParseDuration(strings.ReplaceAll(lower, " ", "")); err == nil && d >= 0 && d <= longestDuration {
			return d, ""
		}
		return nil, "seconds or a duration such as 90s or 10m, from 0 to a year"
	case Path:
		return textfile.ExpandPath(word), ""
	}
	if option.Choices == nil {
		return word, ""
	}
	if !slices.Contains(option.Choices, lower) {
		return nil, "one of " + strings.Join(option.Choices, ", ")
	}
	return lower, ""
}

func (p parser) oneOrMore(option Option, value any, name string) (any, error) {
	option.OneOrMore = false
	if items, isList := Structured(value).([]any); isList {
		option.Elements = option.Type
		return p.list(option, items, name)
	}
	one, err := p.coerce(option, value, name)
	return []any{one}, err
}

func (p parser) list(option Option, value any, name string) (any, error) {
	value = Structured(value)
	items, isList := value.([]any)
	if word, isWord := value.(string); isWord && !option.Whole && !redact.IsContent(word) {
		for part := range strings.SplitSeq(word, ",") {
			items = append(items, part)
		}
	} else if !isList {
		items = []any{value}
	}
	option.Type = option.Elements
	coerced := []any{}
	for i, item := range items {
		if unset(item) {
			continue
		}
		item, err := p.coerce(option, item, fmt.Sprintf("%s[%d]", name, i))
		if err != nil {
			return nil, err
		}
		coerced = append(coerced, item)
	}
	return coerced, nil
}

// Structured reads a list or a dict that was turned into a string, as JSON or by Python.
func Structured(value any) any {
	word, _ := value.(string)
	word = strings.TrimSpace(word)
	if !strings.HasPrefix(word, "[") && !strings.HasPrefix(word, "{") {
		return value
	}
	var parsed any
	keepNumbers := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	data := []byte(word)
	if jsonlimit.Check(data) != nil || jsonlimit.CheckYAML(data, maxValuesInText) != nil ||
		yaml.Unmarshal(data, &parsed, keepNumbers) != nil {
		return value
	}
	return parsed
}

// Scalar returns a string, a number or a boolean as text.
func Scalar(value any) (string, bool) {
	switch value.(type) {
	case string, json.Number, bool, int, int64, float64:
		return fmt.Sprint(value), true
	}
	return "", false
}

func wrong(option Option, name, expected string, value any) error {
	word, isScalar := Scalar(value)
	got := redact.Quote(word)
	if _, isList := value.([]any); isList {
		got = "a list"
	} else if !isScalar {
		got = "a dict"
	} else if option.Secret || option.Type == Dict {
		got = "text" // it may hold credentials
	}
	return reason.InvalidArguments.Errorf(
		"%s: expected %s, got %s%s", name, expected, got, phrase.Suggest(word, option.Choices),
	)
}
