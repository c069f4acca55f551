package backends

import (
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
)

// Autoscaler declares its target. Metrics come minutes after the pods do, so their lack is only a warning.
func Autoscaler(_ *rule.Context, o object.Object) (backends []rule.Backend) {
	for _, key := range []string{"scaleTargetRef", "targetRef"} {
		ref := object.Child(object.Fields(o)["spec"], key)
		kind := object.Kind{Name: text(ref, "kind"), APIVersion: text(ref, "apiVersion")}
		if kind.APIVersion == "v1" {
			kind.APIVersion = "" // as old manifests spell a DeploymentConfig
		}
		if name := text(ref, "name"); name != "" && kind.Name != "" {
			link := rule.Link{Kind: kind, Namespace: o.GetNamespace(), Name: name, Detail: object.Metadata}
			backends = append(backends, rule.Backend{Link: link, Use: "scales"})
		}
	}
	if active := status.Of(o).Condition("ScalingActive"); active.Is("False") && active.Reason != "ScalingDisabled" {
		gap := rule.Gap{What: "has no metrics to scale by", Why: active.Message, Severity: rule.Doubtful}
		backends = append(backends, rule.Backend{Check: func(object.Object) rule.Gap { return gap }})
	}
	return backends
}
