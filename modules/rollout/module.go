// Package rollout is the module rollout_status.
package rollout

import (
	_ "embed" // for the examples
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/modules/options"
	"settled.k8s/modules/saving"
)

//go:embed examples.yml
var examples string

// Module returns rollout_status.
func Module() ansible.Module {
	perTarget := slices.Concat(targetOptions(), options.Patience())
	targets := ansible.Option{
		Name:       "targets",
		Type:       ansible.List,
		Elements:   ansible.Raw,
		Options:    options.Inherited(perTarget),
		NotesBlank: true,
		Doc: "Several targets, all waited for at once. Each is `kind/name`, or a dict of the options from " +
			"`kind` to `wait_for_old_pods`, for which the top-level values are the defaults.",
	}
	m := ansible.Module{
		Name: "rollout_status", Summary: "Wait for a rollout to finish, or say why it did not",
		Description: []string{
			"Watches workloads, DeploymentConfigs, HelmCharts, the resources of operators and any other objects " +
				"until their current spec has rolled out.",
			"Fails as soon as a rollout cannot succeed, and names the pod, the container, the exit code and the last log line.",
			"Never writes to the cluster. Durations are seconds, or text such as `90s` and `10m`.",
		},
		Options: slices.Concat(
			perTarget, []ansible.Option{targets}, taskOptions(), options.Waiting(600), options.Connection(),
		),
		Examples: examples, Returns: slices.Concat(options.Returns(), resourceReturns),
	}
	m.Run = saving.Around(m, run, manifestOf)
	return m
}
