package release

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

// Heartbeat is an annotation that a repair renews on the record that it holds, every HeartbeatEvery.
// Helm has no such sign of life, but with it a repair can be told from a dead one within seconds.
const (
	Heartbeat      = "settled.k8s/repair-heartbeat"
	HeartbeatEvery = 2 * time.Second
	heartbeatLost  = 5 * HeartbeatEvery
)

// DefaultStaleAfter is twice Helm's own default timeout.
const DefaultStaleAfter = 10 * time.Minute

// locked judges a release whose latest record is that of an unfinished operation.
func (t *tracker) locked(scene verdict.Scene, v verdict.Verdict, d *Details) verdict.Verdict {
	status := d.Latest.Info.Status
	v = v.Wait(reason.Progressing, "%s is %s", d.label(), status)
	if v.Starting = true; t.Want == WantDeployed && status != Uninstalling {
		v.Parts, v.PartsExplain = t.explanations(d), true
	}
	record := d.Entries[0]
	movedAt := lastWrite(record)
	patience, probes := t.StaleAfter, t.hooks(d.Latest, "")
	hooks := len(probes)
	if record.GetAnnotations()[Heartbeat] != "" {
		patience = heartbeatLost
	} else {
		probes = append(probes, t.workloads(d.Latest)...)
	}
	left := func() time.Duration { return patience - scene.ServerTime().Sub(movedAt) }
	if left() > 0 {
		return v.Recheck(scene.Now.Add(left()))
	}
	for i, sign := range t.probe(scene, probes) {
		if i < hooks && sign.State == verdict.Waiting && sign.Err == nil && sign.Reason != reason.NotFound && !sign.Reason.Fault() {
			return v.Wait(reason.Progressing, "%s, and its hook %s is running", v.Msg, sign.Subject.Short())
		}
		if sign.Err != nil && i < hooks {
			v.Err = sign.Err // a hook that cannot be seen may be running
		}
		if sign.MovedAt.After(movedAt) {
			movedAt = sign.MovedAt
		}
	}
	if left() > 0 {
		return v.Recheck(scene.Now.Add(left()))
	}
	if job := t.runningInstaller(scene); job != nil {
		return v.Wait(reason.Progressing, "%s, and the installer job/%s is running", v.Msg, job.Name)
	}
	d.Stuck = true
	return v.Fail(reason.ReleaseStuck, "%s, and nothing has moved for %s", v.Msg, scene.ServerTime().Sub(movedAt).Truncate(time.Second))
}

// probe judges goals in place, keeping the memory of those that were judged before.
func (t *tracker) probe(scene verdict.Scene, goals []verdict.Goal) []verdict.Verdict {
	before := t.probes
	t.probes, scene.Once = map[string]verdict.Goal{}, true
	signs := make([]verdict.Verdict, len(goals))
	for i, goal := range goals {
		if known := before[goal.Key()]; known != nil {
			goal = known
		}
		t.probes[goal.Key()], signs[i] = goal, goal.Judge(scene)
	}
	return signs
}

// runningInstaller looks for a k3s installer Job of the release, where HelmCharts are usually kept.
func (t *tracker) runningInstaller(scene verdict.Scene) *batchv1.Job {
	for _, namespace := range []string{t.Namespace, "kube-system"} {
		q := object.Query{Resource: object.Jobs, Namespace: namespace, Selector: labels.Set{chartLabel: t.Name}.String(), Quiet: namespace != t.Namespace}
		for _, job := range object.Items[*batchv1.Job](scene.Read(q)) {
			target := installerEnv(job)["TARGET_NAMESPACE"]
			if (target == "" || target == t.Namespace) && !verdict.JobEnded(job) {
				return job
			}
		}
	}
	return nil
}
