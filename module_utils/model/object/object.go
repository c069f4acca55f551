// Package object is the vocabulary that rules and observers share: kinds, queries and what they return.
package object

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object: typed where a rule knows the kind, else unstructured or only metadata.
type Object interface {
	runtime.Object
	metav1.Object
}

// Packed is an object that is held in a form of its own, to save memory.
type Packed interface {
	// Unpack returns it as the API's type.
	Unpack() Object
}

// Resource is a kind as a server serves it.
type Resource struct {
	Group, Version, Plural, Kind string
	Namespaced                   bool
	// HasStatus is set for a resource with a status subresource, which promises a controller.
	HasStatus bool
}

// APIVersion returns group/version as a manifest writes it.
func (r Resource) APIVersion() string {
	return schema.GroupVersion{Group: r.Group, Version: r.Version}.String()
}

// GroupKind identifies the resource across versions.
func (r Resource) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// String names the resource as RBAC does: deployments.apps.
func (r Resource) String() string {
	return schema.GroupResource{Group: r.Group, Resource: r.Plural}.String()
}

// Ref names one object.
type Ref struct {
	Kind, APIVersion, Namespace, Name string
}

// Ref names the object of this resource in namespace.
func (r Resource) Ref(namespace, name string) Ref {
	if !r.Namespaced {
		namespace = ""
	}
	return Ref{Kind: r.Kind, APIVersion: r.APIVersion(), Namespace: namespace, Name: name}
}

// Short reads "deployment/web".
func (r Ref) Short() string {
	if r.Name == "" {
		return strings.ToLower(r.Kind)
	}
	return strings.ToLower(r.Kind) + "/" + r.Name
}

// String reads "deployment/web in shop".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Short()
	}
	return r.Short() + " in " + r.Namespace
}

// LastWrite returns when the server last recorded a write to o that counts, to the second.
// It reports false for an object that carries no such records.
func LastWrite(o Object, counts func(subresource string) bool) (time.Time, bool) {
	last := o.GetCreationTimestamp().Time
	for _, entry := range o.GetManagedFields() {
		if entry.Time != nil && entry.Time.After(last) && counts(entry.Subresource) {
			last = entry.Time.Time
		}
	}
	return last, len(o.GetManagedFields()) > 0
}

// writeOnce are the values of the label managed-by that name nothing which would take a change back by itself.
var writeOnce = []string{"", "ansible", "kubectl", "kustomize"}

// Managed reports whether o has an owner, or the marks of Helm, Argo CD or Flux.
func Managed(o Object) bool {
	labels, annotations := o.GetLabels(), o.GetAnnotations()
	manager := strings.ToLower(labels["app.kubernetes.io/managed-by"])
	return len(o.GetOwnerReferences()) > 0 || !slices.Contains(writeOnce, manager) ||
		labels["kustomize.toolkit.fluxcd.io/name"] != "" || annotations["argocd.argoproj.io/tracking-id"] != ""
}

// DataOnly stands for the subresource of a write to a ConfigMap or a Secret whose manager has nothing but data.
const DataOnly = "data"

// AnyWrite counts every write for LastWrite.
func AnyWrite(string) bool { return true }

// SpecWrite counts every write but those to the status, or to the metadata alone.
func SpecWrite(subresource string) bool { return subresource != "status" && subresource != "metadata" }

// StatusWrite counts the writes to the status.
func StatusWrite(subresource string) bool { return subresource == "status" }

// GroupVersionKind is the type of the resource's objects.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupKind().WithVersion(r.Version)
}

// GroupVersionResource is the resource as a client names it.
func (r Resource) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural}
}

// Fields returns o as nested maps, which the caller must not change.
func Fields(o Object) map[string]any {
	if loose, ok := o.(*unstructured.Unstructured); ok {
		return loose.Object
	}
	if packed, ok := o.(Packed); ok {
		o = packed.Unpack()
	}
	// The conversion fails only for types that JSON cannot hold, and API types are none.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	return fields
}

// StatusFields returns the status of o as nested maps. It spares the conversion of a typed object's spec.
func StatusFields(o Object) map[string]any {
	if typed := reflect.ValueOf(o).Elem().FieldByName("Status"); typed.Kind() == reflect.Struct {
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed.Addr().Interface()) // as in Fields
		return fields
	}
	fields, _ := Fields(o)["status"].(map[string]any)
	return fields
}

// Text returns the string at a path of o, or "" if there is none.
func Text(o Object, path ...string) string {
	text, _, _ := unstructured.NestedString(Fields(o), path...)
	return text
}

// Maps returns the items of the list at a path of o that are maps.
func Maps(o Object, path ...string) (all []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(Fields(o), path...)
	items, _ := value.([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			all = append(all, fields)
		}
	}
	return all
}

// Child returns a field of a value within an object, or nil if that is no map.
func Child(value any, key string) any {
	fields, _ := value.(map[string]any)
	return fields[key]
}

// Decode fills a struct from o. It fails if a field has another type.
func Decode(o Object, into any) error {
	data, _ := json.Marshal(Fields(o)) // it came from JSON
	return json.Unmarshal(data, into)
}
