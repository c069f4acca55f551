package verdict

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// The scheduler sets this once a pod needs the claim.
const selectedNodeAnnotation = "volume.kubernetes.io/selected-node"

// A PersistentVolumeClaim is ready when it is bound, or will be bound only once a pod uses it.
func (l *look) claim(claim *corev1.PersistentVolumeClaim) Verdict {
	switch claim.Status.Phase {
	case corev1.ClaimBound:
		return l.v.Pass("is bound")
	case corev1.ClaimLost:
		return l.v.Fail(reason.Stalled, "has lost its volume %s", claim.Spec.VolumeName)
	}
	v := l.v.Wait(reason.VolumePending, "is not bound to a volume")
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" || claim.Spec.VolumeName != "" || claim.Annotations[selectedNodeAnnotation] != "" {
		return v
	}
	seen := l.Read(object.Query{Resource: object.StorageClasses, Name: *class})
	var patient bool
	if found, ok := seen.One().(*storagev1.StorageClass); ok {
		patient = found.VolumeBindingMode != nil && *found.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
	} else if seen.Sight == object.Denied {
		event, next := l.latestEvent(claim, l.life.firstSeen, "WaitForFirstConsumer")
		patient, v = event != nil, v.Recheck(next)
	} else if seen.Sight == object.Loaded {
		return v.Wait(reason.VolumePending, "is not bound: its storage class %s does not exist", *class)
	}
	if patient {
		return l.v.Pass("will be bound when a pod first uses it")
	}
	return v
}
