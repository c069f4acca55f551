package apps

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/packed"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

type deadlineState int

const (
	withinDeadline deadlineState = iota
	passedBefore
	passedNow
)

type deadlineMemory struct {
	// sawItAhead is set once the Deployment was seen before its progress deadline had passed.
	sawItAhead bool
}

// deadlineCondition reads ProgressDeadlineExceeded. An undo does not reset it, so it can sit beside a
// fresh observedGeneration and name another ReplicaSet (kubernetes pkg/controller/deployment/sync.go).
func deadlineCondition(c *rule.Context, d *appsv1.Deployment, sets replicaSets) deadlineState {
	memory := rule.Remembered[deadlineMemory](c)
	progress := deploymentCondition(d, appsv1.DeploymentProgressing)
	if progress.Reason != "ProgressDeadlineExceeded" {
		memory.sawItAhead = true
		return withinDeadline
	}
	if d.Status.ObservedGeneration < d.Generation {
		memory.sawItAhead = false
	}
	names := func(set *packed.ReplicaSet) bool { return strings.Contains(progress.Message, strconv.Quote(set.Name)) }
	namesAnother := sets.current != nil && strings.HasPrefix(progress.Message, `ReplicaSet "`) && !names(sets.current)
	switch {
	case namesAnother || slices.ContainsFunc(sets.old, names):
		return withinDeadline
	case memory.sawItAhead:
		return passedNow
	}
	return passedBefore
}

func pastDeadline(c *rule.Context, v verdict.Verdict, revision string, state deadlineState) verdict.Verdict {
	if state == withinDeadline || v.State == verdict.Failed {
		return v
	}
	failed := workload.GaveUp(v, revision, reason.ProgressDeadlineExceeded, "has passed its progress deadline", "")
	if state == passedNow {
		return failed
	}
	return c.FailAfterGrace(failed.As(verdict.Waiting, failed.Reason), "deadline")
}
