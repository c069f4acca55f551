package kube

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	apidiscovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// catalog is what some pages of discovery say.
type catalog struct {
	// groups are in the server's order of preference.
	groups []string
	// served has a group's preferred version before its others.
	served []served
	broken []schema.GroupVersion
	// notFound are those of the broken versions whose page answers 404.
	notFound []schema.GroupVersion
	// unread are versions whose kinds are on pages of their own, as on a server without aggregated discovery.
	unread []schema.GroupVersion
}

type served struct {
	// Resource is the registry's for a kind that is known, and listed is always the server's.
	object.Resource
	listed object.Resource
	names  []string // the singular, and then the short ones
}

func join(parts ...catalog) (all catalog) {
	for _, part := range parts {
		all.groups = append(all.groups, part.groups...)
		all.served = append(all.served, part.served...)
		all.broken = append(all.broken, part.broken...)
		all.notFound = append(all.notFound, part.notFound...)
		all.unread = append(all.unread, part.unread...)
	}
	return all
}

func (c catalog) isEmpty() bool { return len(c.served)+len(c.broken)+len(c.unread) == 0 }

// only returns the part of the catalog that is about one group.
func (c catalog) only(group string) catalog {
	return c.without(func(other string) bool { return other != group })
}

// without returns the catalog less the groups that drop reports.
func (c catalog) without(drop func(group string) bool) catalog {
	dropVersion := func(version schema.GroupVersion) bool { return drop(version.Group) }
	c = join(c)
	c.served = slices.DeleteFunc(c.served, func(each served) bool { return drop(each.Group) })
	c.broken, c.unread = slices.DeleteFunc(c.broken, dropVersion), slices.DeleteFunc(c.unread, dropVersion)
	return c
}

// parseIndex reads an APIGroupDiscoveryList, or else an APIGroupList, an APIGroup or APIVersions.
func parseIndex(body []byte) (found catalog, err error) {
	var index struct {
		Items  []apidiscovery.APIGroupDiscovery
		Groups []metav1.APIGroup
		// Name is that of an APIGroup, whose Versions are objects. Those of APIVersions are words.
		Name     string
		Versions json.RawMessage
	}
	if err := json.Unmarshal(body, &index); err != nil {
		return found, err
	}
	var core []string
	if index.Name != "" {
		index.Groups = make([]metav1.APIGroup, 1)
		err = json.Unmarshal(body, &index.Groups[0])
	} else if index.Versions != nil {
		err = json.Unmarshal(index.Versions, &core)
	}
	for _, version := range core {
		found.unread = append(found.unread, schema.GroupVersion{Version: version})
	}
	for _, group := range index.Groups {
		found.groups = append(found.groups, group.Name)
		first := len(found.unread)
		for _, version := range group.Versions {
			at := len(found.unread)
			if version.Version == group.PreferredVersion.Version {
				at = first
			}
			found.unread = slices.Insert(found.unread, at, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	for _, group := range index.Items {
		found.addAggregated(group)
	}
	if err == nil && len(core)+len(index.Groups)+len(index.Items) == 0 {
		err = errors.New("it names no API")
	}
	return found, err
}

// addAggregated relies on the versions being in order of preference.
func (c *catalog) addAggregated(group apidiscovery.APIGroupDiscovery) {
	isStatus := func(sub apidiscovery.APISubresourceDiscovery) bool { return sub.Subresource == "status" }
	c.groups = append(c.groups, group.Name)
	for _, version := range group.Versions {
		// A version is empty, and not stale, if its server answers but has not installed it (handler_discovery.go).
		if version.Freshness == apidiscovery.DiscoveryFreshnessStale || len(version.Resources) == 0 {
			c.broken = append(c.broken, schema.GroupVersion{Group: group.Name, Version: version.Version})
			continue
		}
		for _, r := range version.Resources {
			if r.ResponseKind == nil || r.ResponseKind.Kind == "" || !slices.Contains(r.Verbs, "get") {
				continue
			}
			resource := object.Resource{
				Group: group.Name, Version: version.Version, Plural: r.Resource, Kind: r.ResponseKind.Kind,
				Namespaced: r.Scope == apidiscovery.ScopeNamespace, HasStatus: slices.ContainsFunc(r.Subresources, isStatus),
			}
			c.served = append(c.served, newServed(resource, r.SingularResource, r.ShortNames))
		}
	}
}

func fromList(version schema.GroupVersion, list []metav1.APIResource) []served {
	var all []served
	for _, r := range list {
		if strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "get") {
			continue
		}
		resource := object.Resource{
			Group: version.Group, Version: version.Version, Plural: r.Name, Kind: r.Kind, Namespaced: r.Namespaced,
			HasStatus: slices.ContainsFunc(list, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/status" }),
		}
		all = append(all, newServed(resource, r.SingularName, r.ShortNames))
	}
	return all
}

func newServed(listed object.Resource, singular string, short []string) served {
	s := served{listed, listed, append([]string{singular}, short...)}
	if known, ok := apis.Known(listed.Spelling()); ok {
		s.Resource = known.Resource
	}
	return s
}
