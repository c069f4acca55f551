package options

import (
	"os"
	"sync"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/textfile"
)

var artifactsOption = ansible.Option{
	Name: "artifacts_dir", Type: ansible.Path, Env: []string{"SETTLED_ARTIFACTS_DIR"},
	Doc: "On failure, save the report, objects, events and logs, masked, in a new folder here, on the controller. " +
		"`settled explain -f` replays it. A relative path starts at the playbook. Never under `no_log`. " +
		"Under `async`, or from a bare `library/`, it is on the host that runs the task.",
}

// Saves reports whether a failure's evidence is to be saved.
func Saves(call ansible.Call) bool {
	return call.Values.Has("artifacts_dir") && !call.NoLog && call.Follow == nil
}

// piped has what each pipe has held, since none can be read twice.
var piped sync.Map

// ReadInput reads a file that an option names, or standard input for "-". It gives the same when it is asked again,
// as it is for the evidence.
func ReadInput(path string, limit int) ([]byte, error) {
	if known, isKnown := piped.Load(path); isKnown {
		data, _ := known.([]byte)
		return data, nil
	}
	data, err := textfile.ReadInput(path, limit)
	if info, statErr := os.Stat(path); err == nil && (path == "-" || statErr != nil || !info.Mode().IsRegular()) {
		piped.Store(path, data)
	}
	return data, err
}
