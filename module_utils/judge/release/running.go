package release

import (
	"cmp"
	"slices"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// A hook that has failed is left to Helm for this long, so that Helm records it and applies the delete policies.
// A Job tells Helm only once its pods have stopped.
const helmNotices = time.Minute

// Running is the goal beside a Helm that the task has started. It is never ready, since only the process can say that
// Helm has ended. It fails if Helm waits for a hook that cannot succeed, and for nothing else.
type Running struct {
	*Tracker
	// Ours picks out the record that this Helm makes.
	Ours func(Entry) bool
	// Saw is given each state of the hooks' Jobs and pods. Helm may delete them at any time.
	Saw func(object.Object)
	// HookTimeout is how long Helm waits for each hook. One that is stalled or keeps failing gets only GiveUpAfter,
	// and the grace.
	HookTimeout, GiveUpAfter time.Duration

	// Deadline is when the present hook's time is up.
	Deadline time.Time
}

// Judge implements verdict.Goal.
func (r *Running) Judge(in verdict.Input) verdict.Verdict {
	v := verdict.About(r.ref())
	v.Listing.Hidden = true
	v, d, ok := r.Read(in, v, "")
	v = v.Wait(reason.Progressing, "Helm is at work")
	if !ok || d.Latest == nil || !r.Ours(d.Entries[0]) {
		return v
	}
	applied := false
	for _, h := range d.Latest.RanHooks() {
		// One that may not be read is left to Helm.
		targets, _ := hookTargets(in, d.ObjectNamespace(), h, d.Entries[0].GetCreationTimestamp().Time)
		for _, hook := range targets {
			hook.Patience = r.Objects.Patience
			goal := &runningHook{Goal: hook.Goal(), of: r, target: hook, name: d.Latest.describe(h)}
			v.Parts = append(v.Parts, verdict.Part{Goal: goal})
		}
		applied = applied || h.runsOn(helmv3.HookPostInstall, helmv3.HookPostUpgrade)
	}
	if applied {
		for _, goal := range r.workloads(d) {
			v.Parts = append(v.Parts, verdict.Part{Goal: bystander{goal}})
		}
	}
	return v
}

// runningHook is a Job or a pod that Helm has started.
type runningHook struct {
	verdict.Goal
	of     *Running
	target target.Target
	// name reads "the pre-upgrade hook".
	name string
	// since is when it was first found unfinished, and idleSince when it last stopped getting anywhere.
	since, idleSince, failedAt time.Time
}

func (h *runningHook) Judge(in verdict.Input) verdict.Verdict {
	objects, pods := hookObjects(in, h.target)
	for _, o := range objects {
		h.of.Saw(o)
	}
	v := h.Goal.Judge(in)
	v.Says.Revision = h.name
	switch {
	case v.Err != nil, v.State == verdict.Ready, v.Reason == reason.NotFound:
		v.Err, v.Listing.Hidden, h.since = nil, true, time.Time{}
		return v.Pass("is left to Helm")
	case v.Reason == reason.JobFailed, v.Reason == reason.PodFailed:
		h.failedAt = cmp.Or(h.failedAt, in.Now)
		if h.of.Deadline = h.failedAt.Add(helmNotices); in.Now.Before(h.of.Deadline) {
			return v.As(verdict.Waiting, v.Reason).Recheck(h.of.Deadline)
		}
		return v
	}
	h.since, h.failedAt = cmp.Or(h.since, in.Now), time.Time{}
	h.of.Deadline = h.since.Add(h.of.HookTimeout)
	exited := slices.ContainsFunc(v.Clues.Findings, func(f verdict.Finding) bool { return f.ExitCode != nil })
	if slices.ContainsFunc(pods, atWork) || (v.Reason == reason.Progressing && !exited) {
		h.idleSince = time.Time{}
		return v
	}
	if h.idleSince.IsZero() {
		h.idleSince = in.Now
	}
	switch giveUp := later(h.since.Add(h.of.GiveUpAfter), h.idleSince.Add(h.target.Grace)); {
	case !giveUp.Before(h.of.Deadline):
		return v
	case in.Now.Before(giveUp):
		h.of.Deadline = giveUp
		return v.Recheck(giveUp)
	}
	return v.As(verdict.Failed, v.Reason)
}

// bystander is a workload that Helm has applied. While it starts, a hook's fault may be waiting for what it makes.
type bystander struct{ verdict.Goal }

func (b bystander) Judge(in verdict.Input) verdict.Verdict {
	judged := b.Goal.Judge(in)
	v := verdict.About(judged.Subject).Pass("is judged once Helm has ended").Recheck(judged.Hints.RecheckAt)
	v.Listing.Hidden, v.Hints.Starting = true, judged.Hints.Starting
	return v
}
