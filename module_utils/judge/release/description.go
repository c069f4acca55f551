package release

import (
	"slices"
	"strconv"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/text/lazy"
)

// Helm records how an operation ended only in words (helm pkg/action: install.go, upgrade.go, rollback.go).

// MarkedFailed begins the description of a record that a repair has given up on.
const MarkedFailed = "Marked failed by settled.k8s"

var failedInPreHook = lazy.Regexp(
	`^(Upgrade|Release|Rollback) "[^"]*" failed: (pre-(upgrade|rollback) hooks failed|failed pre-install)`,
)

// isInstall reports whether the revision was made by an install, which alone begins first_deployed anew.
func (r *Record) isInstall() bool {
	return r.Version == 1 || (!r.Info.FirstDeployed.IsZero() && r.Info.FirstDeployed.Equal(r.Info.LastDeployed))
}

// whyFailed is Helm's description. Of a signal that says only "context canceled", so the hook is named instead.
func (r *Record) whyFailed() string {
	hooks := r.RanHooks()
	at := slices.IndexFunc(hooks, func(h Hook) bool { return !h.Succeeded() })
	if at < 0 || !strings.HasSuffix(r.Info.Description, `" failed: context canceled`) {
		return r.Info.Description
	}
	return "Helm was stopped while it waited for " + r.describe(hooks[at])
}

// IsRollback reports whether the revision was made by a rollback.
func (r *Record) IsRollback() bool {
	info := r.Info
	// A wait that fails is described alike in a rollback and in an install.
	failedInWait := strings.HasPrefix(info.Description, `Release "`) && !r.isInstall()
	// Whoever unlocks a release, a repair or Flux, names the status that it had.
	unlocked := info.Status != helmv3.StatusDeployed &&
		strings.Contains(info.Description, helmv3.StatusPendingRollback.String())
	return info.Status == helmv3.StatusPendingRollback || info.RollbackRevision != 0 || failedInWait || unlocked ||
		strings.HasPrefix(info.Description, "Rollback ")
}

// RollbackTarget is the revision that a rollback which has not failed returns to, or 0.
func (r *Record) RollbackTarget() int {
	if r.Info.RollbackRevision != 0 && r.Info.Status != helmv3.StatusFailed {
		return r.Info.RollbackRevision
	}
	number, isRollback := strings.CutPrefix(r.Info.Description, "Rollback to ")
	revision, err := strconv.Atoi(number)
	if !isRollback || err != nil {
		return 0
	}
	return revision
}

// Succeeded reports whether Helm finished the revision. It also supersedes failed and pending
// ones, and --description can be anything, so only the known signs of failure count against one.
func (r *Record) Succeeded() bool {
	signs := []string{
		"Preparing upgrade", "Initial install underway", "Deletion in progress", "unlocked from stale",
		`" failed`, `"failed"`, MarkedFailed,
	}
	failed := slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(r.Info.Description, sign) })
	return r.Info.Status == helmv3.StatusDeployed || (r.Info.Status == helmv3.StatusSuperseded && !failed)
}

// failedToRollBack reports whether it is a rollback that failed before its wait. Helm then supersedes the revision
// before it, whatever that was.
func (r *Record) failedToRollBack() bool { return strings.HasPrefix(r.Info.Description, `Rollback "`) }

// FailedBeforeApply reports whether the revision is known to have applied none of its objects.
func (r *Record) FailedBeforeApply() bool { return failedInPreHook().MatchString(r.Info.Description) }

// EndsALife reports whether the release was uninstalled at this revision, with its history kept.
// The next install supersedes that record and overwrites its description, but leaves the time of deletion.
func (r *Record) EndsALife() bool {
	info := r.Info
	deleted := !info.Deleted.IsZero() && !info.Deleted.Before(info.LastDeployed)
	return info.Status == helmv3.StatusUninstalled ||
		(info.Status == helmv3.StatusSuperseded && deleted && r.Succeeded()) ||
		info.Description == "superseded by new release" || strings.HasPrefix(info.Description, "Uninstallation complete")
}
