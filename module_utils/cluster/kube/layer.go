package kube

import "net/http"

// layer is a step of the transport. client-go looks through it, as when it closes idle connections.
type layer struct {
	next      http.RoundTripper
	roundTrip func(next http.RoundTripper, request *http.Request) (*http.Response, error)
}

func (l layer) RoundTrip(request *http.Request) (*http.Response, error) {
	return l.roundTrip(l.next, request)
}

func (l layer) WrappedRoundTripper() http.RoundTripper { return l.next }
