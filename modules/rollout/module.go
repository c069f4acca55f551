// Package rollout is the module rollout_status.
package rollout

import (
	"context"
	_ "embed" // for the examples
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/wait"
	"settled.k8s/modules/options"
)

//go:embed examples.yml
var examples string

// Module returns rollout_status.
func Module() ansible.Module {
	perTarget := slices.Concat(targetOptions(), options.Patience())
	targets := ansible.Option{
		Name:     "targets",
		Type:     ansible.List,
		Elements: ansible.Raw,
		Options:  options.Inherited(perTarget),
		Doc: "Several targets, all waited for at once. Each is `kind/name`, or a dict of the options from " +
			"`kind` to `wait_for_old_pods`, for which the top-level values are the defaults.",
	}
	return ansible.Module{
		Name: "rollout_status", Summary: "Wait for a rollout to finish, or say why it did not",
		Description: []string{
			"Watches DeploymentConfigs, Deployments, StatefulSets, DaemonSets, Jobs, HelmCharts and any other objects " +
				"until their current spec has rolled out.",
			"Fails as soon as a rollout cannot succeed, and names the pod, the container, the exit code and the last log line.",
			"Never writes to the cluster. Durations are seconds, or text such as `90s` and `10m`.",
		},
		Options:  slices.Concat(perTarget, []ansible.Option{targets}, options.Waiting(600), options.Connection()),
		Examples: examples, Returns: options.Returns(), Run: run,
	}
}

func targetOptions() []ansible.Option {
	return []ansible.Option{
		{
			Name: "kind", Type: ansible.String,
			Doc: "Any spelling that kubectl takes, in any case: `Deployment`, `deploy`, `deployments.apps`.",
		},
		{
			Name: "api_version", Aliases: []string{"api", "version"}, Type: ansible.String,
			Doc: "Needed only where groups share a kind. With a group given, a kind that is not served yet is waited for.",
		},
		{Name: "name", Type: ansible.String, Doc: "The object's name, or `kind/name`. It need not exist yet."},
		{Name: "namespace", Type: ansible.String, Doc: "Without it: the context's, else `default`."},
		{
			Name: "label_selectors", Type: ansible.List, Elements: ansible.String, Whole: true,
			Doc: "Instead of `name`: all objects of the kind that match every selector, those that appear during the wait too.",
		},
		{Name: "all_namespaces", Type: ansible.Bool, Default: false, Doc: "Apply `label_selectors` to every namespace."},
		{Name: "min_count", Type: ansible.Int, Default: 1, Doc: "How many objects `label_selectors` must match."},
		{
			Name: "definition", Aliases: []string{"resource_definition"}, Type: ansible.Raw, Secret: true,
			Doc: "Wait for every object of a manifest: YAML text, a dict, a list, or the registered result of " +
				"`kubernetes.core.k8s`.",
		},
		{Name: "src", Type: ansible.Path, Doc: "As `definition`, from a file on the host that runs the task."},
		{
			Name: "match_images", Type: ansible.Bool, Default: false,
			Doc: "Each workload of `definition` or `src` must run the images that the manifest gives it.",
		},
		{
			Name: "revision", Type: ansible.Int,
			Doc: "Only this revision counts. Without it a newer one is followed, with a warning.",
		},
		{
			Name: "images", Type: ansible.Dict,
			Doc: "Container names and the images or digests that they must run. Until the spec has them, the old " +
				"rollout is ignored.",
		},
		{
			Name: "wait_condition",
			Type: ansible.Dict,
			Doc: "A condition that must hold as well. One from an older generation does not count. One that a ready " +
				"object cannot have, such as a Job's `Failed`, replaces the usual rule.",
			Options: []ansible.Option{
				{Name: "type", Type: ansible.String, Required: true, Doc: "The condition's type."},
				{Name: "status", Type: ansible.String, Default: "True", Doc: "`True`, `False` or `Unknown`."},
				{Name: "reason", Type: ansible.String, Doc: "The reason that it must give."},
			},
		},
		{
			Name:     "expect",
			Type:     ansible.List,
			Elements: ansible.Dict,
			Doc:      "Fields that must have a value as well.",
			Options: []ansible.Option{
				{
					Name: "path", Type: ansible.String, FreeText: true, Required: true,
					Doc: "A JSONPath, such as `.status.phase`. " +
						"It must select something, and all that it selects must pass.",
				},
				{Name: "equals", Type: ansible.Raw, FreeText: true, Doc: "The value."},
				{
					Name: "matches", Type: ansible.String, FreeText: true,
					Doc: "Instead of `equals`: a regular expression (RE2) to find in the value.",
				},
			},
		},
		{
			Name: "ready_when", Type: ansible.String,
			Doc: "CEL that replaces the kind's rule, such as `status.phase == 'Done'`. The object's top-level fields " +
				"are the variables.",
		},
		{Name: "fail_when", Type: ansible.String, Doc: "CEL that fails the wait at once, with `ConditionFailed`."},
		{Name: "min_replicas", Type: ansible.Int, Default: 0, Doc: "A workload that is scaled below this is not ready."},
		{
			Name: "on_delete", Type: ansible.String, Choices: []string{"fail", "wait"}, Default: "fail",
			Doc: "What to do when a target is deleted during the wait. `fail`: a named one fails the task, and one " +
				"that a selector matched drops out. `wait`: wait for it to come back.",
		},
	}
}

func run(ctx context.Context, call ansible.Call) (any, error) {
	requests, err := readRequests(call)
	if err != nil {
		return nil, err
	}
	client, err := options.Connect(call)
	if err != nil {
		return nil, err
	}
	reporter := options.Reporter(call)
	result := func(o wait.Outcome) any {
		o.Warnings = append(o.Warnings, client.Warnings...)
		return reporter.Result(o)
	}
	return result(wait.Run(ctx, client, goals(requests, client.Namespace), options.Wait(call, reporter, result))), nil
}
