package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// labelledState was written from a controller's source, and its answer is model-labelled.
type labelledState struct {
	ID, Want, Why, Source string
	// Lasts is set if the answer must hold after the grace too.
	Lasts bool
	// The first object is judged. The others are there for its rule to read.
	Objects []unstructured.Unstructured
}

var exitCodesFor = map[string][]int{
	"ready": {exitReady}, "not-ready": {exitNotYet, exitFailed},
	"failed": {exitFailed}, "not-failed": {exitReady, exitNotYet},
}

func TestStatesFromControllers(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	for line := range bytes.Lines(readStates(t, "states.jsonl")) {
		var state labelledState
		if err := json.Unmarshal(line, &state); err != nil {
			t.Fatal(err)
		}
		t.Run(state.ID, func(t *testing.T) {
			if code, said := state.explain(t); !slices.Contains(exitCodesFor[state.Want], code) {
				t.Errorf("exit %d: %s\nwant %s: %s\nsee %s", code, said, state.Want, state.Why, state.Source)
			}
		})
	}
}

func readStates(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "states", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (s labelledState) explain(t *testing.T) (code int, said string) {
	t.Helper()
	saved, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": s.Objects})
	if err != nil {
		t.Fatal(err)
	}
	first := s.Objects[0]
	args := []string{
		"explain", "-f", tempFile(t, string(saved)), "-o", "json", "--kind", first.GetKind(), "--name", first.GetName(),
		"--api-version", first.GetAPIVersion(), "--namespace", cmp.Or(first.GetNamespace(), "default"),
	}
	if s.Want == "failed" || s.Lasts {
		args = append(args, "--grace", "0")
	}
	var stdout, stderr bytes.Buffer
	code = Run(t.Context(), args, &stdout, &stderr)
	var result struct{ Targets []struct{ Msg string } }
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || len(result.Targets) == 0 {
		t.Fatalf("exit %d with no answer: %s%s", code, &stdout, &stderr)
	}
	return code, result.Targets[0].Msg
}
