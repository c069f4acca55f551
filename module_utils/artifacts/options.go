package artifacts

import (
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

// naming options say which objects are meant, so they are kept as they are, like the names in the objects.
var naming = strings.Fields("kind api_version name namespace label_selectors field_selectors exclude")

// eachEntry visits the task's own options, and those of each of its targets or releases.
func eachEntry(options map[string]any, visit func(map[string]any)) {
	visit(options)
	for _, list := range []string{"targets", "releases"} {
		for _, entry := range dicts(options[list]) {
			visit(entry)
		}
	}
}

func dicts(list any) (all []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		if dict, isDict := item.(map[string]any); isDict {
			all = append(all, dict)
		}
	}
	return all
}

func (b *builder) learnOptions(options map[string]any) {
	b.readsSecrets = options["driver"] == nil && // a release's records are Secrets too, but no test is about them
		slices.ContainsFunc(b.History.Answers(), func(a history.Answer) bool { return a.Query.Resource == object.Secrets })
	eachEntry(options, func(entry map[string]any) {
		for _, fields := range dicts(entry["definition"]) {
			b.learnObject(fields)
		}
	})
}

// options returns a masked copy of a task's options, or of one entry's.
func (b *builder) options(options map[string]any) map[string]any {
	masked := maps.Clone(options)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch value := options[name]; {
		case value == nil || slices.Contains(naming, name):
		case name == "targets" || name == "releases":
			masked[name] = replacing(value, b.options)
		case name == "definition":
			masked[name] = replacing(value, b.object)
		case name == "release_values":
			masked[name] = b.all(value)
		case name == "expect":
			masked[name] = replacing(value, b.expectation)
		default:
			masked[name] = b.code(value)
		}
	}
	return masked
}

// replacing returns a list with each of its dicts replaced.
func replacing(list any, replace func(map[string]any) map[string]any) any {
	items, _ := list.([]any)
	items = slices.Clone(items)
	for i, item := range items {
		if dict, isDict := item.(map[string]any); isDict {
			items[i] = replace(dict)
		}
	}
	return items
}

// expectation hides a value that is expected of a secret field, which the cluster need not have anywhere.
func (b *builder) expectation(e map[string]any) map[string]any {
	path, _ := e["path"].(string)
	words := strings.FieldsFunc(path, func(c rune) bool { return strings.ContainsRune(`.[]{}()'"=@? `, c) })
	private := b.mayQuoteSecret(path) || slices.ContainsFunc(words, redact.IsSecretKey)
	masked := maps.Clone(e)
	for _, key := range []string{"equals", "matches"} {
		switch {
		case e[key] == nil:
		case !private:
			masked[key] = b.copy("", e[key], zone{})
		case key == "equals":
			masked[key] = b.all(e[key])
		default:
			masked[key] = "^(masked)$"
		}
	}
	return masked
}

// code masks an option that may be an expression, or hold some.
func (b *builder) code(value any) any {
	if text := indented(value); strings.ContainsAny(text, `'\`) && b.mayQuoteSecret(text) {
		return b.all(value)
	}
	return b.copy("", value, zone{})
}

// mayQuoteSecret reports whether a path or an expression may be about the data of a Secret.
func (b *builder) mayQuoteSecret(text string) bool {
	return strings.Contains(strings.ReplaceAll(strings.ToLower(text), "metadata", ""), "data") && b.readsSecrets
}
