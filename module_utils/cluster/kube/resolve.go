package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
)

// Resolve finds a kind by discovery. It returns both a resource and an error for a bare name if an unrelated group,
// which would be preferred if it had the name too, does not answer.
func (c *Client) Resolve(ctx context.Context, kind object.Kind) (object.Resource, error) {
	booted := c.kinds.hasBooted()
	name, group, _, qualified := kind.Parts()
	found, err := c.candidates(ctx, kind)
	if err != nil {
		return object.Resource{}, c.link.classify(c.Address(), err)
	}
	resource, err := choose(kind, found)
	down, likely := found.only(group).broken, true
	if !qualified {
		down, likely = found.hiding(name, resource)
	}
	switch {
	case resource.Kind != "" && (qualified || len(down) == 0):
		return resource, nil
	case resource.Kind != "" && likely:
		return object.Resource{}, outranked(kind, resource, down)
	case resource.Kind != "":
		return resource, outranked(kind, resource, down)
	case err != nil && len(down) == 0:
		return object.Resource{}, err
	}
	if !booted && c.Serving(ctx) {
		c.kinds.noteBooted()
		return c.Resolve(ctx, kind)
	}
	if group != "" {
		// The other groups only tell what may have been meant, so one look at them is enough.
		others, err := c.everything(ctx, anyAge)
		if err != nil {
			return object.Resource{}, c.link.classify(c.Address(), err)
		}
		found = join(found, others.without(func(other string) bool { return other == group }))
	}
	why := object.NotServed{Booting: !booted, GroupIsDown: len(down) > 0}
	if !why.GroupIsDown {
		down = found.broken
	}
	return object.Resource{}, unknown(kind, found.served, down, why)
}

// candidates returns the groups that may have a kind.
func (c *Client) candidates(ctx context.Context, kind object.Kind) (found catalog, err error) {
	name, group, version, qualified := kind.Parts()
	if group == "" {
		found, err = c.everything(ctx, freshFor)
	} else {
		found, err = c.groupOf(ctx, group)
	}
	if !qualified {
		group, version = apis.AggregatedGroupOf(name), ""
	}
	if err == nil && found.only(group).isEmpty() {
		found = join(found, c.probe(ctx, group, version))
	}
	return found, err
}

// choose returns the resource that kind means, or a zero one if there is nothing of that name. As with kubectl,
// a full name goes before a short one, and then the group that discovery lists first.
func choose(kind object.Kind, all catalog) (object.Resource, error) {
	name, group, version, qualified := kind.Parts()
	var matches []served
	var otherVersions []string
	for _, each := range all.served {
		switch {
		case !object.Spells(name, each.Resource, each.names) || (qualified && each.Group != group):
		case qualified && version != "" && each.Version != version:
			otherVersions = append(otherVersions, each.APIVersion())
		default:
			matches = append(matches, each)
		}
	}
	shortness := func(s served) int {
		if object.Spells(name, s.Resource, s.names[:1]) {
			return 0
		}
		return 1
	}
	switch {
	case len(matches) > 0:
		// Of equals the first is taken, which is in its group's most preferred version.
		return slices.MinFunc(matches, func(a, b served) int {
			return cmp.Or(shortness(a)-shortness(b), all.rank(a.listed.Group)-all.rank(b.listed.Group))
		}).Resource, nil
	case len(otherVersions) > 0:
		message := fmt.Sprintf("the server has the kind %q only in %s", kind.Name, strings.Join(otherVersions, ", "))
		return object.Resource{}, reason.UnknownKind.Errorf("%w", object.NotServed{Message: message})
	}
	return object.Resource{}, nil
}

func outranked(kind object.Kind, match object.Resource, down []schema.GroupVersion) error {
	message := fmt.Sprintf("the kind %q may be that of %s, which does not answer; if you mean that of %s, set api_version",
		kind.Name, someVersions(down), match.APIVersion())
	return reason.UnknownKind.Errorf("%w", object.NotServed{Message: message, GroupIsDown: true})
}

func unknown(kind object.Kind, all []served, down []schema.GroupVersion, err object.NotServed) error {
	name, group, _, qualified := kind.Parts()
	kinds := apis.Names()
	for _, each := range all {
		kinds = append(kinds, each.Kind)
		slipInKind := (each.Group == group || !qualified) &&
			(phrase.IsSlip(name, each.Kind) || phrase.IsSlip(name, each.Plural))
		slipInGroup := object.Spells(name, each.Resource, nil) && phrase.IsSlip(group, each.Group)
		err.Misspelt = err.Misspelt || slipInKind || slipInGroup
	}
	if !qualified && err.Misspelt && apis.AggregatedGroupOf(name) == "" {
		err.GroupIsDown = false // a slip is likelier than a kind of whichever group is down
	}
	var where string
	if kind.APIVersion != "" {
		where = " in " + kind.APIVersion
	}
	if len(down) > 0 {
		where += " (no answer from " + someVersions(down) + ")"
	}
	kinds = slices.DeleteFunc(kinds, func(other string) bool { return strings.EqualFold(other, name) })
	suggestion := phrase.Suggest(name, kinds)
	err.Suggests = suggestion != "" && slices.ContainsFunc(all, func(each served) bool { return each.Group == group })
	err.Message = fmt.Sprintf("the server has no kind %q%s%s", kind.Name, where, suggestion)
	return reason.UnknownKind.Errorf("%w", err)
}

func someVersions(versions []schema.GroupVersion) string {
	var names []string
	for _, version := range versions {
		names = append(names, version.String())
	}
	slices.Sort(names)
	return phrase.Some(names, 3)
}
