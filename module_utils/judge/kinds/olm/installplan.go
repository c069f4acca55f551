package olm

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
		API: apis.API{Resource: object.Resource{Group: group, Kind: installPlans.Kind}}, Rule: installPlan,
		OwnsNothing: true,
		ReadyWhen:   "It is `Complete`, and those of its CSVs that have not been replaced since are ready",
		Source:      source + "operators/catalog/operator.go",
	})
}

// An InstallPlan is Complete once it has created its objects, whether or not they work.
func installPlan(c *rule.Context, plan object.Object) verdict.Verdict {
	v := c.Base
	if object.Text(plan, "status", "phase") != "Complete" {
		if stopped, has := planStopped(c, v, plan, ""); has {
			return stopped
		}
		return v.Progress("is being carried out").Because(planProgress(plan))
	}
	for _, name := range namesIn(plan) {
		seen := read(c, serviceVersions, plan.GetNamespace(), name)
		if seen.State != object.Loaded {
			return unverifiable(c, v, seen)
		}
		if csv := seen.One(); csv != nil && !isReplaced(csv) {
			v.Parts = append(v.Parts, serviceVersionPart(c, csv))
		} else {
			v = v.Warn("its %s has been replaced or removed since", name)
		}
	}
	v.Hints.Confirm = true // the stream of a CSV may be behind that of its plan
	return v.Pass("is complete")
}

func namesIn(plan object.Object) []string {
	names, _, _ := unstructured.NestedStringSlice(object.Fields(plan), "spec", "clusterServiceVersionNames")
	return names
}

// awaitsApproval goes by the spec: the phase lags behind an approval.
func awaitsApproval(plan object.Object) bool {
	approved, _, _ := unstructured.NestedBool(object.Fields(plan), "spec", "approved")
	return !approved && object.Text(plan, "spec", "approval") == "Manual"
}

// planStopped gives the verdict for a plan that has failed or awaits approval. who names it, or is empty.
func planStopped(c *rule.Context, v verdict.Verdict, plan object.Object, who string) (verdict.Verdict, bool) {
	switch {
	case object.Text(plan, "status", "phase") == "Failed":
		cause := object.Text(plan, "status", "message")
		if installed := status.Of(plan).Condition("Installed"); installed != nil {
			cause = installed.String()
		}
		return v.Fail(reason.OperationFailed, "%shas failed", who).Because(cause), true
	case awaitsApproval(plan):
		return awaitApproval(c, v, who, plan.GetName(), strings.Join(namesIn(plan), ", ")), true
	}
	return v, false
}

func awaitApproval(c *rule.Context, v verdict.Verdict, who, plan, versions string) verdict.Verdict {
	v = v.Wait(reason.AwaitingApproval, "%sneeds approval to install %s", who, versions)
	v = v.Then(`. Run: kubectl -n %s patch installplan %s --type=merge -p '{"spec":{"approved":true}}'`,
		v.Subject.Namespace, plan)
	return c.FailAfterGrace(v, "approval/"+plan)
}

// planProgress has the error that a plan retries for a minute before it fails.
func planProgress(plan object.Object) string {
	if plan == nil {
		return ""
	}
	return object.Text(plan, "status", "message")
}
