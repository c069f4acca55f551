package object

import (
	"errors"
	"time"
)

// Detail says how much of each object a query needs.
type Detail int

// The levels of detail.
const (
	Whole    Detail = iota
	Outline         // without what no rule reads of another object's child
	Metadata        // only metadata is transferred
)

// Query asks for the objects of one resource. An empty namespace means all of them.
type Query struct {
	Resource
	Namespace, Name  string
	Selector, Fields string
	Detail           Detail
	// After orders reads. Streams lag behind one another, so a query that must see the effects of
	// something already seen names it here, and is answered by a read made after that.
	After string
	// At asks for a list as it was at a resource version, which the server keeps for some minutes.
	At string
	// Once asks for one read and no watch.
	Once bool
	// ByName asks for the named object itself, where a list is not to be believed. It is polled.
	ByName bool
	// Optional marks a resource that many clusters do not serve, so its absence is not polled.
	Optional bool
	// Quiet marks a query that few users have the right to make, so that its denial is no warning.
	Quiet bool
	// Advisory marks a query that only explains, so that no error of its own ends the wait.
	Advisory bool
	// Labels are those that the named object is expected to have, as a selector. They let it be read with its
	// like, and without its neighbours.
	Labels string
	// AtMost, if set, makes a list fail with ErrTooMany rather than return more.
	AtMost int
	// Series is the prefix of the objects' names if they are numbered from 1, which lets
	// them be found without the right to list.
	Series string
}

// ErrTooMany is the error of a list that has more objects than its query allows.
var ErrTooMany = errors.New("too many objects match")

// ReadState says whether a query could be answered.
type ReadState int

// The outcomes of a query.
const (
	Loading  ReadState = iota // no answer yet; the reader is called again when there is one
	Loaded                    // Items is complete
	Denied                    // RBAC forbids it
	Unserved                  // the server has no such resource
)

// ReadResult is the answer to a query.
type ReadResult struct {
	State ReadState
	Items []Object
	// Gone holds the last states of matching objects deleted since the previous look.
	Gone []Object
	// APIVersion is set if the server has the resource only in an older one than was asked for.
	APIVersion string
	// ByName is set if the object was asked for by its name, and not in a list.
	ByName bool
	// Err explains Denied and Unserved. Beside a kind that was resolved, it says that another may be meant.
	Err error
}

// One returns the only item, or nil.
func (s ReadResult) One() Object {
	if len(s.Items) == 0 {
		return nil
	}
	return s.Items[0]
}

// Items returns the items of s that have the type T.
func Items[T Object](s ReadResult) []T {
	items := make([]T, 0, len(s.Items))
	for _, item := range s.Items {
		if typed, ok := item.(T); ok {
			items = append(items, typed)
		}
	}
	return items
}

// NotServed is the error for a kind that discovery does not find.
type NotServed struct {
	Message string
	// Misspelt is set if a kind that is served differs by a slip of the finger.
	Misspelt bool
	// GroupIsDown is set if the server of a group that may have it did not answer, so that nothing is known.
	GroupIsDown bool
	// Booting is set if the server may have yet to load its CRDs.
	Booting bool
	// Suggests is set if the message names a kind that may have been meant.
	Suggests bool
}

func (e NotServed) Error() string { return e.Message }

// View is all that a rule can see of a cluster. It never blocks.
// What a rule reads is kept current, and the rule runs again when it changes.
type View interface {
	Read(Query) ReadResult
	// Members is Read for a caller that cares only which objects match, not what they hold.
	Members(Query) ReadResult
	// ReadAhead begins to read a resource that was guessed, while its kind is being resolved. Only a Read tells how
	// that went.
	ReadAhead(Query)
	Resolve(Kind) (Resource, ReadResult)
	// Discover is Resolve that asks the server even about a kind that is known.
	Discover(Kind) (Resource, ReadResult)
	// Proxy returns the latest answer to a request, which is polled. It is Denied if the API server refuses it.
	Proxy(ProxyRequest) (ProxyResponse, ReadResult)
	// ServerTime is the API server's clock, which stamps the objects. It may be up to a second behind.
	ServerTime() time.Time
}
