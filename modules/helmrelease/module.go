// Package helmrelease is the module helm_release_state.
package helmrelease

import (
	_ "embed" // for the examples
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/modules/options"
	"settled.k8s/modules/saving"
)

//go:embed examples.yml
var examples string

// Module returns helm_release_state.
func Module() ansible.Module {
	perRelease := slices.Concat(releaseOptions(), options.Patience())
	releases := ansible.Option{
		Name:     "releases",
		Type:     ansible.List,
		Elements: ansible.Raw,
		Options:  options.Inherited(perRelease),
		Doc: "Several releases, all waited for at once. Each is a name, or a dict of the options from `name` " +
			"to `wait_for_old_pods`, for which the top-level values are the defaults.",
	}
	m := ansible.Module{
		Name:    "helm_release_state",
		Summary: "Read, wait on and repair a Helm release",
		Description: []string{
			"Reads the records of Helm 3 and Helm 4, and waits until the revision that you mean is deployed and its " +
				"workloads are ready. It needs no `helm` program, and never installs.",
			"Follows a k3s HelmChart through its Job and its release to its pods.",
			"Writes only if `repair` or `on_failure` asks it to. Durations are seconds, or text such as `90s` and `10m`.",
		},
		Options:  slices.Concat(perRelease, []ansible.Option{releases}, options.Waiting("15m"), options.Connection()),
		Examples: examples,
		Returns:  slices.Concat(options.Returns(), releaseReturns(), []ansible.Return{releasesReturn, options.LogsReturn}),
	}
	m.Run = saving.Around(m, run, nil)
	return m
}

func releaseOptions() []ansible.Option {
	return []ansible.Option{
		{
			Name: "name", Aliases: []string{"release_name"}, Type: ansible.String,
			Doc: "The release's name, or the HelmChart's.",
		},
		{
			Name: "namespace", Aliases: []string{"release_namespace"}, Type: ansible.String,
			Doc: "Its namespace. Without it: the context's, else `default`.",
		},
		{
			Name: "state", Type: ansible.String,
			Choices: []string{release.WantDeployed, release.WantUnlocked, release.WantAbsent}, Default: release.WantDeployed,
			Doc: "What to wait for. `deployed`: the latest revision is, and its workloads are ready. `unlocked`: no " +
				"operation holds it; absent and failed are fine. `absent`: it is not installed.",
		},
		{
			Name: "source", Type: ansible.String, Choices: []string{"helm", "helmchart"}, Default: "helm",
			Doc: "`helmchart`: `name` and `namespace` are those of a k3s or RKE2 HelmChart.",
		},
		{Name: "revision", Type: ansible.Int, Doc: "Only this revision counts."},
		{Name: "newer_than", Type: ansible.Int, Doc: "Only revisions after this one count."},
		{
			Name: "chart_version", Type: ansible.String,
			Doc: "Only revisions of this chart version, or in this semver range, count.",
		},
		{Name: "app_version", Type: ansible.String, Doc: "Likewise for the chart's app version."},
		{
			Name: "release_values", Aliases: []string{"values"}, Type: ansible.Dict, Secret: true,
			Doc: "Only revisions that were given these values, among others, count.",
		},
		{
			Name: "workloads", Type: ansible.Bool, Default: true,
			Doc: "Wait for the objects of the release's manifest too, as `rollout_status` does.",
		},
		{
			Name: "repair", Type: ansible.String, Default: release.Never,
			Choices: []string{release.Never, release.Resume, release.Rollback, release.MarkFailed},
			Doc: "What to do about a stuck operation. `rollback`: roll back to the last good revision, or mark the " +
				"record failed if there is none. `mark_failed`: only that. `resume`: only finish a repair that was killed.",
		},
		{
			Name: "stale_after", Type: ansible.Duration, Default: "10m",
			Doc: "An operation is stuck when neither its record nor its workloads have moved for this long, and no " +
				"hook or installer Job runs. Keep it above the longest `--timeout` that Helm is run with.",
		},
		{
			Name: "allow_uninstall", Type: ansible.Bool, Default: false,
			Doc: "Lets `repair` uninstall a release that was never deployed, or finish a stuck uninstall.",
		},
		{
			Name: "on_failure", Type: ansible.String, Choices: []string{"keep", release.Rollback}, Default: "keep",
			Doc: "`rollback`: if the revision or its workloads fail, or its pods are not ready at the timeout, collect " +
				"the evidence, roll back under a second `timeout`, and still fail the task. Only a revision that is new, " +
				"or never came up, is undone.",
		},
		{
			Name: "rollback_to", Type: ansible.Int,
			Doc: "The revision that `repair: rollback` or `on_failure: rollback` goes to, in place of the last good " +
				"one. With it, `on_failure` also undoes a revision that has long served.",
		},
		{
			Name: "driver", Type: ansible.String, Default: "secret", Env: []string{"HELM_DRIVER"},
			Doc: "Where Helm keeps its records: `secret` or `configmap`.",
		},
		{
			Name: "include", Type: ansible.List, Elements: ansible.String,
			Choices: []string{"values", "manifest", "notes", "hooks", "history", "logs"},
			Doc: "What to add to `status`. The first four may hold secrets, and `history` reads every record. " +
				"`logs` returns those of the release's Jobs and hooks, masked, on success too.",
		},
	}
}

