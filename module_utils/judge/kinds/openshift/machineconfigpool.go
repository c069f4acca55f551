package openshift

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

const machineConfiguration = "machineconfiguration.openshift.io"

// A pool shows nothing of a new MachineConfig for 5 s, and is not rendered while one of the configs that generate
// MachineConfigs for it is unfinished (machine-config-operator pkg/controller/render, syncMachineConfigPool).
func init() {
	pools := schema.GroupKind{Group: machineConfiguration, Kind: "MachineConfigPool"}
	registry.Extend(pools, registry.Extension{Links: poolLinks})
}

func poolLinks(_ *rule.Context, pool object.Object) (links rule.Links) {
	selectsPool := func(config object.Object) bool {
		selector := selectorAt(config, "machineConfigPoolSelector")
		return selector != nil && selector.Matches(labels.Set(pool.GetLabels()))
	}
	for _, generator := range []object.Resource{
		object.ClusterWide(machineConfiguration, "kubeletconfigs", "KubeletConfig"),
		object.ClusterWide(machineConfiguration, "containerruntimeconfigs", "ContainerRuntimeConfig"),
	} {
		links.Sources = append(links.Sources, rule.Source{Link: rule.Link{Resource: generator, Where: selectsPool}})
	}
	if selector := selectorAt(pool, "machineConfigSelector"); selector != nil {
		// They are large, and hold secrets.
		configs := rule.Link{
			Resource: object.ClusterWide(machineConfiguration, "machineconfigs", "MachineConfig"),
			Selector: selector.String(), Detail: object.Metadata,
		}
		links.Sources = append(links.Sources, rule.Source{
			Link: configs, Unversioned: true,
			Rule:  func(c *rule.Context, _ object.Object) verdict.Verdict { return c.Base.Pass("exists") },
			Lacks: func(selected []object.Object) string { return unrendered(pool, selected) },
		})
	}
	return links
}

// selectorAt returns nil for a selector that is missing or empty, which the operator takes to select nothing.
func selectorAt(o object.Object, field string) labels.Selector {
	var decoded struct{ Spec map[string]json.RawMessage }
	var written metav1.LabelSelector
	if object.Decode(o, &decoded) != nil || json.Unmarshal(decoded.Spec[field], &written) != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil || selector.Empty() {
		return nil
	}
	return selector
}

// unrendered names a MachineConfig that has come or gone since the pool was rendered. A pool that cannot be rendered
// says so itself.
func unrendered(pool object.Object, selected []object.Object) string {
	if status.Of(pool).Condition("RenderDegraded").Is("True") || len(selected) == 0 {
		return ""
	}
	rendered := map[string]bool{}
	for _, source := range object.Maps(pool, "spec", "configuration", "source") {
		rendered[fmt.Sprint(source["name"])] = true
	}
	for _, config := range selected {
		if !rendered[config.GetName()] {
			return "machineconfig/" + config.GetName()
		}
		delete(rendered, config.GetName())
	}
	if len(rendered) == 0 {
		return ""
	}
	return "the deletion of machineconfig/" + slices.Min(slices.Collect(maps.Keys(rendered)))
}
