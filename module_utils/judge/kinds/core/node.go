package core

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/convention"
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
		API: apis.API{Resource: object.Nodes, ShortNames: []string{"no"}}, Rule: node,
		ReadyWhen: "It is `Ready`, has its network, and has been initialised by its cloud. On OpenShift it also runs " +
			"the machine config that it should. A cordoned one is ready, with a warning",
	})
}

const (
	uninitialisedTaint = "node.cloudprovider.kubernetes.io/uninitialized"
	// openshift/machine-config-operator pkg/daemon/constants
	machineConfig = "machineconfiguration.openshift.io/"
)

// A Node is Ready before pods can use it, and before the reboot that it is due for.
func node(c *rule.Context, o object.Object) verdict.Verdict {
	if c.Any() {
		return convention.Kstatus(c, o)
	}
	v, s, annotations := c.Base, status.Of(o), o.GetAnnotations()
	uninitialised := slices.ContainsFunc(object.Maps(o, "spec", "taints"), func(taint map[string]any) bool {
		return taint["key"] == uninitialisedTaint
	})
	switch ready, network := s.Condition("Ready"), s.Condition("NetworkUnavailable"); {
	case ready == nil:
		return v.Progress("has not been reported by its kubelet yet")
	case !ready.Is("True"):
		return v.Progress("").Wait(reason.NotReady, "is not ready").Because(ready)
	case network.Is("True"):
		return v.Progress("").Wait(reason.NotReady, "has no network").Because(network)
	case uninitialised:
		return v.Progress("has not been initialised by its cloud provider yet")
	case annotations[machineConfig+"state"] == "Degraded" || annotations[machineConfig+"state"] == "Unreconcilable":
		return v.Wait(reason.Degraded, "cannot apply its machine config").Because(annotations[machineConfig+"reason"])
	case annotations[machineConfig+"desiredConfig"] != annotations[machineConfig+"currentConfig"]:
		return v.Progress("is being updated to %s", annotations[machineConfig+"desiredConfig"])
	}
	if cordoned, _, _ := unstructured.NestedBool(object.Fields(o), "spec", "unschedulable"); cordoned {
		v = v.Warn("is cordoned")
	}
	return v.Pass("is ready")
}
