package live_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"settled.k8s/tests/kit"
)

// newEngines installs a kind of the test's own, without an operator: the test writes the status and the workloads.
func newEngines(t *testing.T) (s space, apiVersion string) {
	t.Helper()
	s = newSpace(t)
	group := s.Namespace + ".test"
	s.apply(strings.NewReplacer(gadgetGroup, group, "gadgets", "engines", "Gadget", "Engine").Replace(gadgetDefinition))
	s.kubectl("wait", "--for=condition=Established", "--timeout=3m", "crd/engines."+group)
	return s, group + "/v1"
}

func engine(apiVersion, status string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: Engine, metadata: {name: main}, status: {%s}}", apiVersion, status)
}

func TestACustomResourceIsFollowedToItsPods(t *testing.T) {
	t.Parallel()
	needKind(t, "StatefulSet")
	s, apiVersion := newEngines(t)
	group := filepath.Dir(apiVersion)
	s.apply(engine(apiVersion, "conditions: [{type: Ready, status: 'True'}]"), kit.Workload("StatefulSet", "db", good, ""))
	uid := s.kubectl("get", "engines."+group+"/main", "-o=jsonpath={.metadata.uid}")
	const owner = `{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": "Engine", "name": "main", "uid": %q}]}}`
	s.kubectl("patch", "sts/db", "--type=merge", "-p", fmt.Sprintf(owner, apiVersion, uid))
	asked := func(more args) args {
		more["api_version"], more["name"] = apiVersion, "engine/main"
		return more
	}
	if result := s.rollout(asked(args{}), "ready"); len(result.Targets) != 1 || result.Targets[0].JudgedBy != "convention" {
		t.Errorf("want one target, judged by convention: %s", result.Raw)
	}

	s.apply(kit.Workload("StatefulSet", "db", badImage, ""))
	s.rollout(asked(args{}), "ImagePullFailed", "engine/main", "statefulset/db", "cannot pull its image")
	s.rollout(asked(args{"owned": false}), "ready")
	s.rollout(asked(args{"wait_condition": args{"type": "Ready"}}), "ready")
	explained, err := kit.Command("", nil, kit.Root("bin", "settled"), "explain", "engine."+group+"/main", "-n", s.Namespace)
	contains(t, explained, "conventions", "Ready is True", "\n  statefulset/db", "no-such-tag")
	if err == nil {
		t.Error("explain exits with 0 for a resource that is held back")
	}
}

func TestBothModulesTakeRules(t *testing.T) {
	t.Parallel()
	home, apiVersion := newEngines(t)
	s := shop{home, helm3}
	s.install("shop", engine(apiVersion, "colour: red"))
	rules := func(tests string) string {
		return write(t, filepath.Join(t.TempDir(), "rules.yaml"), "- {apiVersion: "+apiVersion+", kind: Engine, "+tests+"}")
	}
	for module, target := range map[string]args{
		"helm_release_state": {"name": "shop"}, "rollout_status": {"name": "engine/main", "api_version": apiVersion},
	} {
		try := func(option string, value any, want string, words ...string) {
			t.Helper()
			given := args{option: value}
			maps.Copy(given, target)
			s.answer(s.start(module, given), want, words...)
		}
		try("strict", false, "ready")
		try("strict", true, "Unverifiable")
		try("rules", rules(`current: "status.colour == 'red'"`), "ready")
		misspelt := args{"rules": "- {apiVersion: " + apiVersion + ", kind: Enigne, current: 'false'}\n---\n- {apiVersion: none.test/v1, current: 'false'}"}
		contains(t, s.answer(s.start(module, plus(misspelt, target)), "ready").Raw, "the rule for enigne.", "the rule for none.test")
		try("rules", rules(`failed: "status.colour == 'red'", current: "false"`), "ConditionFailed", `status.colour is "red"`)
		try("rules", rules(`current: "status.colour = 'red'"`), "InvalidArguments", "line 1, column 15")
	}
}

func TestAStatusFromBeforeTheChangeIsDoubted(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	group, _ := s.ownKind("Pump", "v1")
	name := "pump." + group + "/main"
	// The API server stamps writes to the second, so each is made in a second of its own.
	later := func(write func()) {
		time.Sleep(1100 * time.Millisecond)
		write()
	}
	doubts := func(result kit.Result) bool {
		return strings.Contains(fmt.Sprint(result.Warnings), "may be from before")
	}
	doubted := func() bool { return doubts(s.rollout(args{"name": name, "wait": false}, "ready")) }
	s.apply(plainObject(group+"/v1", "Pump", "main", "", "spec: {size: 1}"))
	s.writeStatus(name, "{conditions: [{type: Ready, status: 'True'}]}")

	later(func() { s.kubectl("label", name, "team=shop") })
	if doubted() {
		t.Error("a label is taken for a change of the spec")
	}
	later(func() { s.kubectl("patch", name, "--type=merge", "-p", "spec: {size: 2}") })
	run := s.pending(args{"name": name})
	if !doubted() {
		t.Error("one look does not warn of the change")
	}
	later(func() { s.writeStatus(name, "{size: 2}") })
	if result := s.answer(run, "ready"); doubts(result) || doubted() {
		t.Errorf("the operator's answer is still doubted: %s", result.Raw)
	}
}
