package helm

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A change names at most this many fields.
const maxFields = 10

// mergePatch returns the paths at which after differs from the live object and, if there are any, a JSON merge patch
// that holds only for the version that was read.
func mergePatch(live *unstructured.Unstructured, after map[string]any) (data []byte, paths []string, _ error) {
	from, fromErr := json.Marshal(live.Object)
	to, toErr := json.Marshal(after)
	data, err := jsonpatch.CreateMergePatch(from, to)
	var change map[string]any
	if err := errors.Join(fromErr, toErr, err, json.Unmarshal(data, &change)); err != nil || len(change) == 0 {
		return nil, nil, err
	}
	paths = pathsOf(change, "")
	if err := unstructured.SetNestedField(change, live.GetResourceVersion(), "metadata", "resourceVersion"); err != nil {
		return nil, nil, err
	}
	data, err = json.Marshal(change)
	return data, paths, err
}

func pathsOf(change map[string]any, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(change)) {
		if inner := asMap(change[key]); len(inner) > 0 {
			paths = append(paths, pathsOf(inner, prefix+key+".")...)
		} else {
			paths = append(paths, prefix+key)
		}
	}
	return paths
}

// normalised returns a manifest's object as the server would store it, as far as a patch needs.
// In a patch, the null that an empty template leaves would wipe all that others have put there.
func normalised(o *unstructured.Unstructured) map[string]any {
	fields := o.DeepCopy().Object
	dropNulls(fields)
	if o.GetKind() != "Secret" || o.GetAPIVersion() != "v1" {
		return fields
	}
	plain, _, _ := unstructured.NestedMap(o.Object, "stringData")
	delete(fields, "stringData")
	for key, value := range plain {
		word, _ := value.(string) // the server takes nothing else, but for null
		_ = unstructured.SetNestedField(fields, base64.StdEncoding.EncodeToString([]byte(word)), "data", key)
	}
	return fields
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, inner any) bool { return inner == nil })
		for _, inner := range value {
			dropNulls(inner)
		}
	case []any:
		for _, inner := range value {
			dropNulls(inner)
		}
	}
}
