package rules_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"settled.k8s/module_utils/artifacts"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
)

// unused copies goals that have not been judged yet, so that the copies remember nothing of the wait.
func unused(goals []verdict.Goal) (copies []verdict.Goal) {
	var clone func(goal reflect.Value) reflect.Value
	clone = func(goal reflect.Value) reflect.Value {
		original := reflect.Indirect(goal)
		copied := reflect.New(original.Type())
		copied.Elem().Set(original)
		for _, field := range copied.Elem().Fields() {
			if field.Kind() == reflect.Pointer && !field.IsNil() && field.Type().Implements(reflect.TypeFor[verdict.Goal]()) {
				field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem() // it may be unexported
				field.Set(clone(field))
			}
		}
		return copied
	}
	for _, goal := range goals {
		copies = append(copies, clone(reflect.ValueOf(goal)).Interface().(verdict.Goal))
	}
	return copies
}

// judgeAgain saves a wait that has not succeeded, and replays its folder. That must give the same verdict and cause.
// It runs on the real clock, which is years from both of the wait's.
func judgeAgain(t *testing.T, a answer, options wait.Options, goals []verdict.Goal) {
	t.Helper()
	if a.outcome.History == nil {
		return
	}
	failure := artifacts.Failure{
		Options: map[string]any{}, History: a.outcome.History, Secrets: options.Secrets, NoLogs: options.LogLines == 0,
	}
	if err := json.Unmarshal(must(json.Marshal(a.Result)), &failure.Result); err != nil {
		t.Fatal(err)
	}
	saved := must(artifacts.Open(must(artifacts.Build(failure).Write(t.TempDir()))))
	if saved.History == nil {
		t.Fatal(saved.NoHistory)
	}
	reporter := report.Reporter{Secrets: &redact.Secrets{}, Once: options.Once}
	replayed := wait.Replay(t.Context(), saved.History, goals, wait.Options{LogLines: options.LogLines})
	again := reporter.Result(replayed)
	var before report.Result
	if err := json.Unmarshal(saved.Result, &before); err != nil {
		t.Fatal(err)
	}
	if a.Reason == reason.ReleaseUnreadable {
		again.Msg = before.Msg // a record that cannot be read cannot be masked, so it is not saved
	}
	if (answer{Result: again}).word() != a.word() || again.TimedOut != a.TimedOut || again.Msg != before.Msg {
		t.Errorf("saved as %s: %s\nand judged again as %s: %s", a.word(), before.Msg, (answer{Result: again}).word(), again.Msg)
	}
}
