package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/repair/helm"
)

// A write that has been decided on gets this long, however little of the timeout is left.
const shortestRepair = 3 * time.Second

var errOutOfTime = errors.New("the timeout ran out; the next repair will finish it")

// act makes a planned write, unless refusal, the release's owner or missing rights forbid it.
// raced is set if the release changed before anything was written.
func (t *Task) act(
	ctx context.Context, r *Release, d *release.Details, plan release.Plan, refusal error,
) (wrote, raced bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, max(shortestRepair, time.Until(t.deadline)), errOutOfTime)
	defer cancel()
	if err := cmp.Or(helm.CheckUnowned(ctx, t.Client, d), refusal); err != nil {
		r.note("left as it is, because %s", err)
		return false, false
	}
	repair, err := helm.Prepare(ctx, t.Client, plan, t.Secrets)
	if err == nil && t.CheckMode {
		if err := repair.CheckRights(ctx); err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("a real run would be refused: %s", err))
		}
		r.record(repair, "would "+plan.String())
		return false, false
	}
	if err == nil {
		err = repair.CheckRights(ctx)
	}
	if err == nil {
		if t.Progress != nil {
			t.Progress(fmt.Sprintf("release/%s: about to %s", r.Name, plan))
		}
		wrote, err = repair.Run(ctx)
	}
	switch {
	case err == nil:
		r.record(repair, plan.Done())
	case wrote:
		r.record(repair, fmt.Sprintf("could not %s: %s", plan, err))
		r.Fault = faultOf(err, reason.ReleaseFailed)
	case errors.Is(err, helm.ErrRaced):
		return false, true
	default:
		r.note("could not %s, and wrote nothing: %s", plan, err)
		r.Fault = faultOf(err, reason.ReleaseStuck)
	}
	return wrote, false
}

func (r *Release) record(repair *helm.Repair, note string) {
	r.Plan, r.Changes = &repair.Plan, repair.Changes
	r.note("%s", note)
	if repair.Warning != "" {
		r.Warnings = append(r.Warnings, repair.Warning)
	}
}

func faultOf(err error, otherwise reason.Code) reason.Code {
	code, known := reason.Of(err)
	switch {
	case known:
		return code
	case apierrors.IsForbidden(err):
		return reason.Forbidden
	}
	return otherwise
}
