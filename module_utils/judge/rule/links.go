package rule

import "settled.k8s/module_utils/model/object"

// Links are the other objects on which an object's verdict depends. Package links follows them.
type Links struct {
	Sources  []Source
	Products []Product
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
