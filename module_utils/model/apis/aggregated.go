package apis

import (
	"slices"

	"settled.k8s/module_utils/model/object"
)

// AggregatedKind is a kind that a well-known aggregated API server has. Discovery forgets it while that is down.
type AggregatedKind struct {
	Kind, Plural, ShortName string
	// UnreliableList is set if its lists may leave out objects that exist, or mishandle field selectors, and its
	// watches are no better. Only a read by name tells the truth.
	UnreliableList bool
}

var aggregated = map[string][]AggregatedKind{}

// AddAggregated registers all the kinds of a group that can be read by name. It is called from init.
func AddAggregated(group string, kinds ...AggregatedKind) { aggregated[group] = kinds }

// IsAggregated reports whether the kinds of the group are known.
func IsAggregated(group string) bool {
	_, known := aggregated[group]
	return known
}

// AggregatedGroupOf returns the well-known aggregated group that has a kind of this lower-case name, or "".
func AggregatedGroupOf(name string) string {
	for group, kinds := range aggregated {
		if slices.ContainsFunc(kinds, func(k AggregatedKind) bool {
			return object.Spells(name, object.Resource{Kind: k.Kind, Plural: k.Plural}, []string{k.ShortName})
		}) {
			return group
		}
	}
	return ""
}

// HasUnreliableList is AggregatedKind.UnreliableList for any resource.
func HasUnreliableList(r object.Resource) bool {
	return slices.ContainsFunc(aggregated[r.Group], func(k AggregatedKind) bool {
		return k.Kind == r.Kind && k.UnreliableList
	})
}
