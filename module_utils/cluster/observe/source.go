// Package observe keeps mirrors of what rules ask to see. It knows no kind.
//
// Streams run in goroutines of their own and only send changes. Everything else, the mirrors
// included, belongs to the goroutine that owns the Hub, so a rule sees one state from start to end.
package observe

import (
	"context"
	"time"

	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

// Source is a cluster. An error that has a reason ends the wait; any other is retried.
type Source interface {
	// List makes a consistent read of all that q matches.
	List(ctx context.Context, q object.Query) (*metainternalversion.List, error)
	// Get reads the object that q names.
	Get(ctx context.Context, q object.Query) (object.Object, error)
	Watch(ctx context.Context, q object.Query, resourceVersion string) (watch.Interface, error)
	// Resolve finds a kind by discovery. It fails with the reason UnknownKind if there is none.
	// With both a resource and that error, the resource holds only until a group that does not answer is back.
	Resolve(ctx context.Context, kind object.Kind) (object.Resource, error)
	// Proxy makes one request to an application. An error is the API server's own.
	Proxy(ctx context.Context, request object.ProxyRequest) (object.ProxyResponse, error)
	// Serving reports whether the server has finished booting, and so means what it says.
	Serving(ctx context.Context) bool
	ServerTime() time.Time
}
