// Package replay plays a cluster's history, recorded or written, to the real wait loop.
// It is meant for testing/synctest, whose clock costs no time.
package replay

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	_ "settled.k8s/module_utils/kinds" // fills the registry
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/registry"
)

// Change is one write. At counts from the start of the wait, and is negative for the initial state.
type Change struct {
	At     time.Duration
	Type   watch.EventType
	Kind   string
	Object object.Object
}

// History is all that happens in a cluster, in order.
type History struct {
	// Start is the server's time at the start of the wait.
	Start   time.Time
	Changes []Change
}

// Trace is a recorded rollout. tests/rules/testdata/traces/README.md has the format.
type Trace struct {
	History
	Kind, Namespace, Name, Want string
	WaitStarts                  time.Time `json:"wait_starts"`
	Ends                        time.Time
}

// Decode returns JSON as the type that the product's client would give it.
func Decode(data []byte) (Change, error) {
	loose := &unstructured.Unstructured{}
	if err := loose.UnmarshalJSON(data); err != nil {
		return Change{}, err
	}
	change := Change{Type: watch.Modified, Kind: loose.GetKind(), Object: loose}
	typed, err := registry.Scheme.New(loose.GroupVersionKind())
	if runtime.IsNotRegisteredError(err) {
		return change, nil
	}
	change.Object, _ = typed.(object.Object)
	return change, json.Unmarshal(data, typed)
}

// Load reads a trace.
func Load(path string) (trace Trace, err error) {
	file, err := os.Open(path)
	if err != nil {
		return trace, err
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(bufio.NewReader(file))
	if err != nil {
		return trace, err
	}
	lines := json.NewDecoder(unpacked)
	if err := lines.Decode(&trace); err != nil {
		return trace, fmt.Errorf("%s: %w", path, err)
	}
	trace.Start = trace.WaitStarts
	for lines.More() {
		var line struct {
			At     time.Time
			Type   watch.EventType
			Object json.RawMessage
		}
		var change Change
		err = lines.Decode(&line)
		if err == nil {
			change, err = Decode(line.Object)
		}
		if err != nil {
			return trace, fmt.Errorf("%s: %w", path, err)
		}
		change.At, change.Type = line.At.Sub(trace.Start), line.Type
		trace.Changes = append(trace.Changes, change)
	}
	return trace, nil
}

// HeldBack starts the wait just after the target's own change, and lets the controllers react only
// after a pause: the window in which the old rollout still looks finished.
// It also returns how much later everything else now happens.
func (t Trace) HeldBack(pause time.Duration) (History, time.Duration) {
	own, generation := -1, int64(0)
	for i, c := range t.Changes {
		if c.At <= 0 && c.Kind == t.Kind && c.Object.GetName() == t.Name && c.Object.GetGeneration() > generation {
			own, generation = i, c.Object.GetGeneration()
		}
	}
	if own < 0 || t.Changes[own].At < -2*time.Second {
		return t.History, 0 // the wait is about an earlier change
	}
	shift := pause - t.Changes[own].At
	held := History{t.Start.Add(-shift), slices.Clone(t.Changes)}
	for i := own + 1; i < len(held.Changes); i++ {
		held.Changes[i].At += shift
	}
	return held, shift
}
