package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	// freshFor lets the kinds that are looked up together share a read.
	freshFor = 500 * time.Millisecond
	anyAge   = time.Duration(math.MaxInt64)

	// Aggregated discovery is v2 since 1.30, and v2beta1, with the same fields, since 1.27.
	acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
		"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"
	maxPageBytes = 64 << 20
)

// kindCache holds the pages of discovery that have been read.
type kindCache struct {
	mu    sync.Mutex
	pages map[string]*page
	// bootedAt is when the server was first seen to be ready. It is zero again once the server is lost.
	bootedAt time.Time
	// seen has the groups that were found on pages of their own, which the last index may be too old to have.
	seen sync.Map
}

// page is one path of discovery.
type page struct {
	reading sync.Mutex
	// last belongs to kindCache.mu.
	last reading
}

type reading struct {
	catalog
	err          error
	etag         string
	began, ended time.Time
}

// noteBooted outdates what was read before, which may be from when the server had not loaded its CRDs.
func (k *kindCache) noteBooted() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.bootedAt.IsZero() {
		k.bootedAt = time.Now()
	}
}

func (k *kindCache) hasBooted() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.bootedAt.IsZero()
}

func (k *kindCache) page(path string) *page {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pages[path] == nil {
		k.pages[path] = &page{}
	}
	return k.pages[path]
}

// peek returns the last reading of a path, and whether it was made since the server booted.
func (k *kindCache) peek(path string) (last reading, current bool) {
	p := k.page(path)
	k.mu.Lock()
	defer k.mu.Unlock()
	return p.last, !p.last.began.IsZero() && !p.last.began.Before(k.bootedAt)
}

// cached returns what a path says, by a reading no older than maxAge. Those who ask at once share one, or its failure.
func (k *kindCache) cached(
	ctx context.Context, path string, maxAge time.Duration, read func(last reading) reading,
) (catalog, error) {
	asked, p := time.Now(), k.page(path)
	p.reading.Lock()
	defer p.reading.Unlock()
	last, current := k.peek(path)
	if current && (last.ended.After(asked) || (last.err == nil && time.Since(last.ended) < maxAge)) {
		return last.catalog, last.err
	}
	began := time.Now()
	next := read(last)
	if ctx.Err() != nil {
		return catalog{}, context.Cause(ctx)
	}
	next.began, next.ended = began, time.Now()
	k.mu.Lock()
	defer k.mu.Unlock()
	p.last = next
	if next.err != nil {
		k.bootedAt = time.Time{}
	}
	return next.catalog, next.err
}

// index reads /api, /apis or /apis/GROUP. A page that has not changed is not sent again, if it has an ETag.
func (c *Client) index(ctx context.Context, path string, maxAge time.Duration) (catalog, error) {
	return c.kinds.cached(ctx, path, maxAge, func(last reading) reading {
		body, etag, err := c.download(ctx, path, last.etag)
		switch {
		case errors.Is(err, errNotModified):
			return reading{catalog: last.catalog, etag: last.etag}
		case apierrors.IsNotFound(err) && (path == "/api" || path == "/apis"):
			err = apierrors.NewServiceUnavailable(foreignNotFound) // every API server has these
		case apierrors.IsNotFound(err):
			return reading{}
		case err == nil:
			var found catalog
			found, err = parseIndex(body)
			if err == nil {
				return reading{catalog: found, etag: etag}
			}
			err = fmt.Errorf("the answer to %s is not the server's list of APIs: %w", path, err)
		}
		return reading{catalog: last.catalog, etag: last.etag, err: err}
	})
}

var errNotModified = errors.New("not modified")

// download goes around client-go's requests, which do not show the headers of an answer.
func (c *Client) download(ctx context.Context, path, knownTag string) (body []byte, etag string, err error) {
	ctx, done, err := c.turn(ctx, silentAfter)
	if err != nil {
		return nil, "", err
	}
	defer done()
	address := c.get(path).URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("Accept", acceptAggregated)
	if knownTag != "" {
		request.Header.Set("If-None-Match", knownTag)
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		utilnet.CloseIdleConnectionsFor(c.http.Transport)
	}
	switch {
	case err != nil:
		return nil, "", err
	case response.StatusCode == http.StatusOK:
		return body, response.Header.Get("ETag"), nil
	case response.StatusCode == http.StatusNotModified && knownTag != "":
		return nil, "", errNotModified
	}
	return nil, "", refusal(response.StatusCode, body)
}

func refusal(code int, body []byte) error {
	var status metav1.Status
	if json.Unmarshal(body, &status) == nil && status.Status == metav1.StatusFailure {
		return &apierrors.StatusError{ErrStatus: status}
	}
	const longestText = 1000
	text := string(body[:min(len(body), longestText)])
	return apierrors.NewGenericServerResponse(code, http.MethodGet, schema.GroupResource{}, "", text, 0, true)
}

func pathOf(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// resources reads the kinds of one version on a server without aggregated discovery. If it fails, that is broken.
func (c *Client) resources(ctx context.Context, version schema.GroupVersion, maxAge time.Duration) (catalog, error) {
	return c.kinds.cached(ctx, pathOf(version), maxAge, func(reading) reading {
		body, err := c.raw(ctx, pathOf(version))
		// One slip must not make a kind unknown.
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			body, err = c.raw(ctx, pathOf(version))
		}
		var list metav1.APIResourceList
		switch this := []schema.GroupVersion{version}; {
		case apierrors.IsNotFound(err):
			return reading{catalog: catalog{broken: this, notFound: this}}
		case err != nil || json.Unmarshal(body, &list) != nil || (list.GroupVersion == "" && list.APIResources == nil):
			return reading{catalog: catalog{broken: this}}
		}
		return reading{catalog: catalog{served: fromList(version, list.APIResources)}}
	})
}
