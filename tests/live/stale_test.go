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

func TestOnlyTheSecretOfAReleaseChanges(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s, dir := newSpace(t), t.TempDir()
	spec := strings.Replace(kit.PodSpec(1, kit.Serve), "name: app,", "name: app, envFrom: [{secretRef: {name: web}}],", 1)
	write(t, dir+"/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	write(t, dir+"/templates/all.yaml", kit.Workload("Deployment", "web", spec, "")+
		plainObject("v1", "Secret", "web", "labels: {run: 'r{{ .Release.Revision }}'}", "stringData: {KEY: '{{ .Values.key }}'}"))
	upgrade := func(key string) string {
		command(t, nil, helm3, "upgrade", "--install", "web", dir, "-n", s.Namespace, "--set", "key="+key)
		return s.answer(s.start("helm_release_state", args{"name": "web"}), "ready").Raw
	}
	upgrade("plum-orchard")
	time.Sleep(time.Second) // the cluster's times are in whole seconds
	lacks(t, upgrade("plum-orchard"), "To restart")
	changed := upgrade("pear-orchard")
	contains(t, changed, `"stale_config":["secret/web"]`, "rollout restart deployment/web")
	lacks(t, changed, "orchard")
}
