package core

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.PersistentVolumeClaims, ShortNames: []string{"pvc"},
			Types: []runtime.Object{&corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}},
		},
		Rule: rule.For(claim),
		ReadyWhen: "It is bound with the size and attributes asked for, " +
			"or its class binds only for a first consumer and there is none yet",
	})
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.StorageClasses, ShortNames: []string{"sc"},
			Types: []runtime.Object{&storagev1.StorageClass{}, &storagev1.StorageClassList{}}, Inert: true,
		},
	})
}

// The scheduler sets this once a pod needs the claim.
const selectedNodeAnnotation = "volume.kubernetes.io/selected-node"

// A PersistentVolumeClaim is ready when it is bound, or will be bound only once a pod uses it.
func claim(c *rule.Context, claim *corev1.PersistentVolumeClaim) verdict.Verdict {
	switch claim.Status.Phase {
	case corev1.ClaimBound:
		return boundClaim(c, claim)
	case corev1.ClaimLost:
		return c.Base.Fail(reason.Stalled, "has lost its volume %s", claim.Spec.VolumeName)
	}
	v := c.Base.Wait(reason.VolumePending, "is not bound to a volume")
	class := claim.Spec.StorageClassName
	if class == nil || *class == "" || claim.Spec.VolumeName != "" || claim.Annotations[selectedNodeAnnotation] != "" {
		return v
	}
	seen := c.Read(object.Query{Resource: object.StorageClasses, Name: *class})
	var patient bool
	if found, ok := seen.One().(*storagev1.StorageClass); ok {
		patient = found.VolumeBindingMode != nil && *found.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
	} else if seen.State == object.Denied {
		event, next := c.LatestEvent(verdict.Involve(c.Resource.Kind, claim), c.FirstSeen, "WaitForFirstConsumer")
		patient, v = event != nil, v.Recheck(next)
	} else if seen.State == object.Loaded {
		return v.Wait(reason.VolumePending, "is not bound").
			Because(fmt.Sprintf("its storage class %s does not exist", *class)).Conclude()
	}
	if patient {
		return c.Base.Pass("will be bound when a pod first uses it")
	}
	return v
}

// boundClaim waits for a change of size or of attributes, through which a claim stays Bound.
func boundClaim(c *rule.Context, claim *corev1.PersistentVolumeClaim) verdict.Verdict {
	v, s := c.Base, status.Of(claim)
	asked, has := claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()
	modifying, class := claim.Status.ModifyVolumeStatus, *cmp.Or(claim.Spec.VolumeAttributesClassName, new(""))
	for _, name := range []string{"ControllerResizeError", "NodeResizeError", "ModifyVolumeError"} {
		if failure := s.Condition(name); failure.Is("True") && !c.Any() {
			return v.Wait(reason.Degraded, "cannot be changed").Because(failure)
		}
	}
	switch {
	case c.Any():
	case modifying != nil:
		v = v.Wait(reason.VolumePending, "is yet to get the attributes of %s", modifying.TargetVolumeAttributesClassName)
		return v.Because("the change is " + modifying.Status)
	case class != "" && class != *cmp.Or(claim.Status.CurrentVolumeAttributesClassName, new("")):
		return v.Wait(reason.VolumePending, "is yet to get the attributes of %s", class)
	case s.Condition("FileSystemResizePending").Is("True"):
		// With no pod, this would last for ever.
		return v.Pass("is bound").Warn("its file system will grow to %s once a pod has it mounted", asked)
	case !has.IsZero() && has.Cmp(*asked) < 0:
		return v.Wait(reason.VolumePending, "has %s, and is yet to be resized to %s", has, asked)
	}
	return v.Pass("is bound")
}
