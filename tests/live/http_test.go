package live_test

import (
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

const serveHealth = "mkdir -p /tmp/www/shop; cd /tmp/www; echo ok >healthz; " + kit.Serve

func TestHTTPThroughTheProxy(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	service := func(name string) string {
		return plainObject("v1", "Service", name, "", "spec: {selector: {app: "+name+"}, ports: [{name: ui, port: 81, targetPort: 8080}]}")
	}
	s.apply(kit.Workload("Deployment", "web", kit.PodSpec(1, serveHealth), ""), service("web"), service("idle"))
	get := func(http args) args { return args{"name": "svc/web", "http": http, "timeout": 40} }
	s.rollout(get(args{"path": "/healthz?a=b", "contains": "ok"}), "ready", "on port 81 with 200")
	s.rollout(args{"kind": "Pod", "label_selectors": "app=web", "http": args{"path": "healthz"}}, "ready", "port 8080")
	s.rollout(get(args{"path": "/missing", "status": 404}), "ready")
	s.looksLike(get(args{"path": "/missing"}), "NotServing", "with 404, not 2xx", "Not Found")
	s.looksLike(get(args{"path": "/shop"}), "NotServing", "with 302")
	s.looksLike(args{"name": "svc/idle", "http": args{"status": 503}}, "NotServing", "no endpoints available")
	reader := s.userWith("reader", "{apiGroups: [''], resources: [services], verbs: [get, list, watch]}")
	s.until("the proxy is refused", func() bool {
		result := s.rollout(plus(get(args{}), reader), "Forbidden")
		return strings.Contains(result.Msg, "services/proxy")
	})
}
