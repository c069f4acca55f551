package kube

import (
	"math"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type pause struct {
	code  int
	until time.Time
}

// heedRetryAfter sends nothing for a resource until the Retry-After of its last refusal has passed. It repeats
// the refusal meanwhile, so that no request spends its time limit in waiting. Discovery counts as one resource.
// The others go on, because the API server also sends 429 for a single resource whose cache cannot be filled.
func (c *Client) heedRetryAfter(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	resource := c.parsePath(request.URL.Path).GroupResource()
	stored, _ := c.pauses.Load(resource)
	if p, _ := stored.(pause); time.Now().Before(p.until) {
		_, _ = unsent(request, nil)
		return p.refusal(request, resource), nil
	}
	response, err := next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if code := response.StatusCode; code == http.StatusTooManyRequests || code >= http.StatusInternalServerError {
		if delay := retryAfter(response.Header); delay > 0 {
			c.pauses.Store(resource, pause{code, time.Now().Add(delay)})
		}
	}
	return response, nil
}

func (p pause) refusal(request *http.Request, resource schema.GroupResource) *http.Response {
	seconds := int32(math.Ceil(time.Until(p.until).Seconds()))
	response := failure(request, metav1.Status{
		Status: metav1.StatusFailure, Code: int32(p.code),
		Message: "the server has answered " + strconv.Itoa(p.code) + " " + http.StatusText(p.code) +
			", and asked us to try again later",
		Details: &metav1.StatusDetails{Group: resource.Group, Kind: resource.Resource, RetryAfterSeconds: seconds},
	})
	response.Header.Set("Retry-After", strconv.Itoa(int(seconds)))
	return response
}

// retryAfter reads the header in both of its forms: seconds, or a date on the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}
