// Package verdict holds the rules that say whether an object has rolled out.
//
// A rule does no I/O and reads no clock. It looks at a Scene, may note what it saw for its next
// look, and returns a Verdict. Missing evidence means waiting.
package verdict

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// Goal is something to wait for. It is judged again whenever what it read has changed.
type Goal interface {
	// Key identifies the goal among the parts of one verdict. While the key stays, so does the goal's memory.
	Key() string
	Judge(Scene) Verdict
}

// Scene is the cluster and the wait at one moment.
type Scene struct {
	object.View
	Now time.Time
	// Calm is a clock that runs only while no target is starting up, and CalmSince is when it last
	// began to run: zero while it stands. A crashing pod may be waiting for another target.
	Calm      time.Duration
	CalmSince time.Time
	// Once is set if there will be no later look, so nothing can be asked to last.
	Once bool
}

// State is the answer in a word.
type State int

// The states.
const (
	Waiting State = iota
	Ready
	Failed
)

// Verdict is the answer for one goal.
type Verdict struct {
	Subject object.Ref
	State   State
	Reason  reason.Code
	// Msg goes on from the subject: "revision 5 is crash-looping (0 of 3 ready)".
	Msg string
	// Tally is the shortest account of a workload: "2 of 3 ready".
	Tally    string
	Revision int64 // 0 if there is none
	Replicas *Replicas
	// Unavailable is set if the controller has acted on the current spec, and too few of its pods are available.
	Unavailable bool
	// Findings has the most telling first.
	Findings []Finding
	// Related are the objects, other than the findings' pods, whose events may explain a failure.
	Related  []Involved
	Warnings []string
	// Details is what the goal's module adds to the result.
	Details any

	// MovedAt is when the object was last written, on the server's clock. The churn of a fault does not count.
	MovedAt time.Time
	// RecheckAt is set when time alone can change the answer.
	RecheckAt time.Time
	// Starting is set for a target on its way up, with no fault of its own.
	Starting bool
	// Confirm asks for a fresh read before Ready is believed: it rests on silence, or on streams that disagree.
	Confirm bool

	// Parts must be ready too. If PartsExplain is set they only help to explain this verdict.
	Parts        []Goal
	PartsExplain bool
	// Hidden is set for a verdict that says nothing beyond its parts.
	Hidden bool
	// Err ends the wait: the question cannot be answered.
	Err error
}

// Replicas counts a workload's pods, of all revisions but for Updated.
type Replicas struct {
	Desired   int32 `json:"desired"`
	Updated   int32 `json:"updated"`
	Ready     int32 `json:"ready"`
	Available int32 `json:"available"`
}

// Involved names an object that events may be about.
type Involved struct {
	Kind, Namespace, Name string
	UID                   types.UID
}

func involve(kind string, o object.Object) Involved {
	return Involved{Kind: kind, Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID()}
}

// Urgency ranks verdicts by how much they say about why a wait is not over.
func (v Verdict) Urgency() int {
	switch {
	case v.State == Ready:
		return 0
	case v.State == Failed:
		return 5
	case v.Reason == reason.Unreachable:
		return 4
	case v.Reason.Fault():
		return 3
	case v.Reason != reason.Progressing:
		return 2
	}
	return 1
}

// Wait returns v as not ready yet.
func (v Verdict) Wait(code reason.Code, format string, args ...any) Verdict {
	v.State, v.Reason, v.Msg = Waiting, code, fmt.Sprintf(format, args...)
	return v
}

// Fail returns v as failed.
func (v Verdict) Fail(code reason.Code, format string, args ...any) Verdict {
	v = v.Wait(code, format, args...)
	v.State, v.Starting = Failed, false
	return v
}

// Pass returns v as ready.
func (v Verdict) Pass(format string, args ...any) Verdict {
	v.State, v.Reason, v.Msg, v.Findings, v.Starting = Ready, "", fmt.Sprintf(format, args...), nil, false
	return v
}

// Warn returns v with a warning about its subject.
func (v Verdict) Warn(format string, args ...any) Verdict {
	v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
	return v
}

// Recheck returns v due for another look no later than at.
func (v Verdict) Recheck(at time.Time) Verdict {
	if !at.IsZero() && (v.RecheckAt.IsZero() || at.Before(v.RecheckAt)) {
		v.RecheckAt = at
	}
	return v
}

// Unread returns v for a look that lacks the answer to a query. One that is denied is an error.
func (v Verdict) Unread(seen object.Seen) Verdict {
	if seen.Sight == object.Denied {
		v.Err = reason.Forbidden.Errorf("%s: %w", v.Subject, seen.Err)
	}
	return v.rising("has not been read yet")
}

// rising returns v as on its way up.
func (v Verdict) rising(format string, args ...any) Verdict {
	v.Starting = true
	return v.Wait(reason.Progressing, format, args...)
}
