package olm

import (
	"fmt"
	"slices"
	"strings"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: object.Resource{Group: group, Kind: serviceVersions.Kind}}, Rule: serviceVersion,
		ReadyWhen: "Its phase is `Succeeded`", Source: source + "operators/olm/operator.go",
	})
}

const succeeded = "Succeeded"

// retried are the reasons for the phase Failed that pass once the operator's pods are up. OLM gives InstallCheckFailed
// to any install that takes five minutes, and goes on checking.
var retried = []string{"InstallCheckFailed", "ComponentUnhealthy", "APIServiceResourceIssue", "APIServiceInstallFailed"}

// A ClusterServiceVersion is ready when it has succeeded. Its conditions are only a history of its phases.
// Its Deployments are owned workloads, and say more than it does: it never names a failed pull.
func serviceVersion(c *rule.Context, csv object.Object) verdict.Verdict {
	v, phase, cause := c.Base, object.Text(csv, "status", "phase"), object.Text(csv, "status", "reason")
	state, message := fmt.Sprintf("is %s (%s)", phase, cause), object.Text(csv, "status", "message")
	if phase == succeeded {
		return v.Pass("has succeeded")
	}
	if phase == "" || strings.Contains(cause, "OperatorGroup") {
		if fault := groupFault(c, csv.GetNamespace()); fault != "" {
			return v.Wait(reason.NotReady, "cannot be installed").Because(fault)
		}
	}
	switch {
	case phase == "":
		return v.Progress("has not been seen by OLM yet")
	case isReplaced(csv) && !c.Endless:
		return v.Fail(reason.Superseded, "%s", state).Because(message)
	case phase == "Failed" && slices.Contains(retried, cause):
		return v.Wait(reason.Degraded, "%s", state).Because(message)
	case phase == "Failed":
		// What it lacks, such as an OperatorGroup, may be about to be created.
		return c.FailAfterGrace(v.Wait(reason.OperationFailed, "%s", state).Because(message), "failed")
	}
	return v.Progress("%s", state).Because(phrase.Join(": ", message, unmetRequirements(csv)))
}

func isReplaced(csv object.Object) bool {
	phase := object.Text(csv, "status", "phase")
	return phase == "Replacing" || phase == "Deleting"
}

func unmetRequirements(csv object.Object) string {
	var unmet []string
	for _, each := range object.Maps(csv, "status", "requirementStatus") {
		if each["status"] != "Present" {
			unmet = append(unmet, fmt.Sprintf("%v %v is %v", each["kind"], each["name"], each["status"]))
		}
	}
	if object.Text(csv, "status", "phase") != "Pending" {
		return ""
	}
	return phrase.Some(unmet, 3)
}

func serviceVersionPart(c *rule.Context, csv object.Object) verdict.Part {
	return verdict.Part{Goal: target.Below(c.Policy, serviceVersions, csv.GetNamespace(), csv.GetName(), nil)}
}
