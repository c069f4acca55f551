package repair

import (
	"context"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
)

// The answer is in, and an assessment only adds to it. It gets this long, and less if the wait itself has run late.
const assessmentTime = 3 * time.Second

// assess looks at the deployed releases whose workloads the wait did not find ready, or was not about.
// Without that, a revision whose pods never ran would pass for ready and good.
func (t *Task) assess(ctx context.Context, waited outcome.Outcome) {
	var goals []verdict.Goal
	var assessed []*Release
	limit := time.Until(waited.Deadline.Add(wait.Overtime + assessmentTime))
	for i, r := range t.Releases {
		result, timedOut := waited.Results[i], waited.TimedOut
		if r.AfterUndo != nil {
			result, timedOut = r.AfterUndo, false
		}
		if r.Plan != nil {
			limit = assessmentTime // a write has more time than the wait
		}
		if goal := r.assessment(result, timedOut); goal != nil {
			goals, assessed = append(goals, goal), append(assessed, r)
		}
	}
	if len(goals) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var results []*outcome.Result
	look := func() {
		results = wait.Run(ctx, t.Client, goals, wait.Options{Once: true, Unexplained: true, Timeout: shortestLook}).Results
	}
	inTime := limit > 0 && wait.Within(min(limit, assessmentTime), look)
	for i, r := range assessed {
		if !inTime {
			r.Warnings = append(r.Warnings, "there was no time to check last_good_revision against the pods")
		} else if DetailsOf(results[i]).Latest != nil && outcome.Worst(results[i]).Reason != reason.Unreachable {
			r.Assessed = results[i]
		}
	}
}

// assessment returns the goal that tells what a wait's result leaves open, or nil.
func (r *Release) assessment(result *outcome.Result, timedOut bool) verdict.Goal {
	d, worst := DetailsOf(result), outcome.Worst(result)
	proven := r.Want == release.WantDeployed && worst.State == verdict.Ready
	if d.Latest == nil || d.Latest.Info.Status != helmv3.StatusDeployed || !r.Workloads || proven ||
		worst.Reason == reason.Unreachable {
		return nil
	}
	latest := r.Target
	latest.Storage, latest.Want, latest.Version = d.Storage, release.WantDeployed, release.Version{}
	latest.WithFallback, latest.WithHistory = true, false
	latest.Objects.Secrets = &redact.Secrets{} // none of its text is shown
	judged := r.Want == release.WantDeployed && !r.HelmChart && d.Counts && len(result.Below) > 0
	if judged && (timedOut || d.Phase(worst.Verdict) == "degraded") {
		latest.Want = release.WantUnlocked // the wait has just judged its objects, and only its history is left
	}
	return latest.Goal()
}
