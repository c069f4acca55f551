package release

import (
	"slices"
	"strings"
	"time"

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
			// One that may not be read cannot be waited for.
			targets, _ := hookTargets(in, failure.ObjectNamespace(d.Namespace), h, failure.Began)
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

// PlanUnlock is for a revision whose Helm is known to have ended without recording how.
func (d *Details) PlanUnlock() Plan { return d.plan(MarkFailed) }

// RecordQuery asks for the latest record, of which Content returns the JSON.
func (d *Details) RecordQuery() object.Query {
	return object.Query{Resource: d.Driver, Namespace: d.Namespace, Name: d.Entries[0].GetName()}
}

// Content returns the JSON of the record that a Secret or a ConfigMap holds.
func Content(o object.Object) ([]byte, error) { return Unpack(storedIn(o)) }
