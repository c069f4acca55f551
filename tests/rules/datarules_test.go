package rules_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

const dataRules = "../../module_utils/judge/kinds/rules"

// fixture is an object that is ready, and the states that differ from it. Each family's are in
// testdata/kinds, and are model-labelled: written from the operator's API types, not recorded.
type fixture struct {
	APIVersion string
	// Kinds all have objects of this shape.
	Kinds  []string
	Ready  map[string]any
	States []fixtureState
}

type fixtureState struct {
	Name string
	// Patch is merged into the ready object. Null removes a field, and a list replaces a list.
	Patch map[string]any
	// Conditions replace those of the same type in status.conditions. See withConditions.
	Conditions map[string]*string
	// Want is the answer after five minutes without a change. Says must be in the message or a warning.
	Want, Says string
}

func fixtures(t *testing.T) (all []fixture) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/kinds/*.yaml")
	for _, path := range paths {
		var family []fixture
		data, err := os.ReadFile(path)
		if err == nil {
			err = yaml.UnmarshalStrict(data, &family)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all = append(all, family...)
	}
	return all
}

func TestOperatorsKinds(t *testing.T) {
	for _, f := range fixtures(t) {
		for _, kind := range f.Kinds {
			for _, state := range append([]fixtureState{{Name: "ready", Want: "ready"}}, f.States...) {
				t.Run(f.groupKind(kind).String()+"/"+state.Name, func(t *testing.T) {
					cluster, goal := alone(f.object(t, kind, state))
					a := playPinned(t, cluster, wait.Options{Timeout: 5 * time.Minute}, goal)
					said := a.Msg + "\n" + strings.Join(a.Warnings, "\n")
					if a.word() != state.Want || !strings.Contains(said, state.Says) {
						t.Errorf("got %s: %s\nwant %s, saying %q", a.word(), said, state.Want, state.Says)
					}
					if state.Want == "ready" && state.Says == "" && len(a.Warnings) > 0 {
						t.Errorf("needless warnings: %q", a.Warnings)
					}
				})
			}
		}
	}
}

func TestEveryDataRuleHasFixtures(t *testing.T) {
	covered := map[schema.GroupKind]bool{}
	for _, f := range fixtures(t) {
		for _, kind := range f.Kinds {
			for _, state := range f.States {
				covered[f.groupKind(kind)] = covered[f.groupKind(kind)] || state.Want != "ready"
			}
		}
	}
	paths, _ := filepath.Glob(dataRules + "/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no rules in " + dataRules)
	}
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		specs, err := datarule.Parse(data)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, spec := range specs {
			if _, err := spec.CompileLinks(); err != nil {
				t.Errorf("the links of %s: %v", spec.Kinds, err)
			}
			if spec.Source == "" || spec.Description == "" {
				t.Errorf("the rule for %s lacks its source or its description", spec.Kinds)
			}
			for _, kind := range spec.Kinds {
				if !covered[kind] {
					t.Errorf("%s needs a fixture that is ready and a state that is not", kind)
				}
			}
		}
	}
}

func (f fixture) groupKind(kind string) schema.GroupKind {
	return schema.FromAPIVersionAndKind(f.APIVersion, kind).GroupKind()
}

// object is shop/x, an hour old and at its second generation.
func (f fixture) object(t *testing.T, kind string, state fixtureState) *unstructured.Unstructured {
	t.Helper()
	fields := map[string]any{"apiVersion": f.APIVersion, "kind": kind, "metadata": map[string]any{
		"name": "x", "namespace": "shop", "uid": "x", "generation": 2, "creationTimestamp": stamp(-3600),
	}}
	fields = merged(merged(fields, f.Ready), state.Patch)
	if status, _ := fields["status"].(map[string]any); state.Conditions != nil {
		status["conditions"] = withConditions(status["conditions"], state.Conditions)
	}
	o := &unstructured.Unstructured{}
	data, _ := json.Marshal(fields)
	if err := o.UnmarshalJSON(data); err != nil {
		t.Fatal(err)
	}
	return o
}

func merged(base, patch map[string]any) map[string]any {
	result := map[string]any{}
	for _, layer := range []map[string]any{base, patch} {
		for key, value := range layer {
			switch value := value.(type) {
			case nil:
				delete(result, key)
			case map[string]any:
				below, _ := result[key].(map[string]any)
				result[key] = merged(below, value)
			default:
				result[key] = value
			}
		}
	}
	return result
}

// withConditions applies changes, each of which is "STATUS [REASON [MESSAGE]]", or null to remove the condition.
func withConditions(conditions any, changes map[string]*string) (result []any) {
	before, _ := conditions.([]any)
	for _, condition := range before {
		if _, changed := changes[condition.(map[string]any)["type"].(string)]; !changed {
			result = append(result, condition)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if changes[name] == nil {
			continue
		}
		status, rest, _ := strings.Cut(*changes[name], " ")
		reason, message, _ := strings.Cut(rest, " ")
		result = append(result, map[string]any{
			"type": name, "status": status, "reason": reason, "message": message, "observedGeneration": 2,
		})
	}
	return result
}

func playObject(t *testing.T, o *unstructured.Unstructured, options wait.Options) answer {
	t.Helper()
	cluster, goal := alone(o)
	return play(t, cluster, options, goal)
}

// alone returns a cluster in which an object is alone and never changes, and the wait for it.
func alone(o *unstructured.Unstructured) (*replay.Cluster, verdict.Goal) {
	kind := o.GroupVersionKind()
	cluster := &replay.Cluster{
		History: replay.History{Start: start, Changes: []replay.Change{{Type: watch.Added, Kind: kind.Kind, Object: o}}},
		Kinds: []object.Resource{{
			Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: strings.ToLower(kind.Kind) + "s",
			Namespaced: true, HasStatus: true,
		}},
	}
	asked := named(kind.Kind, o.GetNamespace(), o.GetName())
	asked.Kind.APIVersion = o.GetAPIVersion()
	return cluster, asked.Goal()
}
