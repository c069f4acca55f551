package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Whole shows visit each object that q matches, as the server sent it. It holds one page at a time.
func (c *Client) Whole(ctx context.Context, q object.Query, visit func(*unstructured.Unstructured) error) error {
	client, err := dynamic.NewForConfigAndClient(c.Config(), c.http)
	if err != nil {
		return err
	}
	objects := client.Resource(q.GroupVersionResource()).Namespace(q.Namespace)
	options := metav1.ListOptions{LabelSelector: q.Selector, FieldSelector: q.Fields, Limit: 100}
	if q.Name != "" {
		o, err := objects.Get(ctx, q.Name, metav1.GetOptions{})
		switch {
		case err == nil:
			return visit(o)
		case apierrors.IsNotFound(err):
			return nil
		case !apierrors.IsForbidden(err):
			return err
		}
		// A role that is made for waiting allows only list and watch.
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name).String()
	}
	for {
		page, err := objects.List(ctx, options)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if err := visit(&item); err != nil {
				return err
			}
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}

// Accepts returns nil once the server has booted, and knows the client as a user who may look at its kinds.
func (c *Client) Accepts(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, silentAfter)
	defer cancel()
	defer utilnet.CloseIdleConnectionsFor(c.http.Transport)
	err := c.get("/api").Do(ctx).Error()
	switch {
	case apierrors.IsForbidden(err):
		return reason.Unauthorized.Errorf("%s does not know the user yet: %w", c.Address(), err)
	case err == nil && !c.Serving(ctx):
		return fmt.Errorf("%s is still booting", c.Address())
	}
	return c.link.classify(c.Address(), err)
}
