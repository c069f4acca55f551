// Package verdict is what rules and the wait loop say to each other: goals, and the answers for them.
package verdict

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// State is the answer in a word.
type State int

// The states.
const (
	Waiting State = iota
	Ready
	Failed
)

// Unobserved is the message for an object whose status is from before its last change.
const Unobserved = "has a change that its controller has yet to see"

// Verdict is the result of judging one goal. Its details are grouped by who reads them.
type Verdict struct {
	Subject object.Ref
	State   State
	Reason  reason.Code
	Says    Statement
	// JudgedBy says what the answer rests on.
	JudgedBy Authority
	Warnings []string
	Rollout  Rollout
	Clues    Clues
	Listing  Listing
	Hints    Hints
	// Parts are the goals below this one.
	Parts []Part
	// Err ends the wait: the question cannot be answered.
	Err error
}

// Clues are for those who explain a verdict.
type Clues struct {
	// Object is the subject as it was judged, or nil. It may be only its metadata.
	Object object.Object
	// Findings has the most telling first.
	Findings []Finding
	// Related are the objects, other than the findings' pods, whose events may explain a failure.
	Related []Involved
	// Event quotes the event or the condition that explains the answer, where no pod does.
	Event Words
	// Response is what an application has wrongly answered.
	Response Response
	// Conclusive is set if the statement has the whole cause, so that an event could only repeat it.
	Conclusive bool
	// AtFault is set if the cause lies with another object and no finding says so. It has no name if that is missing.
	AtFault object.Ref
	// Rollback is set if Helm can take back what has broken the subject.
	Rollback *HelmRollback
	// Basis has the evidence, line by line, if it was asked for.
	Basis []string
}

// Response is the body of an answer over HTTP. It may be shown only once the Secrets of the pods From are masked.
type Response struct {
	Body string
	From []*corev1.Pod
}

// Listing says how a verdict appears among a result's targets.
type Listing struct {
	// Found is the object itself, if that was asked for.
	Found *Found
	// Details is what the goal's kind adds to the result.
	Details any
	// Gone is set for a target that was to be absent, and is. KindIsGone is set if its whole kind is.
	Gone, KindIsGone bool
	// Managed is set for an object that Helm, an operator or a GitOps tool writes.
	Managed bool
	// Hidden is set for a verdict that says nothing beyond its parts.
	Hidden bool
	// Indirect is set for an object that only stands behind its whole, and is no target of its own.
	Indirect bool
}

// Found is an object as its mirror has it.
type Found struct {
	object.Object
	// Among is a query that it was found by, without its name.
	Among object.Query
}

// Authority is what an answer rests on.
type Authority string

// The authorities, from the strongest to the weakest.
const (
	ByUser       Authority = "user"
	ByRule       Authority = "rule"
	ByConvention Authority = "convention"
	ByExistence  Authority = "existence"
)

// Rollout is how far a workload has come.
type Rollout struct {
	Revision int64 // 0 if there is none
	Replicas *Replicas
	// Tally is the shortest account of it: "2 of 3 ready".
	Tally string
	// StillServing is set while older pods are ready: "revision 4 still serves, with 3 pods".
	StillServing string
	// Unavailable is set if the controller has made pods of the current spec, and some do not serve.
	Unavailable bool
	// Update is nil for a first rollout, and for one that had finished before its pods went wrong.
	Update *Update
}

// Update is the change of template that a workload is rolling out.
type Update struct {
	// Since names the revision that had the template From, such as "revision 4". Number is its number.
	Since  string
	Number int64
	// Created is when that revision was made.
	Created time.Time
	// Worked is set if that revision is known to have worked. Otherwise it is merely the one before.
	Worked bool
	// From may have to decode.
	From func() *corev1.PodTemplateSpec
	To   *corev1.PodTemplateSpec
	// Earlier has the newest first. It is empty if Worked is set.
	Earlier []Earlier
}

// Replicas counts a workload's pods, of all revisions but for Updated.
type Replicas struct {
	Desired   int32 `json:"desired"`
	Updated   int32 `json:"updated"`
	Ready     int32 `json:"ready"`
	Available int32 `json:"available"`
}

