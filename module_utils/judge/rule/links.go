package rule

import (
	"time"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// Links are the other objects on which an object's verdict depends. Package links follows them.
type Links struct {
	Sources  []Source
	Products []Product
	Backends []Backend
}

// LinkFunc declares the links of an object. It runs before the object's rule.
type LinkFunc func(*Context, object.Object) Links

// Link finds the objects of one kind.
type Link struct {
	// Resource is the kind, if it needs no discovery. Otherwise Kind is looked up.
	Resource object.Resource
	Kind     object.Kind
	// Without a name or a selector, all in the namespace are found.
	Namespace, Name, Selector string
	Detail                    object.Detail
	// Where, if set, picks those that count.
	Where func(object.Object) bool
}

// Query reads what the link finds, once its Resource is known. Few roles allow that, and few servers have the kind.
func (l Link) Query() object.Query {
	return object.Query{
		Resource: l.Resource, Namespace: l.Namespace, Name: l.Name, Selector: l.Selector, Detail: l.Detail,
		Quiet: true, Optional: true,
	}
}

// Source is where a change begins, before the object itself shows it.
type Source struct {
	Link
	// Newest is set if only the last of them to be created counts.
	Newest bool
	// Rule, if set, judges a source in place of its kind's, for an object that uses only a part of it.
	Rule Func
	// Lacks says what the object has yet to take up from the sources, which are all ready. It returns "" for nothing.
	Lacks func([]object.Object) string
	// Unversioned is set if an edit of a source shows only in the time of its last write.
	Unversioned bool
}

// Product is what an object makes.
type Product struct {
	Link
	// Owned keeps only those whose owner references lead to the object.
	Owned bool
	// Holds makes one count like a workload. Any other only explains why the object is not ready.
	Holds bool
}

// Backend is what must answer when the object is used.
type Backend struct {
	// Link names it by its Kind. Without a name there is no one object to read, and Check is given nil.
	Link
	// Use is what the object does with it: "routes to".
	Use       string
	IfMissing Severity
	// Check, if set, compares the two ends. For a named backend its words are about that one: "has no port 80".
	Check func(object.Object) Gap
}

// Gap is what keeps an object from serving. The zero value is none.
type Gap struct {
	What, Why string
	Severity  Severity
	// HoldFor is how much longer a Doubtful one is waited for.
	HoldFor time.Duration
}

// Severity says what a gap does to the wait.
type Severity int

// A Broken one fails it after the grace, a Pending one holds it until the timeout, and a Doubtful one is a warning.
const (
	Broken Severity = iota
	Pending
	Doubtful
)

// BackendLinks makes the links of a kind that has only backends.
func BackendLinks[T object.Object](declare func(*Context, T) []Backend) LinkFunc {
	return func(c *Context, o object.Object) Links {
		typed, is := o.(T)
		if !is || !c.FollowsBackends(c.Base.JudgedBy) {
			return Links{}
		}
		return Links{Backends: declare(c, typed)}
	}
}

// FollowsBackends holds for an object that the task names and wants ready, unless the user's own words judge it.
func (p Options) FollowsBackends(by verdict.Authority) bool {
	return !p.IgnoreBackends && p.Depth == 0 && p.State == Ready && by != verdict.ByUser && !p.ReplacesRule()
}
