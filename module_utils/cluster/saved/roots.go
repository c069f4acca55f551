package saved

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// identity is all that an owner reference says of its owner, and the namespace that it implies.
type identity struct {
	kind, namespace, name string
	uid                   types.UID
}

// Roots returns the objects for which no owner in the file speaks, but for events.
func (c *Cluster) Roots() []object.Ref {
	owners := map[identity]object.Object{}
	for _, resource := range c.resources {
		// A ConfigMap or a Node may own pods, but its verdict says nothing of them.
		if kind := apis.Of(resource); kind.Custom() || kind.RunsPods || kind.SchedulesJobs {
			for _, o := range c.objects[resource.GroupVersionResource()] {
				owners[identity{resource.Kind, o.GetNamespace(), o.GetName(), o.GetUID()}] = o
			}
		}
	}
	ownerOf := func(o object.Object) object.Object {
		for _, ref := range o.GetOwnerReferences() {
			for _, namespace := range []string{o.GetNamespace(), ""} {
				if owner := owners[identity{ref.Kind, namespace, ref.Name, ref.UID}]; owner != nil {
					return owner
				}
			}
		}
		return nil
	}
	return c.Matching(func(resource object.Resource, o object.Object) bool {
		evidence := resource.Kind == object.Events.Kind || c.onlyDescribes(resource, o)
		return !evidence && (ownerOf(o) == nil || endless(o, ownerOf))
	})
}

// onlyDescribes reports whether o is a CRD from a repository, not a cluster, that is there for the objects of its kind.
func (c *Cluster) onlyDescribes(resource object.Resource, o object.Object) bool {
	return resource == object.Definitions && len(object.Maps(o, "status", "conditions")) == 0 &&
		slices.ContainsFunc(c.resources, func(r object.Resource) bool { return r.String() == o.GetName() })
}

// endless reports whether o's owners go round in a circle, so that no root leads to it.
func endless(o object.Object, ownerOf func(object.Object) object.Object) bool {
	const longestChain = 16
	for range longestChain {
		if o = ownerOf(o); o == nil {
			return false
		}
	}
	return true
}
