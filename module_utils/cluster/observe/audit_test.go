package observe

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

var (
	podsInShop = object.Query{Resource: object.Pods, Namespace: "shop"}
	nodes      = object.Query{Resource: object.Nodes}
)

func podsAtRest(count int) []replay.Change {
	return times(count, func(n string) replay.Change { return pod(0, "shop", "p"+n, "") })
}

func TestAWatchThatGoesDeafIsNoticed(t *testing.T) {
	const deafAt = 12 * time.Second
	for proxy, deaf := range map[string]func(q object.Query, opened time.Duration) bool{
		"all watches":         func(object.Query, time.Duration) bool { return true },
		"those that are open": func(_ object.Query, opened time.Duration) bool { return opened < deafAt },
		"one resource's":      func(q object.Query, _ time.Duration) bool { return q.Resource == object.Pods },
	} {
		for _, count := range []int{0, 1, mostAudited + 1} {
			for _, second := range []int{13, 21, 100} {
				t.Run(fmt.Sprint(proxy, "/", count, " pods/at ", second), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						node := pod(0, "", "node", "")
						node.Kind = "Node"
						cluster := &replay.Cluster{HoldsBack: func(q object.Query, opened, at time.Duration) bool {
							return at >= deafAt && deaf(q, opened)
						}}
						cluster.Changes = append(podsAtRest(count), node, pod(second, "shop", "new", ""))
						o := observing(t, cluster, podsInShop, nodes)
						o.Follow()
						if !o.until(time.Duration(second+30)*time.Second, func() bool { return len(o.seen[0].Items) > count }) {
							t.Errorf("not seen within 30 s, after %q", cluster.Requests())
						}
					})
				})
			}
		}
	}
}

func TestDeletionsThatAreHeldBackAreNoticed(t *testing.T) {
	for _, count := range []int{1, mostAudited + 1} {
		synctest.Test(t, func(t *testing.T) {
			cluster := &replay.Cluster{HoldsBack: func(_ object.Query, _, at time.Duration) bool { return at > 10*time.Second }}
			cluster.Changes = podsAtRest(count)
			for _, change := range podsAtRest(count) {
				change.At, change.Type = 15*time.Second, watch.Deleted
				cluster.Changes = append(cluster.Changes, change)
			}
			o := observing(t, cluster, podsInShop)
			o.Follow()
			if !o.until(45*time.Second, func() bool { return len(o.seen[0].Gone) == count }) || !o.Lags() {
				t.Errorf("%d pods: lags %t, after %q", count, o.Lags(), cluster.Requests())
			}
		})
	}
}

func TestAWatchThatWorksCostsLittle(t *testing.T) {
	var busy []replay.Change
	for second := 0; second < 600; second += 10 {
		busy = append(busy, pod(second, "shop", "p0", ""))
	}
	for name, c := range map[string]struct {
		changes         []replay.Change
		lists, requests int
	}{
		"a busy one is not audited": {busy, 1, 3},
		"a quiet one":               {podsAtRest(3), 1 + 30, 3 + 30},
		"a large one is not listed": {podsAtRest(mostAudited + 1), 1, 3 + 2*30},
		"a change during the audit": {append(podsAtRest(1), pod(20, "shop", "p0", "")), 1 + 30, 3 + 30},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := &replay.Cluster{Lag: map[string]time.Duration{"Pod": time.Second}}
				cluster.Changes = c.changes
				o := observing(t, cluster, podsInShop)
				o.Follow()
				o.until(10*time.Minute, never)
				requests := len(cluster.Requests())
				lists := len(slices.DeleteFunc(cluster.Requests(), func(r string) bool { return r != "list pods" }))
				if lists > c.lists || requests > c.requests || o.Lags() || len(o.Warnings()) > 0 {
					t.Errorf("%d lists of %d requests in ten minutes, with %q", lists, requests, o.Warnings())
				}
			})
		})
	}
}
