package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Version says which revisions count. The zero value admits all.
type Version struct {
	Revision, NewerThan int
	// Chart and App are exact versions or semver ranges.
	Chart, App string
	// Values must be a subset of the release's.
	Values map[string]any
}

// Check returns an error for a range that no version could satisfy because it is malformed.
func (want Version) Check() error {
	for option, wanted := range map[string]string{"chart_version": want.Chart, "app_version": want.App} {
		// An application's version can be any word.
		if _, err := semver.NewConstraint(wanted); err != nil && wanted != "" &&
			(option == "chart_version" || strings.ContainsAny(wanted[:1], "<>=~^!")) {
			return fmt.Errorf("%s: %q is neither a version nor a range: %w", option, wanted, err)
		}
	}
	return nil
}

// mismatch says why the record does not count. It never quotes a value.
func (want Version) mismatch(revision int, r *Record) string {
	chart := r.Chart.Metadata
	switch {
	case want.Revision != 0 && revision != want.Revision:
		return fmt.Sprintf("not revision %d", want.Revision)
	case revision <= want.NewerThan:
		return fmt.Sprintf("not newer than revision %d", want.NewerThan)
	case !Satisfies(chart.Version, want.Chart):
		return "not chart version " + want.Chart
	case !Satisfies(chart.AppVersion, want.App):
		return fmt.Sprintf("has app version %q, not %s", chart.AppVersion, want.App)
	}
	if path := missing(want.Values, r.Config); path != "" {
		return "its value of " + path + " is not the one asked for"
	}
	return ""
}

// Satisfies reports whether a version is the one wanted, or in that range.
func Satisfies(version, wanted string) bool {
	if wanted == "" || version == wanted {
		return true
	}
	parsed, err := semver.NewVersion(version)
	constraint, rangeErr := semver.NewConstraint(wanted)
	if err != nil || rangeErr != nil {
		return false
	}
	// Semver ignores build metadata, but Rancher's charts differ by nothing else.
	if exact, err := semver.NewVersion(wanted); err == nil && exact.Metadata() != "" {
		return parsed.Equal(exact) && parsed.Metadata() == exact.Metadata()
	}
	return constraint.Check(parsed)
}

// missing returns the path of the first wanted value that got lacks, or "".
func missing(want, got map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		inner, isMap := want[key].(map[string]any)
		if !isMap {
			if !SameValue(want[key], got[key]) {
				return key
			}
			continue
		}
		gotInner, _ := got[key].(map[string]any)
		if path := missing(inner, gotInner); path != "" {
			return key + "." + path
		}
	}
	return ""
}

// SameValue takes 3 and "3" for the same: templating and --set both blur the difference.
func SameValue(a, b any) bool {
	switch a := a.(type) {
	case nil:
		return b == nil
	case map[string]any:
		other, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, other, SameValue)
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, SameValue)
	}
	x, isNumber := a.(json.Number)
	if y, ok := b.(json.Number); ok && isNumber && strings.ContainsAny(string(x+y), ".eE") {
		first, _ := x.Float64() // both are valid JSON numbers
		second, _ := y.Float64()
		return first == second
	}
	_, aBool := a.(bool)
	_, bBool := b.(bool)
	return b != nil &&
		(fmt.Sprint(a) == fmt.Sprint(b) || ((aBool || bBool) && strings.EqualFold(fmt.Sprint(a), fmt.Sprint(b))))
}

// MergeValues lays more over values, as Helm does with one values file after another.
func MergeValues(values, more map[string]any) {
	for key, value := range more {
		before, wasDict := values[key].(map[string]any)
		if dict, isDict := value.(map[string]any); isDict && wasDict {
			MergeValues(before, dict)
		} else {
			values[key] = value
		}
	}
}
