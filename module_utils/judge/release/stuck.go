package release

import (
	"slices"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// The annotations that a repair puts on records.
const (
	// Heartbeat is renewed every HeartbeatEvery on the record that a repair holds. Helm has no such
	// sign of life, but with it a repair can be told from a dead one within seconds.
	Heartbeat = "settled.k8s/repair-heartbeat"
	// RepairTarget is the revision that the holder is rolling back to.
	RepairTarget = "settled.k8s/repair-target"
	// FailedWith is the reason for which a deployed revision was rolled back.
	FailedWith = "settled.k8s/failed-with"
)

// The pace of the heartbeat.
const (
	HeartbeatEvery = 2 * time.Second
	heartbeatLost  = 5 * HeartbeatEvery
)

// DefaultStaleAfter is twice Helm's own default timeout.
const DefaultStaleAfter = 10 * time.Minute

// locked judges a release whose latest record is that of an unfinished operation.
func (t *Tracker) locked(in verdict.Input, v verdict.Verdict, d *Details) verdict.Verdict {
	status := d.Latest.Info.Status
	v = v.Wait(reason.Progressing, "%s is %s", d.Label(), status)
	v.Hints.Starting = true
	if t.Want == WantDeployed && status != helmv3.StatusUninstalling {
		v.Parts = t.explanations(in, d)
	}
	movedAt, patience := d.lastWrite(), t.Objects.StaleAfter
	if d.HeldByRepair() {
		patience = heartbeatLost
	}
	left := func() time.Duration { return patience - in.ServerTime().Sub(movedAt) }
	if left() > 0 {
		return v.Recheck(in.Now.Add(left()))
	}
	hooks := t.probeHooks(in, d)
	if hooks.running != "" {
		return v.Then(", and its hook %s is running", hooks.running)
	}
	v.Err, movedAt = hooks.err, later(movedAt, hooks.movedAt)
	if !d.HeldByRepair() {
		for _, workload := range t.workloadProbes.judge(in, t.workloads(d)) {
			movedAt = later(movedAt, workload.Hints.MovedAt)
		}
	}
	if left() > 0 {
		return v.Recheck(in.Now.Add(left()))
	}
	if job := t.runningInstaller(in); job != nil {
		return v.Then(", and the installer job/%s is running", job.Name)
	}
	still := in.ServerTime().Sub(movedAt).Truncate(time.Second)
	return v.As(verdict.Failed, reason.ReleaseStuck).Then(", and nothing has moved for %s", still)
}

// lastWrite is when the latest record was last written. A server before 1.18 does not say, but Helm
// rewrites a pending record only to start a hook.
func (d *Details) lastWrite() time.Time {
	at, recorded := object.LastWrite(d.Entries[0], object.AnyWrite)
	if recorded {
		return at
	}
	for _, h := range d.Latest.RanHooks() {
		at = later(at, h.LastRun.StartedAt.Time)
	}
	beat, _ := time.Parse(time.RFC3339Nano, d.Entries[0].GetAnnotations()[Heartbeat]) // zero if there is none
	return later(at, beat)
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// HeldByRepair reports whether a repair, alive or dead, holds the latest record.
func (d *Details) HeldByRepair() bool {
	return len(d.Entries) > 0 && d.Entries[0].GetAnnotations()[Heartbeat] != ""
}

// probes are goals that are judged in place, for signs of life.
type probes map[string]verdict.Goal

// judge keeps the memory of the goals that were judged before.
func (p *probes) judge(in verdict.Input, goals []verdict.Goal) []verdict.Verdict {
	before := *p
	*p, in.Once = probes{}, true
	verdicts := make([]verdict.Verdict, len(goals))
	for i, goal := range goals {
		if known := before[goal.Key()]; known != nil {
			goal = known
		}
		(*p)[goal.Key()], verdicts[i] = goal, goal.Judge(in)
	}
	return verdicts
}

// runningInstaller looks for a k3s installer Job of the release, where HelmCharts are usually kept.
func (t *Tracker) runningInstaller(in verdict.Input) *batchv1.Job {
	selector := labels.Set{"helmcharts.helm.cattle.io/chart": t.Name}.String()
	for _, namespace := range []string{t.Namespace, "kube-system"} {
		q := object.Query{Resource: object.Jobs, Namespace: namespace, Selector: selector, Quiet: namespace != t.Namespace}
		for _, job := range object.Items[*batchv1.Job](in.Read(q)) {
			target := InstallerEnv(job)["TARGET_NAMESPACE"]
			if (target == "" || target == t.Namespace) && !workload.JobEnded(job) {
				return job
			}
		}
	}
	return nil
}

// InstallerEnv returns the variables of the Job that k3s runs Helm in.
func InstallerEnv(job *batchv1.Job) map[string]string {
	env := map[string]string{}
	for _, c := range job.Spec.Template.Spec.Containers {
		for _, variable := range c.Env {
			env[variable.Name] = variable.Value
		}
	}
	return env
}
