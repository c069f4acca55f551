// Package jsonlimit bounds the documents that are parsed.
package jsonlimit

import "fmt"

// Limits on the shape of a JSON or YAML document. The deepest CRD schemas in use nest about 50 levels.
const (
	MaxDepth  = 200
	MaxValues = 1_000_000
)

// Check refuses JSON that nests too deeply or holds too many values, before memory is spent on it.
func Check(data []byte) error {
	depth, values, quoted := 0, 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			values++
		case c == '}' || c == ']':
			depth--
		case c == ',':
			values++
		}
		if depth > MaxDepth {
			return fmt.Errorf("nests deeper than the limit of %d levels", MaxDepth)
		}
		if values > MaxValues {
			return fmt.Errorf("holds more than the limit of %d values", MaxValues)
		}
	}
	return nil
}
