package registry

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
)

// Known returns the entry for a kind that needs no discovery. For any other it returns an empty one, and false.
func Known(spelling object.Kind) (*Kind, bool) {
	name, group, version, qualified := spelling.Parts()
	for _, k := range kinds {
		if k.Plural == "" || !object.Spells(name, k.Resource, k.ShortNames) {
			continue
		}
		if qualified && group != k.Group && (k.FormerGroup == "" || group != k.FormerGroup) {
			continue
		}
		// Rules read one version of their kind. For the others, a version that is asked for is served as asked.
		if k.Inert && qualified && version != "" && version != k.Version {
			return unknown, false
		}
		return k, true
	}
	return unknown, false
}

// Spelled is Known, and also finds a custom kind that is spelled as in a manifest.
func Spelled(spelling object.Kind) *Kind {
	if k, known := Known(spelling); known {
		return k
	}
	_, group, _, _ := spelling.Parts()
	return Of(object.Resource{Group: group, Kind: spelling.Name})
}

// Means reports whether the spelling could stand for r, as far as can be told without discovery.
func Means(spelling object.Kind, r object.Resource) bool {
	if k, known := Known(spelling); known {
		return k.GroupKind() == r.GroupKind()
	}
	name, group, _, qualified := spelling.Parts()
	return object.Spells(name, r, nil) && (!qualified || group == r.Group)
}

// Excluded reports whether the named object is left out.
func Excluded(exclusions []rule.Exclusion, r object.Resource, name string) bool {
	return slices.ContainsFunc(exclusions, func(e rule.Exclusion) bool {
		return Means(e.Kind, r) && (e.Name == "" || e.Name == name)
	})
}

// BuiltIn reports whether the spelling names a group of Kubernetes' own, which no CRD can have.
// Other groups under k8s.io, such as the Gateway API's, do come from CRDs.
func BuiltIn(spelling object.Kind) bool {
	_, group, _, _ := spelling.Parts()
	if _, known := Known(spelling); known && strings.HasSuffix(group, ".k8s.io") {
		return true
	}
	others := []string{"settings.k8s.io", "auditregistration.k8s.io", "resource.k8s.io", "flowcontrol.apiserver.k8s.io"}
	return group != "" && (!strings.Contains(group, ".") || slices.Contains(others, group))
}

// Names lists the kinds that need no discovery, for suggestions.
func Names() (names []string) {
	for _, k := range kinds {
		if k.Plural != "" {
			names = append(names, k.Kind)
		}
	}
	return names
}
