package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport is the table of docs/architecture.md: the other folders of module_utils that each may import.
var mayImport = map[string]string{
	"text":      "",
	"model":     "text",
	"ansible":   "text model",
	"cluster":   "text model",
	"judge":     "text model",
	"explain":   "text model judge ansible",
	"wait":      "text model cluster explain",
	"artifacts": "text model judge",
	"repair":    "text model cluster judge wait",
	"upgrade":   "text model cluster judge wait repair",
}

// These do their work in init, so every task would pay for them. A linter sees only direct imports.
var slowToStart = []string{
	"k8s.io/client-go/discovery",
	"k8s.io/client-go/kubernetes/scheme",
	"k8s.io/client-go/tools/cache",
	"helm.sh/helm/v3/pkg/kube",
}

func TestImports(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		for _, imported := range packages[1:] {
			if why := objection(packages[0], imported); why != "" {
				t.Errorf("%s imports %s: %s", packages[0], imported, why)
			}
		}
	}
}

func TestTheCheckOfImportsObjects(t *testing.T) {
	const root = "settled.k8s/module_utils/"
	for from, to := range map[string]string{
		root + "cluster/kube":  root + "judge/registry",
		root + "judge/release": root + "judge/kinds/batch",
		root + "judge/target":  "net/http",
		root + "novel":         root + "text/phrase",
		root + "wait":          "settled.k8s/modules/options",
		"settled.k8s/modules":  slowToStart[0],
	} {
		if objection(from, to) == "" {
			t.Errorf("%s may import %s", from, to)
		}
	}
}

func objection(from, to string) string {
	const root, kinds = "settled.k8s/module_utils/", "settled.k8s/module_utils/judge/kinds"
	folder := func(path string) string { return strings.Split(strings.TrimPrefix(path, root), "/")[0] }
	allowed, listed := mayImport[folder(from)]
	switch {
	case slices.Contains(slowToStart, to):
		return "it slows the start"
	case !strings.HasPrefix(from, root):
		return ""
	case !listed:
		return "its folder is not in the table"
	case folder(from) == "judge" && (to == "net/http" || to == "k8s.io/client-go/rest"):
		return "rules do no I/O"
	case folder(from) == "judge" && from != kinds && strings.HasPrefix(to, kinds):
		return "only kinds.go imports a kind's package"
	case strings.HasPrefix(to, "settled.k8s/") && folder(to) != folder(from) && !slices.Contains(strings.Fields(allowed), folder(to)):
		return "that is against the table"
	}
	return ""
}
