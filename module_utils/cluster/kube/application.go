package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/object"
)

const (
	slowestApplication = 10 * time.Second
	maxApplicationBody = 1 << 20
)

// applicationStatus is the key of the place for the status of a request that an application answers.
type applicationStatus struct{}

// divertApplications sends such a request by direct. An application's Date, Retry-After and 404 say nothing of the
// API server. Its status is kept from the outer layers too, which would renew the credentials at each 401.
func divertApplications(usual, direct http.RoundTripper) http.RoundTripper {
	return layer{usual, func(usual http.RoundTripper, request *http.Request) (*http.Response, error) {
		status, diverted := request.Context().Value(applicationStatus{}).(*int)
		if !diverted {
			return usual.RoundTrip(request)
		}
		response, err := direct.RoundTrip(request)
		if err == nil {
			*status, response.StatusCode = response.StatusCode, http.StatusOK
		}
		return response, err
	}}
}

// Proxy makes one GET through the API server's proxy, and follows no redirect. An error is the API server's own.
func (c *Client) Proxy(ctx context.Context, r object.ProxyRequest) (object.ProxyResponse, error) {
	var answer object.ProxyResponse
	id := fmt.Sprintf("%s:%s:%d", r.Scheme, r.Name, r.Port)
	address, err := c.proxyURL(r, id)
	if err != nil {
		return answer, err
	}
	limited, cancel := context.WithTimeout(ctx, slowestApplication)
	defer cancel()
	// It takes no turn, since applications that hang would hold up the reads.
	limited = context.WithValue(context.WithValue(limited, hasTurn{}, true), applicationStatus{}, &answer.Status)
	request, err := http.NewRequestWithContext(limited, http.MethodGet, address, nil)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Accept", "*/*")
	response, err := c.http.Transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return object.ProxyResponse{Failure: "it was given " + slowestApplication.String()}, nil
	}
	if err != nil {
		return object.ProxyResponse{}, c.link.classify(c.Address(), err)
	}
	// A body that never ends counts as far as it has come.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxApplicationBody))
	_ = response.Body.Close()
	answer.Body = string(body)
	var status metav1.Status
	if answer.Status < http.StatusBadRequest || json.Unmarshal(body, &status) != nil || status.Kind != "Status" {
		return answer, nil
	}
	return answer, c.ownFailure(ctx, r, id, status)
}

func (c *Client) proxyURL(r object.ProxyRequest, id string) (string, error) {
	server, _, err := rest.DefaultServerUrlFor(c.config)
	if err != nil {
		return "", err
	}
	base := url.URL{Scheme: server.Scheme, User: server.User, Host: server.Host}
	base.Path = path.Join("/", c.pathPrefix, "api/v1/namespaces", r.Namespace, r.Plural, id, "proxy")
	return base.String() + r.Path, nil
}

// ownFailure returns nil if a Status is the application's, as it is from one that is built like an API server.
func (c *Client) ownFailure(ctx context.Context, r object.ProxyRequest, id string, status metav1.Status) error {
	switch about := status.Details; status.Code {
	case http.StatusUnauthorized:
		// The two read the same, so a request that no application answers has to tell.
		_, err := c.Get(ctx, object.Query{Resource: r.Resource, Namespace: r.Namespace, Name: r.Name})
		if apierrors.IsForbidden(err) {
			return nil
		}
		return err
	case http.StatusForbidden, http.StatusNotFound:
		if about == nil || (about.Name != id && about.Name != r.Name) {
			return nil
		}
	}
	return &apierrors.StatusError{ErrStatus: status}
}
