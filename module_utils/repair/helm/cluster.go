package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/lazy"
)

const (
	// Under any other name, Helm 4's next upgrade would meet a conflict on each field that a rollback set.
	fieldManager = "helm"
	pollEvery    = time.Second
)

// Server is a connection to a cluster.
type Server interface {
	Reader
	Config() *rest.Config
	// Served returns the resources of a group, the preferred first, and its versions that do not answer.
	Served(ctx context.Context, group string) ([]object.Resource, []schema.GroupVersion, error)
}

// cluster reads and writes objects of any kind.
type cluster struct {
	client dynamic.Interface
	server Server
}

// address says where an object is served.
type address struct {
	object.Resource
	namespace, name string
}

func (a address) ref() object.Ref { return a.Ref(a.namespace, a.name) }

func (a address) isSecret() bool { return a.GroupKind() == object.Secrets.GroupKind() }

// builtIn reports whether the kind is of Kubernetes or OpenShift, and so has no operator.
func (a address) builtIn() bool { return builtInGroup(a.Group) }

func builtInGroup(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") || slices.Contains(openShiftGroups, group)
}

var openShiftGroups = []string{"apps.openshift.io", "build.openshift.io", "image.openshift.io", "route.openshift.io"}

// reference is as much of an object as locate needs.
func reference(apiVersion, kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name},
	}}
}

// locate finds a manifest's object, in the version given or, without one, in any that is served.
func (c *cluster) locate(
	ctx context.Context, o *unstructured.Unstructured, namespace, version string,
) (address, error) {
	kind := o.GroupVersionKind().GroupKind()
	served, err := persist(ctx, func(bool) (*object.Resource, error) { return c.discover(ctx, kind, version) })
	if err != nil {
		return address{}, err
	}
	if served == nil {
		return address{}, &meta.NoKindMatchError{GroupKind: kind}
	}
	a := address{name: o.GetName()}
	a.Resource = object.Resource{Group: kind.Group, Version: served.Version, Plural: served.Plural, Kind: kind.Kind}
	if served.Namespaced {
		a.Namespaced, a.namespace = true, cmp.Or(o.GetNamespace(), namespace)
	}
	return a, nil
}

// discover returns nil for a kind that is not served.
// A version that is down is not taken for one without the kind, whose objects would be gone.
func (c *cluster) discover(ctx context.Context, kind schema.GroupKind, version string) (*object.Resource, error) {
	all, down, err := c.server.Served(ctx, kind.Group)
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		if (version == "" || r.Version == version) && (kind.Kind == r.Kind || kind.Kind == strings.ToLower(r.Kind)) {
			return &r, nil
		}
	}
	for _, silent := range down {
		if version == "" || silent.Version == version {
			return nil, fmt.Errorf("the server of %s does not answer", silent)
		}
	}
	return nil, nil
}

func (c *cluster) resource(a address) dynamic.ResourceInterface {
	return c.client.Resource(a.GroupVersionResource()).Namespace(a.namespace)
}

// get returns nil for an object that does not exist.
func (c *cluster) get(ctx context.Context, a address) (*unstructured.Unstructured, error) {
	live, err := persist(ctx, func(bool) (*unstructured.Unstructured, error) {
		return c.resource(a).Get(ctx, a.name, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// unchanged makes a deletion hold only for the very object that was looked at, as it was then.
func unchanged(o object.Object) *metav1.Preconditions {
	return &metav1.Preconditions{UID: new(o.GetUID()), ResourceVersion: new(o.GetResourceVersion())}
}

// deleteFrom succeeds if the object is gone already.
func deleteFrom(ctx context.Context, from dynamic.ResourceInterface, name string, options metav1.DeleteOptions) error {
	_, err := persist(ctx, func(bool) (any, error) { return nil, from.Delete(ctx, name, options) })
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// await follows an object until done holds or the object is gone, and returns its last state.
// Without the right to watch, it polls.
func (c *cluster) await(
	ctx context.Context, a address, last *unstructured.Unstructured, done objectTest,
) (*unstructured.Unstructured, error) {
	a.name = last.GetName()
	for !done(last) {
		next, gone := c.watchUntil(ctx, a, last, done)
		if gone || done(next) {
			return next, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollEvery):
		}
		live, err := c.get(ctx, a)
		switch {
		case apierrors.IsForbidden(err):
			return nil, err
		case err != nil:
			last = next // the server may come back
		case live == nil || live.GetUID() != last.GetUID():
			return next, nil
		default:
			last = live
		}
	}
	return last, nil
}

type objectTest func(*unstructured.Unstructured) bool

// watchUntil returns the last state that one watch shows.
func (c *cluster) watchUntil(
	ctx context.Context, a address, last *unstructured.Unstructured, done objectTest,
) (_ *unstructured.Unstructured, gone bool) {
	events, err := c.resource(a).Watch(ctx, metav1.ListOptions{
		FieldSelector:   fields.OneTermEqualSelector("metadata.name", a.name).String(),
		ResourceVersion: last.GetResourceVersion(),
	})
	if err != nil {
		return last, false
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		next, isObject := event.Object.(*unstructured.Unstructured)
		if !isObject || event.Type == watch.Error {
			break
		}
		last = next
		if event.Type == watch.Deleted || done(last) {
			return last, event.Type == watch.Deleted
		}
	}
	return last, false
}

func (c *cluster) awaitDeletion(ctx context.Context, a address, deleted *unstructured.Unstructured) error {
	a.name = deleted.GetName()
	live, err := c.get(ctx, a)
	if err != nil || live == nil || live.GetUID() != deleted.GetUID() {
		return err
	}
	_, err = c.await(ctx, a, live, func(*unstructured.Unstructured) bool { return false })
	return err
}

// The server's word for an invalid field quotes the whole of it, and a pod template has its variables in it.
var quotedValue = lazy.Regexp(`(?s)^Invalid value: (?:[\w.*&\[\]]*[{\[].*[}\]]|".*"): `)

// failure names the object of a write that was refused.
func failure(verb string, a address, err error) error {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil ||
		len(status.ErrStatus.Details.Causes) == 0 {
		return fmt.Errorf("cannot %s %s: %w", verb, a.ref(), err)
	}
	var causes []string
	for _, cause := range status.ErrStatus.Details.Causes {
		causes = append(causes, cause.Field+": "+quotedValue().ReplaceAllString(cause.Message, ""))
	}
	return fmt.Errorf("cannot %s %s: %s", verb, a.ref(), strings.Join(causes, "; "))
}
