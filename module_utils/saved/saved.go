// Package saved serves the objects of a file as if they were a cluster, so that rules can be tried without one.
package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
)

// Cluster is a wait.Source for one look. A kind that the file lacks is refused, as it may well exist: rules then
// do without it.
type Cluster struct {
	resources []object.Resource
	objects   map[object.Resource][]object.Object
}

var errNotSaved = errors.New("it is not in the file")

// New returns the cluster of these objects. One of Kubernetes' own that lacks its namespace is put in namespace.
func New(objects []*unstructured.Unstructured, namespace string) (*Cluster, error) {
	c := &Cluster{objects: map[object.Resource][]object.Object{}}
	for _, o := range objects {
		resource := c.resourceOf(o)
		if resource.Namespaced {
			o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
		}
		decoded, err := decode(resource, o)
		if err != nil {
			return nil, err
		}
		if c.objects[resource] == nil {
			c.resources = append(c.resources, resource)
		}
		c.objects[resource] = append(c.objects[resource], decoded)
	}
	return c, nil
}

func (c *Cluster) resourceOf(o *unstructured.Unstructured) object.Resource {
	spelling := object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()}
	if kind, known := registry.Known(spelling); known {
		return kind.Resource
	}
	if earlier, err := c.Resolve(context.Background(), spelling); err == nil {
		return earlier
	}
	guess, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	return object.Resource{
		Group: guess.Group, Version: guess.Version, Plural: guess.Resource, Kind: o.GetKind(),
		Namespaced: o.GetNamespace() != "", HasStatus: o.Object["status"] != nil,
	}
}

// decode gives an object the Go type that its rule reads.
func decode(resource object.Resource, o *unstructured.Unstructured) (object.Object, error) {
	if !registry.Scheme.Recognizes(resource.GroupVersionKind()) {
		return o, nil
	}
	blank, _ := registry.Scheme.New(resource.GroupVersionKind()) // it is recognised
	// The converter's error may quote a value, which may be a Secret's.
	if runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, blank) != nil {
		return nil, fmt.Errorf("%s has a field of the wrong type", resource.Ref(o.GetNamespace(), o.GetName()))
	}
	typed, _ := blank.(object.Object)
	return typed, nil
}

// Roots returns the objects that no other in the file owns, but for events.
func (c *Cluster) Roots() []object.Ref {
	present := map[string]bool{}
	for resource, objects := range c.objects {
		for _, o := range objects {
			present[resource.Kind+"/"+o.GetName()] = true
		}
	}
	isPresent := func(owner metav1.OwnerReference) bool { return present[owner.Kind+"/"+owner.Name] }
	return c.Matching(func(resource object.Resource, o object.Object) bool {
		return resource.Kind != "Event" && !slices.ContainsFunc(o.GetOwnerReferences(), isPresent)
	})
}

// Matching returns the objects that pass a test, kind by kind.
func (c *Cluster) Matching(passes func(object.Resource, object.Object) bool) (refs []object.Ref) {
	for _, resource := range c.resources {
		for _, o := range c.objects[resource] {
			if passes(resource, o) {
				refs = append(refs, resource.Ref(o.GetNamespace(), o.GetName()))
			}
		}
	}
	return refs
}

// List implements wait.Source. Rules check an event's subject themselves, so field selectors are not applied.
func (c *Cluster) List(_ context.Context, q object.Query) (*metainternalversion.List, error) {
	objects, isSaved := c.objects[q.Resource]
	if !isSaved {
		return nil, apierrors.NewForbidden(q.GroupVersionResource().GroupResource(), q.Name, errNotSaved)
	}
	selector, _ := labels.Parse(q.Selector) // the hub has parsed it
	list := &metainternalversion.List{}
	for _, o := range objects {
		placed := q.Namespace == "" || q.Namespace == o.GetNamespace()
		if placed && (q.Name == "" || q.Name == o.GetName()) && selector.Matches(labels.Set(o.GetLabels())) {
			list.Items = append(list.Items, o.DeepCopyObject())
		}
	}
	return list, nil
}

// Get implements wait.Source. It is only tried for what List has refused.
func (c *Cluster) Get(_ context.Context, q object.Query) (object.Object, error) {
	return nil, apierrors.NewForbidden(q.GroupVersionResource().GroupResource(), q.Name, errNotSaved)
}

// Watch implements wait.Source. Nothing ever changes.
func (c *Cluster) Watch(context.Context, object.Query, string) (watch.Interface, error) {
	return watch.NewFake(), nil
}

// Resolve implements wait.Source.
func (c *Cluster) Resolve(_ context.Context, kind object.Kind) (object.Resource, error) {
	at := slices.IndexFunc(c.resources, func(r object.Resource) bool { return registry.Means(kind, r) })
	if at < 0 {
		return object.Resource{}, reason.UnknownKind.Errorf("the file has no kind %q", kind.Name)
	}
	return c.resources[at], nil
}

// Log implements wait.Source.
func (c *Cluster) Log(context.Context, object.Ref, *corev1.PodLogOptions) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("")), nil
}

// Serving implements wait.Source.
func (c *Cluster) Serving(context.Context) bool { return true }

// ServerTime implements wait.Source.
func (c *Cluster) ServerTime() time.Time { return time.Now() }

// Address implements wait.Source.
func (c *Cluster) Address() string { return "the file" }
