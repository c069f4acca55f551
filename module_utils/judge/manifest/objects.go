package manifest

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"settled.k8s/module_utils/text/textfile"
)

// Objects returns the whole objects of a rendered manifest, read as Helm reads them when it applies.
// Its errors never quote the manifest.
func Objects(rendered string) ([]*unstructured.Unstructured, error) {
	if err := checkYAML([]byte(rendered)); err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(rendered))
	for number := 1; ; number++ {
		var document runtime.RawExtension
		var fields map[string]any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil || (document.Raw != nil && json.Unmarshal(document.Raw, &fields) != nil) {
			return nil, fmt.Errorf("document %d is not a YAML object", number)
		}
		objects = appendObjects(objects, fields)
	}
}

// Whole is Parse for a caller that needs all of each object.
func Whole(data []byte) ([]*unstructured.Unstructured, error) {
	var all []map[string]any
	_, err := parse(data, &collector{strict: true, each: func(fields map[string]any) { all = append(all, fields) }})
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(all))
	for i, fields := range all {
		// By way of JSON, numbers get the types that they have in a server's answer.
		objects[i] = &unstructured.Unstructured{}
		text, err := json.Marshal(fields)
		if err != nil || json.Unmarshal(text, &objects[i].Object) != nil {
			return nil, fmt.Errorf("object %d has a value that JSON cannot hold", i+1)
		}
	}
	return objects, nil
}

// FieldsFrom is From for a caller that needs all of each object that has a name.
func FieldsFrom(definition any, deleted bool) (all []map[string]any, err error) {
	c := &collector{strict: true, deleted: deleted, each: func(fields map[string]any) { all = append(all, fields) }}
	entries, isList := definition.([]any)
	if !isList {
		entries = []any{definition}
	}
	for _, entry := range entries {
		if text, isText := entry.(string); isText {
			data, _ := textfile.Decode([]byte(text)) // From has refused what this would
			_, err = parse(data, c)
		} else {
			err = c.addDefinition(entry)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func appendObjects(objects []*unstructured.Unstructured, fields map[string]any) []*unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: fields}
	if list, isList := strings.CutSuffix(o.GetKind(), "List"); isList && o.GetName() == "" {
		items, _ := inheritKind(fields["items"], list, fields["apiVersion"]).([]any)
		for _, item := range items {
			inner, _ := item.(map[string]any)
			objects = appendObjects(objects, inner)
		}
		return objects
	}
	if o.GetKind() == "" || o.GetName()+o.GetGenerateName() == "" {
		return objects
	}
	return append(objects, o)
}
