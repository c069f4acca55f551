package jsonlimit

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"settled.k8s/module_utils/text/lazy"
)

// Limits on YAML, which takes about ten times the time and memory of JSON.
const (
	// MaxYAMLValues is for all the documents of a text together.
	MaxYAMLValues = 2_000_000
	// MaxAliasedBytes is for the text that aliases repeat.
	MaxAliasedBytes = 16 << 20
)

// CheckYAML refuses YAML that has more than perDocument lines and values in one document, or too many in all.
// It goes by the characters that can start a value, before any is built.
func CheckYAML(data []byte, perDocument int) error {
	total := 0
	for rest := data; len(rest) > 0; {
		end := len(rest)
		if at := separator().FindIndex(rest); at != nil {
			end = at[0] + len("\n---")
		}
		values := countValues(rest[:end])
		if values > perDocument {
			return fmt.Errorf("a document has more than the limit of %d lines and values", perDocument)
		}
		total, rest = total+values, rest[end:]
	}
	if total > MaxYAMLValues {
		return fmt.Errorf("its documents have more than the limit of %d lines and values", MaxYAMLValues)
	}
	return checkAliases(data, perDocument)
}

func countValues(document []byte) int {
	values := -bytes.Count(document, []byte("\r\n"))
	for _, mark := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "[", "{", "- ", "-\t", "? ", "?\t"} {
		values += bytes.Count(document, []byte(mark))
	}
	return values
}

var (
	separator = lazy.Regexp(`\n---[ \t\n\r]`)
	anchor    = lazy.Regexp(`&[\w-]`)
	alias     = lazy.Regexp(`\*[\w-]`)
)

// checkAliases measures what aliases stand for, without expanding them. The parser has a guard of its own,
// but that counts a long text as one value. What cannot be parsed is left for the caller's parser to describe.
func checkAliases(data []byte, maxValues int) error {
	if !anchor().Match(data) || !alias().Match(data) {
		return nil
	}
	m := measurer{anchors: map[*yaml.Node]extent{}}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		m.measure(&document)
		if m.aliased.bytes > MaxAliasedBytes || m.aliased.values > maxValues {
			return fmt.Errorf(
				"its aliases repeat more than the limit of %d MiB or %d values", MaxAliasedBytes>>20, maxValues,
			)
		}
	}
}

type extent struct{ values, bytes int }

func (e *extent) add(other extent) {
	const ceiling = 1 << 29 // past every limit, and safe to add to
	e.values, e.bytes = min(ceiling, e.values+other.values), min(ceiling, e.bytes+other.bytes)
}

type measurer struct {
	anchors map[*yaml.Node]extent
	aliased extent
}

func (m *measurer) measure(node *yaml.Node) extent {
	if node.Alias != nil {
		m.aliased.add(m.anchors[node.Alias])
		return m.anchors[node.Alias]
	}
	size := extent{1, len(node.Value)}
	for _, child := range node.Content {
		size.add(m.measure(child))
	}
	if node.Anchor != "" {
		m.anchors[node] = size
	}
	return size
}
