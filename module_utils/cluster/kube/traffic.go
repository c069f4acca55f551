package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Until a server has said otherwise, a client may open 100 streams on one HTTP/2 connection.
	readsOverHTTP2 = 64
	// Here each read needs a connection. client-go keeps 25 idle ones, so these are all used again.
	readsOverHTTP1 = 16
)

// traffic bounds what is asked of the server at once.
type traffic struct {
	// dials is held by a request until it has a connection. Go's transport dials for every request that finds none,
	// though over HTTP/2 the first would serve them all.
	dials queue
	// reads is held until the answer has been read. Watches, logs and writes do not count.
	reads queue
}

// newTraffic lets one request go ahead, whose connection will tell the protocol.
func newTraffic() *traffic { return &traffic{dials: queue{width: 1}, reads: queue{width: 1}} }

func (t *traffic) connected(connection net.Conn) {
	dials, reads := math.MaxInt, readsOverHTTP1
	if secure, ok := connection.(*tls.Conn); ok && secure.ConnectionState().NegotiatedProtocol == "h2" {
		dials, reads = 1, readsOverHTTP2
	}
	t.dials.resize(dials)
	t.reads.resize(reads)
}

// hasTurn is the key of the function that gives a read's turn up.
type hasTurn struct{}

// turn waits until a read may be made, and gives it limit from then on. Unless it fails, done must follow.
func (c *Client) turn(ctx context.Context, limit time.Duration) (_ context.Context, done func(), err error) {
	if ctx.Value(hasTurn{}) != nil {
		ctx, done = context.WithTimeout(ctx, limit)
		return ctx, done, nil
	}
	if err := c.traffic.reads.enter(ctx); err != nil {
		return nil, nil, err
	}
	leave := sync.OnceFunc(c.traffic.reads.leave)
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, hasTurn{}, leave), limit)
	return ctx, func() {
		cancel()
		leave()
	}, nil
}

// leaveTurn is for a read that has its answer, and must now wait for other reads, which may need its turn.
func leaveTurn(ctx context.Context) context.Context {
	if leave, has := ctx.Value(hasTurn{}).(func()); has {
		leave()
	}
	return context.WithValue(ctx, hasTurn{}, nil)
}

// pace holds all requests to the bounds, those of the clients made from Config too.
func (t *traffic) pace(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	if !needsTurn(request) {
		return t.send(next, request)
	}
	if err := t.reads.enter(request.Context()); err != nil {
		return unsent(request, err)
	}
	response, err := t.send(next, request)
	if err != nil {
		t.reads.leave()
		return nil, err
	}
	response.Body = heldBody{response.Body, sync.OnceFunc(t.reads.leave)}
	return response, nil
}

func needsTurn(request *http.Request) bool {
	streams := request.URL.Query().Has("watch") || strings.HasSuffix(request.URL.Path, "/log")
	return request.Method == http.MethodGet && !streams && request.Context().Value(hasTurn{}) == nil
}

// send lets the next request go as soon as this one has a connection. If it gets none, neither would those that wait.
func (t *traffic) send(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if err := t.dials.enter(ctx); err != nil {
		return unsent(request, err)
	}
	leave := sync.OnceFunc(t.dials.leave)
	defer leave()
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		connected.Store(true)
		t.connected(got.Conn)
		leave()
	}}
	response, err := next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil || connected.Load() || errors.Is(ctx.Err(), context.Canceled) {
		return response, err
	}
	t.reads.fail(err)
	// Those that wait to dial have clocks of their own running, and may have more time than this one had.
	if ctx.Err() == nil {
		t.dials.fail(err)
	}
	return nil, err
}

// unsent closes the request's body, as a RoundTripper must.
func unsent(request *http.Request, err error) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close() // err says more
	}
	return nil, err
}

type heldBody struct {
	io.ReadCloser
	release func()
}

func (b heldBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
