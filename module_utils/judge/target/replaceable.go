package target

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// A manifest that was saved from a cluster, as by `kubectl get all -o yaml`, has objects that controllers made.
// Their successors have other names.

func ownerKind(owner metav1.OwnerReference) object.Kind {
	return object.Kind{Name: owner.Kind, APIVersion: owner.APIVersion}
}

// key identifies an object of the manifest. It has no UID, since what is applied again gets a new one.
func (m Manifest) key(kind object.Kind, namespace, name string) object.Ref {
	_, group, _, _ := kind.Parts()
	return object.Ref{Kind: kind.Name, APIVersion: group, Namespace: cmp.Or(namespace, m.Namespace), Name: name}
}

// withoutChildren leaves out what a workload or a CronJob of the same manifest owns, since that one speaks for it.
func (m Manifest) withoutChildren(items []manifest.Item) []manifest.Item {
	workloads := map[object.Ref]bool{}
	for _, item := range items {
		if kind := registry.Spelled(item.Kind); kind.RunsPods || kind.SchedulesJobs {
			workloads[m.key(item.Kind, item.Namespace, item.Name)] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(items), func(item manifest.Item) bool {
		return madeByController(item) && slices.ContainsFunc(item.Owners, func(owner metav1.OwnerReference) bool {
			return owner.Kind != item.Kind.Name && workloads[m.key(ownerKind(owner), item.Namespace, owner.Name)]
		})
	})
	if len(kept) == 0 {
		return items // they own one another
	}
	return kept
}

func madeByController(item manifest.Item) bool {
	kinds := []string{"Pod", "ReplicaSet", "ReplicationController", "Job", "Build", "ControllerRevision"}
	return item.GenerateName != "" || slices.Contains(kinds, item.Kind.Name)
}

// controllerOf returns the owner that would replace an object. A Node does not make its static pods.
func controllerOf(owners []metav1.OwnerReference) *metav1.OwnerReference {
	owner := metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: owners})
	if owner == nil || owner.Kind == object.Nodes.Kind {
		return nil
	}
	return owner
}

// replaceable waits for an object that a controller made. Once it is gone, that controller is judged in its place.
type replaceable struct {
	*tracker
	controller *metav1.OwnerReference
}

func (r replaceable) Judge(in verdict.Input) verdict.Verdict {
	v := r.tracker.Judge(in)
	if v.Reason != reason.NotFound && v.Reason != reason.Deleted {
		return v
	}
	owner := r.controller
	// An old ReplicaSet is ready with no pods, so the one to ask is the workload above it.
	if kind, _ := registry.Known(ownerKind(*owner)); kind.Kind == "ReplicaSet" || kind.Kind == "ReplicationController" {
		seen := in.Read(object.Query{Resource: kind.Resource, Namespace: r.Namespace, Name: owner.Name})
		if seen.State == object.Loading {
			return v.Unread(seen)
		}
		if set := seen.One(); set != nil {
			owner = cmp.Or(controllerOf(set.GetOwnerReferences()), owner)
		}
	}
	successor := Target{Kind: ownerKind(*owner), Namespace: r.Namespace, Name: owner.Name, Options: r.Options}
	v.Parts = verdict.Required.Parts(successor.Goal())
	return v.Pass("has been replaced, so %s is judged in its place", successor.ref().Short())
}
