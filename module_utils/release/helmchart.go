package release

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/text"
	"settled.k8s/module_utils/verdict"
)

// ChartGoal returns the wait for the HelmChart that the target names: for its Job, its release and its objects.
// The HelmChart itself has no observedGeneration and no condition of success.
func (t Target) ChartGoal() verdict.Goal { return &chartTracker{Target: t} }

// Delegates makes a HelmChart that is met as a plain object get the same answer.
func Delegates(exclude verdict.Exclusions, staleAfter time.Duration, secrets *text.Secrets) map[string]func(verdict.Target) verdict.Goal {
	return map[string]func(verdict.Target) verdict.Goal{object.HelmCharts.GroupKind().String(): func(t verdict.Target) verdict.Goal {
		chart := Target{Want: WantDeployed, Workloads: true, StaleAfter: staleAfter, Secrets: secrets}
		chart.Namespace, chart.Name, chart.Version.Revision = t.Namespace, t.Name, int(t.Revision)
		chart.Objects = verdict.Manifest{Target: verdict.Target{Policy: t.Policy, Epoch: t.Epoch}, Exclude: exclude}
		chart.Objects.Revision = 0
		return chart.ChartGoal()
	}}
}

type chartTracker struct {
	Target
	release *tracker
	seen    bool
	// spec is the generation and the values that the rest of the memory is about.
	spec string
	// firstJob was there when the spec was first seen. suspectAt is when its inputs were last seen to be outdated.
	firstJob  types.UID
	suspectAt time.Time
	// failedAt is when a failed release was first seen, and firstFailure is its record.
	failedAt     time.Time
	firstFailure types.UID
}

func (t *chartTracker) Key() string {
	return "helmchart/" + t.Namespace + "/" + t.Name + "/" + t.Objects.Epoch
}

func (t *chartTracker) Judge(scene verdict.Scene) verdict.Verdict {
	v := verdict.Verdict{Subject: object.HelmCharts.Ref(t.Namespace, t.Name), Details: &Details{Storage: t.Storage}}
	seen := scene.Read(object.Query{Resource: object.HelmCharts, Namespace: t.Namespace, Name: t.Name, Epoch: t.Objects.Epoch})
	if seen.Sight == object.Unserved && t.Want == WantDeployed {
		return v.Wait(reason.UnknownKind, "the server has no kind HelmChart in %s", v.Subject.APIVersion)
	}
	if seen.Sight == object.Loading || seen.Sight == object.Denied {
		return v.Unread(seen)
	}
	chart := seen.One()
	if chart != nil {
		v.Related = []verdict.Involved{{Kind: v.Subject.Kind, Namespace: t.Namespace, Name: t.Name, UID: chart.GetUID()}}
	}
	spec := SpecOf(chart)
	if chart != nil || t.release == nil {
		t.locate(spec)
	}
	switch {
	case t.Want != WantDeployed:
		return t.withoutInstaller(scene, v, chart)
	case chart == nil || chart.GetDeletionTimestamp() != nil:
		if t.seen && !t.Objects.AwaitRecreation {
			return v.Fail(reason.Deleted, "was deleted during the wait")
		}
		return v.Wait(reason.NotFound, "does not exist")
	case spec.HelmVersion == "v2":
		return v.Fail(reason.Stalled, "asks for Helm 2, which the controller does not support")
	}
	t.seen = true
	if spec.Unmanaged {
		t.release.Version.Chart = cmp.Or(t.Version.Chart, spec.Version)
		return t.withoutInstaller(scene, v, chart).Warn("is unmanaged, so only its release was checked")
	}
	v = t.followInstaller(scene, v, chart, spec)
	if complaint := t.Objects.Unmet(chart, object.HelmCharts); v.State == verdict.Ready && complaint != "" {
		return v.Wait(reason.ConditionNotMet, "%s", complaint)
	}
	return v
}

// locate points the tracker of the release at where the spec puts it.
func (t *chartTracker) locate(spec ChartSpec) {
	target := t.Target
	target.Namespace, target.Driver = cmp.Or(spec.TargetNamespace, t.Namespace), object.Secrets
	if spec.Driver == "configmap" {
		target.Driver = object.ConfigMaps
	}
	// These are about the HelmChart, not about its objects.
	target.Objects.Condition, target.Objects.Expect = nil, nil
	if t.release == nil || t.release.Storage != target.Storage {
		t.release = newTracker(target)
	}
}

func (t *chartTracker) read(scene verdict.Scene, v verdict.Verdict, epoch string) (verdict.Verdict, *Details, bool) {
	v, d, ok := t.release.read(scene, v, epoch)
	d.Owner = v.Subject.String()
	return v, d, ok
}

func (t *chartTracker) withoutInstaller(scene verdict.Scene, v verdict.Verdict, chart object.Object) verdict.Verdict {
	v, d, ok := t.read(scene, v, "")
	if !ok {
		return v
	}
	if v = t.release.judge(scene, v, d); v.State == verdict.Ready && t.Want == WantAbsent && chart != nil {
		return v.Wait(reason.Progressing, "still exists")
	}
	return v
}

