package links

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
)

// An owner is looked for this many references up. Knative's Deployments are three below their Service.
const maxReferences = 8

// listing asks only for metadata. Without the right to, the resource is judged alone.
func listing(resource object.Resource, namespace string) object.Query {
	return object.Query{Resource: resource, Namespace: namespace, Detail: object.Metadata, Quiet: true, Optional: true}
}

func ownerKind(reference metav1.OwnerReference) object.Kind {
	return object.Kind{Name: reference.Kind, APIVersion: reference.APIVersion}
}

// madeByWorkload reports whether o is one that a workload or a CronJob makes, and answers for. A pod may own a
// workload of its own, as a LeaderWorkerSet's leader does.
func madeByWorkload(resource object.Resource, o object.Object) bool {
	return registry.Of(resource).Workload.WhenOwned != registry.HoldsOwner &&
		slices.ContainsFunc(o.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
			kind, _ := registry.Known(ownerKind(reference))
			return kind.RunsPods || kind.SchedulesJobs
		})
}

// owners walks up from objects to see whether they come from one owner.
type owners struct {
	object.View
	top object.Object
	// leads has the answer for each object that was met on the way.
	leads map[types.UID]bool
	// byName has the objects of each kind that was met.
	byName map[object.Resource]map[object.Ref]object.Object
}

func (f *Follower) owners() *owners {
	return &owners{
		View: f.View, top: f.Object, leads: map[types.UID]bool{f.Object.GetUID(): true},
		byName: map[object.Resource]map[object.Ref]object.Object{},
	}
}

// leadFrom goes through any kind. The references need not be a controller's: OLM's are not.
func (w *owners) leadFrom(o object.Object, depth int) bool {
	return slices.ContainsFunc(o.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		if answer, known := w.leads[reference.UID]; known || depth == maxReferences {
			return answer
		}
		w.leads[reference.UID] = false // in case of a cycle
		above := w.read(ownerKind(reference), o.GetNamespace(), reference.Name)
		w.leads[reference.UID] = above != nil && above.GetUID() == reference.UID && w.leadFrom(above, depth+1)
		return w.leads[reference.UID]
	})
}

func (w *owners) read(spelling object.Kind, namespace, name string) object.Object {
	resource, seen := w.Resolve(spelling.WithoutVersion()) // a reference keeps the version that it was made with
	if seen.State != object.Loaded || (!resource.Namespaced && w.top.GetNamespace() != "") {
		return nil // nothing in a namespace can own what has none
	}
	if w.byName[resource] == nil {
		w.byName[resource] = map[object.Ref]object.Object{}
		for _, o := range w.Members(listing(resource, w.top.GetNamespace())).Items {
			w.byName[resource][resource.Ref(o.GetNamespace(), o.GetName())] = o
		}
	}
	return w.byName[resource][resource.Ref(namespace, name)]
}
