package ansible

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"time"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/text/textfile"
)

// MaxArgsBytes is the largest arguments file.
const MaxArgsBytes = 32 << 20

// The timeout is in the file, so it cannot bound the reading of it.
const argsPatience = 30 * time.Second

// What the action plugin adds to the arguments.
const remoteArgument, tentativeArgument = "_ansible_settled_remote", "_ansible_settled_tentative"

// Invocation is the content of an arguments file.
type Invocation struct {
	Arguments              map[string]any
	Module                 string // without its collection
	CheckMode, Diff, NoLog bool
	// Remote is set if the module runs on another host than the playbook, or as another user.
	Remote bool
	// Tentative is set if the playbook may overrule a failure, with failed_when or another try.
	Tentative bool
	// Started is when the reading of the file began.
	Started time.Time
}

// ReadInvocation reads the arguments file at path, or standard input for "-".
// A pipe that never ends does not outlast ctx, or argsPatience.
func ReadInvocation(ctx context.Context, path string) (invocation Invocation, err error) {
	started, done := time.Now(), make(chan func(), 1)
	go func() {
		read, readErr := readInvocation(path)
		done <- func() { invocation, err = read, readErr }
	}()
	select {
	case set := <-done:
		set()
		invocation.Started = started
		return invocation, err
	case <-time.After(argsPatience):
		return Invocation{}, reason.InvalidArguments.Errorf("arguments file: it has not ended after %s", argsPatience)
	case <-ctx.Done():
		return Invocation{}, reason.Interrupted.Errorf("%w", context.Cause(ctx))
	}
}

func readInvocation(path string) (Invocation, error) {
	data, err := textfile.ReadInput(path, MaxArgsBytes)
	var invocation Invocation
	if err == nil {
		invocation, err = ParseInvocation(data)
	}
	if errors.Is(err, redact.ErrContent) {
		err = fmt.Errorf("%w. Give - to read the arguments from standard input", err)
	}
	if err != nil {
		return invocation, reason.InvalidArguments.Errorf("arguments file: %w", err)
	}
	return invocation, nil
}

// ParseInvocation parses the text of an arguments file.
func ParseInvocation(data []byte) (Invocation, error) {
	if err := jsonlimit.Check(data); err != nil {
		return Invocation{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // 1.10 must not become the version 1.1
	var document any
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return Invocation{}, errors.New("it is empty")
	} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Invocation{}, fmt.Errorf("not JSON, on line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if err != nil {
		return Invocation{}, fmt.Errorf("not JSON: %w", err)
	}
	arguments, isObject := document.(map[string]any)
	if _, err := decoder.Token(); !isObject || !errors.Is(err, io.EOF) {
		return Invocation{}, errors.New("it must hold one JSON object")
	}
	if wrapped, ok := arguments["ANSIBLE_MODULE_ARGS"].(map[string]any); ok {
		arguments = wrapped
	}
	flag := func(name string) bool {
		word, _ := Scalar(arguments[name])
		value, _ := coerceWord(Option{Type: Bool}, word)
		return value == true
	}
	module, _ := arguments["_ansible_module_name"].(string)
	invocation := Invocation{
		Arguments: arguments, Module: module[strings.LastIndex(module, ".")+1:],
		CheckMode: flag("_ansible_check_mode"), Diff: flag("_ansible_diff"), NoLog: flag("_ansible_no_log"),
		Tentative: flag(tentativeArgument),
	}
	// The action plugin knows. From a bare library/, ssh and become leave their traces.
	invocation.Remote = os.Getenv("SSH_CONNECTION") != "" || strings.Contains(os.Getenv("SUDO_COMMAND"), "BECOME-SUCCESS")
	if _, told := arguments[remoteArgument]; told {
		invocation.Remote = flag(remoteArgument)
	}
	maps.DeleteFunc(arguments, func(name string, _ any) bool { return strings.HasPrefix(name, "_ansible_") })
	return invocation, nil
}
