package k3s

import (
	"cmp"
	"fmt"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/judge/workload"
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
	complete := inst.job != nil && workload.JobComplete(inst.job)
	if complete {
		after = string(inst.job.UID)
	}
	v, d, ok := t.release.Read(in, v, after)
	d.Owner = v.Subject.String()
	if unread != nil {
		return v.Unread(*unread)
	}
	if !ok {
		return v
	}
	t.remember(in, chart, inst, d)
	d.Upcoming, v.Hints.Starting = true, true
	inEffect := complete && d.Latest != nil && d.Latest.Info.Status == helmv3.StatusDeployed && inst.sameValues(d.Latest)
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
	job.Rule, job.Patience, job.AwaitRecreation = rule.For(workload.Installer), t.Objects.Patience, true
	switch {
	case d.Latest != nil && d.Latest.Info.Status == helmv3.StatusFailed:
		return t.failedRelease(in, v, d, inst, job.Goal())
	case !complete:
		v.Parts = verdict.Required.Parts(job.Goal())
		return v.Wait(reason.Progressing, "its Job has not completed%s", standing(d))
	}
	d.Upcoming = false
	if d.Latest != nil && d.Latest.Info.Status == helmv3.StatusDeployed && !inst.wrote(spec, d) {
		return v.Wait(
			reason.VersionMismatch, "its Job is complete, but the release is not what its spec asks for%s", standing(d),
		)
	}
	return t.release.JudgeHistory(in, v, d)
}

// standing reads "; its release's revision 2 (web-1.0.0) is pending-upgrade".
func standing(d *release.Details) string {
	if d.Latest == nil {
		return ""
	}
	return fmt.Sprintf("; its release's %s is %s", d.Label(), d.Latest.Info.Status)
}

func (t *chartTracker) remember(in verdict.Input, chart object.Object, inst installer, d *release.Details) {
	if spec := fmt.Sprint(chart.GetUID(), chart.GetGeneration(), inst.documents); spec != t.spec {
		t.spec, t.firstJob, t.outdatedAt, t.failedAt = spec, "", time.Time{}, time.Time{}
		if inst.job != nil {
			t.firstJob = inst.job.UID
		}
		// Helm's errors may quote values that no record holds.
		record := cmp.Or(d.Latest, &release.Record{Name: t.Name, Namespace: t.Namespace})
		for _, document := range inst.documents {
			values, _ := parseValues(document) // of a document that is not YAML, nothing is known
			record.MaskValues(t.Objects.Secrets, values)
		}
		set, _, _ := unstructured.NestedMap(object.Fields(chart), "spec", "set")
		record.MaskValues(t.Objects.Secrets, set)
	}
	if inst.job != nil && inst.job.UID == t.firstJob && inst.outdated == "values" {
		t.outdatedAt = in.Now
	}
	// Each new Job may take the release anywhere: reinstall starts again at revision 1.
	if inst.job == nil || !workload.JobComplete(inst.job) {
		t.release.Unfollow()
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
	in verdict.Input, v verdict.Verdict, d *release.Details, inst installer, job verdict.Goal,
) verdict.Verdict {
	env := release.InstallerEnv(inst.job)
	policy, complete := cmp.Or(env["FAILURE_POLICY"], "reinstall"), workload.JobComplete(inst.job)
	if t.failedAt.IsZero() {
		t.failedAt, t.firstFailure = in.Now, d.Entries[0].GetUID()
	}
	due := t.failedAt.Add(t.Objects.Grace)
	triedAgain := complete || d.Entries[0].GetUID() != t.firstFailure
	hopeless := policy == "abort" || workload.JobFailure(inst.job) != nil || (complete && env["CONFIG_HASH"] == "")
	d.Upcoming, d.Counts = !complete, true
	failed := t.release.Failed(in, v, d)
	if hopeless || (t.Objects.FailFast && triedAgain && !in.Now.Before(due)) {
		return failed
	}
	v.Parts = verdict.Required.Parts(job)
	if due.After(in.Now) {
		v = v.Recheck(due)
	}
	return v.Wait(reason.ReleaseFailed, "the failure policy %s may yet mend it", policy).Because(failed.Text())
}
