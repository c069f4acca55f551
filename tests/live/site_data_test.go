package live_test

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// lookUp returns nil for an object that does not exist.
func (s site) lookUp(i item) metav1.Object {
	s.t.Helper()
	var o metav1.Object
	var err error
	if i.kind == "Pod" {
		o, err = client.CoreV1().Pods(s.Namespace).Get(s.t.Context(), i.name, metav1.GetOptions{})
	} else {
		o, err = s.resource(i.kind).Get(s.t.Context(), i.name, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	check(s.t, err)
	return o
}

// createBelow creates objects as an operator would. The first is the owner's, and each other that of the one before it.
// It reports whether the owner exists.
func (s site) createBelow(owner item, objects ...args) bool {
	s.t.Helper()
	above := s.lookUp(owner)
	if above == nil {
		return false
	}
	for _, object := range objects {
		o := &unstructured.Unstructured{Object: unlisted(object)}
		o.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: siteResources[owner.kind].GroupVersion().String(), Kind: owner.kind, Name: owner.name, UID: above.GetUID(),
		}})
		created, err := s.resource(o.GetKind()).Create(s.t.Context(), o, metav1.CreateOptions{})
		check(s.t, err)
		owner, above = item{o.GetKind(), o.GetName()}, created
	}
	return true
}

// lineage returns the UIDs of an object and of its owners. It is nil if the object is being deleted, or will be
// because an owner is. So no test has to wait for the garbage collector.
func (s site) lineage(o metav1.Object) []types.UID {
	if o == nil || o.GetDeletionTimestamp() != nil {
		return nil
	}
	uids := []types.UID{o.GetUID()}
	for _, ref := range o.GetOwnerReferences() {
		above := s.lineage(s.lookUp(item{ref.Kind, ref.Name}))
		if above == nil || above[0] != ref.UID {
			return nil
		}
		uids = append(uids, above...)
	}
	return uids
}

// data returns the lineage of each claim and Secret that is to last, once the StatefulSets have their pods.
func (s site) data() map[item][]types.UID {
	s.t.Helper()
	s.until("the StatefulSets are scaled", func() bool {
		sets, err := client.AppsV1().StatefulSets(s.Namespace).List(s.t.Context(), metav1.ListOptions{})
		check(s.t, err)
		for _, set := range sets.Items {
			if set.Status.ObservedGeneration != set.Generation || set.Status.Replicas != *set.Spec.Replicas {
				return false
			}
		}
		return true
	})
	all := map[item][]types.UID{}
	for _, kind := range []string{claimKind, "Secret"} {
		list, err := s.resource(kind).List(s.t.Context(), metav1.ListOptions{LabelSelector: "owner!=helm"})
		check(s.t, err)
		for _, o := range list.Items {
			if uids := s.lineage(&o); uids != nil {
				all[item{kind, o.GetName()}] = uids
			}
		}
	}
	return all
}

// mustStillHave requires all the data that there was.
func (s site) mustStillHave(before map[item][]types.UID) {
	s.t.Helper()
	after := s.data()
	for _, i := range sortedItems(before) {
		if !slices.Contains(after[i], before[i][0]) {
			s.t.Errorf("%s is lost", i)
		}
	}
}
