package observe

import (
	"cmp"
	"context"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// versioned is a source that falls back on the older API versions of a kind. A current server
// has the newest, so it gets no extra request.
type versioned struct {
	Source
	// served maps a resource to the version of it that last answered.
	served sync.Map
}

// as returns the resource as the server is known to serve it.
func (v *versioned) as(r object.Resource) object.Resource {
	known, _ := v.served.Load(r)
	served, _ := known.(object.Resource)
	return cmp.Or(served, r)
}

// inAnyVersion reads in the version that last answered, and then in each of the others.
func inAnyVersion[T any](v *versioned, q object.Query, read func(object.Query) (T, error)) (T, error) {
	asked, first := q.Resource, v.as(q.Resource)
	q.Resource = first
	found, err := read(q)
	for _, q.Resource = range apis.Versions(asked) {
		// RBAC refuses a group before the server says that it lacks it, and a role may allow the kind's former group.
		denied := apierrors.IsForbidden(err) && q.Group != first.Group
		if q.Resource == first || (!resourceMissing(err) && !denied) {
			continue
		}
		older, failure := read(q)
		if failure == nil || (apierrors.IsNotFound(failure) && !resourceMissing(failure)) {
			v.served.Store(asked, q.Resource)
			return older, failure
		}
		if !denied {
			err = failure
		}
	}
	return found, err
}

// resourceMissing tells the 404 for a path that the server does not have from that for an object, which names it.
func resourceMissing(err error) bool {
	refusal, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsNotFound(err) {
		return false
	}
	details := refusal.ErrStatus.Details
	return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
}

func (v *versioned) List(ctx context.Context, q object.Query) (*metainternalversion.List, error) {
	return inAnyVersion(v, q, func(q object.Query) (*metainternalversion.List, error) { return v.Source.List(ctx, q) })
}

func (v *versioned) Get(ctx context.Context, q object.Query) (object.Object, error) {
	return inAnyVersion(v, q, func(q object.Query) (object.Object, error) { return v.Source.Get(ctx, q) })
}

func (v *versioned) Watch(ctx context.Context, q object.Query, resourceVersion string) (watch.Interface, error) {
	q.Resource = v.as(q.Resource)
	return v.Source.Watch(ctx, q, resourceVersion)
}
