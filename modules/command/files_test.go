package command

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// sample returns a file of testdata with all its stamps at the given age.
func sample(t *testing.T, name string, age time.Duration) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\d{4}-[\d-]+T[\d:]+Z`).ReplaceAllString(string(data), time.Now().Add(-age).UTC().Format(time.RFC3339))
}

type fileCase struct {
	name, content string
	args          []string
	code          int
	says, never   string
}

func runFiles(t *testing.T, subcommand string, cases []fileCase) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			code := Run(t.Context(), append([]string{subcommand, "-f", tempFile(t, c.content)}, c.args...), &out, &out)
			if code != c.code || !strings.Contains(out.String(), c.says) || (c.never != "" && strings.Contains(out.String(), c.never)) {
				t.Errorf("exit %d, want %d with %q and without %q:\n%s", code, c.code, c.says, c.never, &out)
			}
		})
	}
}

func TestRulesFiles(t *testing.T) {
	rules := func(documents ...string) []string {
		return []string{"--rules", tempFile(t, strings.Join(documents, "\n---\n"))}
	}
	rule := func(apiVersion, kind, current string) string {
		return "{apiVersion: " + apiVersion + ", kind: " + kind + ", current: '" + current + "'}"
	}
	never, always := rule("example.test/v1", "Widget", "false"), rule("example.test/v1", "widgets", "true")
	other := "[" + rule("example.test/v1", "Wigdet", "false") + "]"
	runFiles(t, "explain", []fileCase{
		{"a second document", savedWidget, rules(other, "# nothing", "- "+never), exitNotYet, "current is false", ""},
		{"a second document in text", savedWidget, []string{"--rules", other + "\n---\n[" + never + "]"}, exitNotYet, "current is false", ""},
		{"a document for each rule", savedWidget, rules(always, never), exitNotYet, "current is false", "Warning"},
		{"the later of a kind and its plural", savedWidget, rules(never, always), exitReady, "current is true", "Warning"},
		{"a second document that is no rule", savedWidget, rules(other, "replicas: 3"), exitMisuse, "expected a list of rules", ""},
		{"a misspelt kind", savedWidget, rules(other), exitReady, "the rule for wigdet.example.test judges nothing", ""},
		{"a misspelt group", savedWidget, rules("- {apiVersion: exampel.test/v1, current: 'false'}"), exitReady, "no kind of that group", ""},
		{"the wrong group", savedWidget, rules(rule("v1", "Deployment", "false")), exitReady, "write apiVersion: apps/v1 and kind: Deployment", ""},
		{"a served kind that is not asked about", savedWidget, rules(rule("apps/v1", "Deployment", "false")), exitReady, "", "Warning"},
		{"a plural", sample(t, "ro.yaml", 0), []string{"--rules", "testdata/plural-rule.yaml"}, exitReady, "your own rule", "Warning"},
		{
			"a plural, with images", sample(t, "ro.yaml", 0),
			[]string{"--rules", "testdata/plural-rule.yaml", "--images", "app=web:9", "--revision", "7"}, exitMisuse, "need the kind's own rule", "",
		},
	})
}

func TestSavedFiles(t *testing.T) {
	roots, withCRD := sample(t, "roots.yaml", 0), sample(t, "cr.yaml", 0)
	sameNamespace := strings.Replace(roots, "namespace: b", "namespace: a", 1)
	ownPod := strings.Replace(sameNamespace, "uid: j2", "uid: j1", 1)
	_, failedPod, _ := strings.Cut(ownPod, "---")
	ownedBy := func(owner string) string {
		return strings.Replace(failedPod, "apiVersion: batch/v1, kind: Job, name: migrate, uid: j1", owner, 1)
	}
	widget := func(version, phase string) string {
		return "---\n{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, resourceVersion: '" + version + "'}, status: {phase: " + phase + "}}\n"
	}
	old := sample(t, "ev30.json", 30*time.Minute)
	newAPI := strings.NewReplacer(`"v1", "kind": "Event"`, `"events.k8s.io/v1", "kind": "Event"`, "involvedObject", "regarding", `"message"`, `"note"`)
	withColumn := strings.Replace(withCRD, "subresources: {status: {}}", "additionalPrinterColumns: [{name: Phase, jsonPath: .status.phase}]", 1)
	const noStatus, cause = "db/one in a: progressing", "quota of addresses"
	runFiles(t, "explain", []fileCase{
		{"one without a status first", sample(t, "cr2.yaml", 0), nil, exitNotYet, noStatus, ""},
		{"one without a status last", sample(t, "cr3.yaml", 0), nil, exitNotYet, noStatus, ""},
		{"a CRD that promises a status", withCRD, nil, exitNotYet, noStatus, ""},
		{"a CRD that promises none", strings.Replace(withCRD, ", subresources: {status: {}}", "", 1), nil, exitReady, "", ""},
		{"a CRD with a column for the phase", withColumn, nil, exitNotYet, "the column Phase of its CRD is empty", ""},
		{"a CRD from a repository", strings.Replace(withColumn, `status: {conditions: [{type: Established, status: "True"}]}`, "", 1) +
			"status: {phase: Ready}", nil, exitReady, "", ""},
		{"a CRD's plural", strings.ReplaceAll(withCRD, "dbs", "databases"), []string{"databases/one"}, exitNotYet, noStatus, ""},
		{"an owner's namesake in another namespace", roots, nil, exitFailed, "pod/migrate-zz in b: failed", ""},
		{"an owner's namesake with another UID", sameNamespace, nil, exitFailed, "pod/migrate-zz in a: failed", ""},
		{"the owner itself", ownPod, nil, exitReady, "", "migrate-zz"},
		{
			"an owner that runs nothing", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: a, uid: c}}\n---" +
				ownedBy("apiVersion: v1, kind: ConfigMap, name: c, uid: c"), nil, exitFailed, "migrate-zz", "",
		},
		{"its own owner", ownedBy("apiVersion: v1, kind: Pod, name: migrate-zz, uid: p1"), nil, exitFailed, "migrate-zz", ""},
		{"saved twice", widget("10", "Ready") + widget("9", "Pending"), nil, exitReady, "", ""},
		{"saved twice, the newer last", widget("9", "Ready") + widget("10", "Pending"), nil, exitNotYet, "", ""},
		{"saved twice, in no order", widget("", "Ready") + widget("", "Pending"), nil, exitMisuse, "is there twice", ""},
		{"no template", "{apiVersion: v1, kind: ReplicationController, metadata: {name: r}}", nil, exitMisuse, "has no spec.template", "panic"},
		{"no status", "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: d}}", nil, exitNotYet, "", ""},
		{"a mistyped field", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: two}}", nil, exitMisuse, "spec.replicas", "two"},
		{"no kind's name", "{apiVersion: apps/v1, kind: Ｄeployment, metadata: {name: d}}", nil, exitMisuse, "is not one", ""},
		{"only events", "{apiVersion: v1, kind: Event, metadata: {name: e}}", nil, exitMisuse, "only events", ""},
		{"an old event", old, nil, exitNotYet, cause, ""},
		{"an old event of the newer API", newAPI.Replace(old), nil, exitNotYet, cause, ""},
		{"another's event", strings.Replace(old, `"name": "lb", "namespace": "a", "uid": "s"}`, `"name": "other"}`, 1), nil, exitNotYet, "", cause},
	})
}

func TestWhatIsNoManifestIsNamed(t *testing.T) {
	const head, helm, jinja = "apiVersion: v1\nkind: Service\nmetadata:\n", "helm template", "ansible.builtin.template"
	var cases []fileCase
	for name, c := range map[string][2]string{
		"a Template":                {"{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t}, objects: []}", "oc process"},
		"a Template of OpenShift 3": {"{apiVersion: v1, kind: Template, objects: [{kind: Service}]}", "oc process"},
		"a kustomization":           {"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: k}}", "kubectl kustomize"},
		"a kustomization, bare":     {"resources: [web.yaml]", "kubectl kustomize"},
		"Chart.yaml":                {"{apiVersion: v2, name: shop, version: 1.0.0}", "Chart.yaml; pass the output of `" + helm},
		"values.yaml":               {"{replicaCount: 1, resources: {}}", helm},
		"values.yaml with a kind":   {"{kind: DaemonSet, replicaCount: 1}", helm},
		"a Helm template":           {head + "  name: {{ include \"shop.name\" . }}\n", helm},
		"a Helm condition":          {"{{- if .Values.enabled }}\n" + head + "  name: a\n{{- end }}\n", helm},
		"a Helm template in quotes": {head + "  name: \"{{ .Release.Name }}\"\n", helm},
		"a Jinja template":          {head + "  name: {{ app }}-web\n", jinja},
		"a Jinja loop":              {"{% for app in apps %}\n" + head + "  name: a\n{% endfor %}\n", jinja},
		"Jinja in quotes":           {head + "  name: a\n  namespace: '{{ space }}'\n", jinja},
		"a shell variable":          {head + "  name: ${APP}\n", "envsubst"},
		"a kubeconfig":              {"{apiVersion: v1, kind: Config, clusters: []}", "option kubeconfig"},
	} {
		cases = append(cases, fileCase{name: name, content: c[0], code: exitMisuse, says: c[1]})
	}
	runFiles(t, "rollout", append(cases, fileCase{
		name: "an image to match", content: "{kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: '{{ image }}'}]}}",
		args: []string{"--match-images"}, code: exitMisuse, says: "placeholder",
	}))
	runFiles(t, "explain", append(cases, []fileCase{
		{name: "a template as data", content: "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: '{{ .Values.a }}'}}"},
		{name: "another group's Template", content: "{apiVersion: tinkerbell.org/v1alpha1, kind: Template, metadata: {name: t}}"},
		{name: "Flux's Kustomization", content: "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: k}}", code: exitNotYet},
	}...))
}
