package kube

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

// A group that is not in the index is asked for by its own paths this seldom.
const probeEvery = 15 * time.Second

// probe looks for a group that the index lacks. The path of one that is registered and down answers 503, not 404.
func (c *Client) probe(ctx context.Context, group, version string) catalog {
	if len(validation.IsDNS1123Subdomain(group)) > 0 {
		return catalog{}
	}
	guess := schema.GroupVersion{Group: group, Version: cmp.Or(version, "v1")}
	own, err := c.index(ctx, "/apis/"+group, probeEvery)
	if apierrors.IsForbidden(err) {
		return catalog{}
	}
	versions := own.only(group).unread
	if len(versions) == 0 {
		versions = append(versions, guess)
	}
	found, failure := c.resourcesOf(ctx, versions, probeEvery)
	if cmp.Or(err, failure) != nil {
		return catalog{broken: versions}
	}
	found.broken = slices.DeleteFunc(found.broken, func(version schema.GroupVersion) bool {
		return slices.Contains(found.notFound, version)
	})
	return found
}

// hiding returns the groups that are down, and that a bare name might mean if they were up. match is what it means
// without them, or zero. likely is set if there is a reason to think that one of them has the name.
func (c catalog) hiding(name string, match object.Resource) (down []schema.GroupVersion, likely bool) {
	usual := apis.AggregatedGroupOf(name)
	for _, version := range c.broken {
		outranks := match.Kind == "" || c.rank(version.Group) < c.rank(match.Group)
		if outranks && (version.Group == usual || !apis.IsAggregated(version.Group)) {
			down = append(down, version)
			likely = likely || version.Group == usual || sameDomain(version.Group, match.Group)
		}
	}
	// While OpenShift is installed, config.openshift.io has its Build and Project before the real ones are registered.
	awaited := usual != "" && c.only(usual).isEmpty() && slices.ContainsFunc(c.served, func(each served) bool {
		return sameDomain(usual, each.Group) && (match.Kind == "" || match.Group == each.Group)
	})
	if awaited {
		return append(down, schema.GroupVersion{Group: usual, Version: "v1"}), true
	}
	return down, likely
}

// rank is a group's place in the order of discovery. The core group comes first, and then one that only a probe found.
func (c catalog) rank(group string) int {
	if group == "" {
		return -2
	}
	return slices.Index(c.groups, group)
}

// sameDomain reports whether two groups end in the same two labels, as those of one vendor do.
func sameDomain(a, b string) bool {
	domain := func(group string) string {
		labels := strings.Split(group, ".")
		return strings.Join(labels[max(0, len(labels)-2):], ".")
	}
	return domain(a) == domain(b)
}
