package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Cluster serves a history as an API server would: reads are consistent, and watches may lag.
type Cluster struct {
	History
	// Lag is how late the watches of each kind are.
	Lag map[string]time.Duration
	// Forbidden lists the kinds that may not be read, and the verbs that may not be used. "discover KIND" refuses its lookup.
	Forbidden []string
	// Unserved lists the API versions that the server lacks.
	Unserved []string
	// Kinds are those that discovery knows.
	Kinds []object.Resource
	// Logs has a log for each container name.
	Logs map[string]string
	// Compacted is set if no earlier version of an object can be read.
	Compacted bool
	// Watches says what a proxy does to them.
	Watches Watches
	// HoldsBack, if set, reports whether a proxy keeps an event from a watch. Both times count from the start.
	HoldsBack func(q object.Query, opened, at time.Duration) bool
	// Before, if set, may delay or fail each request. It is told how long the history has run.
	Before func(verb string, q object.Query, at time.Duration) (delay time.Duration, _ error)
	// Application answers the requests through the proxy. It is told how long the history has run.
	Application func(r object.ProxyRequest, at time.Duration) (delay time.Duration, _ object.ProxyResponse)
	// RoundTrip delays each read, and discovery until that has once been answered.
	RoundTrip time.Duration
	// Trouble befalls its reads and watches.
	Trouble Trouble

	began    time.Time
	mu       sync.Mutex
	requests []string
	sent     int
	asked    map[string]int
	troubles Troubles

	discovered atomic.Bool
}

// Watches is how a proxy treats watches.
type Watches int

// It passes them on, never answers them, answers and then sends nothing, or does that and closes them after 2 s.
const (
	Passed Watches = iota
	Unanswered
	Swallowed
	CutShort
)

// Begin starts the history's clock.
func (c *Cluster) Begin() { c.began, c.asked = time.Now(), map[string]int{} }

// Requests lists what has been asked, such as "watch pods".
func (c *Cluster) Requests() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// Sent counts the objects that reads have brought.
func (c *Cluster) Sent() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sent
}

func (c *Cluster) noteSent(objects int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent += objects
}

// Troubles counts the errors and the dropped watches so far.
func (c *Cluster) Troubles() Troubles {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.troubles
}

// admit takes a request to the server, and returns the luck of its answer.
func (c *Cluster) admit(ctx context.Context, verb string, q object.Query) (luck, error) {
	key := requestKey(verb, q)
	c.mu.Lock()
	c.requests = append(c.requests, verb+" "+q.Plural)
	c.asked[key]++
	l := c.Trouble.luckOf(key, c.asked[key])
	failure := l.failure()
	if failure != nil {
		c.troubles.Errors++
	}
	c.mu.Unlock()
	if err := cmp.Or(l.travel(ctx), pause(ctx, c.RoundTrip), failure); err != nil {
		return l, err
	}
	if c.Before != nil {
		delay, err := c.Before(verb, q, time.Since(c.began))
		if err := cmp.Or(pause(ctx, delay), err); err != nil {
			return l, err
		}
	}
	// A history without namespaces does not show that they are missing.
	unrecorded := q.Kind == "Namespace" && !slices.ContainsFunc(c.Changes, func(each Change) bool { return each.Kind == q.Kind })
	if unrecorded || slices.Contains(c.Forbidden, q.Kind) || slices.Contains(c.Forbidden, verb) {
		return l, apierrors.NewForbidden(schema.GroupResource{Resource: q.Plural}, q.Name, errors.New("not allowed"))
	}
	if slices.Contains(c.Unserved, q.APIVersion()) {
		return l, apierrors.NewNotFound(schema.GroupResource{}, "")
	}
	return l, nil
}

func matcher(q object.Query) func(Change) bool {
	selector, _ := labels.Parse(q.Selector) // the hub has parsed it
	byField := fields.ParseSelectorOrDie(q.Fields)
	return func(c Change) bool {
		o := c.Object
		if event, ok := o.(*corev1.Event); ok && !byField.Matches(fields.Set{
			"reason":              event.Reason,
			"involvedObject.name": event.InvolvedObject.Name, "involvedObject.kind": event.InvolvedObject.Kind, "type": event.Type,
		}) {
			return false
		}
		return c.Kind == q.Kind && (q.Name == "" || q.Name == o.GetName()) &&
			(q.Namespace == "" || q.Namespace == o.GetNamespace()) && selector.Matches(labels.Set(o.GetLabels()))
	}
}

