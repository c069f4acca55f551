package live_test

import (
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"settled.k8s/tests/kit"
)

var ofNewborn = args{"name": "sa/default", "wait_for_cluster": true}

func TestAKubeconfigThatAppearsLate(t *testing.T) {
	t.Parallel()
	s, whole := newSpace(t), read(t, os.Getenv("KUBECONFIG"))
	if clusterKind == "foreign" {
		whole = command(t, nil, "kubectl", "config", "view", "--flatten", "--minify")
	}
	upTo := func(word string, more int) string { return whole[:strings.Index(whole, word)+len(word)+more] }
	for name, early := range map[string]*string{
		"missing": nil, "empty": new(""), "cut in a certificate": new(upTo("certificate-authority-data: ", 41)),
		"cut in a key": new(upTo("\ncontex", 0)), "without users": new(upTo("\nusers:", 0)),
		"cut in an address": new(strings.Replace(whole, config.Host, "https://[", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, path := space{s.Stage, t}, t.TempDir()+"/auth/kubeconfig"
			if early != nil {
				write(t, path, *early)
			}
			given := plus(ofNewborn, args{"kubeconfig": path})
			if result := s.rollout(plus(given, args{"wait_for_cluster": false}), ""); !result.Failed || result.TimedOut {
				t.Errorf("not an error at once: %s", result.Raw)
			}
			run := s.pending(given)
			write(t, path, whole)
			contains(t, s.answer(run, "ready").Raw, "waits for the cluster")
		})
	}
}

func TestAClusterThatIsNeverBorn(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	given := plus(ofNewborn, args{"kubeconfig": t.TempDir() + "/kubeconfig"})
	if result := s.rollout(plus(given, args{"timeout": 1}), "Unreachable", "no such file"); !result.TimedOut {
		t.Errorf("not a timeout: %s", result.Raw)
	}
	s.rollout(plus(given, args{"wait": false}), "InvalidArguments", "no such file")
	s.rollout(plus(given, args{"kubeconfig": args{"kind": "Config"}}), "InvalidArguments", "no contexts")
	s.rollout(plus(given, args{"name": "deploy/Not Valid"}), "InvalidArguments", "is not a name")

	release := s.start("helm_release_state", plus(given, args{"name": "shop", "state": "absent"}))
	<-release.Waiting
	write(t, given["kubeconfig"].(string), read(t, os.Getenv("KUBECONFIG")))
	contains(t, s.answer(release, "ready").Raw, "waits for the cluster")
}

func TestCredentialsThatAreAcceptedLate(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	for want, code := range map[string]int{"Unauthorized": http.StatusUnauthorized, "Forbidden": http.StatusForbidden} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := space{s.Stage, t}
			var accepted atomic.Bool
			proxy, err := kit.NewProxy(config, func(w http.ResponseWriter, r *http.Request) bool {
				refused := !accepted.Load() && r.URL.Path != "/readyz"
				if refused {
					w.WriteHeader(code)
				}
				return refused
			})
			check(t, err)
			defer proxy.Stop()
			given := plus(ofNewborn, proxy.Args())
			if result := s.rollout(plus(given, args{"wait_for_cluster": false}), want); result.TimedOut {
				t.Errorf("not an error at once: %s", result.Raw)
			}
			if result := s.rollout(plus(given, args{"timeout": 3}), "Unauthorized"); !result.TimedOut {
				t.Errorf("not a timeout: %s", result.Raw)
			}
			run := s.pending(given)
			accepted.Store(true)
			lacks(t, s.answer(run, "ready").Raw, "any-token")
		})
	}
	// Once the server knows the user, a right that is missing is no sign of its youth.
	s.rollout(plus(ofNewborn, args{"impersonate_user": "nobody"}), "Forbidden")
}
