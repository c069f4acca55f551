package saved

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// New returns the cluster of these objects, whatever their order. One that lacks its namespace is put in namespace.
func New(objects []*unstructured.Unstructured, namespace string) (*Cluster, error) {
	c := &Cluster{objects: map[schema.GroupVersionResource][]object.Object{}}
	custom := customResources(objects)
	latest := map[object.Resource]map[object.Ref]*unstructured.Unstructured{}
	for _, o := range objects {
		asCoreEvent(o)
		resource := custom[o.GroupVersionKind().GroupKind()]
		if kind, known := apis.Known(spelling(o)); known {
			resource = kind.Resource
		}
		ref := resource.Ref(cmp.Or(o.GetNamespace(), namespace), o.GetName())
		o.SetNamespace(ref.Namespace)
		if latest[resource] == nil {
			latest[resource], c.resources = map[object.Ref]*unstructured.Unstructured{}, append(c.resources, resource)
		}
		if latest[resource][ref] = newer(latest[resource][ref], o); latest[resource][ref] == nil {
			return nil, fmt.Errorf("%s is there twice, and no resourceVersion says which is newer; keep one", ref)
		}
	}
	c.now = savedAt(objects)
	slices.SortFunc(c.resources, func(a, b object.Resource) int { return cmp.Compare(a.String(), b.String()) })
	for _, resource := range c.resources {
		byName := func(a, b object.Ref) int { return cmp.Compare(a.String(), b.String()) }
		for _, ref := range slices.SortedFunc(maps.Keys(latest[resource]), byName) {
			decoded, err := decode(resource, latest[resource][ref])
			if err != nil {
				return nil, fmt.Errorf("%s %w", ref, err)
			}
			c.objects[resource.GroupVersionResource()] = append(c.objects[resource.GroupVersionResource()], decoded)
		}
	}
	return c, nil
}

func spelling(o *unstructured.Unstructured) object.Kind {
	return object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()}
}

// newer chooses between two saved states of one object, of which the first may be nil. It is nil if it cannot tell.
func newer(a, b *unstructured.Unstructured) *unstructured.Unstructured {
	if a == nil || reflect.DeepEqual(a, b) {
		return b
	}
	first, errFirst := strconv.ParseUint(a.GetResourceVersion(), 10, 64)
	second, errSecond := strconv.ParseUint(b.GetResourceVersion(), 10, 64)
	switch {
	case errFirst != nil || errSecond != nil:
		return nil
	case first > second:
		return a
	}
	return b
}

// customResources stands in for discovery. It goes by a kind's CRD, or without one by all the objects of the kind.
func customResources(objects []*unstructured.Unstructured) map[schema.GroupKind]object.Resource {
	resources := map[schema.GroupKind]object.Resource{}
	for _, o := range objects {
		kind := o.GroupVersionKind()
		guess, _ := meta.UnsafeGuessKindToResource(kind)
		r := resources[kind.GroupKind()]
		resources[kind.GroupKind()] = object.Resource{
			Group: kind.Group, Version: max(r.Version, kind.Version), Plural: guess.Resource, Kind: kind.Kind,
			Namespaced: r.Namespaced || o.GetNamespace() != "", HasStatus: r.HasStatus || o.Object["status"] != nil,
		}
	}
	for _, crd := range objects {
		if crd.GetKind() != "CustomResourceDefinition" {
			continue
		}
		kind := schema.GroupKind{Group: object.Text(crd, "spec", "group"), Kind: object.Text(crd, "spec", "names", "kind")}
		if r, used := resources[kind]; used {
			r.Plural = cmp.Or(object.Text(crd, "spec", "names", "plural"), r.Plural)
			r.Namespaced, r.HasStatus = object.Text(crd, "spec", "scope") != "Cluster", servesStatus(crd, r.Version)
			resources[kind] = r
		}
	}
	return resources
}

func servesStatus(crd *unstructured.Unstructured, version string) bool {
	has := func(fields map[string]any, path ...string) bool {
		value, _, _ := unstructured.NestedFieldNoCopy(fields, append(path, "subresources", "status")...)
		return value != nil
	}
	inVersion := func(each map[string]any) bool { return each["name"] == version && has(each) }
	// apiextensions.k8s.io/v1beta1 may say it once for all versions.
	return has(crd.Object, "spec") || slices.ContainsFunc(object.Maps(crd, "spec", "versions"), inVersion)
}

// asCoreEvent rewrites an event of events.k8s.io as the core API serves it.
func asCoreEvent(o *unstructured.Unstructured) {
	if o.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "events.k8s.io", Kind: object.Events.Kind}) {
		return
	}
	o.SetAPIVersion(object.Events.APIVersion())
	for from, to := range map[string]string{
		"regarding": "involvedObject", "note": "message", "deprecatedCount": "count",
		"deprecatedLastTimestamp": "lastTimestamp",
	} {
		o.Object[to] = o.Object[from]
	}
}

// decode gives an object the Go type that its rule reads, and what the API server would have seen to.
func decode(resource object.Resource, o *unstructured.Unstructured) (object.Object, error) {
	// Without a generation, a workload that no controller has seen would count as observed.
	if apis.Of(resource).RunsPods && blank(o.Object["status"]) {
		o.SetGeneration(max(1, o.GetGeneration()))
	}
	if !apis.Scheme.Recognizes(resource.GroupVersionKind()) {
		return o, nil
	}
	empty, _ := apis.Scheme.New(resource.GroupVersionKind()) // it is recognised
	typed, _ := empty.(object.Object)
	// The converter's error may quote a value, which may be a Secret's.
	if runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) != nil {
		if mistyped, named := errors.AsType[*json.UnmarshalTypeError](object.Decode(o, typed)); named {
			return nil, fmt.Errorf("has a field of the wrong type: %s", mistyped.Field)
		}
		return nil, errors.New("has a field of the wrong type, or a malformed time, quantity or base64 value")
	}
	if rc, is := typed.(*corev1.ReplicationController); is && rc.Spec.Template == nil {
		return nil, errors.New("has no spec.template; save the whole object, with kubectl get -o yaml")
	}
	return typed, nil
}

// blank reports whether a status is missing, or has only the zeros that a dry run prints.
func blank(status any) bool {
	fields, _ := status.(map[string]any)
	for _, value := range fields {
		if value != nil && value != int64(0) {
			return false
		}
	}
	return true
}
