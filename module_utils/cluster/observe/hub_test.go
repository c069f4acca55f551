package observe

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

// pod is written at a second, with labels such as "app=web".
func pod(second int, namespace, name, labelled string) replay.Change {
	o := &corev1.Pod{}
	o.Namespace, o.Name = namespace, name
	o.Labels, _ = labels.ConvertSelectorToLabelsMap(labelled)
	return replay.Change{At: time.Duration(second) * time.Second, Type: watch.Modified, Kind: "Pod", Object: o}
}

func times[T any](count int, each func(n string) T) (all []T) {
	for i := range count {
		all = append(all, each(fmt.Sprint(i)))
	}
	return all
}

// observed is a hub with a reader for each query. It needs a fake clock.
type observed struct {
	*Hub
	queries []object.Query
	readers []*Reader
	seen    []object.ReadResult
}

func observing(t *testing.T, cluster *replay.Cluster, queries ...object.Query) *observed {
	cluster.Begin()
	o := &observed{Hub: NewHub(t.Context(), cluster), queries: queries, seen: make([]object.ReadResult, len(queries))}
	for range queries {
		o.readers = append(o.readers, o.NewReader(func() {}))
	}
	return o
}

// until looks after each change, and reports whether done came to hold within the limit.
func (o *observed) until(limit time.Duration, done func() bool) bool {
	for deadline := time.After(limit); ; {
		for i, reader := range o.readers {
			reader.Look(func(view object.View) { o.seen[i] = view.Read(o.queries[i]) })
		}
		pending := len(o.pending) > 0
		o.Serve()
		if done() {
			return true
		}
		if pending {
			continue
		}
		select {
		case change := <-o.Changes():
			change()
		case <-deadline:
			return false
		}
	}
}

func never() bool { return false }
