package release

import (
	"cmp"
	"fmt"
	"time"

	"settled.k8s/module_utils/judge/kinds/batch"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// followInstaller judges a HelmChart by its Job, and once that is complete by its release.
func (t *chartTracker) followInstaller(
	in verdict.Input, v verdict.Verdict, chart object.Object, spec ChartSpec,
) verdict.Verdict {
	inst, unread := readInstaller(in, chart, spec)
	// The history must be read after the Job was seen to end, or it may be from before.
	var after string
	complete := inst.job != nil && batch.JobComplete(inst.job)
	if complete {
		after = string(inst.job.UID)
	}
	v, d, ok := t.read(in, v, after)
	if unread != nil {
		return v.Unread(*unread)
	}
	if !ok {
		return v
	}
	t.remember(in, chart, inst, d)
	d.Upcoming, v.Hints.Starting = true, true
	inEffect := complete && d.Latest != nil && d.Latest.Info.Status == Deployed && inst.sameValues(d.Latest)
	awaitNewJob := func(flaw string) verdict.Verdict {
		v = v.Recheck(in.Now.Add(replacedWithin))
		return v.Wait(reason.Progressing, "waits for the controller to replace its Job, which is %s%s", flaw, standing(d))
	}
	switch {
	case inst.job == nil:
		return v.Wait(reason.Progressing, "waits for the controller to create its Job%s", standing(d))
	case inst.outdated != "":
		return awaitNewJob("for another " + inst.outdated)
	case t.ranWithOldValues(in, inst) && !inEffect:
		return awaitNewJob("older than its values")
	}
	v.Hints.Starting = false
	job := target.Target{
		Kind: object.Jobs.Spelling(), Namespace: t.Namespace, Name: inst.job.Name, After: string(inst.job.UID),
	}
	job.Rule, job.Patience, job.AwaitRecreation = rule.For(batch.Installer), t.Objects.Patience, true
	switch {
	case d.Latest != nil && d.Latest.Info.Status == Failed:
		return t.failedRelease(in, v, d, inst, job.Goal())
	case !complete:
		v.Parts = verdict.Required.Parts(job.Goal())
		return v.Wait(reason.Progressing, "its Job has not completed%s", standing(d))
	}
	d.Upcoming = false
	if d.Latest != nil && d.Latest.Info.Status == Deployed && !inst.wrote(spec, d) {
		return v.Wait(
			reason.VersionMismatch, "its Job is complete, but the release is not what its spec asks for%s", standing(d),
		)
	}
	return t.release.judge(in, v, d)
}

// standing reads "; its release's revision 2 (web-1.0.0) is pending-upgrade".
func standing(d *Details) string {
	if d.Latest == nil {
		return ""
	}
	return fmt.Sprintf("; its release's %s is %s", d.label(), d.Latest.Info.Status)
}

func (t *chartTracker) remember(in verdict.Input, chart object.Object, inst installer, d *Details) {
	if spec := fmt.Sprint(chart.GetUID(), chart.GetGeneration(), inst.documents); spec != t.spec {
		t.spec, t.firstJob, t.outdatedAt, t.failedAt = spec, "", time.Time{}, time.Time{}
		if inst.job != nil {
			t.firstJob = inst.job.UID
		}
		// Helm's errors may quote values that no record holds.
		for _, document := range inst.documents {
			values, _ := parseValues(document) // of a document that is not YAML, nothing is known
			cmp.Or(d.Latest, &Record{Name: t.Name, Namespace: t.Namespace}).MaskValues(t.Objects.Secrets, values)
		}
		cmp.Or(d.Latest, &Record{Name: t.Name, Namespace: t.Namespace}).MaskValues(t.Objects.Secrets, setValues(chart))
	}
	if inst.job != nil && inst.job.UID == t.firstJob && inst.outdated == "values" {
		t.outdatedAt = in.Now
	}
	// Each new Job may take the release anywhere: reinstall starts again at revision 1.
	if inst.job == nil || !batch.JobComplete(inst.job) {
		t.release.followed = 0
	}
}

// ranWithOldValues reports whether the Job, though it looks right, ran with earlier values: the Secret is updated
// before the Job is replaced.
func (t *chartTracker) ranWithOldValues(in verdict.Input, inst installer) bool {
	return inst.predates(in, inst.inputsAt) ||
		(inst.job.UID == t.firstJob && !t.outdatedAt.IsZero() && in.Now.Sub(t.outdatedAt) < replacedWithin)
}

// failedRelease minds the failure policy (k3s-io/klipper-helm entry). Under abort nothing mends a failed
// release. Under reinstall and retry the next attempt may, and recent controllers rerun a Complete Job for it.
func (t *chartTracker) failedRelease(
	in verdict.Input, v verdict.Verdict, d *Details, inst installer, job verdict.Goal,
) verdict.Verdict {
	env := installerEnv(inst.job)
	policy, complete := cmp.Or(env["FAILURE_POLICY"], "reinstall"), batch.JobComplete(inst.job)
	if t.failedAt.IsZero() {
		t.failedAt, t.firstFailure = in.Now, d.Entries[0].GetUID()
	}
	due := t.failedAt.Add(t.Objects.Grace)
	triedAgain := complete || d.Entries[0].GetUID() != t.firstFailure
	hopeless := policy == "abort" || batch.JobFailure(inst.job) != nil || (complete && env["CONFIG_HASH"] == "")
	d.Upcoming, d.Counts = !complete, true
	failed := t.release.failed(in, v, d)
	if hopeless || (t.Objects.FailFast && triedAgain && !in.Now.Before(due)) {
		return failed
	}
	v.Parts = verdict.Required.Parts(job)
	if due.After(in.Now) {
		v = v.Recheck(due)
	}
	return v.Wait(reason.ReleaseFailed, "the failure policy %s may yet mend it", policy).Because(failed.Text())
}
