package release

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Helm records how an operation ended only in words (helm pkg/action: install.go, upgrade.go, rollback.go).

// MarkedFailed begins the description of a record that a repair has given up on.
const MarkedFailed = "Marked failed by settled.k8s"

var failedInPreHook = regexp.MustCompile(
	`^(Upgrade|Release|Rollback) "[^"]*" failed: (pre-(upgrade|rollback) hooks failed|failed pre-install)`,
)

// IsRollback reports whether the revision was made by a rollback.
func (r *Record) IsRollback() bool {
	return r.Info.Status == PendingRollback || strings.HasPrefix(r.Info.Description, "Rollback ")
}

// RollbackTarget is the revision that a rollback which has not failed returns to, or 0.
func (r *Record) RollbackTarget() int {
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
	return r.Info.Status == Deployed || (r.Info.Status == Superseded && !failed)
}

func (r *Record) mentionsFailure() bool { return strings.Contains(r.Info.Description, "failed") }

// FailedBeforeApply reports whether the revision is known to have applied none of its objects.
func (r *Record) FailedBeforeApply() bool { return failedInPreHook.MatchString(r.Info.Description) }

// EndsALife reports whether the release was uninstalled at this revision, with its history kept.
func (r *Record) EndsALife() bool {
	return r.Info.Status == Uninstalled || strings.HasPrefix(r.Info.Description, "Uninstallation complete")
}
