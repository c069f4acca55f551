package helm

import (
	"encoding/json"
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
func (s fieldSet) whole() bool { return s != nil && len(s) == 0 }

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

// managedFields returns the fields of all managers, and of all but Helm. Both are nil if Helm's are not tracked,
// as on a server before 1.18.
func managedFields(live *unstructured.Unstructured) (all, theirs fieldSet) {
	entries := live.GetManagedFields()
	if !slices.ContainsFunc(entries, isHelm) {
		return nil, nil
	}
	all, theirs = fieldSet{}, fieldSet{}
	for _, entry := range entries {
		all.add(fieldsOf(entry))
		if !isHelm(entry) {
			theirs.add(fieldsOf(entry))
		}
	}
	return all, theirs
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
