package kube

import (
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/model/object"
)

type dict = map[string]any

// apiServer serves discovery. Every group has the version v1.
type apiServer struct {
	old, booting bool
	broken       string
	// intercept, if set, has answered the request if it returns true.
	intercept func(http.ResponseWriter, *http.Request) bool

	mu     sync.Mutex
	groups map[string][]string
	paths  []string
	bytes  int
}

// newAPIServer is called in place of the network, so that the clock can be a fake one.
func newAPIServer(t *testing.T, old bool) (*apiServer, *Client) {
	s := &apiServer{old: old, groups: map[string][]string{"": {"Thing"}, "a.test": {"Twin", "Thing"}, "b.test": {"Twin"}}}
	for i := range 300 {
		group := fmt.Sprintf("g%d.test", i%10)
		s.groups[group] = append(s.groups[group], fmt.Sprint("Widget", i))
	}
	client := connectTo(t, "https://cluster.test", "")
	client.traffic.connected(nil)
	network := transportFunc(func(r *http.Request) (*http.Response, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w := httptest.NewRecorder()
		if s.intercept == nil || !s.intercept(w, r) {
			s.serve(w, r)
		}
		const headerBytes = 100
		s.paths, s.bytes = append(s.paths, r.URL.Path), s.bytes+w.Body.Len()+headerBytes
		return w.Result(), nil
	})
	client.http.Transport = client.wrap(network)
	return s, client
}

func plural(kind string) string { return strings.ToLower(kind) + "s" }

func (s *apiServer) serve(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(strings.Replace(r.URL.Path, "/api/", "/apis//", 1), "/")[1:]
	var answer any
	switch {
	case parts[0] == "readyz" && s.booting:
		w.WriteHeader(http.StatusInternalServerError)
		return
	case parts[0] == "readyz":
	case len(parts) == 1:
		answer = s.index(parts[0] == "api")
	case s.groups[parts[1]] == nil:
		http.NotFound(w, r)
		return
	case len(parts) == 2:
		answer = legacyGroup(parts[1])
	case s.broken != "" && parts[1] == s.broken:
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	case len(parts) == 3:
		var list []dict
		for _, kind := range s.groups[parts[1]] {
			list = append(list, dict{"name": plural(kind), "kind": kind, "namespaced": true, "verbs": verbs},
				dict{"name": plural(kind) + "/status", "kind": kind, "namespaced": true, "verbs": verbs})
		}
		answer = dict{"resources": list}
	default:
		http.NotFound(w, r)
		return
	}
	body, _ := json.Marshal(answer)
	w.Header().Set("Content-Type", "application/json")
	if !s.old {
		w.Header().Set("ETag", fmt.Sprintf(`"%X"`, sha512.Sum512(body)))
		if r.Header.Get("If-None-Match") == w.Header().Get("ETag") {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	_, _ = w.Write(body)
}

var verbs = []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"}

func legacyGroup(name string) dict {
	version := dict{"groupVersion": name + "/v1", "version": "v1"}
	return dict{"name": name, "versions": []dict{version}, "preferredVersion": version}
}

func (s *apiServer) index(core bool) dict {
	var groups, items []dict
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		if (name == "") != core {
			continue
		}
		var resources []dict
		for _, kind := range s.groups[name] {
			resources = append(resources, dict{
				"resource": plural(kind), "responseKind": dict{"kind": kind}, "scope": "Namespaced", "verbs": verbs,
				"subresources": []dict{{"subresource": "status"}},
			})
		}
		version := dict{"version": "v1", "resources": resources}
		if name != "" && name == s.broken {
			version["freshness"] = "Stale"
		}
		groups = append(groups, legacyGroup(name))
		items = append(items, dict{"metadata": dict{"name": name}, "versions": []dict{version}})
	}
	switch {
	case !s.old:
		return dict{"items": items}
	case core:
		return dict{"versions": []string{"v1"}}
	}
	return dict{"groups": groups}
}

func onBothServers(t *testing.T, name string, test func(*testing.T, *apiServer, *Client)) {
	for _, old := range []bool{false, true} {
		t.Run(fmt.Sprintf("%s, old %t", name, old), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, client := newAPIServer(t, old)
				test(t, server, client)
			})
		})
	}
}

