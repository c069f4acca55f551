package artifacts

import (
	"fmt"
	"slices"
	"strings"

	"settled.k8s/module_utils/text/phrase"
)

var (
	// included keys hold what include has asked for, which a result has unmasked.
	included = strings.Fields("resources release_values manifest notes hooks diff")
	// Playbooks compare these, so they are no more masked here than in the result.
	verbatim = strings.Fields("kind api_version namespace name pod pods container object state reason")
)

// addResult writes result.json and report.txt. It comes last, since the report says what was left out.
func (b *builder) addResult() {
	result, _ := b.scrubResult(b.Result).(map[string]any)
	text := indented(result)
	for _, list := range []string{"logs", "targets", "releases"} {
		items, _ := result[list].([]any)
		kept := len(items)
		if len(text) <= maxResultBytes || kept == 0 {
			continue
		}
		slices.SortStableFunc(items, func(a, b any) int { return readiness(a) - readiness(b) })
		for len(text) > maxResultBytes && kept > 0 {
			kept /= 2
			result[list] = items[:kept]
			text = indented(result)
		}
		const message = "%d of the %s from %s, which is full at %d MiB"
		b.leaveOut(message, len(items)-kept, list, resultFile, maxResultBytes>>20)
	}
	b.files[resultFile] = text

	var report strings.Builder
	lines, _ := result["report"].([]any)
	for _, line := range lines {
		fmt.Fprintln(&report, line)
	}
	fmt.Fprintf(&report, "\n%s\n", result["msg"])
	warnings, _ := result["warnings"].([]any)
	for _, warning := range warnings {
		fmt.Fprintln(&report, "\nWarning:", warning)
	}
	for _, what := range b.task.LeftOut {
		fmt.Fprintf(&report, "\nLeft out of this folder: %s.\n", what)
	}
	b.files[reportFile] = report.String()
}

func readiness(target any) int {
	if fields, _ := target.(map[string]any); fields["state"] == "ready" {
		return 1
	}
	return 0
}

// scrubResult masks once more what the result has masked already, since the objects may have shown more secrets.
func (b *builder) scrubResult(value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked := map[string]any{}
		for key, item := range value {
			if slices.Contains(verbatim, key) {
				masked[key] = item
			} else if !slices.Contains(included, key) {
				masked[key] = b.scrubResult(item)
			}
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = b.scrubResult(item)
		}
		return masked
	case string:
		return b.scrub(value)
	}
	return value
}

// label names the first release or target that is not ready, and the reason.
func label(result map[string]any) string {
	code, _ := result["reason"].(string)
	for _, target := range slices.Concat(dicts(result["releases"]), dicts(result["targets"])) {
		if target["state"] != "ready" {
			kind, _ := target["kind"].(string)
			name, _ := target["name"].(string)
			return phrase.Join("-", kind, fitName(name, 40), code)
		}
	}
	return code
}
