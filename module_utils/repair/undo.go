package repair

import (
	"context"
	"slices"
	"time"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/repair/helm"
	"settled.k8s/module_utils/wait"
)

// faultsOfTheRevision are the reasons that count against a revision, whether they have failed the wait or outlasted it.
var faultsOfTheRevision = []reason.Code{
	reason.ReleaseFailed, reason.InvalidImage, reason.ImagePullFailed, reason.CrashLoop, reason.ContainerConfig,
	reason.CreateRejected, reason.ProgressDeadlineExceeded, reason.HookFailed, reason.DeployerFailed,
	reason.JobFailed, reason.PodFailed, reason.Stalled, reason.OperationFailed, reason.ConditionFailed,
}

// slowPods count only at the timeout, and only for a workload whose new pods exist and are not available.
var slowPods = []reason.Code{reason.NotReady, reason.Unschedulable, reason.VolumePending, reason.Progressing}

// evidence returns a reason to roll a release back, or "". Not being able to judge is never one, nor is a guess.
func evidence(result *outcome.Result, timedOut bool) reason.Code {
	if result.Reason == reason.ReleaseStuck && DetailsOf(result).HeldByRepair() {
		return reason.ReleaseStuck // an earlier run had decided to, and was killed
	}
	for _, part := range outcome.Flatten([]*outcome.Result{result}) {
		final := part.State == verdict.Failed || (timedOut && part.State == verdict.Waiting)
		against := slices.Contains(faultsOfTheRevision, part.Reason) ||
			(part.Rollout.Unavailable && slices.Contains(slowPods, part.Reason))
		// What a linked object says of itself, such as a Git source that is down, is not the revision's doing.
		linked := part.Listing.Indirect && (part.Reason == reason.OperationFailed || part.Reason == reason.Stalled)
		if final && against && !linked && !part.Explains && part.JudgedBy != verdict.ByConvention {
			return part.Reason
		}
	}
	return ""
}

// undoFailures rolls back the releases that have failed and ask for it, under a second timeout.
func (t *Task) undoFailures(ctx context.Context, waited outcome.Outcome) {
	if (t.Wait.Once && !t.DryRun) || waited.State == verdict.Ready || t.anyFault() {
		return
	}
	timedOut := t.DryRun || !time.Now().Before(t.deadline)
	t.deadline = time.Now().Add(t.Wait.Timeout)
	var undone []*Release
	for i, r := range t.Releases {
		if r.RollBackFailure && r.Want == release.WantDeployed && t.undo(ctx, r, waited.Results[i], timedOut) {
			r.Version, r.RollBackFailure = release.Version{}, false
			undone = append(undone, r)
		}
		r.Fault = "" // the first failure stays the reason
	}
	if len(undone) == 0 {
		return
	}
	for i, result := range t.wait(ctx, undone).Results {
		r, worst := undone[i], outcome.Worst(result)
		r.AfterUndo = result
		if worst.State == verdict.Ready {
			r.note("it is ready again")
		} else {
			r.note("it is still not ready: %s: %s", worst.Subject.Short(), worst.Text())
		}
	}
}

func (t *Task) undo(ctx context.Context, r *Release, judged *outcome.Result, timedOut bool) (wrote bool) {
	before, worst, fault := DetailsOf(judged), outcome.Worst(judged), evidence(judged, timedOut)
	meant := before.Latest != nil && (before.Counts || fault == reason.ReleaseStuck)
	switch {
	case !meant || worst.State == verdict.Ready || r.Plan != nil && t.CheckMode:
		return false
	case t.DryRun && worst.State == verdict.Waiting && !worst.Reason.Fault():
		return false // one look cannot tell a slow rollout from a stuck one
	case fault == "":
		r.note("not rolled back, because %s is no evidence against the revision", worst.Reason)
		return false
	}
	d, objection := t.confirm(ctx, r, before)
	if objection != "" {
		r.note("not rolled back, because %s", objection)
		return false
	}
	plan, refusal := d.PlanUndo(r.Remedies, fault)
	wrote, raced := t.act(ctx, r, d, plan, refusal)
	if raced {
		r.note("not rolled back, because %s", helm.ErrRaced)
	}
	return wrote
}

// confirm reads a failed release afresh, and objects if it is no longer what was judged.
func (t *Task) confirm(
	ctx context.Context, r *Release, before *release.Details,
) (_ *release.Details, objection string) {
	thorough := *r
	thorough.WithFallback, thorough.WithHooks = true, true
	fresh := t.lookUntilAnswered(ctx, thorough.Awaited())
	d := DetailsOf(fresh.Results[0])
	switch worst := outcome.Worst(fresh.Results[0]); {
	case fresh.Err != nil:
		return nil, fresh.Err.Error()
	case worst.Reason == reason.Unreachable:
		return nil, "it could not be read again"
	case d.Latest == nil || d.Entries[0].GetResourceVersion() != before.Entries[0].GetResourceVersion():
		return nil, helm.ErrRaced.Error()
	case release.Locked(d.Latest.Info.Status) && worst.Reason != reason.ReleaseStuck:
		return nil, "an operation holds it"
	case worst.State == verdict.Ready && t.hasRecovered(ctx, r):
		return nil, "it has become ready since"
	}
	d.New = d.New || before.New // the wait may have been long
	return d, ""
}

// hasRecovered sees through a container that keeps crashing, and looks ready in between. It leaves half of the time
// for the rollback. A probation that is cut short proves nothing against the failure that was seen.
func (t *Task) hasRecovered(ctx context.Context, r *Release) bool {
	const least, most = 8 * time.Second, pods.LongestProbation + 5*time.Second
	options := wait.Options{Timeout: min(max(least, time.Until(t.deadline)/2), most), VerdictsOnly: true}
	began := time.Now()
	state := wait.Run(ctx, t.Client, []verdict.Goal{r.Awaited()}, options).State
	return state == verdict.Ready && time.Since(began) < options.Timeout
}
