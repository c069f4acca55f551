package helm

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

// fieldSet is a tree of managed fields. "f:NAME" is a field, "k:{...}" an item of a list, and "." the node itself.
type fieldSet map[string]fieldSet

func (s fieldSet) field(name string) fieldSet { return s["f:"+name] }

func (s fieldSet) add(other fieldSet) {
	for key, below := range other {
		if s[key] == nil {
			s[key] = fieldSet{}
		}
		s[key].add(below)
	}
}

// whole reports whether the node is managed as one value.
func (s fieldSet) whole() bool { return len(s) == 0 }

func fieldsOf(entry metav1.ManagedFieldsEntry) (set fieldSet) {
	data, _ := json.Marshal(entry.FieldsV1) // the server wrote it
	_ = json.Unmarshal(data, &set)
	return set
}

// isHelm knows the command, and programs on Helm's SDK such as terraform-provider-helm that have marked the object.
func isHelm(entry metav1.ManagedFieldsEntry) bool {
	marks := fieldsOf(entry).field("metadata").field("annotations")
	return entry.Manager == fieldManager || (marks.field(nameAnnotation) != nil && strings.Contains(entry.Manager, "helm"))
}

// writtenByOthers returns the fields of all managers but Helm, or nil on a server that does not track them.
func writtenByOthers(live *unstructured.Unstructured) fieldSet {
	entries := live.GetManagedFields()
	if !slices.ContainsFunc(entries, isHelm) {
		return nil
	}
	theirs := fieldSet{}
	for _, entry := range entries {
		if !isHelm(entry) {
			theirs.add(fieldsOf(entry))
		}
	}
	return theirs
}

// clientSideManagers are those under which Helm has written to the object without server-side apply.
func clientSideManagers(live *unstructured.Unstructured) sets.Set[string] {
	managers := sets.New[string]()
	for _, entry := range live.GetManagedFields() {
		if entry.Operation == metav1.ManagedFieldsOperationUpdate && entry.Subresource == "" && isHelm(entry) {
			managers.Insert(entry.Manager)
		}
	}
	return managers
}

// differences stands in for managed fields: what is not as the manifest has it, others may have written.
// It does not look into lists, whose items the server fills with defaults.
func differences(live, manifest map[string]any) fieldSet {
	theirs := fieldSet{}
	for key, value := range live {
		inner, isMap := value.(map[string]any)
		listed, alsoMap := manifest[key].(map[string]any)
		_, isList := manifest[key].([]any)
		if isMap && alsoMap {
			if below := differences(inner, listed); len(below) > 0 {
				theirs["f:"+key] = below
			}
		} else if !isList && !reflect.DeepEqual(value, manifest[key]) {
			theirs["f:"+key] = fieldSet{}
		}
	}
	return theirs
}

// The maps of built-in kinds whose keys are the user's, and get no defaults.
var freeForm = []string{"data", "binaryData", "labels", "annotations", "nodeSelector", "parameters"}

// unlisted returns the keys of live's free-form maps that the manifest does not list. Managers cannot tell
// these from the manifest's own if another release wrote them, since every Helm has the same name.
func unlisted(live, manifest map[string]any, builtIn bool) fieldSet {
	others := fieldSet{}
	for key, value := range manifest {
		listed, _ := value.(map[string]any)
		inner, isMap := live[key].(map[string]any)
		if !isMap || listed == nil {
			continue
		}
		below := unlisted(inner, listed, builtIn)
		for name := range inner {
			if listed[name] == nil && onlyText(inner) && (!builtIn || slices.Contains(freeForm, key)) {
				below["f:"+name] = fieldSet{}
			}
		}
		if len(below) > 0 {
			others["f:"+key] = below
		}
	}
	return others
}

// guard edits two manifests so that the patch between them removes nothing that others have written.
type guard struct {
	builtIn bool
	// latest is set if the first manifest is the one that Helm itself would roll back from.
	latest bool
	kept   []string
}

func (g *guard) protect(from, to map[string]any, theirs fieldSet, path string) {
	for key, value := range from {
		written := theirs.field(key)
		if written == nil {
			continue
		}
		wanted, stays := to[key]
		inner, isMap := value.(map[string]any)
		items, isList := value.([]any)
		switch {
		// Half of a built-in structure, such as a probe, would not be valid.
		case isMap && !written.whole() && (stays || !g.builtIn || onlyText(inner)):
			if !stays {
				to[key] = map[string]any{}
			}
			if wantedMap, alsoMap := to[key].(map[string]any); alsoMap {
				g.protect(inner, wantedMap, written, path+key+".")
			}
		case isList && !written.whole() && g.builtIn:
			wantedItems, _ := wanted.([]any)
			from[key], to[key] = g.protectItems(items, wantedItems, written, path+key), append([]any{}, wantedItems...)
		case !stays:
			delete(from, key)
			g.kept = append(g.kept, path+key)
		case !g.latest:
			from[key] = wanted
		}
	}
}

// protectItems returns the items of from that the patch may change or remove.
func (g *guard) protectItems(from, to []any, theirs fieldSet, path string) []any {
	for element, written := range theirs {
		var key map[string]any
		encoded, isItem := strings.CutPrefix(element, "k:")
		if !isItem || json.Unmarshal([]byte(encoded), &key) != nil {
			continue
		}
		matches := func(item any) bool { return hasKey(item, key) }
		i, j := slices.IndexFunc(from, matches), slices.IndexFunc(to, matches)
		if i >= 0 && j >= 0 {
			fromItem, _ := from[i].(map[string]any) // hasKey has checked both
			toItem, _ := to[j].(map[string]any)
			g.protect(fromItem, toItem, written, path+encoded+".")
		} else if i >= 0 {
			from = slices.Delete(from, i, i+1)
			g.kept = append(g.kept, path+encoded)
		}
	}
	return from
}

// hasKey allows for a manifest that leaves a part of the key, such as a port's protocol, to its default.
func hasKey(item any, key map[string]any) bool {
	fields, _ := item.(map[string]any)
	found := false
	for name, want := range key {
		got, has := fields[name]
		if has && fmt.Sprint(got) != fmt.Sprint(want) {
			return false
		}
		found = found || has
	}
	return found
}

func onlyText(fields map[string]any) bool {
	for _, value := range fields {
		if _, isText := value.(string); !isText {
			return false
		}
	}
	return true
}
