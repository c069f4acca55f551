// Package owned follows a custom resource down to the workloads that it owns.
package owned

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// An owner is looked for this many references up. Knative's Deployments are three below their Service.
const maxDepth = 8

// ReadAhead asks for what Follow will need first, so that it arrives together with the resource itself.
func ReadAhead(view object.View, namespace string) {
	for _, kind := range registry.Ownable() {
		if kind.Workload.WhenOwned == registry.HoldsOwner {
			view.Members(listing(kind.Resource, namespace))
		}
	}
}

// listing asks only for metadata. Without the right to, the resource is judged alone.
func listing(resource object.Resource, namespace string) object.Query {
	return object.Query{Resource: resource, Namespace: namespace, Detail: object.Metadata, Quiet: true, Optional: true}
}

// Follow adds the workloads that o owns to its verdict. While o is not ready, their faults fail it. While
// it says that it is, those that are rolling or down hold it back.
func Follow(
	c *rule.Context, o object.Object, v verdict.Verdict, goal func(object.Resource, object.Object) verdict.Goal,
) verdict.Verdict {
	f := finder{View: c.View, owner: o, owns: map[types.UID]bool{o.GetUID(): true}}
	for _, kind := range registry.Ownable() {
		role, counts := roleOf(kind.Workload.WhenOwned, v.State, c.State)
		// Every pod of the cluster is too much to read for an explanation.
		if !counts || (kind.Resource == object.Pods && o.GetNamespace() == "") {
			continue
		}
		for _, workload := range c.Members(listing(kind.Resource, o.GetNamespace())).Items {
			excluded := registry.Excluded(c.Exclude, kind.Resource, workload.GetName())
			if !excluded && workload.GetDeletionTimestamp() == nil && f.leadsToOwner(workload, 0) {
				v.Parts = append(v.Parts, verdict.Part{Goal: goal(kind.Resource, workload), Role: role})
				// The status may have come from a stream that is ahead of the workload's.
				v.Hints.Confirm = true
			}
		}
	}
	return v
}

func roleOf(effect registry.Effect, owner verdict.State, wanted rule.State) (role verdict.Role, counts bool) {
	switch {
	case owner == verdict.Ready && wanted == rule.Running:
		return verdict.Member, effect == registry.HoldsOwner
	case owner == verdict.Ready:
		return verdict.Supports, effect == registry.HoldsOwner
	case owner == verdict.Failed || effect == registry.ExplainsOwner:
		return verdict.Explains, true
	}
	return verdict.Member, true
}

// finder walks up from workloads to see whether they come from one owner.
type finder struct {
	object.View
	owner object.Object
	// owns has the answer for each object that was met on the way.
	owns map[types.UID]bool
	// byName has the objects of each kind that was met.
	byName map[object.Resource]map[object.Ref]object.Object
}

// leadsToOwner does not go through another workload, which answers for its own children.
// The references need not be a controller's: OLM's are not.
func (f *finder) leadsToOwner(o object.Object, depth int) bool {
	return slices.ContainsFunc(o.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		if answer, known := f.owns[reference.UID]; known {
			return answer
		}
		f.owns[reference.UID] = false // in case of a cycle
		spelling := object.Kind{Name: reference.Kind, APIVersion: reference.APIVersion}
		if kind, _ := registry.Known(spelling); kind.RunsPods || depth == maxDepth {
			return false
		}
		above := f.read(spelling, o.GetNamespace(), reference.Name)
		f.owns[reference.UID] = above != nil && above.GetUID() == reference.UID && f.leadsToOwner(above, depth+1)
		return f.owns[reference.UID]
	})
}

func (f *finder) read(spelling object.Kind, namespace, name string) object.Object {
	resource, seen := f.Resolve(spelling.WithoutVersion()) // a reference keeps the version that it was made with
	if seen.State != object.Loaded || (!resource.Namespaced && f.owner.GetNamespace() != "") {
		return nil // nothing in a namespace can own what has none
	}
	if f.byName[resource] == nil {
		if f.byName == nil {
			f.byName = map[object.Resource]map[object.Ref]object.Object{}
		}
		f.byName[resource] = map[object.Ref]object.Object{}
		for _, o := range f.Members(listing(resource, f.owner.GetNamespace())).Items {
			f.byName[resource][resource.Ref(o.GetNamespace(), o.GetName())] = o
		}
	}
	return f.byName[resource][resource.Ref(namespace, name)]
}
