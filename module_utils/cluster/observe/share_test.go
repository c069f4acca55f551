package observe

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

func TestWhichQueriesShareAStream(t *testing.T) {
	each := func(count int, change func(q *object.Query, n string)) []object.Query {
		return times(count, func(n string) object.Query {
			q := podsInShop
			change(&q, n)
			return q
		})
	}
	byName := func(q *object.Query, n string) { q.Name = "p" + n }
	bySelector := func(q *object.Query, n string) { q.Selector = "app=a" + n }
	byLabels := func(q *object.Query, n string) { q.Name, q.Labels = "p"+n, "app=a"+n }
	apart := func(q *object.Query, n string) { q.Namespace, q.Name = "ns"+n, "p" }
	failsUnlessNamed := func(_ string, q object.Query, _ time.Duration) (time.Duration, error) {
		if q.Name == "" {
			return 0, apierrors.NewInternalError(errors.New("a neighbour cannot be decoded"))
		}
		return 0, nil
	}
	for name, c := range map[string]struct {
		queries    []object.Query
		neighbours int
		forbidden  []string
		before     func(string, object.Query, time.Duration) (time.Duration, error)
		// streams counts those that hold objects. One that is shared has the selector.
		streams  int
		selector string
	}{
		"a few names":           {queries: each(streamsPerNamespace, byName), streams: streamsPerNamespace},
		"more names":            {queries: each(streamsPerNamespace+1, byName), streams: 1},
		"selectors":             {queries: each(2, bySelector), streams: 1, selector: "app in (a0,a1)"},
		"expected labels":       {queries: each(2, byLabels), streams: 1, selector: "app in (a0,a1)"},
		"some namespaces":       {queries: each(streamsPerCluster, apart), streams: streamsPerCluster},
		"more namespaces":       {queries: each(streamsPerCluster+1, apart), streams: 1},
		"beside a wider query":  {queries: append([]object.Query{podsInShop}, each(3, byName)...), streams: 1},
		"among many neighbours": {queries: each(10, byName), neighbours: 600, streams: 10},
		"with only get":         {queries: each(10, byName), forbidden: []string{"list"}, streams: 10},
		"a wider list fails":    {queries: each(10, byName), before: failsUnlessNamed, streams: 10},
		"field selectors": {
			queries: each(10, func(q *object.Query, n string) { q.Fields = "metadata.name=p" + n }), streams: 10,
		},
		"reads by name": {queries: each(10, func(q *object.Query, n string) { q.Name, q.ByName = "p"+n, true }), streams: 10},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := &replay.Cluster{Forbidden: c.forbidden, Before: c.before}
				cluster.Changes = slices.Concat(
					times(10, func(n string) replay.Change { return pod(0, "shop", "p"+n, "app=a"+n) }),
					times(40, func(n string) replay.Change { return pod(0, "ns"+n, "p", "") }),
					times(c.neighbours, func(n string) replay.Change { return pod(0, "shop", "other"+n, "") }),
				)
				o := observing(t, cluster, c.queries...)
				o.until(5*time.Second, never)
				streams := 0
				for m := range o.mirrors {
					if m.state != object.Loaded {
						continue
					}
					if streams++; m.coverage != nil && m.query.Selector != c.selector {
						t.Errorf("a shared stream selects %q", m.query.Selector)
					}
				}
				if streams != c.streams {
					t.Errorf("%d streams", streams)
				}
				for i, q := range c.queries {
					if q != podsInShop && len(o.seen[i].Items) != 1 {
						t.Errorf("%+v has %d objects", q, len(o.seen[i].Items))
					}
				}
			})
		})
	}
}

func TestAnObjectWithoutItsExpectedLabelsIsStillFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := &replay.Cluster{}
		cluster.Changes = []replay.Change{pod(0, "shop", "p0", "app=a0"), pod(0, "shop", "p1", "app=relabelled")}
		o := observing(t, cluster, times(2, func(n string) object.Query {
			return object.Query{Resource: object.Pods, Namespace: "shop", Name: "p" + n, Labels: "app=a" + n}
		})...)
		if o.until(time.Second, never); o.seen[0].One() == nil || o.seen[1].One() == nil {
			t.Errorf("got %+v", o.seen)
		}
	})
}
