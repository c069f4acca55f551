package saving

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/artifacts"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/modules/options"
)

// Judge is a module, as far as its failures are judged again.
type Judge struct {
	ansible.Module
	// Goals returns those that the call asks for. namespace is that of the targets which name none.
	Goals func(call ansible.Call, namespace string) ([]verdict.Goal, error)
}

// Explained is what a folder says.
type Explained struct {
	// Result is the answer. keys has all of it, with the keys of any module and any release.
	report.Result
	keys map[string]any

	SavedAt time.Time
	// Again is the verdict of this release's rules on the folder's history, or nil.
	Again        *ansible.Answer
	Explanations []report.Explanation
}

// Explain judges a folder's history again, with changed laid over the options of its task.
//
// Without a change, the answer is the one that was saved. That had more to go on than a history has: the values
// that have since been masked, and what a repair did. A verdict that now differs is a warning.
func Explain(
	ctx context.Context, path string, changed map[string]any, call ansible.Call, judges ...Judge,
) (Explained, error) {
	saved, err := artifacts.Open(path)
	if err != nil {
		return Explained{}, reason.InvalidArguments.Errorf("%s: %w", path, err)
	}
	e := Explained{SavedAt: saved.SavedAt}
	err = cmp.Or(json.Unmarshal(saved.Result, &e.Result), convert(json.RawMessage(saved.Result), &e.keys))
	if err == nil && e.State == "" {
		err = errors.New("it has no state")
	}
	if err != nil {
		return e, reason.InvalidArguments.Errorf("%s: result.json is not a task's result: %w", path, err)
	}
	again, err := e.judgeAgain(ctx, saved, changed, call, judges)
	switch {
	case err != nil && len(changed) > 0:
		return e, reason.InvalidArguments.Errorf("%s cannot be judged with other options: %w", path, err)
	case err != nil:
		e.warn(call, "this is the answer as it was saved. It cannot be judged again: %s", err)
	case len(changed) > 0:
		e.Result, e.keys = again, nil
		return e, convert(again, &e.keys)
	case again.State != e.State || again.Reason != e.Reason:
		const message = "this is the answer as it was saved. Judged again, on masked objects and by this release's rules, " +
			"it is %s: %s"
		e.warn(call, message, again.State, again.Msg)
	}
	return e, nil
}

func (e *Explained) warn(call ansible.Call, format string, args ...any) {
	e.Warnings = append(e.Warnings, report.Reporter{Secrets: call.Secrets}.Line(fmt.Sprintf(format, args...)))
}

func (e *Explained) judgeAgain(
	ctx context.Context, saved *artifacts.Saved, changed map[string]any, call ansible.Call, judges []Judge,
) (again report.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the history is damaged, or settled.k8s has a bug: panic: %v", cause)
		}
	}()
	if saved.History == nil {
		return again, saved.NoHistory
	}
	for _, judge := range judges {
		if judge.Name != saved.Module {
			continue
		}
		if err := namesNoFile(saved.Options); err != nil {
			return again, err
		}
		arguments := map[string]any{}
		maps.Copy(arguments, saved.Options)
		maps.Copy(arguments, changed)
		if call.Values, err = ansible.Parse(judge.Options, arguments, call.Secrets); err != nil {
			return again, err
		}
		goals, err := judge.Goals(call, saved.History.Namespace)
		if err != nil {
			return again, err
		}
		reporter := options.Reporter(call)
		how := wait.Options{LogLines: call.Values.Int("log_lines"), Secrets: call.Secrets}
		replayed := wait.Replay(ctx, saved.History, goals, how)
		again = reporter.Result(replayed)
		e.Again, e.Explanations = &again.Answer, reporter.Explain(replayed.Results)
		return again, nil
	}
	return again, fmt.Errorf("this release has no module %.60q", saved.Module)
}

// namesNoFile keeps a folder from having a file of this machine read. A task is saved with its files' content.
func namesNoFile(arguments map[string]any) error {
	entries := []any{arguments}
	for _, name := range []string{"targets", "releases"} {
		list, isList := arguments[name].([]any)
		if entries = append(entries, list...); !isList && arguments[name] != nil {
			return fmt.Errorf("task.json: %s is not a list", name)
		}
	}
	for _, each := range entries {
		entry, _ := each.(map[string]any)
		if _, isPath := entry["rules"].(string); isPath || entry["src"] != nil {
			return errors.New("task.json has src or rules as a file's name")
		}
	}
	return nil
}

// MarshalJSON adds to the answer.
func (e Explained) MarshalJSON() ([]byte, error) {
	keys := maps.Clone(e.keys)
	keys["saved_at"], keys["judged_again"] = e.SavedAt, nil
	keys["explanations"] = append([]report.Explanation{}, e.Explanations...)
	if e.Again != nil {
		keys["judged_again"] = map[string]any{"state": e.Again.State, "reason": e.Again.Reason, "msg": e.Again.Msg}
	}
	if len(e.Warnings) > 0 {
		keys["warnings"] = e.Warnings
	}
	return json.Marshal(keys)
}
