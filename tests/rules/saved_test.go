package rules_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
	settled "settled.k8s/modules/command"
	"settled.k8s/tests/replay"
)

var everyDamage = flag.Bool("every-damage", false, "drop, null and mistype every field of every kind in every way, where otherwise a seed chooses")

// savedFile is the objects of one file.
type savedFile []map[string]any

// snapshot returns the objects of a trace as they were at a time.
func snapshot(trace replay.Trace, at time.Duration) (file savedFile) {
	latest := map[string]map[string]any{}
	for _, change := range trace.Changes {
		key := change.Kind + "/" + change.Object.GetName()
		switch {
		case change.At > at || change.Kind == "Event":
		case change.Type == watch.Deleted:
			delete(latest, key)
		default:
			latest[key] = object.Fields(change.Object)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		file = append(file, latest[key])
	}
	return file
}

// savedFiles has every built-in kind: as the traces recorded it, as written in builtin.yaml, and with nothing but a name.
func savedFiles(t *testing.T) (files []savedFile) {
	if err := yaml.Unmarshal(must(os.ReadFile("testdata/builtin.yaml")), &files); err != nil {
		t.Fatal(err)
	}
	names := []string{
		"traces/deployment-crash-loop", "traces/daemonset-update", "traces/statefulset-partition", "traces/job-fails",
		"traces/dc-bad-image", "traces/dc-second-rollout", "traces/helmchart-0.17-upgrade", "operators/argo-canary-crash",
		"operators/olm-install",
	}
	for _, name := range names {
		trace := must(replay.Load("testdata/" + name + ".jsonl.gz"))
		end := trace.Changes[len(trace.Changes)-1].At
		files = append(files, snapshot(trace, end/2))
	}
	for _, kind := range registry.All() {
		if !kind.Custom() {
			files = append(files, savedFile{{"apiVersion": kind.APIVersion(), "kind": kind.Kind, "metadata": map[string]any{"name": "x"}}})
		}
	}
	return files
}

// damage drops, nulls or mistypes each field below fields in turn, and calls try while it is so.
func damage(fields any, path string, try func(path, how string)) {
	switch fields := fields.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			value := fields[key]
			delete(fields, key)
			try(path+"."+key, "dropped")
			replace(value, func(with any) { fields[key] = with }, path+"."+key, try)
		}
	case []any:
		for i, value := range fields {
			replace(value, func(with any) { fields[i] = with }, path+"[]", try)
		}
	}
}

func replace(value any, set func(any), path string, try func(path, how string)) {
	for _, wrong := range []any{nil, "not valid!", -1, []any{nil}, map[string]any{}} {
		set(wrong)
		try(path, fmt.Sprintf("set to %#v", wrong))
	}
	set(value)
	damage(value, path, try)
}

// explainFile returns the exit code and the output of settled explain -f, on a clock that costs no time.
func explainFile(t *testing.T, path string, file savedFile, names ...string) (code int, _ string) {
	if err := os.WriteFile(path, must(json.Marshal(file)), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start))
		code = settled.Run(t.Context(), append([]string{"explain", "-f", path}, names...), &out, &out)
	})
	return code, out.String()
}

func TestNoSavedFileBreaksExplain(t *testing.T) {
	t.Parallel()
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "saved.json")
	seen := map[string]bool{}
	for _, file := range savedFiles(t) {
		for _, o := range file {
			// What has an owner is judged by its own rule only if it is named.
			var names []string
			if saved := (unstructured.Unstructured{Object: o}); saved.GetOwnerReferences() != nil {
				names = []string{saved.GetKind() + "/" + saved.GetName()}
			}
			damage(o, fmt.Sprint(o["kind"]), func(field, how string) {
				// Each field of each kind is dropped once, and a few of its other damages are drawn.
				first := !seen[field+how]
				seen[field+how] = true
				if !first || (!*everyDamage && how != "dropped" && random.IntN(20) > 0) {
					return
				}
				_, out := explainFile(t, path, file)
				if names != nil {
					_, named := explainFile(t, path, file, names...)
					out += named
				}
				if strings.Contains(out, "panic") || strings.Contains(out, "Internal") || out == "" {
					t.Errorf("%s %s: %s", field, how, out)
				}
			})
		}
	}
}

func TestNoSavedWorkloadIsReadyWithoutAStatus(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved.json")
	for _, file := range savedFiles(t) {
		for _, o := range file {
			if !registry.Spelled(object.Kind{Name: o["kind"].(string), APIVersion: o["apiVersion"].(string)}).Takes.Images {
				continue
			}
			delete(o, "status")
			metadata, _ := o["metadata"].(map[string]any)
			spec, _ := o["spec"].(map[string]any)
			for _, change := range []func(){func() {}, func() { delete(metadata, "generation") }, func() { maps.Copy(spec, zeroReplicas(spec)) }} {
				change()
				if code, out := explainFile(t, path, savedFile{o}); code == 0 {
					t.Errorf("without a status: %s", out)
				}
			}
		}
	}
}

func zeroReplicas(spec map[string]any) map[string]any {
	if spec["replicas"] == nil {
		return nil
	}
	return map[string]any{"replicas": 0}
}

func TestTheOrderOfASavedFileDoesNotMatter(t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "saved.json")
	for _, file := range savedFiles(t) {
		_, before := explainFile(t, path, file)
		random.Shuffle(len(file), func(a, b int) { file[a], file[b] = file[b], file[a] })
		if _, after := explainFile(t, path, file); after != before {
			t.Errorf("shuffled:\n%s\nbefore:\n%s", after, before)
		}
	}
}
