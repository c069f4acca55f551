package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/tests/replay"
)

const (
	byEnvFrom = "envFrom: [{configMapRef: {name: web}}]"
	ownsData  = "'f:data': {'f:a': {}}"
	ownsLabel = "'f:metadata': {'f:labels': {'f:v': {}}}"
	ownsBoth  = ownsData + ", " + ownsLabel
)

// settings is the ConfigMap web, which a manager that owns those fields has last written at the second.
func settings(data, owns string, second float64) string {
	return fmt.Sprintf(
		"{kind: ConfigMap, metadata: {name: web, labels: {app.kubernetes.io/managed-by: Helm}, managedFields: [{time: '%s', fieldsV1: {%s}}]}, data: {%s}}",
		stamp(second), owns, data,
	)
}

// reading gives a template's container the fields, and its pod a volume of the ConfigMap.
func reading(document, fields string) string {
	return edited(document, "containers: [{", "volumes: [{name: v, configMap: {name: web}}], containers: [{"+fields+", ")
}

func staleConfig(c console) (names []string) {
	for _, each := range c.Targets {
		names = append(names, each.StaleConfig...)
	}
	return names
}

func TestStaleConfig(t *testing.T) {
	first, changed := settings("a: x, b: x", ownsBoth, -3600), settings("a: z, b: x", ownsBoth, -60)
	key := func(name string) string {
		return "env: [{name: A, valueFrom: {configMapKeyRef: {name: web, key: " + name + "}}}]"
	}
	secret := func(document string) string { return edited(document, "ConfigMap", "Secret") }
	for _, s := range []struct {
		name, reads      string
		writes           []string
		compacted, stale bool
	}{
		{name: "envFrom", reads: byEnvFrom, writes: []string{first, changed}, stale: true},
		{name: "its key", reads: key("a"), writes: []string{first, changed}, stale: true},
		{name: "another key", reads: key("b"), writes: []string{first, changed}},
		{name: "a subPath", reads: "volumeMounts: [{name: v, subPath: a}]", writes: []string{first, changed}, stale: true},
		{name: "a volume", reads: "volumeMounts: [{name: v}]", writes: []string{first, changed}},
		{name: "a label by the same manager", reads: byEnvFrom, writes: []string{first, settings("a: x, b: x", ownsBoth, -60)}},
		{name: "a label by another", reads: byEnvFrom, writes: []string{first, settings("a: x, b: x", ownsLabel, -60)}, compacted: true},
		{name: "data and then a label", reads: byEnvFrom, writes: []string{first, changed, settings("a: z, b: x", ownsBoth, -30)}, stale: true},
		{name: "changed back", reads: byEnvFrom, writes: []string{first, changed, settings("a: x, b: x", ownsData, -30)}},
		{name: "before the pod started", reads: byEnvFrom, writes: []string{first, settings("a: z", ownsData, -1000)}},
		{name: "long ago, with labels", reads: byEnvFrom, writes: []string{first, changed}, compacted: true},
		{name: "long ago, without", reads: byEnvFrom, writes: []string{first, settings("a: z", ownsData, -800)}, compacted: true, stale: true},
		{
			name: "a Secret", reads: "envFrom: [{secretRef: {name: web}}]", stale: true,
			writes: []string{secret(settings("a: b2xk", ownsBoth, -3600)), secret(settings("a: bmV3", ownsBoth, -60))},
		},
	} {
		t.Run(s.name, func(t *testing.T) {
			told := story{0: append(s.writes, reading(web(1, "app:1", counts(1, 1, 1, 1)), s.reads), webPod(1, "app:1", up(0, -900)))}
			kind := strings.ToLower(decode(t, s.writes[0]).Kind)
			cluster := &replay.Cluster{History: told.history(t), Compacted: s.compacted}
			c := consoleOf(t, cluster, report.Kubectl{}, named("deploy", "shop", "web").Goal(), named(kind, "shop", "web").Goal())
			warned := strings.Contains(fmt.Sprint(c.Warnings), "kubectl -n shop rollout restart deployment/web")
			if c.State != "ready" || slices.Equal(staleConfig(c), []string{kind + "/web"}) != s.stale || warned != s.stale {
				t.Errorf("got %s, %v, %v", c.State, staleConfig(c), c.Warnings)
			}
		})
	}
}

func TestStaleConfigOfARelease(t *testing.T) {
	chart := func(data, checksum string) map[string]any {
		return map[string]any{"manifest": fmt.Sprintf(
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {%s}}\n---\n"+
				"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {annotations: {sum: %s}}, spec: {containers: [{%s}]}}}}\n",
			data, checksum, byEnvFrom,
		)}
	}
	// The list of records, the latest, the one before, and the two objects.
	const usual = 5
	for _, s := range []struct {
		name, data, checksum string
		started              float64
		stale                bool
		requests             int
	}{
		{"only the data", "a: z", "p", -900, true, usual + 1},
		{"restarted since", "a: z", "p", -30, false, usual + 1},
		{"only a label", "a: x", "p", -900, false, usual},
		{"with a checksum", "a: z", "q", -50, false, usual},
	} {
		t.Run(s.name, func(t *testing.T) {
			deployment := edited(reading(web(1, "app:1", counts(1, 1, 1, 1)), byEnvFrom), "tier: front", "app.kubernetes.io/managed-by: Helm")
			c := watchConsole(t, story{0: {
				record(1, "superseded", "", -3600, chart("a: x", "p")), record(2, "deployed", "", -60, chart(s.data, s.checksum)),
				settings(s.data, ownsBoth, -60), deployment, webPod(1, "app:1", up(0, s.started)),
			}}, "", report.Kubectl{}, "release/web")
			if c.State != "ready" || (len(staleConfig(c)) > 0) != s.stale || len(c.requests) != s.requests {
				t.Errorf("got %s, %v after %v", c.State, staleConfig(c), c.requests)
			}
		})
	}
}

func TestAFailureAfterAChangeOfConfig(t *testing.T) {
	for _, s := range []struct {
		name, data, image, changed string
		undo                       bool
	}{
		{"a restart", "a: z", "app:1", "since revision 1: data of configmap/web\n", false},
		{"only a label", "a: x", "app:1", "since revision 1: only restarted\n", false},
		{"an image too", "a: z", "app:2", "data of configmap/web; image", true},
	} {
		t.Run(s.name, func(t *testing.T) {
			restarted := func(document string) string {
				return edited(reading(document, byEnvFrom), "template: {metadata: {", "template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}, ")
			}
			told := story{0: {
				settings("a: x", ownsBoth, -3600), settings(s.data, ownsBoth, -60),
				restarted(web(2, s.image, counts(2, 2, 1, 1))), restarted(set("web", 2, s.image, 1)),
				withAvailablePod(reading(set("web", 1, "app:1", 1), byEnvFrom)),
				webPod(1, "app:1", up(0, -900)), webPod(2, s.image, crashed(1)),
			}, 20: {webPod(2, s.image, crashed(3))}}
			goals := []verdict.Goal{named("deploy", "shop", "web").Goal()}
			got := consoleOf(t, &replay.Cluster{History: told.history(t)}, report.Kubectl{}, goals...).report()
			if !strings.Contains(got, s.changed) || strings.Contains(got, "Undo:") != s.undo {
				t.Error(got)
			}
		})
	}
}
