package options

import (
	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/wait"
)

// Waiting returns the options that hold for a whole task.
func Waiting(timeout any) []ansible.Option {
	return []ansible.Option{
		{
			Name: "wait", Type: ansible.Bool, Default: true,
			Doc: "If false, look once and report. The verdict then does not fail the task. Check mode does the same.",
		},
		{
			Name: "timeout", Aliases: []string{"wait_timeout"}, Type: ansible.Duration, Default: timeout,
			Doc: "How long the whole task may wait.",
		},
		{
			Name: "wait_for_cluster", Type: ansible.Bool, Default: false,
			Doc: "For a cluster that is being installed: wait for the kubeconfig to appear, and for the server to accept " +
				"its credentials. Otherwise both are errors at once.",
		},
		{
			Name: "log_lines", Type: ansible.Int, Default: 20,
			Doc: "How many lines of each failing container's log to return. 0 reads and quotes no logs.",
		},
		{
			Name: "progress", Type: ansible.Bool, Default: true, Env: []string{"SETTLED_PROGRESS"},
			Doc: "Show progress on the console, and a short report on failure. Never under `no_log` or `async`, or from " +
				"a bare `library/`. The result has `report` in any case.",
		},
		artifactsOption,
	}
}

// Wait reads the options of Waiting. result describes an outcome for a caller that follows.
func Wait(call ansible.Call, reporter report.Reporter, result func(outcome.Outcome) any) wait.Options {
	v := call.Values
	options := wait.Options{
		Timeout: v.Duration("timeout"), Once: reporter.Once, LogLines: v.Int("log_lines"), Secrets: call.Secrets,
	}
	options.Record = Saves(call) && (!options.Once || call.Command) // a module's single look does not fail by its verdict
	options.JobLogs = wantsLogs(v)
	// All that follows has a limit of its own, and must not cost the task an answer that it has already.
	options.Answered = call.EndSteps
	switch show := Progress(call); {
	case call.Follow != nil:
		options.Forever, options.Observe = true, func(o outcome.Outcome) { call.Follow(result(o)) }
	case show != nil:
		options.Observe, options.ObserveEvery = reporter.Progress(show), report.ProgressEvery
	}
	return options
}

// Returns documents the keys that every result has.
func Returns() []ansible.Return {
	return []ansible.Return{
		{Name: "state", Type: "str", Doc: "`ready`, `progressing` or `failed`."},
		{Name: "reason", Type: "str", Doc: "Why it is not ready, such as `CrashLoop`. Empty if it is."},
		{Name: "msg", Type: "str", Doc: "The answer and its cause, for people."},
		{Name: "timed_out", Type: "bool", Doc: "Whether the timeout ended the wait."},
		{Name: "elapsed", Type: "float", Doc: "The seconds that the answer took."},
		{Name: "report", Type: "list", Doc: "The console's report, line by line. Empty if all is ready."},
		{Name: "commands", Type: "dict", Doc: "The report's commands, as lines for a shell.", Contains: []ansible.Return{
			{Name: "next", Type: "list", Doc: "Those that show more of the trouble, or mend it."},
			{Name: "undo", Type: "list", Doc: "Those that go back to what worked, in their order. Empty if none is safe."},
		}},
		{
			Name: "artifacts", Type: "str", When: "on failure, with artifacts_dir",
			Doc: "The path of the folder that has the evidence.",
		},
		{Name: "targets", Type: "list", Doc: "The answer for each object.", Contains: []ansible.Return{
			{Name: "kind", Type: "str", Doc: "Its kind."},
			{Name: "api_version", Type: "str", Doc: "Its API version."},
			{Name: "namespace", Type: "str", Doc: "Its namespace. Empty if it has none."},
			{Name: "name", Type: "str", Doc: "Its name. Empty for a selector that matches too few."},
			{Name: "state", Type: "str", Doc: "As at the top level."},
			{Name: "reason", Type: "str", Doc: "As at the top level."},
			{Name: "msg", Type: "str", Doc: "As at the top level."},
			{
				Name: "judged_by", Type: "str",
				Doc: "What the answer rests on: `user`, a built-in `rule`, a `convention`, or only its `existence`.",
			},
			{Name: "revision", Type: "int", Doc: "The revision that runs the current spec, or null."},
			{Name: "elapsed", Type: "float", Doc: "The seconds until it was ready or failed."},
			{
				Name: "replicas", Type: "dict",
				Doc: "`desired`, `updated`, `ready` and `available`. The last two count all revisions; for a Job, succeeded pods.",
			},
			{
				Name: "stale_config", Type: "list",
				Doc: "The task's ConfigMaps and Secrets, as `configmap/NAME`, whose data has changed since a pod of this " +
					"workload read it at its start.",
			},
			{Name: "latest_version", Type: "int", When: "for a DeploymentConfig", Doc: "Its `status.latestVersion`."},
			{
				Name: "phase", Type: "str", When: "for a DeploymentConfig",
				Doc: "The `openshift.io/deployment.phase` of that version.",
			},
			{
				Name: "findings",
				Type: "list",
				Doc:  "What is the matter with its pods: at most 5 entries, alike pods in one.",
				Contains: []ansible.Return{
					{Name: "pod", Type: "str", Doc: "The pod that the entry describes."},
					{Name: "pods", Type: "list", Doc: "Up to 10 pods with this finding."},
					{Name: "count", Type: "int", Doc: "How many pods have it."},
					{Name: "container", Type: "str", Doc: "The container, if it is about one."},
					{Name: "reason", Type: "str", Doc: "A reason."}, {Name: "msg", Type: "str", Doc: "What the cluster says."},
					{Name: "restarts", Type: "int", Doc: "The container's restarts."},
					{Name: "exit_code", Type: "int", Doc: "Its last exit code, or null."},
					{Name: "log", Type: "str", Doc: "The last `log_lines` of its log, up to 16 KiB."},
				},
			},
			{
				Name: "events", Type: "list",
				Doc: "Up to 10 events, one of each object and reason, with `object`, `type`, `reason`, `msg`, `count` and " +
					"`last_seen`. Read for up to 10 targets that are not ready.",
			},
		}},
	}
}
