package olm

import (
	"slices"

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
		OwnsNothing: true, ReadyWhen: "OLM's connection to it is `READY`, and so is its pod, with the image in its spec",
		Source: source + "registry/reconciler/grpc.go",
	})
}

func connectionOf(catalog object.Object) string {
	return object.Text(catalog, "status", "connectionState", "lastObservedState")
}

// A CatalogSource is ready when OLM is connected to it. TRANSIENT_FAILURE is normal while its pod starts.
func catalogSource(c *rule.Context, catalog object.Object) verdict.Verdict {
	v, outdated := c.Base, oldAddress(catalog)
	selector := workload.SelectorFor(map[string]string{"olm.catalogSource": catalog.GetName()})
	if c.Owned && len(validation.IsValidLabelValue(catalog.GetName())) == 0 {
		q := object.Query{Resource: object.Pods, Namespace: catalog.GetNamespace(), Selector: selector, Quiet: true}
		seen := c.Read(q)
		if seen.State == object.Loading {
			return v.Unread(seen)
		}
		for _, pod := range pods.Where(object.Items[*corev1.Pod](seen), pods.Alive) {
			if !servesImage(pod, catalog) {
				outdated = "its pod " + pod.Name + " has another image"
				continue
			}
			goal := target.Below(c.Policy, object.Pods, pod.Namespace, pod.Name, nil)
			v.Parts = append(v.Parts, verdict.Part{Goal: goal, Role: verdict.Member})
		}
	}
	cause, message := object.Text(catalog, "status", "reason"), object.Text(catalog, "status", "message")
	switch connection := connectionOf(catalog); {
	case cause == "SpecInvalidError":
		return c.FailAfterGrace(v.Wait(reason.Stalled, "has an invalid spec").Because(message), "invalid")
	case outdated != "" && cause == "":
		return v.Progress("has a change that OLM has yet to apply").Because(outdated)
	case connection == "READY" && outdated == "":
		return v.Pass("is ready")
	case cause != "":
		return v.Wait(reason.Degraded, "is degraded (%s)", cause).Because(message)
	case connection == "":
		return v.Progress("has not been connected to yet")
	}
	v.Hints.Starting = true
	return v.Wait(reason.NotReady, "is not ready").Because("OLM's connection to it is " + connectionOf(catalog))
}

// servesImage reports whether a pod has the catalog's image. Under extractContent, an init container has it.
func servesImage(pod *corev1.Pod, catalog object.Object) bool {
	image := object.Text(catalog, "spec", "image")
	has := func(container corev1.Container) bool { return container.Image == image }
	return image == "" || object.Text(catalog, "spec", "sourceType") != "grpc" ||
		slices.ContainsFunc(pod.Spec.Containers, has) || slices.ContainsFunc(pod.Spec.InitContainers, has)
}

// oldAddress says so if a catalog that runs elsewhere is still connected to where it was before.
func oldAddress(catalog object.Object) string {
	asked, has := object.Text(catalog, "spec", "address"), object.Text(catalog, "status", "connectionState", "address")
	if asked == "" || has == "" || asked == has {
		return ""
	}
	return "the connection is to " + has
}
