package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/phrase"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/registry"
)

// kindCache lets the kinds of one manifest share a discovery.
type kindCache struct {
	mu     sync.Mutex
	readAt time.Time
	served []served
	broken []schema.GroupVersion
	// booted is set once the server has said that it is ready, until it is lost.
	booted bool
}

type served struct {
	object.Resource
	names     []string // short and singular
	preferred bool
}

// Resolve finds a kind by discovery. Groups that fail to answer do not hide the others.
func (c *Client) Resolve(ctx context.Context, kind object.Kind) (object.Resource, error) {
	booted := c.kinds.hasBooted()
	all, broken, err := c.discover()
	if err != nil {
		return object.Resource{}, c.link.classify(c.Address(), err)
	}
	name, group, version, qualified := kind.Parts()
	var matches []object.Resource
	var otherVersions []string
	for _, each := range all {
		if !object.Spells(name, each.Resource, each.names) || (qualified && each.Group != group) {
			continue
		}
		if qualified && version != "" && each.Version != version {
			otherVersions = append(otherVersions, each.APIVersion())
			continue
		}
		// A kind need not be in its group's preferred version.
		if i := slices.IndexFunc(matches, func(r object.Resource) bool { return r.Group == each.Group }); i < 0 {
			matches = append(matches, each.Resource)
		} else if each.preferred {
			matches[i] = each.Resource
		}
	}
	switch {
	case len(matches) == 1 || (len(matches) > 1 && matches[0].Group == ""):
		return matches[0], nil
	case len(matches) > 1:
		var choices []string
		for _, match := range matches {
			choices = append(choices, match.APIVersion())
		}
		return object.Resource{}, reason.InvalidArguments.Errorf(
			"kind %q is in several groups; set api_version to one of: %s", kind.Name, strings.Join(choices, ", "),
		)
	case len(otherVersions) > 0:
		return object.Resource{}, reason.UnknownKind.Errorf(
			"the server has the kind %q only in %s", kind.Name, strings.Join(otherVersions, ", "),
		)
	}
	booting := qualified && !booted
	if booting && c.Serving(ctx) {
		c.kinds.noteBooted()
		return c.Resolve(ctx, kind)
	}
	return object.Resource{}, unknown(kind, all, broken, booting)
}

// noteBooted drops what was read before, which may be from when the server had not loaded its CRDs.
func (k *kindCache) noteBooted() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.booted {
		k.booted, k.readAt = true, time.Time{}
	}
}

func (k *kindCache) hasBooted() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.booted
}

func unknown(kind object.Kind, all []served, broken []schema.GroupVersion, booting bool) error {
	name, group, _, _ := kind.Parts()
	err := object.NotServed{Booting: booting}
	err.GroupIsDown = slices.ContainsFunc(broken, func(version schema.GroupVersion) bool { return version.Group == group })
	kinds := registry.Names()
	for _, each := range all {
		kinds = append(kinds, each.Kind)
		slipInKind := each.Group == group && (phrase.IsSlip(name, each.Kind) || phrase.IsSlip(name, each.Plural))
		slipInGroup := object.Spells(name, each.Resource, nil) && phrase.IsSlip(group, each.Group)
		err.Misspelt = err.Misspelt || slipInKind || slipInGroup
	}
	var where string
	if kind.APIVersion != "" {
		where = " in " + kind.APIVersion
	}
	if len(broken) > 0 {
		var silent []string
		for _, version := range broken {
			silent = append(silent, version.String())
		}
		slices.Sort(silent)
		where += " (no answer from " + phrase.Some(silent, 3) + ")"
	}
	kinds = slices.DeleteFunc(kinds, func(other string) bool { return strings.EqualFold(other, name) })
	suggestion := phrase.Suggest(name, kinds)
	err.Suggests = suggestion != "" && slices.ContainsFunc(all, func(each served) bool { return each.Group == group })
	err.Message = fmt.Sprintf("the server has no kind %q%s%s", kind.Name, where, suggestion)
	return reason.UnknownKind.Errorf("%w", err)
}

func (c *Client) discover() ([]served, []schema.GroupVersion, error) {
	const freshFor = 500 * time.Millisecond
	cache := &c.kinds
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if time.Since(cache.readAt) < freshFor {
		return cache.served, cache.broken, nil
	}
	config := c.Config()
	config.Timeout = silentAfter
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	groups, lists, err := client.ServerGroupsAndResources()
	partial, isPartial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err)
	if err != nil && !isPartial {
		cache.booted = false
		return nil, nil, err
	}
	cache.readAt, cache.served, cache.broken = time.Now(), flatten(groups, lists), nil
	if isPartial {
		for version := range partial.Groups {
			cache.broken = append(cache.broken, version)
		}
	}
	return cache.served, cache.broken, nil
}

func flatten(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) []served {
	preferred := map[string]bool{}
	for _, group := range groups {
		preferred[group.PreferredVersion.GroupVersion] = true
	}
	var all []served
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		for _, r := range list.APIResources {
			if strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "get") {
				continue
			}
			hasStatus := slices.ContainsFunc(
				list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == r.Name+"/status" },
			)
			resource := object.Resource{
				Group: version.Group, Version: version.Version, Plural: r.Name, Kind: r.Kind, Namespaced: r.Namespaced,
				HasStatus: hasStatus,
			}
			if known, ok := registry.Known(resource.Spelling()); ok {
				resource = known.Resource
			}
			all = append(all, served{resource, append([]string{r.SingularName}, r.ShortNames...), preferred[list.GroupVersion]})
		}
	}
	return all
}
