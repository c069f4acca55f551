package release

import (
	"reflect"
	"slices"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// ClaimsWouldGo is why an object that takes its claims with it is not deleted.
const ClaimsWouldGo = "its PersistentVolumeClaims would go with it"

// RetentionPolicy is the path of a StatefulSet's policy for its claims.
const RetentionPolicy = "spec.persistentVolumeClaimRetentionPolicy"

// HoldsData says what would be lost with an object itself, beyond what its manifest can bring back.
func HoldsData(kind schema.GroupKind, o map[string]any) string {
	switch kind.String() {
	case "PersistentVolumeClaim", "PersistentVolume",
		"VolumeSnapshot.snapshot.storage.k8s.io", "VolumeSnapshotContent.snapshot.storage.k8s.io":
		return "it may hold data"
	case "Secret":
		return "it may hold the only key to data"
	case "Namespace", "Project.project.openshift.io":
		return "all that is in it would go with it"
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return "all objects of its kind would go with it"
	}
	if DeletesClaims(o, "whenDeleted") {
		return ClaimsWouldGo
	}
	return ""
}

// DeletesClaims reads the retention policy of a StatefulSet, or of a custom resource that has copied it.
func DeletesClaims(o map[string]any, when string) bool {
	return valueAt(o, RetentionPolicy+"."+when) == "Delete"
}

func valueAt(o map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o, strings.Split(path, ".")...)
	return value
}

// risksData reports whether Helm's own rollback, which spares nothing, might lose data or be refused for it.
// It goes by the manifests alone, so any custom resource that would be deleted or changed counts too.
func risksData(latest, target objects) bool {
	for ref, now := range latest {
		o := unstructured.Unstructured{Object: now}
		kind := o.GroupVersionKind().GroupKind()
		custom := kind.Group != "" && !apis.BuiltIn(object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()})
		differs := func(path string) bool { return !reflect.DeepEqual(valueAt(now, path), valueAt(target[ref], path)) }
		switch {
		case target[ref] == nil:
			if (custom || HoldsData(kind, now) != "") && o.GetAnnotations()["helm.sh/resource-policy"] != "keep" {
				return true
			}
		case kind == object.PersistentVolumeClaims.GroupKind() && differs("spec"),
			kind.String() == "PersistentVolume" && differs("spec.persistentVolumeReclaimPolicy"),
			(DeletesClaims(now, "whenScaled") || DeletesClaims(target[ref], "whenScaled")) &&
				(differs("spec.replicas") || differs("spec.ordinals")),
			custom && differs("spec"):
			return true
		}
	}
	return false
}

// remakesClaim reports whether a rollback would delete a claim, to make it again as its hook.
func remakesClaim(h Hook) bool {
	runs := slices.Contains(h.Events, helmv3.HookPreRollback) || slices.Contains(h.Events, helmv3.HookPostRollback)
	return runs && h.Kind == object.PersistentVolumeClaims.Kind
}
