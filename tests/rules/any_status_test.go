package rules_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
)

var junk = []any{
	nil, "", "junk", true, int64(-1), 0.5, []any{}, []any{nil, "junk", int64(1)}, map[string]any{},
	map[string]any{"type": []any{}, "status": int64(1)}, []any{map[string]any{"type": nil, "status": map[string]any{}}},
}

// spoiled returns a copy in which one value, at any depth, is junk.
func spoiled(random *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		if len(value) > 0 && random.IntN(8) > 0 {
			key, changed := slices.Sorted(maps.Keys(value))[random.IntN(len(value))], maps.Clone(value)
			changed[key] = spoiled(random, value[key])
			return changed
		}
	case []any:
		if len(value) > 0 && random.IntN(4) > 0 {
			at, changed := random.IntN(len(value)), slices.Clone(value)
			changed[at] = spoiled(random, value[at])
			return changed
		}
	}
	return junk[random.IntN(len(junk))]
}

func TestNoStatusBreaksADataRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, f := range fixtures(t) {
		for _, state := range f.States {
			o := f.object(t, f.Kinds[0], state)
			o.Object["status"] = spoiled(random, o.Object["status"])
			if a := playObject(t, o, wait.Options{Once: true}); a.Failed || a.Reason == reason.Internal || a.Msg == "" {
				t.Errorf("%s with the status %v: %s", f.Kinds[0], o.Object["status"], a.Msg)
			}
		}
	}
}

func TestNoRuleTakesJunkForReady(t *testing.T) {
	fields := []string{"conditions", "phase", "state", "observedGeneration", "replicas", "currentCSV", "connectionState"}
	for _, kind := range registry.All() {
		if !kind.Custom() || kind.Rule == nil || kind.Kind == "" {
			continue
		}
		for i, value := range junk {
			status := value
			if i%2 == 0 {
				all := map[string]any{}
				for j, field := range fields {
					all[field] = junk[(i+j)%len(junk)]
				}
				status = all
			}
			o := &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": kind.Group + "/v1", "kind": kind.Kind, "spec": map[string]any{}, "status": status,
				"metadata": map[string]any{"name": "x", "namespace": "shop", "generation": int64(2)},
			}}
			a := playObject(t, o, wait.Options{Once: true})
			if a.Failed || (a.State == "ready" && a.Targets[0].JudgedBy != verdict.ByExistence && !needsNoStatus[kind.Kind]) {
				t.Errorf("%s with the status %s: %s", kind.GroupKind(), fmt.Sprint(status), a.Msg)
			}
		}
	}
}

// needsNoStatus has the kinds of which an empty spec asks nothing.
var needsNoStatus = map[string]bool{
	"ImageStream": true, "CronWorkflow": true,
	"HTTPRoute": true, "GRPCRoute": true, "TLSRoute": true, "TCPRoute": true, "UDPRoute": true,
}
