package release

import (
	"fmt"
	"slices"
	"strings"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Failure is a revision that has failed.
type Failure struct {
	*Record
	// Began is when its record was created, on the server's clock.
	Began time.Time
}

// Idle is the goal before Helm is started: no operation holds the release.
type Idle struct {
	*Tracker
	// AwaitHooks also waits for a hook that has outlived its Helm. The next would delete it in the middle of its work.
	AwaitHooks bool

	// Failures are those since the last install or upgrade that succeeded, the latest first.
	Failures []Failure
}

// NewIdle returns the goal for a target's release, whatever the target waits for.
func NewIdle(t Target) *Idle {
	return &Idle{Tracker: NewTracker(Target{Storage: t.Storage, Want: WantUnlocked, Objects: t.Objects})}
}

// Judge implements verdict.Goal.
func (g *Idle) Judge(in verdict.Input) verdict.Verdict {
	v, d, ok := g.Read(in, verdict.About(g.ref()), "")
	if !ok {
		return v
	}
	g.Failures = g.failures(in, d)
	if v = g.JudgeHistory(in, v, d); v.State != verdict.Ready || !g.AwaitHooks {
		return v
	}
	for _, failure := range g.Failures {
		for _, h := range failure.RanHooks() {
			targets, _ := hookTargets(in, failure.ObjectNamespace(d.Namespace), h, failure.Began) // Helm cannot see it either
			for _, hook := range targets {
				if _, pods := hookObjects(in, hook); slices.ContainsFunc(pods, atWork) {
					const message = "the hook %s of revision %d is still running; Helm starts once it has ended, or is deleted"
					return v.Wait(reason.Progressing, message, shortName(h.Kind, hook.Name), failure.Version)
				}
			}
		}
	}
	return v
}

func shortName(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// failures looks behind rollbacks, which leave the hooks of what they undo.
func (g *Idle) failures(in verdict.Input, d *Details) (found []Failure) {
	for _, e := range d.Entries[:min(len(d.Entries), maxSearched)] {
		record, _, _ := g.history.body(in, e)
		if record == nil || record.EndsALife() || (record.Succeeded() && !record.IsRollback()) {
			break
		}
		if !record.Succeeded() {
			found = append(found, Failure{record, e.GetCreationTimestamp().Time})
		}
	}
	return found
}

// Replacing a hook of these kinds loses nothing.
var replaceableHooks = []string{
	"Job", "Pod", "ConfigMap", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service",
	"NetworkPolicy", "CustomResourceDefinition", // Helm never deletes the last
}

// NeedsInstall reports whether a release whose install has failed must be installed again. Helm would upgrade it,
// and call it deployed although its install hooks have never succeeded. It fails if neither is safe.
func (d *Details) NeedsInstall(failures []Failure) (bool, error) {
	deployed := slices.ContainsFunc(d.Entries, func(e Entry) bool { return e.Status == helmv3.StatusDeployed })
	if d.Latest == nil || d.Latest.Info.Status != helmv3.StatusFailed || !d.Latest.isInstall() || deployed {
		return false, nil
	}
	if len(failures) < maxSearched && !slices.ContainsFunc(failures, Failure.mayHaveApplied) {
		return true, nil
	}
	skipped := slices.IndexFunc(d.Latest.Hooks, func(h Hook) bool { return h.onlyInInstall() && !h.Succeeded() })
	if skipped < 0 {
		return false, nil
	}
	// The workloads may have run, with a volume or a password that an install makes anew.
	for _, failure := range failures {
		for _, h := range failure.RanHooks() {
			if h.onlyInInstall() && !h.DeletedOn(helmv3.HookSucceeded) && !slices.Contains(replaceableHooks, h.Kind) {
				unfinished := d.Latest.Hooks[skipped]
				return false, fmt.Errorf("an upgrade would skip the install hook %s, which has not succeeded, and a second "+
					"install would replace the hook %s, which may hold data. Run helm upgrade to go on without the "+
					"first, or helm uninstall to begin again", shortName(unfinished.Kind, unfinished.Name), shortName(h.Kind, h.Name))
			}
		}
	}
	return true, nil
}

func (h Hook) onlyInInstall() bool {
	return h.runsOn(helmv3.HookPreInstall, helmv3.HookPostInstall) && !h.runsOn(helmv3.HookPreUpgrade, helmv3.HookPostUpgrade)
}

// mayHaveApplied is false only with proof. A Helm that is stopped leaves its hook Unknown. One that is killed leaves
// it Running, also long after it has succeeded.
func (f Failure) mayHaveApplied() bool {
	stoppedBefore := func(h Hook) bool {
		return h.LastRun.Phase == helmv3.HookPhaseUnknown && !h.runsOn(helmv3.HookPostInstall, helmv3.HookPostUpgrade)
	}
	return !f.FailedBeforeApply() && !slices.ContainsFunc(f.RanHooks(), stoppedBefore)
}

// PlanUnlock is for a revision whose Helm is known to have ended without recording how.
func (d *Details) PlanUnlock() Plan { return d.plan(MarkFailed) }

// RecordQuery asks for the latest record, of which Content returns the JSON.
func (d *Details) RecordQuery() object.Query {
	return object.Query{Resource: d.Driver, Namespace: d.Namespace, Name: d.Entries[0].GetName()}
}

// Content returns the JSON of the record that a Secret or a ConfigMap holds.
func Content(o object.Object) ([]byte, error) { return Unpack(storedIn(o)) }
