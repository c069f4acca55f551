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

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	_ "settled.k8s/module_utils/judge/kinds" // fills the registry
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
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
	// Names is a pattern for the cause, and ReadyAfter the second before which a success is early.
	Names      string
	ReadyAfter float64   `json:"ready_after"`
	WaitStarts time.Time `json:"wait_starts"`
	Ends       time.Time
}

// Decode returns JSON as the type that the product's client would give it.
func Decode(data []byte) (Change, error) {
	loose := &unstructured.Unstructured{}
	if err := loose.UnmarshalJSON(data); err != nil {
		return Change{}, err
	}
	change := Change{Type: watch.Modified, Kind: loose.GetKind(), Object: loose}
	typed, err := apis.Scheme.New(loose.GroupVersionKind())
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

// RestoreWrites gives each object the times of its last writes, as managedFields has them on a server.
// The recordings of operators have dropped those.
func (h History) RestoreWrites() {
	type writes struct {
		generation   int64
		spec, status metav1.Time
	}
	last := map[types.UID]writes{}
	for _, c := range h.Changes {
		w, at := last[c.Object.GetUID()], metav1.NewTime(h.Start.Add(c.At).Truncate(time.Second))
		switch generation := c.Object.GetGeneration(); {
		case w.spec.IsZero():
			w = writes{generation, c.Object.GetCreationTimestamp(), c.Object.GetCreationTimestamp()}
		case generation != w.generation:
			w.generation, w.spec = generation, at
		default:
			w.status = at
		}
		last[c.Object.GetUID()] = w
		c.Object.SetManagedFields([]metav1.ManagedFieldsEntry{{Time: &w.spec}, {Time: &w.status, Subresource: "status"}})
	}
}

// CustomKinds returns the resources that discovery would find for the history's custom objects.
func (h History) CustomKinds() (all []object.Resource) {
	for _, c := range h.Changes {
		kind := c.Object.GetObjectKind().GroupVersionKind()
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		r := object.Resource{Group: kind.Group, Version: kind.Version, Plural: plural.Resource, Kind: kind.Kind}
		r.Namespaced, r.HasStatus = c.Object.GetNamespace() != "", true
		if registry.Of(r).Custom() && !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	return all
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
