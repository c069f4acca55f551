// Package outcome is what a wait has found: a result for each goal, with the logs and events that explain it.
package outcome

import (
	"cmp"
	"slices"
	"time"

	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Outcome is the answer for all the goals.
type Outcome struct {
	State    verdict.State
	TimedOut bool
	// Err is set if the question could not be answered. Results then holds what was last seen.
	Err     error
	Elapsed time.Duration
	// Deadline is when the wait times out.
	Deadline time.Time
	Results  []*Result
	Warnings []string
	// Refusals are those of the warnings that say what could not be read for lack of a right.
	Refusals []string
	// JobLogs is nil unless they were asked for.
	JobLogs []JobLog
	// History is set if it was asked for, and the answer is not Ready.
	History *history.History
}

// Result is the answer for one goal.
type Result struct {
	verdict.Verdict
	// Logs and Events explain it.
	Logs   Logs
	Events []Event
	// Response is the body of Clues.Response, if it may be shown.
	Response string
	Config   Config
	// Elapsed is how long the goal took to be ready or to fail, or the whole wait if it did neither.
	Elapsed time.Duration
	// Below are the results of the verdict's parts.
	Below []*Result
	// Whole is the result that this one is a part of, or nil.
	Whole *Result
	// Explains is set for a result that does not count towards the outcome.
	Explains bool
	// Held is set while the grace of its fault waits for other goals to start.
	Held bool
}

// Config is what has become of the ConfigMaps and Secrets that a workload reads.
type Config struct {
	// Stale are those of the task whose data has changed since Pods read it.
	Stale []object.Ref
	Pods  []string
	// ByDeletion is set if a restart of the workload would not replace those pods.
	ByDeletion bool
	// Changed are those whose data the failing pods have, and the pods before them had not.
	Changed []object.Ref
}

// Flatten lists results and all below them, wholes before their parts.
func Flatten(results []*Result) []*Result {
	var all []*Result
	for _, r := range results {
		all = append(append(all, r), Flatten(r.Below)...)
	}
	return all
}

// HasCause reports whether more is known of r than how far it has come.
func (r *Result) HasCause() bool {
	findings := r.Clues.Findings
	return r.Clues.Event.String() != "" || (len(findings) > 0 && findings[0].EffectiveCertainty() != verdict.Vague)
}

// Worst returns the result, r or one of its parts, that most keeps r from being ready. If none does, it is r.
func Worst(r *Result) *Result {
	if len(r.Below) > 0 {
		if blamed := Culprits(Flatten([]*Result{r})); len(blamed) > 0 {
			return blamed[0]
		}
	}
	return r
}

// Culprits returns the results that keep the wait from succeeding, the most urgent first.
func Culprits(all []*Result) []*Result {
	all = slices.DeleteFunc(slices.Clone(all), func(r *Result) bool { return r.Explains || r.State == verdict.Ready })
	// Of those that are merely progressing, one with a cause says most.
	rank := func(r *Result) int {
		if r.Reason == reason.Progressing && r.HasCause() {
			return 2*r.Urgency() + 1
		}
		return 2 * r.Urgency()
	}
	slices.SortStableFunc(all, func(a, b *Result) int { return cmp.Compare(rank(b), rank(a)) })
	return all
}

// Log is what a container has said.
type Log struct {
	// Recent is the end of its log, and Tail the part of that which the user has asked for.
	Recent, Tail string
	// TerminationMessage is its termination message.
	TerminationMessage string
}

// JobLog is the log of one container of a Job or a hook.
type JobLog struct {
	Of        object.Ref
	Container verdict.ContainerID
	Log
}

// Logs has those of a verdict's findings.
type Logs map[verdict.ContainerID]Log

// Of returns the log that explains a finding, which is empty if none was read.
func (logs Logs) Of(f verdict.Finding) Log { return logs[f.ContainerID()] }

// Event is a Kubernetes event.
type Event struct {
	Object   string    `json:"object"`
	Type     string    `json:"type"`
	Reason   string    `json:"reason"`
	Msg      string    `json:"msg"`
	Count    int32     `json:"count"`
	LastSeen time.Time `json:"last_seen"`
}