func (t *chartTracker) followInstaller(scene verdict.Scene, v verdict.Verdict, chart object.Object, spec ChartSpec) verdict.Verdict {
	in, unread := readInstaller(scene, chart, spec)
	// The history must be read after the Job was seen to end, or it may be from before.
	var epoch string
	complete := in.job != nil && verdict.JobComplete(in.job)
	if complete {
		epoch = string(in.job.UID)
	}
	v, d, ok := t.read(scene, v, epoch)
	if unread != nil {
		return v.Unread(*unread)
	}
	if !ok {
		return v
	}
	t.remember(scene, chart, in, d)
	d.Upcoming, v.Starting = true, true
	inEffect := complete && d.Latest != nil && d.Latest.Info.Status == Deployed && in.sameValues(d.Latest)
	switch {
	case in.job == nil:
		return v.Wait(reason.Progressing, "waits for the controller to create its Job%s", standing(d))
	case in.outdated != "":
		return v.Wait(reason.Progressing, "waits for the controller to replace its Job, which is for another %s%s", in.outdated, standing(d)).Recheck(scene.Now.Add(replacedWithin))
	case t.suspect(scene, in) && !inEffect:
		return v.Wait(reason.Progressing, "waits for the controller to replace its Job, which is older than its values%s", standing(d)).Recheck(scene.Now.Add(replacedWithin))
	}
	v.Starting = false
	job := verdict.Target{Kind: object.Jobs.Spelling(), Namespace: t.Namespace, Name: in.job.Name, Installer: true, Epoch: string(in.job.UID)}
	job.FailFast, job.Grace, job.AwaitRecreation = t.Objects.FailFast, t.Objects.Grace, true
	switch {
	case d.Latest != nil && d.Latest.Info.Status == Failed:
		return t.failedRelease(scene, v, d, in, job.Goal())
	case !complete:
		v.Parts = []verdict.Goal{job.Goal()}
		return v.Wait(reason.Progressing, "its Job has not completed%s", standing(d))
	}
	d.Upcoming = false
	if d.Latest != nil && d.Latest.Info.Status == Deployed && !in.wrote(spec, d) {
		return v.Wait(reason.VersionMismatch, "its Job is complete, but the release is not what its spec asks for%s", standing(d))
	}
	return t.release.judge(scene, v, d)
}

// standing reads "; its release's revision 2 (web-1.0.0) is pending-upgrade".
func standing(d *Details) string {
	if d.Latest == nil {
		return ""
	}
	return fmt.Sprintf("; its release's %s is %s", d.label(), d.Latest.Info.Status)
}

func (t *chartTracker) remember(scene verdict.Scene, chart object.Object, in installer, d *Details) {
	if spec := fmt.Sprint(chart.GetUID(), chart.GetGeneration(), in.documents); spec != t.spec {
		t.spec, t.firstJob, t.suspectAt, t.failedAt = spec, "", time.Time{}, time.Time{}
		if in.job != nil {
			t.firstJob = in.job.UID
		}
		// Helm's errors may quote values that no record holds.
		for _, document := range in.documents {
			values, _ := parseValues(document) // of a document that is not YAML, nothing is known
			cmp.Or(d.Latest, &Record{Name: t.Name, Namespace: t.Namespace}).MaskValues(t.Secrets, values)
		}
		cmp.Or(d.Latest, &Record{Name: t.Name, Namespace: t.Namespace}).MaskValues(t.Secrets, setValues(chart))
	}
	if in.job != nil && in.job.UID == t.firstJob && in.outdated == "values" {
		t.suspectAt = scene.Now
	}
	// Each new Job may take the release anywhere: reinstall starts again at revision 1.
	if in.job == nil || !verdict.JobComplete(in.job) {
		t.release.followed = 0
	}
}

// suspect reports whether the Job, though it looks right, ran with earlier values: the Secret is updated before the Job is replaced.
func (t *chartTracker) suspect(scene verdict.Scene, in installer) bool {
	return in.predates(scene, in.inputsAt) || (in.job.UID == t.firstJob && !t.suspectAt.IsZero() && scene.Now.Sub(t.suspectAt) < replacedWithin)
}

// failedRelease minds the failure policy (k3s-io/klipper-helm entry). Under abort nothing mends a failed
// release. Under reinstall and retry the next attempt may, and recent controllers rerun a Complete Job for it.
func (t *chartTracker) failedRelease(scene verdict.Scene, v verdict.Verdict, d *Details, in installer, job verdict.Goal) verdict.Verdict {
	env := installerEnv(in.job)
	policy, complete := cmp.Or(env["FAILURE_POLICY"], "reinstall"), verdict.JobComplete(in.job)
	if t.failedAt.IsZero() {
		t.failedAt, t.firstFailure = scene.Now, d.Entries[0].GetUID()
	}
	due := t.failedAt.Add(t.Objects.Grace)
	triedAgain := complete || d.Entries[0].GetUID() != t.firstFailure
	hopeless := policy == "abort" || verdict.JobFailure(in.job) != nil || (complete && env["CONFIG_HASH"] == "")
	d.Upcoming, d.Counts = !complete, true
	failed := t.release.failed(scene, v, d)
	if hopeless || (t.Objects.FailFast && triedAgain && !scene.Now.Before(due)) {
		return failed
	}
	if v.Parts = []verdict.Goal{job}; due.After(scene.Now) {
		v = v.Recheck(due)
	}
	return v.Wait(reason.ReleaseFailed, "the failure policy %s may yet mend it: %s", policy, failed.Msg)
}
