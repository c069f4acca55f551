package options

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/text/textfile"
)

// Progress returns what shows a line of progress, or nil if none is to be shown.
func Progress(call ansible.Call) func(string) {
	if !call.Values.Bool("progress") || call.NoLog {
		return nil
	}
	return call.Progress
}

// WithHeartbeat returns the call with a progress that is never silent for long, until stop is called.
func WithHeartbeat(call ansible.Call) (_ ansible.Call, stop func()) {
	if Progress(call) == nil {
		return call, func() {}
	}
	call.Progress, stop = report.WithHeartbeat(call.Progress, call.Values.Duration("timeout"))
	return call, stop
}

// Reporter returns the writer of the call's results.
func Reporter(call ansible.Call) report.Reporter {
	reporter := report.Reporter{
		Secrets: call.Secrets, NoWarnings: call.NoLog, Tentative: call.Tentative, DryRun: isDryRun(call),
	}
	reporter.Once = reporter.DryRun || (!call.Values.Bool("wait") && call.Follow == nil)
	reporter.Kubectl = kubectl(call.Values)
	reporter.Kubectl.Remote = call.Remote
	return reporter
}

// kubectl says how a person at a shell gets to the task's cluster.
func kubectl(v ansible.Values) report.Kubectl {
	path, isPath := v["kubeconfig"].(string)
	path = strings.TrimSpace(cmp.Or(path, os.Getenv("KUBECONFIG")))
	k := report.Kubectl{Context: v.String("context")}
	if (isPath || !v.Has("kubeconfig")) && !strings.ContainsAny(path, "{\n"+string(os.PathListSeparator)) {
		k.Kubeconfig = fromAnywhere(path)
	} else {
		k.Elsewhere = true
	}
	isSet := func(variable string) bool { return os.Getenv(variable) != "" }
	k.Elsewhere = k.Elsewhere || v.Has("host") || v.Has("cluster") ||
		slices.ContainsFunc([]string{"HELM_KUBECONTEXT", "HELM_KUBEAPISERVER", "KUBERNETES_SERVICE_HOST"}, isSet)
	return k
}

// fromAnywhere returns a path that needs neither the task's variables nor its folder, which is the playbook's.
func fromAnywhere(path string) string {
	path = textfile.ExpandPath(path)
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return path
	}
	return absolute
}
