// Package datarule turns rules that are written as YAML with CEL into rules. The built-in ones and the
// users' have one format: Flux's healthCheckExprs, with a few more keys.
package datarule

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// Limits on the user's rules.
const (
	MaxBytes = 1 << 20
	MaxRules = 1000
)

// The keys that hold tests, in the order in which they are asked.
const (
	paused           = "paused"
	inProgress       = "inProgress"
	failed           = "failed"
	stalled          = "stalled"
	awaitingApproval = "awaitingApproval"
	degraded         = "degraded"
	current          = "current"
)

// The keys that hold links.
const sources, products = "sources", "products"

// routine is a test that decides no verdict. It says that the object is only having a periodic look.
const routine = "routine"

var (
	tests = []string{paused, inProgress, failed, stalled, awaitingApproval, degraded, current}
	lists = []string{"kinds", sources, products}
	keys  = slices.Concat(tests, lists, []string{
		"apiVersion", "kind", "source", "description", "owned", "checkGeneration", "task", routine, "message", "warning",
	})
)

// Spec is a rule as it is written.
type Spec struct {
	// Kinds are those that it judges. One without a kind stands for its whole group.
	Kinds []schema.GroupKind
	// Source points to the API types or docs that it follows, and Description says when it is ready.
	Source, Description string
	// OwnsNothing is set if no workloads need to be looked for.
	OwnsNothing bool
	// IsTask is set if its pods come and go by themselves, so that they are no workloads.
	IsTask bool

	// ownGeneration is set if status.observedGeneration is left to the expressions. Some operators record it only
	// with a success, so that waiting for it would hide every error.
	ownGeneration bool
	expressions   map[string]string
	// links has the entries under sources and products. It is nil if the rule has neither key.
	links map[string][]map[string]string
}

// Expressions returns the text of all that Compile and CompileLinks would compile.
func (s Spec) Expressions() (all []string) {
	add := func(words map[string]string, compilers map[string]compiler) {
		for key := range compilers {
			if words[key] != "" {
				all = append(all, words[key])
			}
		}
	}
	add(s.expressions, ruleExpressions())
	for _, words := range slices.Concat(s.links[sources], s.links[products]) {
		add(words, linkExpressions)
	}
	return all
}

var errNoList = errors.New("expected a list of rules, each with apiVersion, kind and current")

// Parse reads YAML in which each document is a list of rules, or one rule.
func Parse(data []byte) ([]Spec, error) {
	all, empty := []any{}, true
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.SetStrict(true)
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if document == nil {
			continue
		}
		entries, isList := document.([]any)
		if one := withStringKeys(document); one[current] != nil || one[sources] != nil || one[products] != nil {
			entries = []any{document}
		} else if !isList {
			return nil, errNoList
		}
		for _, entry := range entries {
			all = append(all, withStringKeys(entry))
		}
		empty = false
	}
	if empty {
		return nil, errNoList
	}
	return From(all)
}

// withStringKeys is empty for what is no mapping.
func withStringKeys(mapping any) map[string]any {
	if fields, decoded := mapping.(map[string]any); decoded {
		return fields
	}
	fields := map[string]any{}
	decoded, _ := mapping.(map[any]any)
	for key, value := range decoded {
		fields[fmt.Sprint(key)] = value
	}
	return fields
}

// From reads a list of rules that has been decoded.
func From(list any) ([]Spec, error) {
	entries, isList := list.([]any)
	switch {
	case !isList:
		return nil, errNoList
	case len(entries) > MaxRules:
		return nil, fmt.Errorf("more than the limit of %d rules", MaxRules)
	}
	specs := make([]Spec, len(entries))
	for i, entry := range entries {
		fields, _ := entry.(map[string]any)
		if err := specs[i].read(fields); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return specs, nil
}

// readWords returns the values of a mapping as text, but for the lists.
func readWords(fields map[string]any, allowed []string) (map[string]string, error) {
	words := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(allowed, key) {
			return nil, fmt.Errorf("unknown key %s%s", redact.Quote(key), phrase.Suggest(key, allowed))
		}
		switch value := fields[key].(type) {
		case nil:
		case string, bool:
			words[key] = strings.TrimSpace(fmt.Sprint(value))
		default:
			if !slices.Contains(lists, key) {
				return nil, fmt.Errorf("%s: expected text; put an expression in quotes", key)
			}
		}
	}
	return words, nil
}

func (s *Spec) read(fields map[string]any) error {
	words, err := readWords(fields, keys)
	if err == nil {
		s.links, err = readLinks(fields)
	}
	if err != nil {
		return err
	}
	// A rule that has only links leaves the judging as it is.
	tested := slices.ContainsFunc(tests, func(key string) bool { return words[key] != "" })
	if words["apiVersion"] == "" || (words[current] == "" && (tested || s.links == nil)) {
		return errors.New("apiVersion and current are required")
	}
	_, group, _, _ := object.Kind{APIVersion: words["apiVersion"]}.Parts()
	kinds, _ := fields["kinds"].([]any)
	if words["kind"] != "" || fields["kinds"] == nil {
		kinds = append(kinds, words["kind"])
	}
	if len(kinds) == 0 {
		return errors.New("kinds: expected a list of kinds")
	}
	for _, kind := range kinds {
		// A rule that matches nothing would be passed over in silence.
		if kind != "" && validation.IsDNS1035Label(strings.ToLower(fmt.Sprint(kind))) != nil {
			return fmt.Errorf("kind: %s cannot be the name of a kind", redact.Quote(fmt.Sprint(kind)))
		}
		s.Kinds = append(s.Kinds, schema.GroupKind{Group: group, Kind: fmt.Sprint(kind)})
	}
	s.Source, s.Description, s.expressions = words["source"], words["description"], words
	s.OwnsNothing, s.IsTask = strings.EqualFold(words["owned"], "false"), strings.EqualFold(words["task"], "true")
	s.ownGeneration = strings.EqualFold(words["checkGeneration"], "false")
	return nil
}
