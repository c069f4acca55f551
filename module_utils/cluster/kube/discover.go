package kube

import (
	"cmp"
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/model/object"
)

// together reads all the items at once, and keeps their order.
func together[T any](items []T, read func(T) (catalog, error)) (catalog, error) {
	parts, errs := make([]catalog, len(items)), make([]error, len(items))
	var reads sync.WaitGroup
	for i, item := range items {
		reads.Go(func() { parts[i], errs[i] = read(item) })
	}
	reads.Wait()
	return join(parts...), cmp.Or(errs...)
}

func (c *Client) resourcesOf(ctx context.Context, all []schema.GroupVersion, maxAge time.Duration) (catalog, error) {
	return together(all, func(version schema.GroupVersion) (catalog, error) { return c.resources(ctx, version, maxAge) })
}

// everything returns the kinds of all groups, those of the core group first.
func (c *Client) everything(ctx context.Context, maxAge time.Duration) (catalog, error) {
	all, err := together([]string{"/api", "/apis"}, func(path string) (catalog, error) {
		return c.index(ctx, path, maxAge)
	})
	if err != nil {
		return all, err
	}
	rest, err := c.resourcesOf(ctx, all.unread, maxAge)
	return join(all, rest), err
}

// groupIndex returns what the index says of one group.
func (c *Client) groupIndex(ctx context.Context, group string) (catalog, error) {
	path := "/apis"
	switch last, _ := c.kinds.peek(path); {
	case group == "":
		path = "/api"
	case len(validation.IsDNS1123Subdomain(group)) > 0:
		return catalog{}, nil
	case last.etag == "" && !last.isEmpty() && time.Since(last.ended) >= freshFor:
		// An old server, or a proxy that drops ETags, would send the whole index again. The 404 of a group's own page
		// may be a proxy's, so it only shows that a group which was missing has not come.
		own, err := c.index(ctx, path+"/"+group, freshFor)
		_, wasSeen := c.kinds.seen.Load(group)
		if !own.isEmpty() {
			c.kinds.seen.Store(group, true)
		}
		if err != nil || !own.isEmpty() || (!wasSeen && last.only(group).isEmpty()) {
			return own, err
		}
	}
	all, err := c.index(ctx, path, freshFor)
	found := all.only(group)
	if err == nil && found.isEmpty() {
		c.kinds.seen.Delete(group)
	}
	return found, err
}

// groupOf returns the kinds of one group.
func (c *Client) groupOf(ctx context.Context, group string) (catalog, error) {
	found, err := c.groupIndex(ctx, group)
	if err != nil {
		return found, err
	}
	rest, err := c.resourcesOf(ctx, found.unread, freshFor)
	return join(found, rest), err
}

// Served returns the resources of a group, those of its preferred version first, and its versions that do not answer.
func (c *Client) Served(ctx context.Context, group string) ([]object.Resource, []schema.GroupVersion, error) {
	var all []object.Resource
	found, err := c.groupOf(ctx, group)
	if err == nil && found.isEmpty() {
		found = c.probe(ctx, group, "")
	}
	for _, each := range found.served {
		all = append(all, each.listed)
	}
	return all, found.broken, err
}
