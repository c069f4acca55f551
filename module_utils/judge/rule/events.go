package rule

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// LatestEvent returns the newest event with one of the reasons, about a state that the object has been in since
// began. Events are not watched: they are read after two seconds, and again each time that the state's age has doubled.
func (c *Context) LatestEvent(
	about verdict.Involved, began time.Time, reasons ...string,
) (latest *corev1.Event, next time.Time) {
	const first = 2 * time.Second
	round := bits.Len64(uint64(c.Now.Sub(began) / first))
	next = began.Add(first << round)
	if round == 0 && !c.Once {
		return nil, next
	}
	// The previous answer stands until the new one is in.
	for _, each := range []int{max(1, round-1), max(1, round)} {
		q := about.Events()
		q.Once, q.After = true, fmt.Sprint(began.UnixNano(), "/", each)
		for _, event := range object.Items[*corev1.Event](c.Read(q)) {
			newer := latest == nil || !verdict.LastSeen(event).Before(verdict.LastSeen(latest))
			if newer && slices.Contains(reasons, event.Reason) && about.Concerns(event) {
				latest = event
			}
		}
	}
	return latest, next
}
