package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"settled.k8s/module_utils/model/object"
)

// risk is what a write to an object could do to the data of those that it owns, at any depth.
type risk struct {
	// loss says what the garbage collector would delete with it. doubt says why that is not known.
	loss, doubt string
	// scalesClaims is set for a custom resource whose claims may go if it is scaled down.
	scalesClaims bool
	// autoscales says how an autoscaler could cost claims.
	autoscales string
}

var statefulSets = object.Namespaced("apps", "statefulsets", "StatefulSet")

// dataKind is a kind whose owners must not be deleted.
type dataKind struct {
	object.Resource
	loss string
}

var dataKinds = []dataKind{
	{object.PersistentVolumeClaims, claimsWouldGo},
	{statefulSets, claimsWouldGo},
	{object.Secrets, "its Secrets would go with it"},
	{object.ClusterWide("", "namespaces", "Namespace"), "its Namespaces would go with it"},
	{object.ClusterWide("", "persistentvolumes", "PersistentVolume"), "its PersistentVolumes would go with it"},
	{
		object.ClusterWide("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition"),
		"its CustomResourceDefinitions would go with it",
	},
}

// dataOwners are the owners of the data in one namespace, or in the cluster. Objects name their owners and not their
// dependents, so they are found by going up from the data.
type dataOwners struct {
	cluster *cluster
	risks   map[types.UID]risk
	// read has the owners that were asked for, and nil for those that are gone.
	read map[types.UID]*unstructured.Unstructured
	// claimsUnknown and othersUnknown name a right without which the search was not complete.
	claimsUnknown, othersUnknown string
}

// riskOf searches each namespace once, until r.owners is cleared. Anything may own a claim that cannot be traced,
// but only a custom resource is suspected of owning the other kinds.
func (r *Repair) riskOf(ctx context.Context, at address, uid types.UID) (risk, error) {
	owners := r.owners[at.namespace]
	if owners == nil {
		owners = &dataOwners{
			cluster: r.cluster, risks: map[types.UID]risk{}, read: map[types.UID]*unstructured.Unstructured{},
		}
		if err := owners.search(ctx, at.namespace); err != nil {
			return risk{}, fmt.Errorf("cannot tell what %s owns: %w", at.ref(), err)
		}
		r.owners[at.namespace] = owners
	}
	found, unknown := owners.risks[uid], owners.claimsUnknown
	if !at.builtIn() {
		unknown = cmp.Or(unknown, owners.othersUnknown)
	}
	if unknown != "" {
		found.doubt = "it may own data, and there is no right to " + unknown
	}
	found.scalesClaims = !at.builtIn() && (found.scalesClaims || unknown != "")
	return found, nil
}

func (d *dataOwners) search(ctx context.Context, namespace string) error {
	for _, kind := range dataKinds {
		if namespace != "" && !kind.Namespaced {
			continue
		}
		q := object.Query{Resource: kind.Resource, Namespace: namespace, Detail: object.Metadata}
		switch kind.Resource {
		case statefulSets:
			q.Detail = object.Whole
		case object.Secrets:
			q.Selector = "owner!=helm"
		}
		all, err := list(ctx, d.cluster.server, q)
		if apierrors.IsForbidden(err) {
			d.lacks(kind, right{"list", address{Resource: kind.Resource, namespace: namespace}})
		} else if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		for _, o := range all {
			if err := d.markOwners(ctx, kind, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dataOwners) lacks(kind dataKind, missing right) {
	if kind.Resource == object.PersistentVolumeClaims {
		d.claimsUnknown = missing.String()
	} else {
		d.othersUnknown = missing.String()
	}
}

func (d *dataOwners) markOwners(ctx context.Context, kind dataKind, data object.Object) error {
	loss, scales := kind.loss, kind.Resource == object.PersistentVolumeClaims
	if kind.Resource == statefulSets {
		fields := object.Fields(data)
		if scales = deletesClaims(fields, "whenScaled"); !deletesClaims(fields, "whenDeleted") {
			loss = ""
		}
	}
	seen := sets.New[types.UID]()
	for next := []object.Object{data}; len(next) > 0 && (loss != "" || scales); next = next[1:] {
		for _, ref := range next[0].GetOwnerReferences() {
			if seen.Has(ref.UID) {
				continue
			}
			seen.Insert(ref.UID)
			owner, err := d.owner(ctx, kind, ref, next[0].GetNamespace())
			if err != nil {
				return err
			}
			if next[0] == data && isDisposable(kind, data, ref, owner) {
				continue
			}
			known := d.risks[ref.UID]
			d.risks[ref.UID] = risk{loss: cmp.Or(known.loss, loss), scalesClaims: known.scalesClaims || scales}
			if owner != nil {
				next = append(next, owner)
			}
		}
	}
	return nil
}

// owner returns nil for one that is gone, or may not be read.
func (d *dataOwners) owner(
	ctx context.Context, kind dataKind, ref metav1.OwnerReference, namespace string,
) (*unstructured.Unstructured, error) {
	if owner, asked := d.read[ref.UID]; asked {
		return owner, nil
	}
	var owner *unstructured.Unstructured
	at, err := d.cluster.locate(ctx, reference(ref.APIVersion, ref.Kind, ref.Name), namespace, "")
	if err == nil && (namespace != "" || !at.Namespaced) {
		owner, err = d.cluster.get(ctx, at)
	}
	if apierrors.IsForbidden(err) {
		d.lacks(kind, right{"get", at})
	} else if err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	if owner != nil && owner.GetUID() != ref.UID {
		owner = nil
	}
	d.read[ref.UID] = owner
	return owner, nil
}

// isDisposable knows what the cluster makes anew with its owner: the claim of a generic ephemeral volume, which every
// rollout deletes with its pod, and the tokens and certificates that it issues to ServiceAccounts and Services.
func isDisposable(kind dataKind, data object.Object, ref metav1.OwnerReference, owner *unstructured.Unstructured) bool {
	if ref.APIVersion != "v1" {
		return false
	}
	if kind.Resource == object.Secrets {
		return ref.Kind == "ServiceAccount" || ref.Kind == "Service"
	}
	return ref.Kind == "Pod" && owner != nil &&
		slices.ContainsFunc(asList(valueAt(owner.Object, "spec.volumes")), func(volume any) bool {
			return asMap(volume)["ephemeral"] != nil && data.GetName() == fmt.Sprint(ref.Name, "-", nameOf(volume))
		})
}
