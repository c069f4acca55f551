package observe

import (
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

func podInPhase(second int, phase corev1.PodPhase) replay.Change {
	change := pod(second, "shop", "web", "")
	o := change.Object.(*corev1.Pod)
	o.Status.Phase, o.Spec.HostNetwork = phase, true
	return change
}

func TestWhatAFieldFilterPasses(t *testing.T) {
	for selector, want := range map[string]struct{ listed, byName bool }{
		"":                                       {true, true},
		"metadata.name=web":                      {true, true},
		"metadata.name=db":                       {false, false},
		"metadata.namespace!=shop":               {false, false},
		"status.phase==Running":                  {true, true},
		"status.phase!=Failed":                   {true, true},
		"metadata.name=web,status.phase=Pending": {false, false},
		"spec.hostNetwork=false":                 {false, false},
		// These have no value at their paths.
		"spec.host=node-1": {true, false},
		"status=Running":   {true, false},
	} {
		for byName, want := range map[bool]bool{false: want.listed, true: want.byName} {
			filter, _ := filterFor(object.Query{Resource: object.Pods, Fields: selector, ByName: byName})
			if got := filter.passes(podInPhase(0, corev1.PodRunning).Object); got != want {
				t.Errorf("%q, by name %t: got %t", selector, byName, got)
			}
		}
	}
}

// The replayed cluster ignores the field selectors of pods.
func TestAWatchThatIgnoresItsSelectorIsFiltered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := &replay.Cluster{}
		cluster.Changes = []replay.Change{
			podInPhase(0, corev1.PodPending), podInPhase(3, corev1.PodRunning), podInPhase(5, corev1.PodFailed),
		}
		o := observing(t, cluster, object.Query{Resource: object.Pods, Fields: "status.phase=Running"})
		o.Follow()
		for step, want := range []int{0, 1, 0} {
			if o.until(2*time.Second, never); len(o.seen[0].Items) != want {
				t.Errorf("after %d s, %d pods match", 2*step+2, len(o.seen[0].Items))
			}
		}
	})
}
