package release

import (
	"errors"
	"fmt"
	"strings"
)

// The ways to repair, which are also the actions of a plan.
const (
	Never      = "never"
	Rollback   = "rollback"
	MarkFailed = "mark_failed"
	Uninstall  = "uninstall"
)

// MarkedFailed begins the description of a record that a repair has given up on.
const MarkedFailed = "Marked failed by settled.k8s"

// Plan is a write that has been decided on. Check mode and the real run share it.
type Plan struct {
	Storage
	Action string
	// Entries is the history that the decision rests on, newest first.
	Entries []Entry
	// Status is that of the latest record.
	Status string
	// To is the revision that a rollback returns to.
	To      int
	Warning string
}

// From is the revision that is repaired.
func (p Plan) From() int { return p.Entries[0].Revision }

func (p Plan) String() string {
	switch p.Action {
	case Rollback:
		return fmt.Sprintf("roll back from revision %d to revision %d", p.From(), p.To)
	case MarkFailed:
		return fmt.Sprintf("mark revision %d failed", p.From())
	}
	return "uninstall it"
}

// Done is String in the past tense.
func (p Plan) Done() string {
	return strings.NewReplacer("roll back", "rolled back", "mark", "marked", "uninstall it", "uninstalled").Replace(p.String())
}

func (d *Details) plan(action string) Plan {
	return Plan{Storage: d.Storage, Action: action, Entries: d.Entries, Status: d.Latest.Info.Status}
}

// PlanRepair decides what to do about a stuck release.
func (d *Details) PlanRepair(mode string, allowUninstall bool) (Plan, error) {
	uninstalling := d.Latest.Info.Status == Uninstalling
	switch {
	case allowUninstall && (uninstalling || d.NeverDeployed):
		return d.plan(Uninstall), nil
	case uninstalling && mode == Rollback:
		return Plan{}, errors.New("finishing an uninstall needs allow_uninstall; repair: mark_failed keeps what is left")
	case mode == Rollback && d.Fallback != 0:
		return d.rollback(), nil
	}
	plan := d.plan(MarkFailed)
	if d.Fallback == 0 && !uninstalling {
		plan.Warning = "no revision is known to have succeeded, so it is marked failed; the next helm upgrade --install will upgrade, and skip install hooks and crds/"
	}
	return plan, nil
}

// PlanRetreat decides how to undo a revision that has failed, or whose workloads have.
func (d *Details) PlanRetreat() (Plan, error) {
	switch {
	case Locked(d.Latest.Info.Status):
		return Plan{}, errors.New("an operation holds it")
	case d.Latest.IsRollback():
		return Plan{}, errors.New("its latest revision is itself a rollback")
	case d.Fallback == 0:
		return Plan{}, errors.New("no earlier revision is known to have succeeded")
	}
	return d.rollback(), nil
}

func (d *Details) rollback() Plan {
	plan := d.plan(Rollback)
	plan.To = d.Fallback
	return plan
}
