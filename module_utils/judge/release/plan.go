package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/model/reason"
)

// The ways to repair, which are also the actions of a plan.
const (
	Never      = "never"
	Rollback   = "rollback"
	MarkFailed = "mark_failed"
	Uninstall  = "uninstall"
	// Resume is Rollback for a release that a dead repair holds, and Never for any other.
	Resume = "resume"
)

// Remedies are the writes that the user allows.
type Remedies struct {
	// Repair is Never, Resume, Rollback or MarkFailed.
	Repair         string
	AllowUninstall bool
	// RollBackFailure is on_failure: rollback.
	RollBackFailure bool
	// RollbackTo replaces the last good revision, unless it is 0.
	RollbackTo int
}

// Permit reports whether the release may be repaired if it is stuck. Only a repair has a heartbeat,
// so only a repair can be proven dead.
func (r Remedies) Permit(d *Details) bool {
	return r.Repair != Never && (r.Repair != Resume || d.HeldByRepair())
}

// Plan is a write that has been decided on. Check mode and the real run share it.
type Plan struct {
	Storage
	Action string
	// Entries is the history that the decision rests on, newest first.
	Entries []Entry
	// Status is that of the latest record.
	Status helmv3.Status
	// To is the revision that a rollback returns to. Good is the last good one, or 0.
	To, Good int
	// Fault is why a revision that no operation holds is undone.
	Fault   reason.Code
	Warning string
}

// From is the revision that is repaired.
func (p Plan) From() int { return p.Entries[0].Revision }

func (p Plan) String() string { return p.describe("roll", "mark", "uninstall it") }

// Done is String in the past tense.
func (p Plan) Done() string { return p.describe("rolled", "marked", "uninstalled") }

func (p Plan) describe(roll, mark, uninstall string) string {
	switch p.Action {
	case Rollback:
		return fmt.Sprintf("%s back from revision %d to revision %d", roll, p.From(), p.To)
	case MarkFailed:
		return fmt.Sprintf("%s revision %d failed", mark, p.From())
	}
	return uninstall
}

func (d *Details) plan(action string) Plan {
	return Plan{Storage: d.Storage, Action: action, Entries: d.Entries, Status: d.Latest.Info.Status, Good: d.Fallback}
}

// PlanRepair decides what to do about a stuck release.
func (d *Details) PlanRepair(allowed Remedies) (Plan, error) {
	uninstalling := d.Latest.Info.Status == helmv3.StatusUninstalling
	to := cmp.Or(allowed.RollbackTo, d.abandonedTarget(), d.Fallback)
	switch {
	case allowed.Repair != MarkFailed && to != 0 && !uninstalling:
		return d.rollback(to)
	case allowed.AllowUninstall && (uninstalling || d.NeverDeployed):
		return d.plan(Uninstall), nil
	case allowed.Repair != MarkFailed && uninstalling:
		return Plan{}, errors.New("finishing an uninstall needs allow_uninstall; repair: mark_failed keeps what is left")
	}
	plan := d.plan(MarkFailed)
	if (d.NeverDeployed || (d.Fallback == 0 && plan.Status == helmv3.StatusPendingInstall)) && !uninstalling {
		plan.Warning = "no revision is known to have succeeded, so it is marked failed; " +
			"the next helm upgrade --install will upgrade, and skip install hooks and crds/"
	} else if d.Fallback == 0 && !uninstalling {
		plan.Warning = "no revision is known to have worked, so it is marked failed; rollback_to names one to go back to"
	}
	return plan, nil
}

// PlanUndo decides how to undo a revision that has failed, or whose workloads have.
func (d *Details) PlanUndo(allowed Remedies, fault reason.Code) (Plan, error) {
	abandoned := d.abandonedTarget()
	to := cmp.Or(allowed.RollbackTo, abandoned, d.Fallback)
	switch {
	case Locked(d.Latest.Info.Status) && abandoned == 0:
		return Plan{}, errors.New("an operation holds it")
	case d.RunningHook != "":
		return Plan{}, fmt.Errorf("its hook %s is still running", d.RunningHook)
	case d.Latest.IsRollback() && abandoned == 0 && (allowed.RollbackTo == 0 || to == d.Latest.RollbackTarget()):
		return Plan{}, errors.New("its latest revision is itself a rollback")
	case to == 0:
		return Plan{}, errors.New("no earlier revision is known to have succeeded")
	case allowed.RollbackTo == 0 && abandoned == 0 && d.mayHaveServed():
		return Plan{}, fmt.Errorf("revision %d is not new, and may have served; rollback_to: %d undoes it all the same",
			d.Entries[0].Revision, to)
	}
	plan, err := d.rollback(to)
	plan.Fault = fault
	return plan, err
}

// mayHaveServed reports whether the latest revision is one that only the user may decide to undo. That Helm calls
// it failed proves nothing: its pods may have come up just after Helm's timeout.
func (d *Details) mayHaveServed() bool {
	condemned := d.Entries[0].GetAnnotations()[FailedWith] != "" // by a run that was killed at its next write
	return !d.New && !d.NeverRan && !d.Latest.FailedBeforeApply() && !condemned
}

// abandonedTarget is the revision that a repair was rolling back to when it died, or 0.
// Version 1.0.0 wrote no RepairTarget, and shows it only in its rollback's description.
func (d *Details) abandonedTarget() int {
	if !d.HeldByRepair() || !Locked(d.Latest.Info.Status) {
		return 0
	}
	to, err := strconv.Atoi(d.Entries[0].GetAnnotations()[RepairTarget])
	if err != nil {
		to = d.Latest.RollbackTarget()
	}
	if !d.has(to) {
		return 0
	}
	return to
}

func (d *Details) has(revision int) bool {
	return slices.ContainsFunc(d.Entries[1:], func(e Entry) bool { return e.Revision == revision })
}

func (d *Details) rollback(to int) (Plan, error) {
	if !d.has(to) {
		return Plan{}, fmt.Errorf(
			"rollback_to names revision %d, and its history has no such revision before %d", to, d.Entries[0].Revision,
		)
	}
	plan := d.plan(Rollback)
	plan.To = to
	return plan, nil
}
