// Package reason holds the words that a result gives for a rollout that is not ready.
// They are API: playbooks branch on them, so none is ever renamed or removed.
package reason

import (
	"errors"
	"fmt"
)

// Code is one reason. docs/reasons.md explains each.
type Code string

// Reasons that fail a wait at once.
const (
	InvalidImage             Code = "InvalidImage"
	Cancelled                Code = "Cancelled"
	HookFailed               Code = "HookFailed"
	DeployerFailed           Code = "DeployerFailed"
	ProgressDeadlineExceeded Code = "ProgressDeadlineExceeded"
	JobFailed                Code = "JobFailed"
	PodFailed                Code = "PodFailed"
	Paused                   Code = "Paused"
	RolledBack               Code = "RolledBack"
	Superseded               Code = "Superseded"
	Deleted                  Code = "Deleted"
	Stalled                  Code = "Stalled"
	OperationFailed          Code = "OperationFailed" // after the grace, if only a convention says so
	ConditionFailed          Code = "ConditionFailed"
	ReleaseFailed            Code = "ReleaseFailed"
	ReleaseStuck             Code = "ReleaseStuck"
	ReleaseUnreadable        Code = "ReleaseUnreadable"
)

// Reasons that can heal, and fail a wait only once they outlast its grace.
const (
	ImagePullFailed  Code = "ImagePullFailed"
	CrashLoop        Code = "CrashLoop"
	ContainerConfig  Code = "ContainerConfig"
	CreateRejected   Code = "CreateRejected"
	BlockedByOldPod  Code = "BlockedByOldPod"
	AwaitingApproval Code = "AwaitingApproval"
	Unverifiable     Code = "Unverifiable"
	NotServing       Code = "NotServing"
)

// Reasons that end a wait only by its timeout.
const (
	Unschedulable   Code = "Unschedulable"
	VolumePending   Code = "VolumePending"
	NotReady        Code = "NotReady"
	AwaitingTrigger Code = "AwaitingTrigger"
	NotFound        Code = "NotFound"
	UnknownKind     Code = "UnknownKind"
	VersionMismatch Code = "VersionMismatch"
	ConditionNotMet Code = "ConditionNotMet"
	Progressing     Code = "Progressing"
	Degraded        Code = "Degraded"
	StillExists     Code = "StillExists"
	Terminating     Code = "Terminating"
	Unreachable     Code = "Unreachable"
)

// Reasons for which the question could not be answered at all.
const (
	InvalidArguments Code = "InvalidArguments"
	Unauthorized     Code = "Unauthorized"
	Forbidden        Code = "Forbidden"
	Interrupted      Code = "Interrupted"
	Internal         Code = "Internal"
)

// AfterGrace reports whether c may pass by itself, and fails a wait if it does not.
func (c Code) AfterGrace() bool {
	return (c.Fault() && c != InvalidImage) || c == AwaitingApproval || c == Unverifiable ||
		c == OperationFailed || c == NotServing
}

// Fault reports whether c is something wrong with a pod, as opposed to a pod on its way.
func (c Code) Fault() bool {
	switch c {
	case InvalidImage, ImagePullFailed, CrashLoop, ContainerConfig, CreateRejected, BlockedByOldPod:
		return true
	}
	return false
}

// Error is an error that knows its reason. Retrying does not mend it.
type Error struct {
	Code Code
	err  error
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// Errorf formats an error with the reason c.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{Code: c, err: fmt.Errorf(format, args...)}
}

// Of returns the reason of err, and false with Internal if it has none.
func Of(err error) (Code, bool) {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code, true
	}
	return Internal, false
}
