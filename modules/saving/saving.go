// Package saving is the option artifacts_dir: it saves the evidence of any module's failure, and judges it again.
package saving

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/artifacts"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/options"
)

// The action plugin sets this variable, and has the controller write the folder that the result then holds.
const handBackVariable = "SETTLED_HAND_BACK_ARTIFACTS"

// Run is a module's work. It returns the history of the wait that its result is from, if that was recorded.
type Run func(context.Context, ansible.Call) (any, *history.History, error)

// Manifest returns the objects of an entry's definition or src, in a form that definition takes.
type Manifest func(entry, top ansible.Values) (any, error)

// Around returns the module's Run. manifest is nil for a module that takes none.
func Around(m ansible.Module, run Run, manifest Manifest) func(context.Context, ansible.Call) (any, error) {
	return func(ctx context.Context, call ansible.Call) (any, error) {
		if err := checkDir(call.Values.String("artifacts_dir")); err != nil {
			return nil, err
		}
		given := maps.Clone(call.Values) // the run counts the timeout down
		result, waited, err := run(ctx, call)
		if !options.Saves(call) {
			return result, err
		}
		if err != nil {
			result = ansible.Fail(err, call.Secrets)
		}
		// The command's exit code says that a single look has failed, where a module's result does not.
		answer, _ := result.(interface{ IsFailure() bool })
		if !answer.IsFailure() && (waited == nil || !call.Command) {
			return result, nil
		}
		call.EndSteps()
		saved := Result{Result: result}
		saved.save(call, func() (artifacts.Failure, error) {
			f := artifacts.Failure{Module: m.Name, History: waited, Secrets: call.Secrets, NoLogs: given.Int("log_lines") == 0}
			err := convert(result, &f.Result)
			if err == nil && waited != nil {
				f.Options, err = taskOptions(m.Options, given, manifest)
			}
			return f, err
		})
		return saved, nil
	}
}

// checkDir keeps a secret in the wrong option from becoming a folder's name. A path may well have a commit in it.
func checkDir(dir string) error {
	if redact.IsContent(dir) || slices.Contains(redact.Tokens(dir), dir) {
		return reason.InvalidArguments.Errorf("artifacts_dir: %w. If it is a folder, begin it with ./", redact.ErrContent)
	}
	return nil
}

// Result is a failure whose evidence has been saved, or could not be.
type Result struct {
	// Result is the module's own.
	Result any
	// Path is the folder's. Without one, Warning says why, or folder is for the controller to write.
	Path, Warning string
	folder        *artifacts.Folder
}

// save never costs the verdict, not even by a panic.
func (r *Result) save(call ansible.Call, gather func() (artifacts.Failure, error)) {
	warn := func(why any) {
		r.Warning = options.Reporter(call).Line(fmt.Sprint("the evidence was not saved: ", why))
	}
	defer func() {
		if cause := recover(); cause != nil {
			warn(fmt.Sprint("settled.k8s has a bug; please report it: panic: ", cause))
		}
	}()
	failure, err := gather()
	switch {
	case err != nil:
	case os.Getenv(handBackVariable) != "" && !call.Command:
		r.folder = new(artifacts.Build(failure))
	default:
		r.Path, err = artifacts.Build(failure).Write(call.Values.String("artifacts_dir"))
	}
	if err != nil {
		warn(err)
	}
}

// IsFailure reports whether the task fails.
func (r Result) IsFailure() bool {
	answer, is := r.Result.(interface{ IsFailure() bool })
	return is && answer.IsFailure()
}

// MarshalJSON adds to the module's result.
func (r Result) MarshalJSON() ([]byte, error) {
	var keys map[string]any
	if err := convert(r.Result, &keys); err != nil {
		return nil, err
	}
	switch warnings, _ := keys["warnings"].([]any); {
	case r.Path != "":
		keys["artifacts"] = r.Path
	case r.folder != nil:
		keys["artifacts_folder"] = r.folder
	default:
		keys["warnings"] = slices.Concat(warnings, []any{r.Warning})
	}
	return json.Marshal(keys)
}

// convert goes by way of JSON, and keeps each number as it is written.
func convert(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
