// Package saved serves the objects of a file as if they were a cluster, so that rules can be tried without one.
package saved

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Cluster is a wait.Source for one look. A kind that the file lacks is refused, as it may well exist: rules then
// do without it.
type Cluster struct {
	resources []object.Resource
	objects   map[schema.GroupVersionResource][]object.Object
	// now is the file's own time, so that its answer does not depend on the day on which it is read.
	now time.Time
}

var errNotSaved = errors.New("it is not in the file")

// Matching returns the objects that pass a test, kind by kind.
func (c *Cluster) Matching(passes func(object.Resource, object.Object) bool) (refs []object.Ref) {
	for _, resource := range c.resources {
		for _, o := range c.objects[resource.GroupVersionResource()] {
			if passes(resource, o) {
				refs = append(refs, resource.Ref(o.GetNamespace(), o.GetName()))
			}
		}
	}
	return refs
}

// List implements wait.Source.
func (c *Cluster) List(_ context.Context, q object.Query) (*metainternalversion.List, error) {
	objects, isSaved := c.objects[q.GroupVersionResource()]
	if !isSaved {
		return nil, apierrors.NewForbidden(q.GroupVersionResource().GroupResource(), q.Name, errNotSaved)
	}
	selector, _ := labels.Parse(q.Selector) // the hub has parsed it
	list := &metainternalversion.List{}
	for _, o := range objects {
		placed := q.Namespace == "" || q.Namespace == o.GetNamespace()
		if placed && (q.Name == "" || q.Name == o.GetName()) && selector.Matches(labels.Set(o.GetLabels())) &&
			concerns(o, q.Fields) {
			list.Items = append(list.Items, o.DeepCopyObject())
		}
	}
	return list, nil
}

// concerns applies a field selector to an event's subject. Rules select nothing else by its fields.
func concerns(o object.Object, selector string) bool {
	event, isEvent := o.(*corev1.Event)
	parsed, err := fields.ParseSelector(selector)
	if !isEvent || err != nil {
		return true
	}
	name, selected := parsed.RequiresExactMatch("involvedObject.name")
	return !selected || name == event.InvolvedObject.Name
}

// Get implements wait.Source.
func (c *Cluster) Get(ctx context.Context, q object.Query) (object.Object, error) {
	if list, err := c.List(ctx, q); err == nil && len(list.Items) > 0 {
		found, _ := list.Items[0].(object.Object) // the file holds nothing else
		return found, nil
	}
	return nil, apierrors.NewForbidden(q.GroupVersionResource().GroupResource(), q.Name, errNotSaved)
}

// Watch implements wait.Source. Nothing ever changes.
func (c *Cluster) Watch(context.Context, object.Query, string) (watch.Interface, error) {
	return watch.NewFake(), nil
}

// Resolve implements wait.Source.
func (c *Cluster) Resolve(_ context.Context, kind object.Kind) (object.Resource, error) {
	at := slices.IndexFunc(c.resources, func(r object.Resource) bool { return apis.Means(kind, r) })
	if at < 0 {
		return object.Resource{}, reason.UnknownKind.Errorf("the file has no kind %q", kind.Name)
	}
	return c.resources[at], nil
}

// Served returns the file's resources of a group.
func (c *Cluster) Served(_ context.Context, group string) ([]object.Resource, []schema.GroupVersion, error) {
	return slices.DeleteFunc(slices.Clone(c.resources), func(r object.Resource) bool { return r.Group != group }), nil, nil
}

// Log implements wait.Source.
func (c *Cluster) Log(context.Context, object.Ref, *corev1.PodLogOptions) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("")), nil
}

// Serving implements wait.Source.
func (c *Cluster) Serving(context.Context) bool { return true }

// ServerTime implements wait.Source.
func (c *Cluster) ServerTime() time.Time { return cmp.Or(c.now, time.Now()) }

// Rewind sets the clock to the file's last event, for finding causes. An event stops counting as one when it has not
// recurred for a while, and the events may have been saved before the objects.
func (c *Cluster) Rewind() {
	var last time.Time
	saved := object.ReadResult{Items: c.objects[object.Events.GroupVersionResource()]}
	for _, event := range object.Items[*corev1.Event](saved) {
		if at := verdict.LastSeen(event); at.After(last) {
			last = at
		}
	}
	c.now = cmp.Or(last, c.now)
}

// Address implements wait.Source.
func (c *Cluster) Address() string { return "the file" }

// Proxy implements wait.Source.
func (c *Cluster) Proxy(context.Context, object.ProxyRequest) (object.ProxyResponse, error) {
	return object.ProxyResponse{}, ErrNoProxy
}

// ErrNoProxy is the answer to the option http.
var ErrNoProxy = reason.InvalidArguments.Errorf("http needs a cluster: the objects of a file cannot answer a request")
