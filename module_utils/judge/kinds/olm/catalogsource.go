package olm

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: object.Resource{Group: group, Kind: catalogSources.Kind}}, Rule: catalogSource,
		OwnsNothing: true, ReadyWhen: "OLM's connection to it is `READY`, and so is its pod",
		Source: source + "catalogsource_types.go",
	})
}

func connectionOf(catalog object.Object) string {
	return object.Text(catalog, "status", "connectionState", "lastObservedState")
}

// A CatalogSource is ready when OLM is connected to it. TRANSIENT_FAILURE is normal while its pod starts.
func catalogSource(c *rule.Context, catalog object.Object) verdict.Verdict {
	v := c.Base
	selector := workload.SelectorFor(map[string]string{"olm.catalogSource": catalog.GetName()})
	if c.Owned && len(validation.IsValidLabelValue(catalog.GetName())) == 0 {
		q := object.Query{Resource: object.Pods, Namespace: catalog.GetNamespace(), Selector: selector, Quiet: true}
		for _, pod := range pods.Where(object.Items[*corev1.Pod](c.Read(q)), pods.Alive) {
			goal := target.Below(c.Policy, object.Pods, pod.Namespace, pod.Name, nil)
			v.Parts = append(v.Parts, verdict.Part{Goal: goal, Role: verdict.Member})
		}
	}
	cause, message := object.Text(catalog, "status", "reason"), object.Text(catalog, "status", "message")
	switch connection := connectionOf(catalog); {
	case cause == "SpecInvalidError":
		return c.FailAfterGrace(v.Wait(reason.Stalled, "has an invalid spec").Because(message), "invalid")
	case connection == "READY":
		return v.Pass("is ready")
	case cause != "":
		return v.Wait(reason.Degraded, "is degraded (%s)", cause).Because(message)
	case connection == "":
		return v.Progress("has not been connected to yet")
	}
	v.Hints.Starting = true
	return v.Wait(reason.NotReady, "is not ready").Because("OLM's connection to it is " + connectionOf(catalog))
}
