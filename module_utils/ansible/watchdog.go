package ansible

import (
	"errors"
	"slices"
	"sync"
	"time"

	"settled.k8s/module_utils/model/reason"
)

// Step is a part of a run that cannot be interrupted, as parsing cannot, nor the opening of a FIFO.
type Step struct {
	// Doing completes "Timed out while".
	Doing  string
	Reason reason.Code
	// Overtime is how long past the timeout the step may last.
	Overtime time.Duration
}

// InputOvertime lets a task read its input even with a timeout of 0.
const InputOvertime = 3 * time.Second

// Reading is the step that reads some input.
func Reading(what string) Step {
	return Step{"reading " + what, reason.InvalidArguments, InputOvertime}
}

// watchdog answers for a run whose step has outlasted the timeout. A nil one does nothing.
type watchdog struct {
	started time.Time
	timeout time.Duration
	// expired gets one error at most.
	expired chan error

	mu    sync.Mutex
	timer *time.Timer
	fired bool
}

// newWatchdog returns nil for a run that has no timeout. It reads only that option, as the others may take long.
func newWatchdog(options []Option, arguments map[string]any, call Call, expired chan error) *watchdog {
	at := slices.IndexFunc(options, func(option Option) bool { return option.Name == "timeout" })
	if at < 0 || call.Follow != nil {
		return nil
	}
	value, _ := parser{secrets: call.Secrets}.value(options[at], arguments, "") // Parse will report it
	timeout, _ := value.(time.Duration)
	return &watchdog{started: call.Started, timeout: timeout, expired: expired}
}

// watch replaces the step, with none if step is nil. It reports false if that comes too late.
func (w *watchdog) watch(step *Step) bool {
	if w == nil {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fired = w.fired || (w.timer != nil && !w.timer.Stop())
	w.timer = nil
	if step != nil && !w.fired {
		w.timer = time.AfterFunc(time.Until(w.started.Add(w.timeout+step.Overtime)), func() {
			after := time.Since(w.started).Round(time.Millisecond)
			w.expired <- Timeout{after, step.Reason.Errorf(
				"Timed out after %s, while %s", after.Truncate(time.Second), step.Doing,
			)}
		})
	}
	return !w.fired
}

// Begin says what the run does from now on. If that outlasts the timeout, the task fails without waiting for it.
func (c Call) Begin(step Step) { c.watchdog.watch(&step) }

// EndSteps says that the rest of the run keeps its own time.
func (c Call) EndSteps() { c.watchdog.watch(nil) }

// BeginWrites ends the last step, so that nothing but the run's context will cut it off.
// If it fails, the task has been answered for already, and must not write.
func (c Call) BeginWrites() error {
	if !c.watchdog.watch(nil) {
		return errors.New("the task has timed out")
	}
	return nil
}
