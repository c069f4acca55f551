package intern

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"
)

const template = `
metadata: {labels: {app: web}, annotations: {a: b}}
spec:
  nodeSelector: {disk: fast}
  volumes: [{name: data, emptyDir: {}}]
  initContainers: [{name: setup, image: setup}]
  containers:
  - name: app
    image: web:1
    env: [{name: A, value: "1"}, {name: B}]
    ports: [{containerPort: 80}]
    volumeMounts: [{name: data, mountPath: /data}]
    resources: {requests: {cpu: 100m}}
    readinessProbe: {httpGet: {port: 80}}
    livenessProbe: {httpGet: {port: 81}}
`

func parsed(t *testing.T) *corev1.PodTemplateSpec {
	t.Helper()
	p := &corev1.PodTemplateSpec{}
	if err := yaml.UnmarshalStrict([]byte(template), p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestNoDifferenceIsLost(t *testing.T) {
	type app = corev1.Container
	for name, change := range map[string]func(*corev1.PodTemplateSpec, *app){
		"nothing":    func(*corev1.PodTemplateSpec, *app) {},
		"label":      func(p *corev1.PodTemplateSpec, _ *app) { p.Labels = map[string]string{"web": "app"} },
		"annotation": func(p *corev1.PodTemplateSpec, _ *app) { p.Annotations["c"] = "" },
		"volume":     func(p *corev1.PodTemplateSpec, _ *app) { p.Spec.Volumes[0].EmptyDir = nil },
		"init":       func(p *corev1.PodTemplateSpec, _ *app) { p.Spec.InitContainers[0].Image = "other" },
		"image":      func(_ *corev1.PodTemplateSpec, c *app) { c.Image = "web:2" },
		"order":      func(_ *corev1.PodTemplateSpec, c *app) { c.Env[0], c.Env[1] = c.Env[1], c.Env[0] },
		"port":       func(_ *corev1.PodTemplateSpec, c *app) { c.Ports[0].Name = "http" },
		"mount":      func(_ *corev1.PodTemplateSpec, c *app) { c.VolumeMounts[0].ReadOnly = true },
		"limit": func(_ *corev1.PodTemplateSpec, c *app) {
			c.Resources = corev1.ResourceRequirements{Limits: c.Resources.Requests}
		},
		"probe": func(_ *corev1.PodTemplateSpec, c *app) { c.LivenessProbe.PeriodSeconds = 3 },
	} {
		first, second := parsed(t), parsed(t)
		change(second, &second.Spec.Containers[0])
		want := second.DeepCopy()
		Workload(nil, first)
		Workload(nil, second)
		if !equality.Semantic.DeepEqual(second, want) || !equality.Semantic.DeepEqual(first, parsed(t)) {
			t.Errorf("%s: a template has changed: %v", name, second)
		}
	}
}

func TestRevisionsHoldOneCopy(t *testing.T) {
	current, same, older := parsed(t), parsed(t), parsed(t)
	older.Spec.Containers[0].Image = "web:0"
	for _, each := range []*corev1.PodTemplateSpec{current, same, older} {
		Workload(nil, each)
	}
	now, then := current.Spec.Containers[0], older.Spec.Containers[0]
	for name, pair := range map[string][2]any{
		"containers": {current.Spec.Containers, same.Spec.Containers},
		"labels":     {current.Labels, older.Labels},
		"volumes":    {current.Spec.Volumes, older.Spec.Volumes},
		"variables":  {now.Env, then.Env},
		"requests":   {now.Resources.Requests, then.Resources.Requests},
		"probe":      {now.ReadinessProbe, then.ReadinessProbe},
	} {
		if reflect.ValueOf(pair[0]).Pointer() != reflect.ValueOf(pair[1]).Pointer() {
			t.Errorf("there are two copies of the %s", name)
		}
	}
}

func TestAPoolIsBounded(t *testing.T) {
	var p pool[int, int]
	for i := range 3 * poolSize {
		p.first(i, func() int { return i })
	}
	if len(p.values) > poolSize {
		t.Errorf("it has %d values", len(p.values))
	}
}