// LatestVersion is the details of a kind whose rollouts are numbered, and have a phase each.
type LatestVersion struct {
	Number int64
	// Phase is empty until the version has begun.
	Phase string
}

// Hints is what the wait is told, so that it judges at the right times.
type Hints struct {
	// RecheckAt is set when time alone can change the answer.
	RecheckAt time.Time
	// Confirm asks for a fresh read before Ready is believed: it rests on silence, or on streams that disagree.
	Confirm bool
	// Starting is set for a target on its way up, with no fault of its own. Others' faults may be waiting for it.
	Starting bool
	// Holdable is set for a fault that may be waiting for another target. It is judged again when that changes.
	Holdable bool
	// Routine is set if it is busy with, or has failed in, a periodic look at something that has not changed.
	Routine bool
	// LikelyReady is set while a read is under way that will seldom object. What would only explain can wait for it.
	LikelyReady bool
	// PollWithin is set if a longer pause between two polls could miss what decides: a Job's end before its TTL
	// removes it, or a dip during stable_for.
	PollWithin time.Duration
	// Disruptions grows with each restart or new template, after which stable_for begins again.
	Disruptions int
	// MovedAt is when the object was last written, on the server's clock. The churn of a fault does not count.
	MovedAt time.Time
}

// About returns a verdict that has only its subject.
func About(subject object.Ref) Verdict { return Verdict{Subject: subject} }

// Urgency ranks answers by how much they say about why a wait is not over.
func (v Verdict) Urgency() int {
	switch {
	case v.State == Ready:
		return 0
	case v.State == Failed:
		return 6
	case v.Reason == reason.Unreachable:
		return 5
	case v.Reason.Fault():
		return 4
	case v.Reason != reason.Progressing && v.Reason != reason.NotServing: // which mostly follows from another's trouble
		return 3
	case v.Reason != reason.Progressing:
		return 2
	}
	return 1
}

// Wait returns v as not ready yet.
func (v Verdict) Wait(code reason.Code, format string, args ...any) Verdict {
	v.Says, v.Clues.Conclusive = Statement{What: fmt.Sprintf(format, args...)}, false
	return v.As(Waiting, code)
}

// Progress returns v as on its way up.
func (v Verdict) Progress(format string, args ...any) Verdict {
	v.Hints.Starting = true
	return v.Wait(reason.Progressing, format, args...)
}

// Fail returns v as failed.
func (v Verdict) Fail(code reason.Code, format string, args ...any) Verdict {
	return v.Wait(code, format, args...).As(Failed, code)
}

// Pass returns v as ready.
func (v Verdict) Pass(format string, args ...any) Verdict {
	v.Clues.Findings, v.Hints.Holdable = nil, false
	return v.Wait("", format, args...).As(Ready, "")
}

// As returns v in another state, with the same statement.
func (v Verdict) As(state State, code reason.Code) Verdict {
	v.State, v.Reason, v.Says.Provisional = state, code, false
	v.Hints.Starting = v.Hints.Starting && state == Waiting
	return v
}

// Conclude returns v as one whose message has the whole cause.
func (v Verdict) Conclude() Verdict {
	v.Clues.Conclusive = true
	return v
}

// Warn returns v with a warning about its subject.
func (v Verdict) Warn(format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
	return v
}

// Recheck returns v due for another look no later than at.
func (v Verdict) Recheck(at time.Time) Verdict {
	if !at.IsZero() && (v.Hints.RecheckAt.IsZero() || at.Before(v.Hints.RecheckAt)) {
		v.Hints.RecheckAt = at
	}
	return v
}

// Unread returns v for a look that lacks the answer to a query. One that is denied is an error.
func (v Verdict) Unread(seen object.ReadResult) Verdict {
	if seen.State == object.Denied {
		v.Err = reason.Forbidden.Errorf("%s: %w", v.Subject, seen.Err)
	}
	return v.Wait(reason.Progressing, "has not been read yet")
}
