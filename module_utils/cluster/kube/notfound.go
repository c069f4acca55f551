package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	"settled.k8s/module_utils/model/apis"
)

const maxStatusBytes = 64 << 10

// doubtNotFound turns a 404 that is not the API server's own word into a 503, so that every client tries again
// and none takes it for an absence. The pages of discovery are left to pages.go.
func (c *Client) doubtNotFound(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	response, err := next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusNotFound {
		return response, err
	}
	asked := c.parsePath(request.URL.Path)
	// What answers behind the subresource proxy is an application, whose 404 is its own.
	if asked.Resource == "" || asked.subresource == "proxy" {
		return response, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxStatusBytes))
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	// Since 1.22 the API server gives every answer an Audit-Id.
	signed := response.Header.Get("Audit-Id") != ""
	if status := notFoundStatus(body); status != nil && (signed || asked.isSubjectOf(status)) {
		return response, nil
	}
	// The API server answers for a group that it lacks with the same plain page as a proxy that is written in Go.
	lacks, err := c.lacks(leaveTurn(request.Context()), asked.GroupVersionResource)
	if lacks || (err != nil && signed) || apierrors.IsForbidden(err) {
		return response, nil
	}
	return failure(request, apierrors.NewServiceUnavailable(foreignNotFound).ErrStatus), nil
}

const foreignNotFound = "the answer was a 404 that is not the API server's own, as from a proxy that has no route to it"

// failure is the response in which the API server would send status.
func failure(request *http.Request, status metav1.Status) *http.Response {
	status.APIVersion, status.Kind = "v1", "Status"
	body, _ := json.Marshal(status) // a Status always encodes
	return &http.Response{
		StatusCode: int(status.Code), Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}},
		Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}
}

// notFoundStatus returns nil unless the body is a Status with the reason NotFound.
func notFoundStatus(body []byte) *metav1.Status {
	status := &metav1.Status{}
	if json.Unmarshal(body, status) != nil {
		if _, _, err := protobuf.NewSerializer(apis.Scheme, apis.Scheme).Decode(body, nil, status); err != nil {
			return nil
		}
	}
	if status.Status != metav1.StatusFailure || status.Reason != metav1.StatusReasonNotFound {
		return nil
	}
	return status
}

// apiPath is what a request is about. Resource is empty for discovery and the health checks.
type apiPath struct {
	schema.GroupVersionResource
	namespace, name, subresource string
}

func (c *Client) parsePath(path string) (p apiPath) {
	parts := strings.Split(strings.Trim(strings.TrimPrefix(path, c.pathPrefix), "/"), "/")
	switch {
	case len(parts) > 2 && parts[0] == "api":
		p.Version, parts = parts[1], parts[2:]
	case len(parts) > 3 && parts[0] == "apis":
		p.Group, p.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return p
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		p.namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	p.Resource, p.name, p.subresource = parts[0], parts[1], parts[2]
	return p
}

// isSubjectOf reports whether the status is about what was asked for. A gateway such as Rancher sends one about
// its own record of the cluster. OpenShift names the ImageStream when it is asked for a tag of one that is missing.
func (p apiPath) isSubjectOf(status *metav1.Status) bool {
	about := cmp.Or(status.Details, &metav1.StatusDetails{})
	if about.Name == "" {
		return p.name != "" && strings.Contains(status.Message, strconv.Quote(p.name))
	}
	return about.Name == p.name || (about.Group == p.Group && p.Group != "") ||
		(about.Name == p.namespace && about.Kind == "namespaces")
}

// lacks reports whether discovery shows that the server does not have a resource.
func (c *Client) lacks(ctx context.Context, resource schema.GroupVersionResource) (bool, error) {
	found, err := c.groupOf(ctx, resource.Group)
	if err != nil {
		return false, err
	}
	if version := resource.GroupVersion(); slices.Contains(found.broken, version) {
		// A version that has no page, in a group that answers, is only still in the index.
		return slices.Contains(found.notFound, version) && len(found.served) > 0, nil
	}
	return !slices.ContainsFunc(found.served, func(each served) bool {
		return each.listed.GroupVersionResource() == resource
	}), nil
}
