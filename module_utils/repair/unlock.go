package repair

import (
	"context"
	"time"

	"settled.k8s/module_utils/judge/release"
)

// Unlock marks the latest revision failed. It is for one whose Helm the caller has seen end, so no time need pass.
func (t *Task) Unlock(ctx context.Context, r *Release, d *release.Details) {
	t.deadline = time.Now().Add(t.Wait.Timeout)
	t.act(ctx, r, d, d.PlanUnlock(), nil)
}
