package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/object"
)

var (
	shop  = scope{name: "shop", namespace: "shop", target: 1}
	began = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func parse(t *testing.T, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	apiVersion := map[string]string{"Deployment": "apps/v1", "StatefulSet": "apps/v1", "Widget": "example.test/v1"}[kind]
	if apiVersion == "" {
		apiVersion = "v1"
	}
	objects, err := manifest.Objects(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}, %s}", apiVersion, kind, fields))
	if err != nil {
		t.Fatal(err)
	}
	return shop.marked(objects[0])
}

// candidateOf has a live object that Helm made with the first undone revision. theirs are another manager's fields.
func candidateOf(t *testing.T, kind, live, theirs string, undone ...string) *candidate {
	t.Helper()
	c := &candidate{live: parse(t, kind, live)}
	c.address = address{Resource: object.Resource{Group: c.live.GroupVersionKind().Group, Kind: kind}, name: "x"}
	c.live.SetCreationTimestamp(metav1.NewTime(began))
	if theirs != "untracked" {
		var managers []any
		entries := `[{"manager": "helm", "operation": "Apply"}, {"manager": "app", "fieldsV1": {` + theirs + `}}]`
		if err := errors.Join(
			json.Unmarshal([]byte(entries), &managers),
			unstructured.SetNestedSlice(c.live.Object, managers, "metadata", "managedFields"),
		); err != nil {
			t.Fatal(err)
		}
	}
	for i, fields := range undone {
		c.undone = append(c.undone, applied{parse(t, kind, fields), began, i == len(undone)-1})
	}
	return c
}

