package live_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"settled.k8s/tests/kit"
)

// outage answers a request in the server's place. pass gives it to the server, and throws the answer away.
type outage func(w http.ResponseWriter, r *http.Request, pass func())

// repairThrough runs a repair through a proxy, which is out for two seconds from each request that begins reports.
// It is asked only between outages.
func (s site) repairThrough(out outage, begins func(*http.Request) bool, options args) kit.Result {
	s.t.Helper()
	direct, err := kit.NewProxy(config, nil)
	check(s.t, err)
	defer direct.Stop()
	var mu sync.Mutex
	var until time.Time
	proxy, err := kit.NewProxy(config, func(w http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		first := time.Now().After(until) && begins(r)
		if first {
			until = time.Now().Add(2 * time.Second)
		}
		down := time.Now().Before(until)
		mu.Unlock()
		if down {
			out(w, r, func() {
				if first && r.Method != http.MethodGet {
					direct.Config.Handler.ServeHTTP(httptest.NewRecorder(), r)
				}
			})
		}
		return down
	})
	check(s.t, err)
	defer proxy.Stop()
	result := s.state(merged(options, proxy.Args(), args{"timeout": 150}), "ready")
	mu.Lock()
	defer mu.Unlock()
	if until.IsZero() {
		s.t.Error("there was no outage")
	}
	return result
}

// firstOfEach begins an outage at the first request with each method and path that holds one of the words.
func firstOfEach(words ...string) func(*http.Request) bool {
	seen := map[string]bool{}
	return func(r *http.Request) bool {
		request := r.Method + " " + r.URL.Path
		isNew := !seen[request]
		seen[request] = true
		return isNew && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(request, word) })
	}
}

func TestARepairOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	outages := map[string]outage{
		"503":           func(w http.ResponseWriter, _ *http.Request, _ func()) { w.WriteHeader(http.StatusServiceUnavailable) },
		"a proxy's 404": func(w http.ResponseWriter, r *http.Request, _ func()) { http.NotFound(w, r) },
		"a connection that breaks after the write": func(_ http.ResponseWriter, _ *http.Request, pass func()) {
			pass()
			panic(http.ErrAbortHandler)
		},
	}
	for name, out := range outages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			places := [][]string{{"PUT ", "PATCH "}, {"POST /api/", "DELETE "}, {"GET /api/v1/namespaces/"}, {"/apis"}}
			together(t, len(places), "place", func(t *testing.T, n int) {
				s := newSite(t, sceneKinds...)
				s.killedUpgrade(helm4)
				result := s.repairThrough(out, firstOfEach(places[n-1]...), rollbackRepair)
				const want = "run configmap/pre-rollback, create secret/login, change configmap/settings, " +
					"delete configmap/extra, run configmap/post-rollback"
				if end := s.ending(); actions(result) != want || end.status != "deployed" || end.unsettled != nil || s.statusOf(4) != "" {
					t.Errorf("the records end as %s: %s", end, result.Raw)
				}
				s.mustHold(map[item]string{settingsItem: "v1", loginItem: "v1"})
			})
		})
	}
}
