package faults

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/tests/kit"
)

// All lists the faults.
var All = []Fault{
	{"The API server is killed and restarted", true, func(t *trial) error {
		t.start(nil)
		t.cluster.KillServer()
		return errors.Join(t.cluster.StartServer(t.ctx), t.finish())
	}},
	{"The API server is down at the start", true, func(t *trial) error {
		t.cluster.KillServer()
		t.start(nil)
		return errors.Join(t.cluster.StartServer(t.ctx), t.finish())
	}},
	{"The API server never returns (after the timeout)", true, neverReturns},
	{"A connection goes silent", false, silence},
	{"A connection goes silent, over HTTP/1.1", false, func(t *trial) error {
		t.wrapper = []string{"env", "DISABLE_HTTP2=1"}
		return silence(t)
	}},
	{"The server closes the watches", false, func(t *trial) error {
		return t.through(nil, func(proxy *kit.Proxy) error {
			t.start(proxy.Args())
			proxy.CloseClientConnections()
			return t.finish()
		})
	}},
	{"410 Gone after compaction", false, compaction},
	{"A paged list whose token expires", false, paging},
	{"4 s of 429 with Retry-After", false, func(t *trial) error { return burst(t, http.StatusTooManyRequests) }},
	{"4 s of 503", false, func(t *trial) error { return burst(t, http.StatusServiceUnavailable) }},
	{"4 s of 403 while the server boots", false, func(t *trial) error { return burst(t, http.StatusForbidden) }},
	{"4 s of 404 while the server boots", false, func(t *trial) error { return burst(t, http.StatusNotFound) }},
	{"4 s of a proxy's 404 page", false, func(t *trial) error { return noRoute(t, kit.Args{}) }},
	{"The same, with only get", false, func(t *trial) error {
		user, err := t.userWho("get")
		return errors.Join(err, noRoute(t, user))
	}},
	{"A broken aggregated API in discovery", false, brokenDiscovery},
	{"A token file rotates", false, func(t *trial) error {
		return rotation(t, func(file string) kit.Args { return kit.Args{"tokenFile": file} })
	}},
	{"An exec credential expires", false, func(t *trial) error {
		const plugin = `printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$(cat "$0")"`
		return rotation(t, func(file string) kit.Args {
			return kit.Args{
				"exec": kit.Args{
					"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh",
					"args": []string{"-c", plugin, file},
				},
			}
		})
	}},
	{"A wrong token", false, func(t *trial) error {
		t.begin(kit.Args{"api_key": "not-the-token"})
		return t.expect("Unauthorized", "rejects the credentials")
	}},
	{"An untrusted certificate", false, func(t *trial) error {
		return t.through(nil, func(proxy *kit.Proxy) error {
			t.begin(kit.Args{"host": proxy.URL, "api_key": t.cluster.Config.BearerToken})
			return t.expect("Unauthorized", "is not trusted")
		})
	}},
	{"RBAC allows only get", false, func(t *trial) error {
		user, err := t.userWho("get")
		t.start(user)
		return errors.Join(err, t.finish(), t.expect("ready", "no right to list deployments.apps"))
	}},
	{"RBAC forbids pods and events", false, func(t *trial) error {
		user, err := t.userWho("get", "list", "watch")
		t.start(user)
		return errors.Join(err, t.finish(), t.expect("ready", "no right to list pods"))
	}},
	{"RBAC forbids everything", false, func(t *trial) error {
		t.begin(kit.Args{"impersonate_user": "nobody"})
		return t.expect("Forbidden", "nobody")
	}},
}

func (t *trial) through(intercept func(http.ResponseWriter, *http.Request) bool, do func(*kit.Proxy) error) error {
	proxy, err := kit.NewProxy(t.cluster.Config, intercept)
	if err != nil {
		return err
	}
	defer proxy.Stop()
	return do(proxy)
}

func neverReturns(t *trial) error {
	const timeout = 2 * time.Second
	t.cluster.KillServer()
	t.begin(kit.Args{"timeout": timeout.String()})
	err := errors.Join(t.expect("Unreachable", "cannot reach "+t.cluster.Config.Host), t.expect("Unreachable", "connection refused"))
	t.late -= timeout
	return errors.Join(err, t.cluster.StartServer(t.ctx))
}

