package helm

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

const claimsWouldGo, retentionPolicy = release.ClaimsWouldGo, release.RetentionPolicy

func holdsData(at address, o *unstructured.Unstructured) string {
	return release.HoldsData(at.GroupKind(), o.Object)
}

var deletesClaims = release.DeletesClaims

func valueAt(o map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o, strings.Split(path, ".")...)
	return value
}

// keepStorage takes those changes out of after that would cost a claim or a volume, and returns their paths.
func keepStorage(c *candidate, after map[string]any) (kept []string) {
	for _, path := range harmfulFields(c, after) {
		live, names := valueAt(c.live.Object, path), strings.Split(path, ".")
		if reflect.DeepEqual(live, valueAt(after, path)) {
			continue
		}
		kept = append(kept, path)
		if live == nil {
			unstructured.RemoveNestedField(after, names...)
		} else {
			_ = unstructured.SetNestedField(after, live, names...) // the live object shows that the path is one of maps
		}
	}
	if c.risk.scalesClaims {
		kept = append(kept, keepNumbers(asMap(c.live.Object["spec"]), asMap(after["spec"]), "spec")...)
	}
	return kept
}

func harmfulFields(c *candidate, after map[string]any) []string {
	live := c.live.Object
	switch {
	case c.risk.autoscales != "": // a metric can scale down too, and autoscaling/v1 has metrics in annotations
		return []string{"spec", "metadata.annotations"}
	case c.GroupKind() == object.PersistentVolumeClaims.GroupKind():
		return []string{"spec.resources.requests.storage", "metadata.ownerReferences"}
	case c.Kind == "PersistentVolume" && valueAt(live, "spec.persistentVolumeReclaimPolicy") == "Retain":
		return []string{"spec.persistentVolumeReclaimPolicy"}
	case !deletesClaims(after, "whenScaled") || !losesMembers(live, after):
		return nil
	case deletesClaims(live, "whenScaled"):
		return []string{"spec.replicas", "spec.ordinals"}
	}
	return []string{retentionPolicy + ".whenScaled"} // it can be scaled down as long as it retains
}

// losesMembers reports whether a StatefulSet has a pod outside the range of ordinals that it is to have.
func losesMembers(live, after map[string]any) bool {
	number := func(o map[string]any, path string, otherwise float64) float64 {
		if n, is := asNumber(valueAt(o, path)); is {
			return n
		}
		return otherwise
	}
	start, count := number(live, "spec.ordinals.start", 0), number(live, "spec.replicas", 1)
	if !deletesClaims(live, "whenScaled") {
		count = max(count, number(live, "status.replicas", 0)) // it may be in the middle of scaling down
	}
	newStart, newCount := number(after, "spec.ordinals.start", 0), number(after, "spec.replicas", 1)
	return count > 0 && (newStart > start || newStart+newCount < start+count)
}

// keepNumbers lets no number of a custom resource go down or away. Only its operator knows which of them count members.
func keepNumbers(live, after map[string]any, path string) (kept []string) {
	for _, name := range slices.Sorted(maps.Keys(live)) {
		if asMap(live[name]) != nil && asMap(after[name]) != nil {
			kept = append(kept, keepNumbers(asMap(live[name]), asMap(after[name]), path+"."+name)...)
		} else if after != nil && lowers(live[name], after[name]) {
			after[name], kept = live[name], append(kept, path+"."+name)
		}
	}
	return kept
}

func lowers(live, after any) bool {
	if was, isNumber := asNumber(live); isNumber {
		is, _ := asNumber(after)
		return is < was
	}
	for name, value := range asMap(live) {
		if lowers(value, asMap(after)[name]) {
			return true
		}
	}
	// A group of members that gets another name is a new group.
	identity := func(item any, index int) any { return cmp.Or[any](nameOf(item), index) }
	others := map[any]any{}
	for i, item := range asList(after) {
		others[identity(item, i)] = item
	}
	for i, item := range asList(live) {
		if lowers(item, others[identity(item, i)]) {
			return true
		}
	}
	return false
}

func nameOf(item any) any {
	if name, has := asMap(item)["name"].(string); has {
		return name
	}
	return nil
}

func asNumber(value any) (_ float64, isNumber bool) {
	if whole, is := value.(int64); is {
		return float64(whole), true
	}
	number, is := value.(float64)
	return number, is
}
