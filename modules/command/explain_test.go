package command

import (
	"path/filepath"
	"strings"
	"testing"

	_ "settled.k8s/module_utils/judge/kinds"
)

const savedWidget = `
apiVersion: example.test/v1
kind: Widget
metadata: {name: blue, namespace: shop, uid: w, generation: 1}
status: {phase: Running, shards: 2}
`

const savedBelowWidget = `
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {name: web, namespace: shop, generation: 2, ownerReferences: [{apiVersion: example.test/v1, kind: Widget, name: blue, uid: w}]}
spec: {replicas: 2, selector: {matchLabels: {app: web}}}
status: {observedGeneration: 2, replicas: 3, updatedReplicas: 1, availableReplicas: 2}
`

func TestExplainNeedsNoCluster(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	rules := tempFile(t, "- {apiVersion: example.test/v1, kind: Widget, current: status.shards == 3}")
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: aHVudGVyMg==}}"
	for _, c := range []struct {
		name, saved string
		args        []string
		code        int
		says        string
	}{
		{"by convention", savedWidget, nil, exitReady, "conventions"},
		{"by the user's rule", savedWidget, []string{"--rules", rules}, exitNotYet, "current is false (status.shards is 2)"},
		{
			"as JSON, where whole numbers are whole", `{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "a"}, "status": {"shards": 4}}`,
			[]string{"--ready-when", "status.shards % 2 == 0"}, exitReady, "ready_when is true",
		},
		{"with what it owns", savedWidget + savedBelowWidget, nil, exitNotYet, "\n  deployment/web in shop: progressing"},
		{"held back by what it owns", savedWidget + savedBelowWidget, nil, exitNotYet, "widget/blue in shop: progressing"},
		{"one that is named", savedWidget + savedBelowWidget, []string{"deploy/web"}, exitNotYet, "Ready when: `replicas`"},
		{"a name that it lacks", savedWidget, []string{"widget/red"}, exitMisuse, `the file has no "widget/red"`},
		{
			"by a built-in rule", "{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: w}, status: {phase: Failed}}",
			nil, exitFailed, "argoproj/argo-workflows",
		},
		{"a Secret", secret, []string{"--ready-when", "data.key == 'x'", "-o", "json"}, exitNotYet, `"judged_by":"user"`},
		{"an empty file", "", nil, exitMisuse, "holds no objects"},
		{"a field of the wrong type", strings.Replace(savedBelowWidget, "replicas: 2", "replicas: two", 1), nil, exitMisuse, "wrong type"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out strings.Builder
			code := Run(t.Context(), append([]string{"explain", "-f", tempFile(t, c.saved)}, c.args...), &out, &out)
			if code != c.code || !strings.Contains(out.String(), c.says) || strings.Contains(out.String(), "aHVudGVyMg") {
				t.Errorf("exit %d, want %d with %q:\n%s", code, c.code, c.says, &out)
			}
		})
	}
}