func TestWhatASpellingResolvesTo(t *testing.T) {
	for spelling, want := range map[string]string{
		"Thing": "found v1 things true true", "twins.b.test": "found b.test/v1 twins true true",
		"Twin": "found a.test/v1 twins", "Twin.v2.a.test": "only in a.test/v1",
		"Twim.a.test": `did you mean "Twin"? misspelt true, down false`, "Twin.c.test": "misspelt true",
		"Widget3.g3.test": "(no answer from g3.test/v1)", "Other.g3.test": "down true",
	} {
		onBothServers(t, spelling, func(t *testing.T, server *apiServer, client *Client) {
			server.broken = "g3.test"
			r, err := client.Resolve(t.Context(), object.Kind{Name: spelling})
			got := fmt.Sprintln("found", r.APIVersion(), r.Plural, r.Namespaced, r.HasStatus)
			if err != nil {
				why, _ := errors.AsType[object.NotServed](err)
				got = fmt.Sprintf("%s misspelt %t, down %t", err, why.Misspelt, why.GroupIsDown)
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAKindWithAGroupReadsNoOtherGroup(t *testing.T) {
	onBothServers(t, "found", func(t *testing.T, server *apiServer, client *Client) {
		_, err := client.Resolve(t.Context(), object.Kind{Name: "Twin", APIVersion: "a.test/v1"})
		want := map[bool]string{false: "/apis", true: "/apis /apis/a.test/v1"}[server.old]
		if got := strings.Join(server.paths, " "); err != nil || got != want {
			t.Errorf("read %s: %v", got, err)
		}
	})
}

func TestWhatABootingServerLackedIsReadAgain(t *testing.T) {
	onBothServers(t, "booting", func(t *testing.T, server *apiServer, client *Client) {
		kind := object.Kind{Name: "Late", APIVersion: "a.test/v1"}
		server.booting = true
		_, err := client.Resolve(t.Context(), kind)
		if why, _ := errors.AsType[object.NotServed](err); !why.Booting {
			t.Errorf("while it boots: %v", err)
		}
		time.Sleep(time.Millisecond)
		server.booting, server.groups["a.test"] = false, []string{"Late"}
		if _, err := client.Resolve(t.Context(), kind); err != nil {
			t.Error(err)
		}
	})
}

func TestAWaitForAKindIsCheapAndPrompt(t *testing.T) {
	for _, c := range []struct {
		group string
		kinds int
	}{{"new.test", 1}, {"new.test", 50}, {"g1.test", 1}} {
		onBothServers(t, fmt.Sprint(c), func(t *testing.T, server *apiServer, client *Client) {
			var late []string
			for i := range c.kinds {
				late = append(late, fmt.Sprint("Late", i))
			}
			poll := func() (found int) {
				time.Sleep(time.Second)
				for _, name := range late {
					if _, err := client.Resolve(t.Context(), object.Kind{Name: name, APIVersion: c.group + "/v1"}); err == nil {
						found++
					}
				}
				return found
			}
			poll()
			server.bytes, server.paths = 0, nil
			for range 61 {
				poll()
			}
			t.Logf("%d requests, %d bytes", len(server.paths), server.bytes)
			// An old server's page of a group has no ETag.
			if server.bytes > 50_000 && (c.group == "new.test" || !server.old) {
				t.Error("that is too much for a minute")
			}
			server.groups[c.group] = append(server.groups[c.group], late...)
			if found := poll(); found != c.kinds {
				t.Errorf("the next poll found %d", found)
			}
		})
	}
}

func TestAWaitForAKindBehindAProxyThatDropsETags(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := newAPIServer(t, false)
		direct := client.http.Transport
		client.http.Transport = transportFunc(func(request *http.Request) (*http.Response, error) {
			response, err := direct.RoundTrip(request)
			response.Header.Del("ETag")
			return response, err
		})
		poll := func() error {
			time.Sleep(time.Second)
			_, err := client.Resolve(t.Context(), object.Kind{Name: "Late", APIVersion: "new.test/v1"})
			return err
		}
		for second := range 61 {
			if poll() == nil {
				t.Fatal("found too soon")
			}
			if second == 0 {
				server.bytes = 0
			}
		}
		downloaded := server.bytes
		server.groups["new.test"] = []string{"Late"}
		if err := poll(); err != nil || downloaded > 50_000 {
			t.Errorf("after %d bytes in a minute: %v", downloaded, err)
		}
	})
}
