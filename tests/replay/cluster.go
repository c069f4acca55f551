package replay

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
)

// Cluster serves a history as an API server would: reads are consistent, and watches may lag.
type Cluster struct {
	History
	// Lag is how late the watches of each kind are.
	Lag map[string]time.Duration
	// Forbidden lists the kinds that may not be read.
	Forbidden []string
	// Kinds are those that discovery knows.
	Kinds []object.Resource
	// Logs has a log for each container name.
	Logs map[string]string

	began    time.Time
	mu       sync.Mutex
	requests []string
}

// Begin starts the history's clock.
func (c *Cluster) Begin() { c.began = time.Now() }

// Requests lists what has been asked, such as "watch pods".
func (c *Cluster) Requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

func (c *Cluster) admit(verb string, q object.Query) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = append(c.requests, verb+" "+q.Plural)
	if slices.Contains(c.Forbidden, q.Kind) {
		return apierrors.NewForbidden(schema.GroupResource{Resource: q.Plural}, q.Name, errors.New("not allowed"))
	}
	return nil
}

func matcher(q object.Query) func(Change) bool {
	selector, _ := labels.Parse(q.Selector) // the hub has parsed it
	byField := fields.ParseSelectorOrDie(q.Fields)
	return func(c Change) bool {
		o := c.Object
		if event, ok := o.(*corev1.Event); ok &&
			!byField.Matches(
				fields.Set{"involvedObject.name": event.InvolvedObject.Name, "involvedObject.kind": event.InvolvedObject.Kind},
			) {
			return false
		}
		return c.Kind == q.Kind && (q.Name == "" || q.Name == o.GetName()) &&
			(q.Namespace == "" || q.Namespace == o.GetNamespace()) && selector.Matches(labels.Set(o.GetLabels()))
	}
}

// served returns a change's object, whose resourceVersion is its place in the history.
func (c *Cluster) served(index int) object.Object {
	o, _ := c.Changes[index].Object.DeepCopyObject().(object.Object)
	o.SetResourceVersion(strconv.Itoa(index + 1))
	return o
}

// List implements wait.Source.
func (c *Cluster) List(_ context.Context, q object.Query) (*metainternalversion.List, error) {
	if err := c.admit("list", q); err != nil {
		return nil, err
	}
	latest, next, matches := map[string]int{}, 0, matcher(q)
	for ; next < len(c.Changes) && c.Changes[next].At <= time.Since(c.began); next++ {
		if change := c.Changes[next]; change.Kind == q.Kind {
			latest[change.Object.GetNamespace()+"/"+change.Object.GetName()] = next
		}
	}
	list := &metainternalversion.List{}
	list.ResourceVersion = strconv.Itoa(next)
	for _, index := range latest {
		if c.Changes[index].Type != watch.Deleted && matches(c.Changes[index]) {
			list.Items = append(list.Items, c.served(index))
		}
	}
	return list, nil
}

// Get implements wait.Source.
func (c *Cluster) Get(ctx context.Context, q object.Query) (object.Object, error) {
	list, err := c.List(ctx, q)
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: q.Plural}, q.Name)
	}
	o, _ := list.Items[0].(object.Object)
	return o, nil
}

// Watch implements wait.Source.
func (c *Cluster) Watch(ctx context.Context, q object.Query, resourceVersion string) (watch.Interface, error) {
	if err := c.admit("watch", q); err != nil {
		return nil, err
	}
	from, err := strconv.Atoi(resourceVersion)
	events, matches := make(chan watch.Event), matcher(q)
	go func() {
		for i := from; i < len(c.Changes); i++ {
			if !matches(c.Changes[i]) {
				continue
			}
			select {
			case <-time.After(c.Changes[i].At + c.Lag[q.Kind] - time.Since(c.began)):
			case <-ctx.Done():
				return
			}
			select {
			case events <- watch.Event{Type: c.Changes[i].Type, Object: c.served(i)}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return watch.NewProxyWatcher(events), err
}

// Resolve implements wait.Source.
func (c *Cluster) Resolve(_ context.Context, kind object.Kind) (object.Resource, error) {
	if i := slices.IndexFunc(c.Kinds, func(r object.Resource) bool { return registry.Means(kind, r) }); i >= 0 {
		return c.Kinds[i], nil
	}
	return object.Resource{}, reason.UnknownKind.Errorf("the server has no kind %q", kind.Name)
}

// Log implements wait.Source.
func (c *Cluster) Log(_ context.Context, _ object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(c.Logs[options.Container])), nil
}

// Serving implements wait.Source.
func (c *Cluster) Serving(context.Context) bool { return true }

// ServerTime implements wait.Source.
func (c *Cluster) ServerTime() time.Time { return c.Start.Add(time.Since(c.began)) }

// Address implements wait.Source.
func (c *Cluster) Address() string { return "the replay" }
