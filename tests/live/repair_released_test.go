package live_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/release"
)

// halfDone is a fixture: what a repair by an earlier release had left when it was killed at each of its writes.
// Each step is a merge patch to the one before. testdata/left-by/README.md has the format.
func halfDone(t *testing.T, name, namespace string) (steps []args) {
	t.Helper()
	text := strings.ReplaceAll(read(t, "testdata/left-by/"+name+".jsonl"), ownNamespace, namespace)
	for line := range strings.Lines(text) {
		var step args
		check(t, json.Unmarshal([]byte(line), &step))
		steps = append(steps, step)
	}
	return steps
}

// restore creates the records and then the objects, which must not be older than the records that list them.
func (s site) restore(state args, serverSide bool) {
	s.t.Helper()
	for _, group := range []string{"records", "objects"} {
		saved, _ := state[group].(args)
		for _, name := range slices.Sorted(maps.Keys(saved)) {
			o := &unstructured.Unstructured{Object: saved[name].(args)}
			if group == "records" {
				body, err := json.Marshal(o.Object["release"])
				check(s.t, err)
				delete(o.Object, "release")
				o.Object["stringData"] = args{"release": string(release.Pack(body))}
			}
			var err error
			if objects := s.resource(o.GetKind()); serverSide && group == "objects" {
				_, err = objects.Apply(s.t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: "helm"})
			} else {
				_, err = objects.Create(s.t.Context(), o, metav1.CreateOptions{FieldManager: "helm"})
			}
			check(s.t, err)
		}
	}
}

func TestARepairLeftByAnEarlierReleaseIsFinished(t *testing.T) {
	t.Parallel()
	// The role helm_upgrade asks for no more than this by default.
	resume := args{"state": "unlocked", "repair": "resume"}
	for name, finish := range map[string]func(site){
		"1.0.0/rollback-helm3":  func(s site) { s.finishRollback(helm3, rollbackRepair) },
		"1.0.0/rollback-helm4":  func(s site) { s.finishRollback(helm4, rollbackRepair) },
		"1.0.0/uninstall-helm3": site.finishUninstall,
		"1.1.0/rollback-helm3":  func(s site) { s.finishRollback(helm3, resume) },
		"1.1.0/rollback-helm4":  func(s site) { s.finishRollback(helm4, rollbackRepair) },
		"1.1.0/uninstall-helm3": site.finishUninstall,
		"1.1.0/undo-helm3":      site.finishUndo,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			together(t, len(halfDone(t, name, ownNamespace)), "line", func(t *testing.T, n int) {
				s := newSite(t, sceneKinds...)
				s.restore(merged(halfDone(t, name, s.Namespace)[:n]...), strings.HasSuffix(name, "helm4"))
				finish(s)
			})
		})
	}
}

func (s site) finishRollback(program string, options args) {
	s.meddle(meddling{item: settingsItem, slots: slots{"app": "app"}})
	if next := s.attempt(nil, options); next.Word() != "ready" || !next.Changed {
		s.t.Fatalf("not finished: %s", next.Raw)
	}
	s.mustHold(map[item]string{settingsItem: "v1", loginItem: "v1"})
	if settings := s.snapshot()[settingsItem].leaves; settings[".data.two"] != "" || settings[".data.app"] != "app" {
		s.t.Errorf("want the application's key, and not that of revision 2: %v", settings)
	}
	_, good := s.record(1)
	if end := s.ending(); end.status != "deployed" || end.manifest != good["manifest"] || end.unsettled != nil {
		s.t.Errorf("the records are not those of a finished rollback: %+v", end)
	}
	check(s.t, s.run(program, s.deploying("shop", []args{settingsItem.with(slots{"one": "v9"})})...))
}

func (s site) finishUndo() {
	if next := s.attempt(nil, args{"on_failure": "rollback", "grace": 0}); next.Phase != "ready" || !next.Changed {
		s.t.Fatalf("not finished: %s", next.Raw)
	}
	s.mustHold(map[item]string{settingsItem: "v2", webItem: "v2"})
	_, good := s.record(2)
	if end := s.ending(); end.status != "deployed" || end.manifest != good["manifest"] || end.unsettled != nil {
		s.t.Errorf("the records are not those of a finished rollback: %+v", end)
	}
}

func (s site) finishUninstall() {
	if next := s.attempt(nil, uninstallRepair); next.Word() != "ready" {
		s.t.Fatalf("not finished: %s", next.Raw)
	}
	if left := s.snapshot(); left[settingsItem].exists() || len(left) > 1 {
		s.t.Errorf("want at most the Secret left, got %v", sortedItems(left))
	}
	check(s.t, s.run(helm3, s.deploying("shop", []args{settingsItem.with(slots{"one": "v9"})})...))
	if s.statusOf(1) != "deployed" {
		s.t.Errorf("the next install did not start afresh: %+v", s.ending())
	}
}