func TestWhatARollbackMakesOfAnObject(t *testing.T) {
	pod := func(container string) string {
		return "spec: {template: {spec: {containers: [{name: app, " + container + "}]}}}"
	}
	inApp := func(fields string) string {
		return `"f:spec": {"f:template": {"f:spec": {"f:containers": {"k:{\"name\":\"app\"}": {` + fields + `}}}}}`
	}
	ports := func(tcp, udp int) string {
		return fmt.Sprintf("spec: {ports: [{port: 53, targetPort: %d}, {port: 53, protocol: UDP, targetPort: %d}]}", tcp, udp)
	}
	set := func(replicas, whenScaled string) string {
		return "spec: {replicas: " + replicas + ", persistentVolumeClaimRetentionPolicy: {whenScaled: " + whenScaled + "}}"
	}
	size := func(storage string) string { return "spec: {resources: {requests: {storage: " + storage + "}}}" }
	const key = `"f:data": {"f:app": {}}`
	for name, c := range map[string]struct {
		kind, target string
		undone       []string
		live, theirs string
		// action is followed by a word of its reason. want is the object afterwards, if it changes.
		action, want string
	}{
		"an added key goes, the application's stays": {"ConfigMap", "data: {a: x}", []string{"data: {a: z, b: z}"}, "data: {a: z, b: z, app: w}", key, "change", "data: {a: x, app: w}"},
		"the target has no map":                      {"ConfigMap", "", []string{"data: {b: z}"}, "data: {b: z, app: w}", key, "change", "data: {app: w}"},
		"the target has an empty template":           {"ConfigMap", "data: null", []string{"data: {b: z}"}, "data: {b: z, app: w}", key, "change", "data: {app: w}"},
		"an earlier revision's key goes":             {"ConfigMap", "data: {a: x}", []string{"data: {a: x, b: z}", "data: {a: x}"}, "data: {a: x, b: z}", "", "change", "data: {a: x}"},
		"a listed key that the application wrote":    {"ConfigMap", "data: {a: x}", []string{"data: {a: x, app: z}"}, "data: {a: x, app: w}", key, "spare data.app", ""},
		"drift alone":                             {"ConfigMap", "data: {app: x}", []string{"data: {app: x}"}, "data: {app: w}", key, "spare what others have written", ""},
		"drift in an object that was changed":     {"ConfigMap", "data: {app: x}", []string{"data: {app: z}"}, "data: {app: w}", key, "change", "data: {app: x}"},
		"a change that was never applied":         {"ConfigMap", "data: {a: x}", []string{"data: {a: z}"}, "data: {a: x}", "", "", ""},
		"a server without managed fields":         {"ConfigMap", "", []string{"data: {b: z, app: z}"}, "data: {b: z, app: w, c: w}", "untracked", "change", "data: {app: w, c: w}"},
		"stringData":                              {"Secret", "stringData: {a: x}", []string{"stringData: {a: z, b: z}"}, "data: {a: eg==, b: eg==, app: eg==}", key, "change only key", "data: {a: eA==, app: eg==, b: eg==}"},
		"a key that the application filled in":    {"Secret", "data: {app: ''}", []string{"data: {app: ''}, type: x"}, "data: {app: eg==}, type: x", key, "change others", "data: {app: eg==}"},
		"a key that an undone revision filled in": {"Secret", "data: {a: ''}", []string{"data: {a: eg==}"}, "data: {a: eg==}", "", "spare only key", ""},
		"a password that was rotated since":       {"Secret", "data: {app: eA==}", []string{"data: {app: eQ==}"}, "data: {app: eg==}", key, "spare others", ""},
		"drift beside a change":                   {"ConfigMap", "data: {a: x, app: x}", []string{"data: {a: z, app: x}"}, "data: {a: z, app: w}", key, "change others", "data: {a: x, app: w}"},
		"ports that share a number":               {"Service", ports(1, 2), []string{ports(3, 4)}, ports(3, 4), "", "change", ports(1, 2)},
		"variables get their order back": {
			"Deployment", pod("env: [{name: A}, {name: B}]"), []string{pod("env: [{name: B}]")}, pod("env: [{name: B}, {name: C}]"),
			"", "change", pod("env: [{name: A}, {name: C}, {name: B}]"),
		},
		"a strategy goes with its defaults": {
			"Deployment", "spec: {strategy: {type: Recreate}}", []string{"spec: {}"}, "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}",
			"", "change", "spec: {strategy: {type: Recreate}}",
		},
		"a set that retains is scaled down": {"StatefulSet", set("1", "Retain"), []string{set("3", "Delete")}, set("3", "Delete"), "", "change", set("1", "Retain")},
		"a set that deletes is not":         {"StatefulSet", set("1", "Delete"), []string{set("3", "Delete")}, set("3", "Delete"), "", "spare spec.replicas", ""},
		"nor to the default":                {"StatefulSet", set("null", "Delete"), []string{set("3", "Delete")}, set("3", "Delete"), "", "spare spec.replicas", ""},
		"but it is scaled up":               {"StatefulSet", set("3", "Delete"), []string{set("1", "Delete")}, set("1", "Delete"), "", "change", set("3", "Delete")},
		"a set goes on retaining":           {"StatefulSet", set("1", "Delete"), []string{set("3", "Retain")}, set("3", "Retain"), "", "change whenScaled", set("1", "Retain")},
		"its ordinals are not moved": {
			"StatefulSet", set("3", "Delete"), []string{set("3, ordinals: {start: 1}", "Delete")}, set("3, ordinals: {start: 1}", "Delete"), "", "spare spec.ordinals", "",
		},
		"a claim does not shrink": {"PersistentVolumeClaim", size("1Gi"), []string{size("2Gi")}, size("2Gi"), "", "spare storage", ""},
		"a volume stays retained": {
			"PersistentVolume", "spec: {persistentVolumeReclaimPolicy: Delete}", []string{"spec: {persistentVolumeReclaimPolicy: Retain}"},
			"spec: {persistentVolumeReclaimPolicy: Retain}", "", "spare storage", "",
		},
		"an added variable goes, an injected one stays": {
			"Deployment", pod("image: a"), []string{pod("image: b, env: [{name: B}]")}, pod("image: b, env: [{name: B}, {name: C}]"),
			inApp(`"f:env": {"k:{\"name\":\"C\"}": {".": {}}}`), "change", pod("image: a, env: [{name: C}]"),
		},
		"an added variable that was set by hand": {
			"Deployment", pod("image: a"), []string{pod("image: b, env: [{name: B}]")}, pod("image: b, env: [{name: B, value: mine}]"),
			inApp(`"f:env": {"k:{\"name\":\"B\"}": {"f:value": {}}}`), "change keeps", pod("image: a, env: [{name: B, value: mine}]"),
		},
		"a variable that was set by hand, and then by the chart": {
			"Deployment", pod("image: a"), []string{pod("image: a, env: [{name: B, value: z}]")}, pod("image: a, env: [{name: B, value: z}]"),
			inApp(`"f:env": {"k:{\"name\":\"B\"}": {".": {}, "f:name": {}}}`), "change", pod("image: a"),
		},
		"a probe goes with its defaults": {
			"Deployment", pod("image: a"), []string{pod("image: a, livenessProbe: {exec: {}}")}, pod("image: a, livenessProbe: {exec: {}, timeoutSeconds: 1}"),
			"", "change", pod("image: a"),
		},
		"a probe that was tuned stays whole": {
			"Deployment", pod("image: a"), []string{pod("image: a, livenessProbe: {exec: {}}")}, pod("image: a, livenessProbe: {exec: {}, timeoutSeconds: 9}"),
			inApp(`"f:livenessProbe": {"f:timeoutSeconds": {}}`), "spare livenessProbe", "",
		},
		"a custom resource gets only the difference": {
			"Widget", "spec: {a: 1, b: [1]}", []string{"spec: {a: 2, b: [1], c: {d: 1}}"}, "spec: {a: 2, b: [1, 2], c: {d: 1, e: 1}}",
			`"f:spec": {"f:b": {}, "f:c": {"f:e": {}}}`, "change", "spec: {a: 1, b: [1, 2], c: {e: 1}}",
		},
		"a list that others wrote after an earlier revision": {
			"Widget", "spec: {b: [1]}", []string{"spec: {b: [2]}", "spec: {b: [1]}"}, "spec: {b: [3]}", `"f:spec": {"f:b": {}}`, "spare others", "",
		},
		"a key of another release, whose manager is helm too": {"ConfigMap", "", []string{"data: {b: z}"}, "data: {b: z, c: w}", "", "change", "data: {c: w}"},
	} {
		t.Run(name, func(t *testing.T) {
			subject := candidateOf(t, c.kind, c.live, c.theirs, c.undone...)
			subject.target = parse(t, c.kind, c.target)
			d, err := shop.decide(subject)
			action, why, _ := strings.Cut(c.action, " ")
			if err != nil || d.Action != action || !strings.Contains(d.Why, why) || (d.patch == nil) != (c.want == "") {
				t.Fatalf("got %+v, %s, %v", d.Change, d.patch, err)
			}
			if d.patch == nil {
				return
			}
			content := func(o *unstructured.Unstructured) []byte {
				data, _ := json.Marshal(
					map[string]any{
						"metadata": map[string]any{"resourceVersion": ""}, "data": o.Object["data"], "spec": o.Object["spec"],
					},
				)
				return data
			}
			got, err := jsonpatch.MergePatch(content(subject.live), d.patch)
			if want := content(parse(t, c.kind, c.want)); err != nil || string(got) != string(want) {
				t.Errorf("got  %s, %v\nwant %s", got, err, want)
			}
		})
	}
}

