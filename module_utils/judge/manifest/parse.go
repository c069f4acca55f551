// Package manifest reads the objects that YAML, JSON or a registered result holds.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"

	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/lazy"
)

// Limits on one manifest. The largest operators' bundles have about 5 MiB and 200 objects.
const (
	MaxBytes   = 16 << 20
	MaxObjects = 20_000
)

// Parse reads a user's multi-document YAML or JSON.
func Parse(data []byte) ([]Item, error) { return parse(data, &collector{strict: true}) }

// ParseRendered reads the manifest of a Helm release. It accepts what Helm did.
func ParseRendered(manifest string) ([]Item, error) { return parse([]byte(manifest), &collector{}) }

// Documents returns the documents of a rendered manifest as they are. It stops at one that cannot be parsed,
// and returns none of a manifest that is past a limit.
func Documents(manifest string) []any {
	documents := []any{}
	if checkYAML([]byte(manifest)) != nil {
		return documents
	}
	for decoder := yaml.NewDecoder(strings.NewReader(manifest)); ; {
		var next document
		if decoder.Decode(&next) != nil {
			return documents
		}
		if next.value != nil {
			documents = append(documents, next.value)
		}
	}
}

func parse(data []byte, c *collector) ([]Item, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	if start := bytes.TrimSpace(data); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		if err := jsonlimit.Check(data); err != nil {
			return nil, err
		}
		// YAML takes neither JSON indented with tabs nor a stream of JSON objects.
		if documents, ok := jsonDocuments(data); ok {
			err := c.add(documents, "document", 0)
			return c.items, err
		}
	}
	if err := checkYAML(data); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for number := 1; ; number++ {
		var next document
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return c.items, nil
		} else if err != nil {
			err = fmt.Errorf("document %d: %s", number, quotedInput().ReplaceAllString(err.Error(), "$1"))
			if c.strict {
				err = withHint(err, data)
			}
			return nil, err
		}
		if c.strict && next.kinds > 1 {
			return nil, fmt.Errorf("document %d has more than one kind; is a --- line missing?", number)
		}
		if err := c.add(next.value, fmt.Sprintf("document %d", number), 0); err != nil {
			return nil, err
		}
	}
}

// Some of the parser's errors go on to quote the input, which may be a Secret.
var quotedInput = lazy.Regexp("(?s)(invalid map key|cannot decode|cannot unmarshal|unknown anchor|anchor ').*")

func jsonDocuments(data []byte) ([]any, bool) {
	var documents []any
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var next any
		if err := decoder.Decode(&next); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, next)
	}
}

func checkYAML(data []byte) error { return jsonlimit.CheckYAML(data, jsonlimit.MaxValues/2) }

// document is a YAML document with string keys, and the number of times that it says "kind".
type document struct {
	value any
	kinds counter
}

type counter int

func (c *counter) UnmarshalYAML(func(any) error) error {
	*c++
	return nil
}

func (d *document) UnmarshalYAML(unmarshal func(any) error) error {
	var value any
	if err := unmarshal(&value); err != nil {
		return err
	}
	if _, isMap := value.(map[any]any); isMap {
		var top struct{ Kind counter }
		if err := unmarshal(&top); err != nil {
			return err
		}
		d.kinds = top.Kind
	}
	var err error
	d.value, err = withStringKeys(value, 0)
	return err
}

func withStringKeys(value any, depth int) (any, error) {
	if depth > jsonlimit.MaxDepth {
		return nil, fmt.Errorf("nests deeper than the limit of %d levels", jsonlimit.MaxDepth)
	}
	var err error
	switch value := value.(type) {
	case map[any]any:
		converted := make(map[string]any, len(value))
		for key, item := range value {
			converted[fmt.Sprint(key)], err = withStringKeys(item, depth+1)
			if err != nil {
				return nil, err
			}
		}
		return converted, nil
	case []any:
		for i, item := range value {
			value[i], err = withStringKeys(item, depth+1)
			if err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}
