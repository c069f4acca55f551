package rules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/httpcheck"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestHTTP(t *testing.T) {
	served := story{0: {
		"{kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: metrics, port: 9090}, {name: http, port: 3000}, {name: tls, port: 443}]}}",
		edited(webPod(1, "app:1", up(0, -100)), "image:", "ports: [{name: ui, containerPort: 81}], envFrom: [{secretRef: {name: db}}], image:"),
		"{kind: Secret, metadata: {name: db}, data: {password: cGx1bS1vcmNoYXJkLTc3}}",
	}}
	type reply = object.ProxyResponse
	ok, busy := reply{Status: 200, Body: "version 2"}, reply{Status: 503, Body: "cannot log in with plum-orchard-77\x1b[31m"}
	for _, s := range []struct {
		name, ask    string
		check        httpcheck.Check
		first, later reply
		delay        time.Duration
		forbidden    []string
		once         bool
		want, says   string
		at           float64
	}{
		{name: "it answers", first: ok, want: "ready", says: "GET /up on port 3000 with 200"},
		{name: "it answers late", first: busy, later: ok, want: "ready", at: 70},
		{name: "it never does", first: busy, later: busy, want: "waiting:NotServing", at: 100, says: "503, not 2xx. Body: cannot log in with"},
		{name: "one look", first: busy, once: true, want: "waiting:NotServing"},
		{name: "it hangs", delay: time.Hour, want: "waiting:NotServing", at: 100, says: "has not answered GET"},
		{name: "it is slow", first: ok, delay: 4 * time.Second, want: "ready", at: 4},
		{name: "a redirect", first: reply{Status: 302}, later: ok, want: "ready", at: 70},
		{name: "a status that is wanted", check: httpcheck.Check{Status: []int{503}}, first: busy, want: "ready"},
		{name: "the old version", check: httpcheck.Check{Contains: "version 2"}, first: reply{Status: 200}, later: ok, want: "ready", at: 70},
		{name: "no such port", check: httpcheck.Check{Port: "81"}, want: "waiting:NotServing", at: 100, says: "no TCP port 81"},
		{name: "a pod's port by name", ask: "pod/web-1-a", check: httpcheck.Check{Port: "ui"}, first: ok, want: "ready", says: "port 81"},
		{name: "no right", forbidden: []string{"proxy"}, want: "Forbidden"},
	} {
		t.Run(s.name, func(t *testing.T) {
			kind, name, _ := strings.Cut(s.ask, "/")
			if kind == "" {
				kind, name = "svc", "web"
			}
			asked := named(kind, "shop", name)
			s.check.Path, asked.HTTP = "/up?token=hidden", &s.check
			cluster := &replay.Cluster{History: served.history(t), Forbidden: s.forbidden}
			cluster.Application = func(_ object.ProxyRequest, at time.Duration) (time.Duration, reply) {
				if at >= 70*time.Second {
					return s.delay, s.later
				}
				return s.delay, s.first
			}
			a := playPinned(t, cluster, wait.Options{Timeout: 100 * time.Second, Once: s.once, LogLines: 20}, asked.Goal())
			if a.word() != s.want || a.Elapsed < s.at || a.Elapsed > s.at+2 || !strings.Contains(a.Msg, s.says) {
				t.Errorf("got %s at %v: %s", a.word(), a.Elapsed, a.Msg)
			}
			for _, never := range []string{"plum-orchard", "hidden", "\x1b"} {
				if all := fmt.Sprint(a.Result, a.progress); strings.Contains(all, never) {
					t.Errorf("%q is in %s", never, all)
				}
			}
		})
	}
}
