package ansible

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// Module is a module: its documentation, its options and its work.
type Module struct {
	Name, Summary string
	Description   []string
	Options       []Option
	Examples      string
	Returns       []Return
	// Run returns a value that encodes as a JSON object. An error becomes a failed result.
	Run func(context.Context, Call) (any, error)
}

// Return documents a key of the result.
type Return struct {
	Name, Type, When, Doc string
	Contains              []Return
}

// Call is one run of a module.
type Call struct {
	Values          Values
	CheckMode, Diff bool
	// NoLog is set if the task's output is hidden. Ansible would still print warnings, and sometimes msg.
	NoLog bool
	// Command is set when the module is run from a shell, where kubectl's habits hold.
	Command bool
	// Follow, if set, is shown the result after each change, and no verdict ends the run.
	Follow func(result any)
	// Secrets must be scrubbed from all text that the module returns.
	Secrets *redact.Secrets
	// Progress shows a line to the user while the module runs. It is nil if nobody is looking.
	Progress func(line string)
	// Remote is set if the user is on another host, or is not the one that the module runs as.
	Remote bool
	// Tentative is set if the playbook may overrule a failure.
	Tentative bool
	// Started is when the timeout began. If it is zero, Execute sets it.
	Started time.Time

	watchdog *watchdog
	memo     memo
}

// Answer has the keys that every result begins with.
type Answer struct {
	Changed  bool        `json:"changed"`
	Failed   bool        `json:"failed"`
	Msg      string      `json:"msg"`
	State    string      `json:"state"`
	Reason   reason.Code `json:"reason"`
	TimedOut bool        `json:"timed_out"`
	Elapsed  float64     `json:"elapsed"`
	// Report lays out for a person why the answer is not "ready".
	Report   []string `json:"report"`
	Commands Commands `json:"commands"`
}

// Commands are lines for a shell. Next shows more of the trouble, and Undo goes back to what worked.
type Commands struct {
	Next []string `json:"next"`
	Undo []string `json:"undo"`
}

// SetReport gives the answer its report and commands. A failure without a report gets its message as one.
func (a *Answer) SetReport(lines []string, commands Commands) {
	if len(lines) == 0 && a.Failed {
		lines = []string{fmt.Sprintf("failed (%s): %s", a.Reason, phrase.OneLine(a.Msg))}
	}
	// A playbook can loop over an empty list, and not over null.
	list := func(items []string) []string { return append([]string{}, items...) }
	a.Report, a.Commands = list(lines), Commands{list(commands.Next), list(commands.Undo)}
}

// IsFailure reports whether the task fails.
func (a Answer) IsFailure() bool { return a.Failed }

// Failure is the result of a run that gave no answer.
type Failure struct {
	Answer
	Targets []any `json:"targets"`
}

// Timeout is an error that was retried for as long as the task allowed.
type Timeout struct {
	After time.Duration
	Err   error
}

func (t Timeout) Error() string { return t.Err.Error() }
func (t Timeout) Unwrap() error { return t.Err }

// NotYet is an error that a real run would outlast, and so does not fail a task in check mode.
type NotYet struct{ Err error }

func (n NotYet) Error() string { return n.Err.Error() }
func (n NotYet) Unwrap() error { return n.Err }

// Fail turns an error into a result.
func Fail(err error, secrets *redact.Secrets) Failure {
	code, _ := reason.Of(err)
	answer := Answer{Failed: true, Msg: phrase.Head(secrets.Scrub(err.Error()), 2000), State: "failed", Reason: code}
	if timeout, is := errors.AsType[Timeout](err); is {
		answer.State, answer.TimedOut, answer.Elapsed = "progressing", true, timeout.After.Seconds()
	}
	if _, is := errors.AsType[NotYet](err); is {
		answer.State, answer.Failed = "progressing", false
	}
	answer.SetReport(nil, Commands{})
	return Failure{answer, []any{}}
}

// How long a module has to answer once its context has ended.
const answerGrace = 3 * time.Second

// Execute parses the arguments and runs the module. It returns a result whatever happens:
// an error, a panic, a step that outlasts the timeout, or a module that ignores the end of ctx.
func (m Module) Execute(ctx context.Context, arguments map[string]any, call Call) any {
	result := m.execute(ctx, arguments, call)
	if call.NoLog {
		return hidden{result}
	}
	return result
}

func (m Module) execute(ctx context.Context, arguments map[string]any, call Call) any {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if call.Started.IsZero() {
		call.Started = time.Now()
	}
	expired := make(chan error, 1)
	call.watchdog = newWatchdog(m.Options, arguments, call, expired)
	call.memo = memo{}
	defer call.watchdog.watch(nil)
	call.Begin(Reading("the options"))
	answer := make(chan any, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				answer <- Fail(fmt.Errorf("settled.k8s has a bug; please report it: panic: %v", cause), call.Secrets)
			}
		}()
		var result any
		var err error
		call.Values, err = Parse(m.Options, arguments, call.Secrets)
		if err == nil {
			result, err = m.Run(ctx, call)
		}
		if err != nil {
			result = Fail(err, call.Secrets)
		}
		answer <- result
	}()
	select {
	case result := <-answer:
		return result
	case err := <-expired:
		return Fail(err, call.Secrets)
	case <-ctx.Done():
	}
	select {
	case result := <-answer:
		return result
	case <-time.After(answerGrace):
		return Fail(reason.Interrupted.Errorf("%w", context.Cause(ctx)), call.Secrets)
	}
}

// Print writes a result as one line of JSON, and reports whether it is a failure.
func Print(w io.Writer, result any) (failed bool) {
	data, err := json.Marshal(result)
	if err != nil {
		return Print(w, Fail(fmt.Errorf("encoding the result: %w", err), &redact.Secrets{}))
	}
	_, err = w.Write(append(data, '\n'))
	return err != nil || isFailure(result)
}

func isFailure(result any) bool {
	outcome, ok := result.(interface{ IsFailure() bool })
	return ok && outcome.IsFailure()
}
