// Package repair waits for Helm releases and mends those that may be mended:
// judge, confirm with fresh reads, plan, act, judge again.
package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/repair/helm"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
)

// Release is one release, what was asked of it, and what has been done to it.
type Release struct {
	release.Target
	release.Remedies
	// HelmChart is set if the target names one.
	HelmChart bool

	// Plan is the write that was made or, in check mode, would be. Changes is its effect on objects.
	Plan    *release.Plan
	Changes []helm.Change
	// Notes say what was done, or why not.
	Notes    []string
	Warnings []string
	// Fault is the reason why a repair failed.
	Fault reason.Code
	// AfterUndo is the release's result after on_failure has acted.
	AfterUndo *outcome.Result
	// Assessed is a last look at the latest revision's workloads and at the history before it, or nil.
	Assessed *outcome.Result

	// tried is set once a repair has been made or refused. None is repeated in one task.
	tried bool
}

// Awaited returns the wait for the release, or for its HelmChart.
func (r *Release) Awaited() verdict.Goal {
	if r.HelmChart {
		return k3s.Goal(r.Target)
	}
	return r.Goal()
}

func (r *Release) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Task is one run over some releases.
type Task struct {
	Client   *kube.Client
	Releases []*Release
	// Source, if set, is what the waits read. What a write rests on is always read from Client.
	Source wait.Source
	// Wait says how to wait. Its timeout is the task's.
	Wait      wait.Options
	CheckMode bool
	// DryRun is set if check mode has made a wait one look. on_failure then says what it would do if a fault lasted.
	DryRun  bool
	Secrets *redact.Secrets
	// Progress, if set, is told of a write before it is made.
	Progress func(string)

	deadline time.Time
}

// Run returns the outcome of the last wait before any on_failure, with a result for each release.
func (t *Task) Run(ctx context.Context) outcome.Outcome {
	t.deadline = time.Now().Add(t.Wait.Timeout)
	waited := t.wait(ctx, t.Releases)
	for waited.Err == nil && t.repairStuck(ctx, waited) {
		waited = t.wait(ctx, t.Releases)
	}
	if waited.Err == nil {
		t.undoFailures(ctx, waited)
		t.assess(ctx, waited)
	}
	return waited
}

func (t *Task) wait(ctx context.Context, releases []*Release) outcome.Outcome {
	goals := make([]verdict.Goal, len(releases))
	options := t.Wait
	options.Timeout = max(0, time.Until(t.deadline))
	for i, r := range releases {
		goals[i] = r.Awaited()
		if r.RollBackFailure {
			options.Decided = func(results []*outcome.Result) bool { return decided(releases, results) }
		}
	}
	return wait.Run(ctx, cmp.Or[wait.Source](t.Source, t.Client), goals, options)
}

// decided reports whether a failure may end the wait. A stuck release is repaired at once, and the wait
// then begins again. Otherwise each release that would be rolled back gets its own answer first.
func decided(releases []*Release, results []*outcome.Result) bool {
	undecided := false
	for i, r := range releases {
		if results[i].Reason == reason.ReleaseStuck && r.mayRepair(results[i]) {
			return true
		}
		undecided = undecided || (r.RollBackFailure && mayYetFail(results[i]))
	}
	return !undecided
}

// mayYetFail looks past NotServing, which must not keep a broken workload beside it from being rolled back.
func mayYetFail(release *outcome.Result) bool {
	worst := outcome.Worst(release)
	if worst.State != verdict.Failed || worst.Reason != reason.NotServing {
		return worst.State == verdict.Waiting
	}
	rolling := func(part *outcome.Result) bool { return part.State == verdict.Waiting && part.Rollout.Unavailable }
	return evidence(release, false) == "" && slices.ContainsFunc(outcome.Flatten([]*outcome.Result{release}), rolling)
}

func (r *Release) mayRepair(judged *outcome.Result) bool {
	return !r.tried && r.Permit(DetailsOf(judged))
}

// A fresh look gets this long, however little of the timeout is left.
const shortestLook = time.Second

// look judges goals once, on reads of their own. No verdict of one ends the look at another.
func (t *Task) look(ctx context.Context, goals ...verdict.Goal) outcome.Outcome {
	timeout := max(shortestLook, time.Until(t.deadline))
	return wait.Run(ctx, t.Client, goals, wait.Options{Once: true, VerdictsOnly: true, Timeout: timeout})
}

// lookUntilAnswered is look for what a write rests on. It outlasts an outage, within the timeout.
func (t *Task) lookUntilAnswered(ctx context.Context, goal verdict.Goal) outcome.Outcome {
	for {
		fresh := t.look(ctx, goal) // which keeps trying for some seconds
		if fresh.Err != nil || outcome.Worst(fresh.Results[0]).Reason != reason.Unreachable ||
			ctx.Err() != nil || time.Now().After(t.deadline) {
			return fresh
		}
	}
}

// DetailsOf returns what a release's result has seen of it.
func DetailsOf(r *outcome.Result) *release.Details {
	if d, ok := r.Listing.Details.(*release.Details); ok {
		return d
	}
	return &release.Details{}
}

// repairStuck acts on each stuck release that may be repaired. It reports whether to judge again.
func (t *Task) repairStuck(ctx context.Context, waited outcome.Outcome) (again bool) {
	for i, r := range t.Releases {
		judged := waited.Results[i]
		latest := DetailsOf(judged).Latest
		// Another release's failure may have ended the wait before this one was judged.
		cutShort := waited.State == verdict.Failed && judged.State == verdict.Waiting &&
			(latest == nil || release.Locked(latest.Info.Status))
		if !r.mayRepair(judged) || (judged.Reason != reason.ReleaseStuck && !cutShort) {
			continue
		}
		fresh := t.lookUntilAnswered(ctx, r.Awaited())
		if fresh.Err != nil || fresh.Results[0].Reason != reason.ReleaseStuck || !r.mayRepair(fresh.Results[0]) {
			again = again || (!cutShort && t.retry(r))
			continue
		}
		d := DetailsOf(fresh.Results[0])
		plan, refusal := d.PlanRepair(r.Remedies)
		wrote, raced := t.act(ctx, r, d, plan, refusal)
		r.tried = !raced
		again = again || wrote || (raced && t.retry(r))
	}
	if again && t.anyFault() {
		t.deadline = time.Now() // what is left is reported as it is, and not waited for
	}
	return again
}

// retry is for a release that has moved since it was judged stuck. At the deadline, the next look is the last.
func (t *Task) retry(r *Release) bool {
	r.tried = time.Now().After(t.deadline)
	return true
}

func (t *Task) anyFault() bool {
	return slices.ContainsFunc(t.Releases, func(r *Release) bool { return r.Fault != "" })
}