func releaseReturns() []ansible.Return {
	return []ansible.Return{
		{
			Name: "phase", Type: "str",
			Doc: "One of `" + strings.Join(release.Phases, "`, `") + "`. Empty if the release could not be read at all.",
		},
		{
			Name: "last_good_revision", Type: "int",
			Doc: "The newest revision that Helm finished and that is not known to be broken, or null.",
		},
		{
			Name: "status",
			Type: "dict",
			Doc:  "The latest revision, with the keys and types of `kubernetes.core.helm_info`. Null if the release is absent.",
			Contains: []ansible.Return{
				{Name: "name", Type: "str", Doc: "The release's name."},
				{Name: "namespace", Type: "str", Doc: "Its namespace."},
				{Name: "revision", Type: "str", Doc: "The revision, as text."},
				{Name: "updated", Type: "str", Doc: "When its operation began."},
				{Name: "status", Type: "str", Doc: "Helm's status, such as `deployed` or `pending-upgrade`."},
				{Name: "chart", Type: "str", Doc: "The chart's name and version, joined by a dash."},
				{Name: "chart_version", Type: "str", Doc: "The chart's version."},
				{Name: "app_version", Type: "str", Doc: "The chart's app version."},
				{Name: "description", Type: "str", Doc: "Helm's description."},
				{Name: "release_values", Type: "dict", When: "with include", Doc: "The values that it was given."},
				{Name: "manifest", Type: "list", When: "with include", Doc: "Its objects."},
				{Name: "hooks", Type: "list", When: "with include", Doc: "Its hooks' objects."},
				{Name: "notes", Type: "str", When: "with include", Doc: "The chart's notes."},
				{
					Name: "history", Type: "list", When: "with include",
					Doc: "Each revision, oldest first, with `revision` (a number), `updated`, `status`, `chart`, " +
						"`app_version` and `description`.",
				},
			},
		},
		{Name: "check_mode", Type: "bool", Doc: "Whether the task ran in check mode, by the flag or by the keyword."},
		{Name: "repair", Type: "dict", Doc: "What was written or, in check mode, would be.", Contains: []ansible.Return{
			{Name: "action", Type: "str", Doc: "`none`, `rollback`, `mark_failed` or `uninstall`."},
			{Name: "from_revision", Type: "int", Doc: "The revision that was repaired, or null."},
			{Name: "to_revision", Type: "int", Doc: "The revision that a rollback returned to, or null."},
			{
				Name: "objects",
				Type: "list",
				Doc:  "What it did to each object, in order. It holds no values.",
				Contains: []ansible.Return{
					{Name: "action", Type: "str", Doc: "`create`, `change`, `delete`, `spare`, or `run` for a hook."},
					{Name: "kind", Type: "str", Doc: "The object's kind."},
					{Name: "api_version", Type: "str", Doc: "Its API version."},
					{Name: "namespace", Type: "str", Doc: "Its namespace. Empty if it has none."},
					{Name: "name", Type: "str", Doc: "Its name."},
					{Name: "fields", Type: "list", Doc: "Up to 10 paths that were changed, or spared."},
					{Name: "why", Type: "str", Doc: "Why it or some of its fields were spared, or which hook it is."},
				},
			},
		}},
	}
}

var releasesReturn = ansible.Return{
	Name: "releases",
	Type: "list",
	Doc: "For each release: `name`, `namespace`, `state`, `reason`, `msg`, `phase`, `last_good_revision`, " +
		"`status` and `repair`. The top-level keys are those of the one in the worst phase.",
}
