package observe

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

func TestNothingIsKeptOfWhatIsNoLongerRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := observing(t, &replay.Cluster{Forbidden: []string{"Secret"}})
		o.Follow()
		reader := o.NewReader(func() {})
		for i := range mostNotes + 10 {
			name := fmt.Sprint("preview-", i)
			look := func(view object.View) {
				view.Read(object.Query{Resource: object.Pods, Namespace: name, Selector: "app=" + name})
				view.Read(object.Query{Resource: object.Secrets, Namespace: name})
				if i%100 == 0 {
					view.Discover(object.Kind{Name: name})
				}
			}
			for range 2 {
				reader.Look(look)
				o.until(time.Second, never)
			}
		}
		reader.Close()
		o.until(2*abandonedAfter, never)
		held := map[string]int{
			"mirrors": len(o.mirrors) + len(o.own), "scopes of namespaces": len(o.scopes) - 2, "lookups": len(o.lookups),
			"notes": len(o.Warnings()) - mostNotes, "selectors": len(o.selectors) - recentSelectors,
		}
		for what, count := range held {
			if count > 0 {
				t.Errorf("it keeps %d %s too many", count, what)
			}
		}
	})
}
