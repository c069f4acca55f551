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

var (
	tests = []string{paused, inProgress, failed, stalled, awaitingApproval, degraded, current}
	texts = []string{"message", "warning"}
	keys  = slices.Concat(
		[]string{"apiVersion", "kind", "kinds", "source", "description", "owned", "checkGeneration"}, tests, texts,
	)
)

// Spec is a rule as it is written.
type Spec struct {
	// Kinds are those that it judges. One without a kind stands for its whole group.
	Kinds []schema.GroupKind
	// Source points to the API types or docs that it follows, and Description says when it is ready.
	Source, Description string
	// OwnsNothing is set if no workloads need to be looked for.
	OwnsNothing bool

	// ownGeneration is set if status.observedGeneration is left to the expressions. Some operators record it only
	// with a success, so that waiting for it would hide every error.
	ownGeneration bool
	expressions   map[string]string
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
		if one := withStringKeys(document); one[current] != nil {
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

func (s *Spec) read(fields map[string]any) error {
	words := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys, key) {
			return fmt.Errorf("unknown key %s%s", redact.Quote(key), phrase.Suggest(key, keys))
		}
		switch value := fields[key].(type) {
		case nil:
		case string, bool:
			words[key] = strings.TrimSpace(fmt.Sprint(value))
		default:
			if key != "kinds" {
				return fmt.Errorf("%s: expected text; put an expression in quotes", key)
			}
		}
	}
	if words["apiVersion"] == "" || words[current] == "" {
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
	s.OwnsNothing = strings.EqualFold(words["owned"], "false")
	s.ownGeneration = strings.EqualFold(words["checkGeneration"], "false")
	return nil
}
