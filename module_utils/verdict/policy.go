package verdict

import (
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// Policy is what the user means by ready, and how patient to be.
type Policy struct {
	// Revision is the only one that counts, unless it is 0.
	Revision  int64
	Images    Images
	Condition *Condition
	Expect    []Expectation

	FailFast bool
	Grace    time.Duration
	// StableFor replaces the probation of containers that have no readiness probe.
	StableFor      *time.Duration
	MaxUnavailable intstr.IntOrString
	MinReplicas    int32
	WaitForOldPods bool
	// AwaitRecreation waits for a deleted object to come back.
	AwaitRecreation bool
	// Endless is set for a watch that outlives rollouts, to which an undo is just the next one.
	Endless bool

	// Delegates judge the kinds whose rules live in other packages, by group and kind.
	Delegates map[string]func(Target) Goal
}

// needed is how many of the desired pods must be available. No tolerance goes as far as none at all.
func (p Policy) needed(desired int32) int32 {
	tolerated, _ := intstr.GetScaledValueFromIntOrPercent(&p.MaxUnavailable, int(desired), false) // checked with the options
	return max(min(desired, 1), desired-int32(min(tolerated, int(desired))))
}

// deadline is when a fault that began at since fails the wait. It is zero if only the timeout does.
func (p Policy) deadline(since time.Time) time.Time {
	if !p.FailFast {
		return time.Time{}
	}
	return since.Add(p.Grace)
}

func reached(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