func TestACustomResourceWithClaimsIsNotScaledDown(t *testing.T) {
	const good, undone = "spec: {image: a, size: 1, port: 9, pools: [{name: a, count: 2}]}", "spec: {image: b, size: 3, port: 8, pools: [{name: b, count: 2}]}"
	for hasClaims, want := range map[bool]string{false: "[spec.image spec.pools spec.port spec.size]", true: "[spec.image spec.port]"} {
		subject := candidateOf(t, "Widget", undone, "", undone)
		subject.target, subject.risk.scalesClaims = parse(t, "Widget", good), hasClaims
		if d, err := shop.decide(subject); err != nil || fmt.Sprint(d.Fields) != want || (d.Why != "") != hasClaims {
			t.Errorf("with claims %t: got %+v, %v", hasClaims, d.Change, err)
		}
	}
}

func TestWhichLeftoversAreDeleted(t *testing.T) {
	annotate := func(key, value string) func(*candidate) {
		return func(c *candidate) {
			_ = unstructured.SetNestedField(c.live.Object, value, "metadata", "annotations", key)
		}
	}
	older := func(c *candidate) { c.live.SetCreationTimestamp(metav1.NewTime(began.Add(-time.Second))) }
	for _, c := range []struct {
		kind, fields string
		edit         func(*candidate)
		spared       string
	}{
		{kind: "ConfigMap"},
		{"ConfigMap", "", annotate(nameAnnotation, "db"), "the release db in shop"},
		{"ConfigMap", "", annotate(namespaceAnnotation, "other"), "the release shop in other"},
		{"ConfigMap", "", func(c *candidate) { c.live.SetLabels(nil) }, "lacks Helm's"},
		{"ConfigMap", "", annotate(policyAnnotation, "keep"), "resource-policy"},
		{"ConfigMap", "", older, "older than"},
		{"ConfigMap", "", func(c *candidate) { older(c); c.uninstalled = true }, ""},
		{"ConfigMap", "", func(c *candidate) { c.name = "" }, "generateName"},
		{"PersistentVolumeClaim", "", func(c *candidate) { c.uninstalled = true }, "may hold data"},
		{kind: "Namespace", spared: "all that is in it"},
		{kind: "StatefulSet", fields: "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}}"},
		{kind: "StatefulSet", fields: "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}", spared: "Claims would go"},
		{"Widget", "", func(c *candidate) { c.risk.loss = claimsWouldGo }, "Claims would go"},
		{"Widget", "", func(c *candidate) { c.risk.doubt = "no right" }, "no right"},
		{kind: "Secret", spared: "only key"},
	} {
		subject := candidateOf(t, c.kind, c.fields, "", c.fields)
		if c.edit != nil {
			c.edit(subject)
		}
		d, err := shop.decide(subject)
		if err != nil || (d.Action == Delete) != (c.spared == "") || !strings.Contains(d.Why, c.spared) {
			t.Errorf("%s %q: got %+v, %v", c.kind, c.spared, d.Change, err)
		}
	}
}

func TestARefusalDoesNotQuoteTheField(t *testing.T) {
	for _, value := range []any{"hunter2", map[string]any{"env": []any{"hunter2"}}, &metav1.ObjectMeta{Name: "hunter2"}} {
		refusal := apierrors.NewInvalid(
			schema.GroupKind{Kind: "Job"}, "x",
			field.ErrorList{field.Invalid(field.NewPath("spec"), value, "field is immutable")},
		)
		if got := failure(
			Modify, address{object.Jobs, "shop", "x"}, refusal,
		).Error(); got != "cannot change job/x in shop: spec: field is immutable" {
			t.Errorf("got %s", got)
		}
	}
}
