package change_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/explain/change"
)

func TestBetween(t *testing.T) {
	spec := func(fields string) string { return "spec: {" + fields + "}" }
	app := func(fields string) string { return spec("containers: [{name: app, " + fields + "}]") }
	meta := func(fields string) string { return "metadata: {" + fields + "}" }
	a, b := "@sha256:"+strings.Repeat("a", 64), "@sha256:"+strings.Repeat("b", 64)
	const restarted = "annotations: {kubectl.kubernetes.io/restartedAt: now}"
	for _, c := range []struct{ from, to, want string }{
		{app("image: a"), app("image: a, env: []"), ""},
		{app("image: 'shop/web:1.4'"), app("image: 'shop/web:1.5'"), "image web:1.4 -> 1.5"},
		{app("image: 'shop/web:1'"), app("image: 'shop/api:1'"), "image shop/web:1 -> shop/api:1"},
		{app("image: 'local:5000/web'"), app("image: 'local:5000/api'"), "image local:5000/web -> local:5000/api"},
		{app("image: web"), app("image: 'web:2'"), "image web -> web:2"},
		{app("image: 'web:1'"), app("image: 'web:'"), "image web:1 -> web:"},
		{app("image: 'web:1'"), app("image: 'web:1 '"), `image "web:1" -> "web:1 "`},
		{app("image: 'https://bot:Old@r.test/web:1'"), app("image: 'https://bot:New@r.test/web:1'"), "image https://********@r.test/web:1 has other credentials"},
		{app("image: 'bot:Old@r.test/web:1'"), app("image: 'bot:N/ew@r.test/web:2'"), "image web:1 -> 2"},
		{app("image: 'r.test/web:1'"), app("image: 'bot:New@r.test/web:1" + a + "'"), "image r.test/web:1 -> ********@r.test/web:1@sha256:aaaaaaaaaaaa"},
		{app("image: 'web:1'"), app("image: 'web:2" + a + "'"), "image web:1 -> 2@sha256:aaaaaaaaaaaa"},
		{app("image: web"), app("image: ' '"), "image web -> none"},
		{app("image: 'web" + a + "'"), app("image: 'web" + b + "'"), "image web@sha256:aaaaaaaaaaaa -> sha256:bbbbbbbbbbbb"},
		{app("env: [{name: DB_URL, value: x}]"), app(""), "variable DB_URL removed"},
		{app(""), app("env: [{name: A}, {name: B}, {name: C}, {name: D}, {name: E}]"), "variables A, B and 3 more added"},
		{app("env: [{name: A, value: a}, {name: A, value: b}]"), app("env: [{name: A, value: b}, {name: A, value: a}]"), "variable A changed"},
		{app("env: [{name: A, value: x}]"), app("env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: k}}}]"), "variable A changed (now from Secret db)"},
		{app(""), app("envFrom: [{secretRef: {name: db}}]"), "variable source Secret db added"},
		{app("env: [{name: A}, {name: B}]"), app("env: [{name: B}, {name: A}]"), "order of variables changed"},
		{app("env: [{name: A}, {name: B}]"), app("env: [{name: B}, {name: A}], command: [x]"), "command changed"},
		{app("resources: {limits: {memory: 256Mi}}"), app("resources: {limits: {memory: 64Mi}, requests: {cpu: 1}}"), "memory limit 256Mi -> 64Mi; cpu request 1 added"},
		{app("resources: {limits: {cpu: 1000m}}"), app("resources: {limits: {cpu: 1}}"), ""},
		{app(""), app("livenessProbe: {exec: {command: [x]}}"), "liveness probe added"},
		{app("readinessProbe: {httpGet: {port: 80}}"), app("readinessProbe: {httpGet: {port: 81}}"), "readiness probe changed (port 80 -> 81)"},
		{app("ports: [{containerPort: 80}]"), app("ports: [{containerPort: 81}]"), "port 80 -> 81"},
		{app("volumeMounts: [{name: v, mountPath: /a}]"), app("volumeMounts: [{name: v, mountPath: /b}]"), "mount v changed"},
		{app("volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]"), app("volumeMounts: [{name: v, mountPath: /b}, {name: v, mountPath: /a}]"), "order of mounts changed"},
		{spec("volumes: [{name: config, hostPath: {path: /a}}]"), spec("volumes: [{name: config, hostPath: {path: /b}}]"), "volume config changed"},
		{spec("volumes: [{name: config, configMap: {name: a}}]"), spec("volumes: [{name: config, configMap: {name: b}}]"), "volume config changed (ConfigMap a -> b)"},
		{app("image: a"), spec("containers: [{name: proxy}, {name: app, image: b}]"), "image a -> b in container app; container proxy added"},
		{app("image: a"), spec("containers: [{name: web, image: b}]"), "image a -> b; container app replaced by web"},
		{spec("initContainers: [{name: a}, {name: b}]"), spec("initContainers: [{name: b}, {name: a}], hostPID: true"), "order of init containers changed; host PID changed"},
		{spec(""), spec("serviceAccountName: web, serviceAccount: web, nodeSelector: {a: b}"), "service account default -> web; node selector changed"},
		{meta("annotations: {checksum/config: a}"), meta("annotations: {checksum/config: b}"), "annotation checksum/config changed"},
		{meta("creationTimestamp: null, labels: {pod-template-hash: a, deployment: web-1}, annotations: {openshift.io/deployment.name: web-1}"), meta(""), ""},
		{meta(""), meta(restarted), "only restarted"},
		{meta(""), meta(restarted + ", labels: {tier: a}"), "label tier added"},
		{
			app("image: a"), meta("labels: {a: b}") + "\n" + app("image: b, workingDir: /x, startupProbe: {}, env: [{name: A}], args: [x]"),
			"image a -> b; args changed; variable A added; startup probe added; working dir changed; label a added",
		},
	} {
		got := change.Between(parse(t, c.from), parse(t, c.to))
		if strings.Join(got, "; ") != c.want || (c.want == "" && got != nil) {
			t.Errorf("%s\n%s\ngot %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

func parse(t *testing.T, document string) *corev1.PodTemplateSpec {
	t.Helper()
	template := &corev1.PodTemplateSpec{}
	err := yaml.UnmarshalStrict([]byte(document), template)
	if err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	return template
}
