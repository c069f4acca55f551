package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

func connectTo(t *testing.T, host, proxy string) *Client {
	t.Helper()
	connection := Connection{Host: host, APIKey: "token", ValidateCerts: new(false), Proxy: Proxy{URL: proxy}}
	client, err := Connect(connection, &redact.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// crowdedServer answers no read until so many are in flight, and never ends a watch.
type crowdedServer struct {
	*httptest.Server
	connections       atomic.Int32
	mu                sync.Mutex
	inFlight, busiest int
}

func newCrowdedServer(t *testing.T, http2 bool, crowd int) *crowdedServer {
	s, full := &crowdedServer{}, make(chan struct{})
	open := sync.OnceFunc(func() { close(full) })
	count := func(change int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight += change
		s.busiest = max(s.busiest, s.inFlight)
		if s.inFlight == crowd {
			open()
		}
	}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Query().Has("watch") {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return
		}
		count(1)
		select {
		case <-full:
		case <-r.Context().Done():
		}
		count(-1)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}`)
	}))
	s.EnableHTTP2 = http2
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func tunnelTo(t *testing.T, server *httptest.Server) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
		_ = errors.Join(near.Close(), far.Close())
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func atOnce(n int, do func() error) []error {
	errs := make([]error, n)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() { errs[i] = do() })
	}
	all.Wait()
	return errs
}

var webPod = object.Query{Resource: object.Pods, Namespace: "shop", Name: "web"}

func getPod(ctx context.Context, c *Client) func() error {
	return func() error {
		_, err := c.Get(ctx, webPod)
		return err
	}
}

func TestManyReadsShareFewConnections(t *testing.T) {
	for _, c := range []struct {
		http2, proxy, fromConfig bool
		reads, connections       int
	}{
		{http2: true, reads: readsOverHTTP2, connections: 1},
		{http2: true, proxy: true, reads: readsOverHTTP2, connections: 1},
		{http2: true, fromConfig: true, reads: readsOverHTTP2, connections: 1},
		{reads: readsOverHTTP1, connections: readsOverHTTP1},
		{proxy: true, fromConfig: true, reads: readsOverHTTP1, connections: readsOverHTTP1},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			server, proxy := newCrowdedServer(t, c.http2, c.reads), ""
			if c.proxy {
				proxy = tunnelTo(t, server.Server)
			}
			client := connectTo(t, server.URL, proxy)
			read := getPod(t.Context(), client)
			if c.fromConfig {
				pods := dynamic.NewForConfigOrDie(client.Config()).Resource(object.Pods.GroupVersionResource())
				read = func() error {
					_, err := pods.Get(t.Context(), "web", metav1.GetOptions{})
					return err
				}
			}
			if err := errors.Join(atOnce(1000, read)...); err != nil {
				t.Fatal(err)
			}
			if got := int(server.connections.Load()); got != c.connections || server.busiest != c.reads {
				t.Errorf("%d connections, and %d reads at once", got, server.busiest)
			}
		})
	}
}

func TestWatchesTakeNoTurnAndALostConnectionIsDialledOnce(t *testing.T) {
	server := newCrowdedServer(t, true, 1)
	client := connectTo(t, server.URL, "")
	var ended []func()
	for range 2 * readsOverHTTP2 {
		events, err := client.Watch(t.Context(), webPod, "1")
		if err != nil {
			t.Fatal(err)
		}
		ended = append(ended, func() {
			for range events.ResultChan() {
				continue
			}
		})
	}
	if err := getPod(t.Context(), client)(); err != nil {
		t.Fatal(err)
	}
	server.CloseClientConnections()
	for _, await := range ended {
		await()
	}
	if err := errors.Join(atOnce(500, getPod(t.Context(), client))...); err != nil || server.connections.Load() != 2 {
		t.Errorf("%d connections: %v", server.connections.Load(), err)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestWaitersShareAFailedDialButNotACancelledOne(t *testing.T) {
	for cancelled, wantDials := range map[bool]int32{false: 1, true: 2} {
		synctest.Test(t, func(t *testing.T) {
			var dials atomic.Int32
			noRoute := errors.New("no route")
			paced := layer{roundTrip: newTraffic().pace, next: transportFunc(func(r *http.Request) (*http.Response, error) {
				dials.Add(1)
				select {
				case <-time.After(5 * time.Second):
					return nil, noRoute
				case <-r.Context().Done():
					return nil, r.Context().Err()
				}
			})}
			var sent atomic.Int32
			send := func(ctx context.Context) error {
				method := []string{http.MethodGet, http.MethodPut}[sent.Add(1)%2]
				_, err := paced.RoundTrip(httptest.NewRequestWithContext(ctx, method, "/", nil)) //nolint:bodyclose // none comes
				return err
			}
			first, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _ = send(first) }()
			synctest.Wait()
			if cancelled {
				time.AfterFunc(time.Second, cancel)
			}
			for _, err := range atOnce(200, func() error { return send(t.Context()) }) {
				if !errors.Is(err, noRoute) {
					t.Fatal(err)
				}
			}
			if dials.Load() != wantDials {
				t.Errorf("cancelled %t: %d dials", cancelled, dials.Load())
			}
		})
	}
}

func TestAReadsTimeBeginsWithItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &Client{traffic: newTraffic()}
		errs := atOnce(10, func() error {
			ctx, done, err := client.turn(t.Context(), silentAfter)
			if err != nil {
				return err
			}
			defer done()
			time.Sleep(silentAfter - time.Second)
			return ctx.Err()
		})
		if err := errors.Join(errs...); err != nil {
			t.Error(err)
		}
	})
}
