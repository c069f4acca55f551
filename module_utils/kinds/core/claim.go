package core

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
	"settled.k8s/module_utils/rule"
	"settled.k8s/module_utils/verdict"
)

var storageClassesResource = object.ClusterWide("storage.k8s.io", "storageclasses", "StorageClass")

func init() {
	registry.Add(registry.Kind{
		Resource:   object.PersistentVolumeClaims,
		ShortNames: []string{"pvc"},
		Types:      []runtime.Object{&corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}},
		Rule:       rule.For(claim),
	})
	registry.Add(registry.Kind{
		Resource:   storageClassesResource,
		ShortNames: []string{"sc"},
		Types:      []runtime.Object{&storagev1.StorageClass{}, &storagev1.StorageClassList{}},
		Inert:      true,
	})
}

// The scheduler sets this once a pod needs the claim.
const selectedNodeAnnotation = "volume.kubernetes.io/selected-node"

// A PersistentVolumeClaim is ready when it is bound, or will be bound only once a pod uses it.
func claim(c *rule.Context, claim *corev1.PersistentVolumeClaim) verdict.Verdict {
	switch claim.Status.Phase {
	case corev1.ClaimBound:
		return c.Base.Pass("is bound")
	case corev1.ClaimLost:
		return c.Base.Fail(reason.Stalled, "has lost its volume %s", claim.Spec.VolumeName)
	}
	v := c.Base.Wait(reason.VolumePending, "is not bound to a volume")
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" || claim.Spec.VolumeName != "" || claim.Annotations[selectedNodeAnnotation] != "" {
		return v
	}
	seen := c.Read(object.Query{Resource: storageClassesResource, Name: *class})
	var patient bool
	if found, ok := seen.One().(*storagev1.StorageClass); ok {
		patient = found.VolumeBindingMode != nil && *found.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
	} else if seen.State == object.Denied {
		event, next := c.LatestEvent(claim, c.FirstSeen, "WaitForFirstConsumer")
		patient, v = event != nil, v.Recheck(next)
	} else if seen.State == object.Loaded {
		return v.Wait(reason.VolumePending, "is not bound: its storage class %s does not exist", *class)
	}
	if patient {
		return c.Base.Pass("will be bound when a pod first uses it")
	}
	return v
}