// silence relays TCP, and from some moment drops all that the existing connections carry.
func silence(t *trial) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	var era atomic.Int32
	relay := func(to, from net.Conn, born int32) {
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				_ = from.Close()
				return
			}
			if era.Load() == born {
				_, _ = to.Write(buffer[:n]) // the other direction will notice
			}
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", strings.TrimPrefix(t.cluster.Config.Host, "https://")); err == nil {
				go relay(client, server, era.Load())
				go relay(server, client, era.Load())
			}
		}
	}()
	t.start(kit.Args{"host": "https://" + listener.Addr().String() + "/"})
	era.Add(1)
	return t.finish()
}

// outlive returns once the server refuses a read that options pin to an old version.
func (t *trial) outlive(options metav1.ListOptions) bool {
	return kit.Eventually("the server has compacted", func() bool {
		_ = t.Record(t.ctx, fmt.Sprint("other-", time.Now().UnixNano()), 1, "deployed", nil) // any write moves the store on
		_, err := t.Client.AppsV1().Deployments(t.Namespace).List(t.ctx, options)
		return apierrors.IsResourceExpired(err)
	}) == nil
}

// compaction holds each module's first watch back until its resourceVersion is gone.
func compaction(t *trial) error {
	var held, expired atomic.Int32
	return t.through(func(_ http.ResponseWriter, r *http.Request) bool {
		query := r.URL.Query()
		if strings.HasSuffix(r.URL.Path, "/deployments") && query.Has("watch") && held.Add(1) <= 2 &&
			t.outlive(
				metav1.ListOptions{
					ResourceVersion: query.Get("resourceVersion"), ResourceVersionMatch: metav1.ResourceVersionMatchExact,
				},
			) {
			time.Sleep(2 * time.Second) // a watch asks for the version after its own
			expired.Add(1)
		}
		return false
	}, func(proxy *kit.Proxy) error {
		t.start(proxy.Args())
		return errors.Join(kit.Eventually("both watches have expired", func() bool { return expired.Load() == 2 }), t.finish())
	})
}

// paging puts the one unfinished Deployment on the second page, and lets the first token expire.
func paging(t *trial) error {
	if err := t.DeployFinished(t.ctx, 510); err != nil {
		return err
	}
	var tokens atomic.Int32
	return t.through(func(_ http.ResponseWriter, r *http.Request) bool {
		if token := r.URL.Query().Get("continue"); token != "" && tokens.Add(1) == 1 {
			t.outlive(metav1.ListOptions{Continue: token, Limit: 1})
		}
		return false
	}, func(proxy *kit.Proxy) error {
		args := proxy.Args()
		args["kind"], args["label_selectors"], args["namespace"] = "deploy", "app", t.Namespace
		t.runs = append(t.runs, kit.Start("rollout_status", args))
		<-t.runs[0].Waiting
		t.start(proxy.Args())
		if err := t.finish(); err != nil {
			return err
		}
		if got := len(t.results[0].Targets); got != 511 || tokens.Load() == 0 {
			return fmt.Errorf("%d targets, from %d further pages", got, tokens.Load())
		}
		return nil
	})
}

func burst(t *trial, status int) error {
	var failing atomic.Bool
	return t.through(func(w http.ResponseWriter, r *http.Request) bool {
		if !failing.Load() {
			return false
		}
		if r.URL.Path == "/readyz" {
			w.WriteHeader(http.StatusInternalServerError)
			return true
		}
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(status)
		return true
	}, func(proxy *kit.Proxy) error {
		t.start(proxy.Args())
		failing.Store(true)
		proxy.CloseClientConnections()
		time.Sleep(4 * time.Second)
		failing.Store(false)
		return t.finish()
	})
}

func brokenDiscovery(t *trial) error {
	_, err := kit.Command(fmt.Sprintf(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.%s.test}
spec: {group: %[1]s.test, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {name: missing, namespace: default}}
---
apiVersion: management.cattle.io/v3
kind: Setting
metadata: {name: %[1]s}
`, t.Namespace), nil, "kubectl", "--kubeconfig", t.cluster.Kubeconfig, "--cache-dir", t.dir, "create", "--validate=false", "-f-")
	t.runs = append(t.runs, kit.Start("rollout_status", kit.Args{
		"kubeconfig": t.cluster.Kubeconfig, "namespace": t.Namespace, "targets": []string{"deploy/web", "setting/" + t.Namespace},
	}))
	<-t.runs[0].Waiting
	t.start(nil)
	return errors.Join(err, t.finish())
}
