package helmrelease

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/repair"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/textfile"
	"settled.k8s/module_utils/upgrade"
	"settled.k8s/modules/saving"
)

// UpgradeName is the name by which the role's action plugin runs UpgradeModule.
const UpgradeName = "_helm_upgrade"

// UpgradeModule returns what the role helm_upgrade runs: helm_release_state, after Helm. It is not for playbooks.
func UpgradeModule() ansible.Module {
	module := Module()
	module.Run = saving.Around(module, runUpgrade, nil) // its evidence is that of the wait, without the option helm
	module.Name = UpgradeName
	module.Options = append(module.Options, ansible.Option{Name: "helm", Type: ansible.Dict, Options: helmOptions()})
	return module
}

// helmOptions are those of kubernetes.core.helm, whose module_defaults reach the role. Secret lets content through.
func helmOptions() []ansible.Option {
	all := []ansible.Option{
		{Name: "chart_ref", Type: ansible.String, Required: true, FreeText: true},
		{Name: "chart_repo_url", Type: ansible.String, FreeText: true},
		{Name: "chart_version", Type: ansible.String},
		{Name: "binary_path", Type: ansible.Path},
		{Name: "post_renderer", Type: ansible.Path},
		{Name: "release_values", Type: ansible.Dict, Secret: true},
		{Name: "values_files", Type: ansible.List, Elements: ansible.Path},
		{Name: "set_values", Type: ansible.List, Elements: ansible.Dict, Secret: true},
		{Name: "server_side", Type: ansible.String, Choices: []string{"auto", "true", "false"}},
		{Name: "history_max", Type: ansible.Int},
		{Name: "timeout", Type: ansible.Duration},
		{Name: "wait_timeout", Type: ansible.Duration},
	}
	for _, name := range []string{
		"atomic", "create_namespace", "dependency_update", "disable_hook", "force", "force_conflicts",
		"insecure_skip_tls_verify", "no_log", "plain_http", "reset_then_reuse_values", "reset_values", "reuse_values",
		"skip_crds", "skip_schema_validation", "take_ownership", "update_repo_cache", "wait",
	} {
		all = append(all, ansible.Option{Name: name, Type: ansible.Bool})
	}
	return all
}

// upgradeResult is the role's result.
type upgradeResult struct {
	Result
	// Helm is left out unless it was asked for, since a chart's notes may show the values.
	Helm *helmRun `json:"helm,omitempty"`
}

type helmRun struct {
	Command []string `json:"command"`
	Stdout  string   `json:"stdout"`
}

func runUpgrade(ctx context.Context, call ansible.Call) (any, *history.History, error) {
	if call.Values.Has("releases") || call.Values.String("source") != "helm" {
		return nil, nil, reason.InvalidArguments.Errorf("releases and source: helmchart do not go with the role helm_upgrade")
	}
	task := upgrade.Task{Settings: readSettings(call.Values.Dict("helm"))}
	shown := !call.Values.Dict("helm").Bool("no_log")
	task.WithDiff = call.Diff && shown
	task.Env, task.Kubeconfig = helmConnection(call.Values)
	result, waited, err := runAround(ctx, call, func(waits *repair.Task) (outcome.Outcome, error) {
		if err := call.BeginWrites(); err != nil {
			return outcome.Outcome{}, err
		}
		return task.Run(ctx, waits)
	})
	if err != nil {
		return nil, nil, err
	}
	result.Changed, result.Failed = result.Changed || task.Changed, result.Failed || task.Blocked
	if task.Changed && call.CheckMode {
		result.Failed, result.State, result.Reason = false, "progressing", reason.Progressing
		why := phrase.OneLine(call.Secrets.Scrub(task.Why))
		result.Msg = fmt.Sprintf("Helm would make a revision of %s, because %s.", call.Values.String("name"), why)
		result.SetReport(nil, ansible.Commands{})
	}
	if task.Before != task.After {
		result.Diff = append(result.Diff, diff{"manifest", "manifest", task.Before, task.After})
	}
	if task.Command == nil || !shown {
		return upgradeResult{Result: result}, waited, nil
	}
	return upgradeResult{result, &helmRun{task.Command, task.Stdout}}, waited, nil
}

func readSettings(v ansible.Values) upgrade.Settings {
	s := upgrade.Settings{
		Binary: v.String("binary_path"), Chart: textfile.ExpandPath(v.String("chart_ref")),
		Version: v.String("chart_version"), Repository: v.String("chart_repo_url"),
		UpdateRepositories: v.Bool("update_repo_cache"), UpdateDependencies: v.Bool("dependency_update"),
		InsecureTLS: v.Bool("insecure_skip_tls_verify"), PlainHTTP: v.Bool("plain_http"),
		ValuesFiles: v.Strings("values_files"), ResetValues: v.Bool("reset_values"),
		ReuseValues: v.Bool("reuse_values"), ResetThenReuseValues: v.Bool("reset_then_reuse_values"),
		PostRenderer: v.String("post_renderer"), ServerSide: v.String("server_side"), Conflicts: v.Bool("force_conflicts"),
		CreateNamespace: v.Bool("create_namespace"), SkipCRDs: v.Bool("skip_crds"), NoHooks: v.Bool("disable_hook"),
		SkipSchema: v.Bool("skip_schema_validation"), TakeOwnership: v.Bool("take_ownership"),
		Force: v.Bool("force"), Wait: v.Bool("wait"), Atomic: v.Bool("atomic"),
		HookTimeout: cmp.Or(v.Duration("timeout"), v.Duration("wait_timeout")),
	}
	if !v.Has("reset_values") { // Helm would ignore a request to reuse
		s.ResetValues = !s.ReuseValues && !s.ResetThenReuseValues
	}
	if v.Has("history_max") {
		s.HistoryMax = new(v.Int("history_max"))
	}
	// Helm reads each number of a file as a float. They came from JSON, and so can go through it.
	text, _ := json.Marshal(v.Dict("release_values"))
	_ = json.Unmarshal(text, &s.Values)
	for _, item := range v.List("set_values") {
		entry, _ := item.(ansible.Values)
		s.Set = append(s.Set, upgrade.SetValue{Value: entry.String("value"), Type: entry.String("value_type")})
	}
	return s
}

// helmConnection returns the variables that send Helm where the options send the module, and a kubeconfig's content.
func helmConnection(v ansible.Values) (env []string, kubeconfig []byte) {
	for option, variable := range map[string]string{
		"context": "HELM_KUBECONTEXT", "host": "HELM_KUBEAPISERVER", "api_key": "HELM_KUBETOKEN",
		"ca_cert": "HELM_KUBECAFILE",
	} {
		if v.Has(option) {
			env = append(env, variable+"="+v.String(option))
		}
	}
	if v.Has("validate_certs") {
		env = append(env, fmt.Sprint("HELM_KUBEINSECURE_SKIP_TLS_VERIFY=", !v.Bool("validate_certs")))
	}
	switch given := v["kubeconfig"].(type) {
	case map[string]any:
		kubeconfig, _ = json.Marshal(given) // it came from JSON
	case string:
		if text := strings.TrimSpace(given); strings.HasPrefix(text, "{") || strings.Contains(text, "\n") {
			return env, []byte(given)
		}
		var paths []string
		for _, path := range filepath.SplitList(given) {
			paths = append(paths, textfile.ExpandPath(path))
		}
		env = append(env, "KUBECONFIG="+strings.Join(paths, string(os.PathListSeparator)))
	}
	return env, kubeconfig
}
