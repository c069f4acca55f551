package verdict

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Earlier is a revision that may have worked, although no pod of it is left to show that.
type Earlier struct {
	// Name is such as "revision 4".
	Name   string
	Number int64
	// Created and Replaced are when it was made, and when the next one was.
	Created, Replaced time.Time
	Template          func() *corev1.PodTemplateSpec
}

// HelmRollback is the rollback of a release that takes back what has broken.
type HelmRollback struct {
	Driver             object.Resource
	Namespace, Release string
	To                 int
}

// Undoable reports whether the trouble is of a sort that an earlier revision may be free of.
func (v Verdict) Undoable() bool {
	if findings := v.Clues.Findings; len(findings) > 0 && findings[0].AtFault.Kind == object.Nodes.Kind {
		return false
	}
	others := []reason.Code{
		reason.NotReady, reason.ProgressDeadlineExceeded, reason.DeployerFailed, reason.HookFailed, reason.ReleaseFailed,
	}
	return v.Reason != reason.BlockedByOldPod && (v.Reason.Fault() || slices.Contains(others, v.Reason))
}