// served returns a change's object, trimmed as the real client would. Its resourceVersion is its place in the history.
func (c *Cluster) served(index int, q object.Query) runtime.Object {
	o, _ := c.Changes[index].Object.DeepCopyObject().(object.Object)
	o.SetResourceVersion(strconv.Itoa(index + 1))
	return kube.Trim(o, q)
}

// List implements wait.Source.
func (c *Cluster) List(ctx context.Context, q object.Query) (*metainternalversion.List, error) {
	return c.read(ctx, "list", q)
}

func (c *Cluster) read(ctx context.Context, verb string, q object.Query) (*metainternalversion.List, error) {
	l, err := c.admit(ctx, verb, q)
	if err != nil {
		return nil, err
	}
	if q.At != "" && c.Compacted {
		return nil, apierrors.NewResourceExpired("too old resource version")
	}
	list := c.current(q)
	if q.AtMost > 0 && len(list.Items) > q.AtMost {
		c.noteSent(q.AtMost + 1)
		return nil, cmp.Or(l.travel(ctx), object.ErrTooMany)
	}
	c.noteSent(len(list.Items))
	return list, l.travel(ctx)
}

func (c *Cluster) current(q object.Query) *metainternalversion.List {
	latest, next, matches := map[string]int{}, 0, matcher(q)
	end := len(c.Changes)
	if at, err := strconv.Atoi(q.At); err == nil {
		end = min(at, end)
	}
	for ; next < end && c.Changes[next].At <= time.Since(c.began); next++ {
		if change := c.Changes[next]; change.Kind == q.Kind {
			latest[change.Object.GetNamespace()+"/"+change.Object.GetName()] = next
		}
	}
	list := &metainternalversion.List{}
	list.ResourceVersion = strconv.Itoa(next)
	for _, index := range latest {
		if c.Changes[index].Type != watch.Deleted && matches(c.Changes[index]) {
			list.Items = append(list.Items, c.served(index, q))
		}
	}
	return list
}

// Get implements wait.Source.
func (c *Cluster) Get(ctx context.Context, q object.Query) (object.Object, error) {
	list, err := c.read(ctx, "get", q)
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: q.Plural}, q.Name)
	}
	o, _ := list.Items[0].(object.Object)
	return o, nil
}

// Resolve implements wait.Source.
func (c *Cluster) Resolve(ctx context.Context, kind object.Kind) (object.Resource, error) {
	if c.RoundTrip > 0 && !c.discovered.Load() {
		defer c.discovered.Store(true)
		if err := pause(ctx, c.RoundTrip); err != nil {
			return object.Resource{}, err
		}
	}
	if slices.Contains(c.Forbidden, "discover "+kind.Name) {
		return object.Resource{}, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("not allowed"))
	}
	if i := slices.IndexFunc(c.Kinds, func(r object.Resource) bool { return apis.Means(kind, r) }); i >= 0 {
		return c.Kinds[i], nil
	}
	return object.Resource{}, reason.UnknownKind.Errorf("%w", object.NotServed{Message: fmt.Sprintf("the server has no kind %q", kind.Name)})
}

// Log implements wait.Source.
func (c *Cluster) Log(ctx context.Context, pod object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	if err := c.Trouble.luckOf(pod.Name+options.Container, 0).travel(ctx); err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(c.Logs[options.Container]))
	return io.NopCloser(strings.NewReader(strings.Join(lines[max(0, len(lines)-int(*options.TailLines)):], ""))), nil
}

// Proxy implements wait.Source.
func (c *Cluster) Proxy(ctx context.Context, r object.ProxyRequest) (object.ProxyResponse, error) {
	if _, err := c.admit(ctx, "proxy", object.Query{Resource: r.Resource, Namespace: r.Namespace, Name: r.Name}); err != nil {
		return object.ProxyResponse{}, err
	}
	delay, response := c.Application(r, time.Since(c.began))
	return response, pause(ctx, delay)
}

// Serving implements wait.Source.
func (c *Cluster) Serving(context.Context) bool { return true }

// ServerTime implements wait.Source.
func (c *Cluster) ServerTime() time.Time { return c.Start.Add(time.Since(c.began)) }

// Address implements wait.Source.
func (c *Cluster) Address() string { return "the replay" }
