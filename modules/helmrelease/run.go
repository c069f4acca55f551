package helmrelease

import (
	"cmp"
	"context"
	"slices"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/repair"
	"settled.k8s/modules/options"
)

func run(ctx context.Context, call ansible.Call) (any, *history.History, error) {
	return runAround(ctx, call, func(task *repair.Task) (outcome.Outcome, error) { return task.Run(ctx), nil })
}

// runAround makes a task of the call, and a result of the outcome that do returns for it.
func runAround(
	ctx context.Context, call ansible.Call, do func(*repair.Task) (outcome.Outcome, error),
) (result Result, _ *history.History, _ error) {
	requests, err := readRequests(call)
	if err != nil {
		return result, nil, err
	}
	call, stop := options.WithHeartbeat(call)
	defer stop()
	client, err := options.AwaitCluster(ctx, call, options.ConnectAsHelm)
	if err != nil {
		return result, nil, err
	}
	task := repair.Task{Client: client, CheckMode: call.CheckMode, Secrets: call.Secrets, Progress: options.Progress(call)}
	if slices.ContainsFunc(requests, func(r *request) bool { return r.Repairs || r.RollBackFailure }) {
		// A repair keeps its own time, and has more of it.
		if err := call.BeginWrites(); err != nil {
			return result, nil, err
		}
	}
	var policies []rule.Policy
	for _, r := range requests {
		policies = append(policies, r.Objects.Policy)
		r.Namespace = cmp.Or(r.Namespace, client.Namespace)
		task.Releases = append(task.Releases, &r.Release)
	}
	w := writer{call: call, Reporter: options.Reporter(call), requests: requests, started: call.Started}
	w.Unlisted = func(r *outcome.Result) bool { return r.Subject.Kind == release.Kind && r.Subject.APIVersion == "" }
	task.DryRun = w.DryRun
	task.Wait = options.Wait(call, w.Reporter, func(o outcome.Outcome) any { return w.result(o) })
	task.Wait.Namespace = client.Namespace
	waited, err := do(&task)
	if err != nil {
		return result, nil, err
	}
	options.WarnOfUnmatchedRules(ctx, client, &waited, policies...)
	return w.result(waited), waited.History, nil
}
