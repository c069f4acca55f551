package live_test

import (
	"strings"
	"testing"
	"time"

	"settled.k8s/tests/kit"
)

func TestOnlyAConfigMapChanges(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	settings := func(label, mode string) string {
		return plainObject("v1", "ConfigMap", "web", "labels: {version: "+label+"}", "data: {MODE: "+mode+"}")
	}
	spec := kit.PodSpec(1, `test $MODE = good || exit 3; `+kit.Serve)
	spec = strings.Replace(spec, "name: app,", "name: app, envFrom: [{configMapRef: {name: web}}],", 1)
	s.apply(settings("a", "good"), kit.Workload("Deployment", "web", spec, ""))
	both := args{"targets": []string{"deploy/web", "cm/web"}}
	s.rollout(both, "ready")
	time.Sleep(time.Second) // the cluster's times are in whole seconds

	s.apply(settings("b", "good"))
	lacks(t, s.rollout(both, "ready").Raw, "To restart")
	s.apply(settings("b", "bad"))
	s.kubectl("annotate", "cm/web", "seen=yes")
	contains(t, s.rollout(both, "ready").Raw, `"stale_config":["configmap/web"]`, "rollout restart deployment/web")

	s.kubectl("rollout", "restart", "deploy/web")
	s.rollout(args{"name": "deploy/web"}, "CrashLoop", "Changed since revision 1: data of configmap/web.")
}
