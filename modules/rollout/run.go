package rollout

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/cluster/resources"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/wait"
	"settled.k8s/modules/options"
)

// Result is the module's result.
type Result struct {
	report.Result
	*Resources
	Logs []report.JobLog `json:"logs,omitzero"`
}

// Resources is what include adds.
type Resources struct {
	Objects  []map[string]any `json:"resources"`
	APIFound bool             `json:"api_found"`
}

var resourceReturns = []ansible.Return{
	{
		Name: "resources", Type: "list", When: "with resources in include",
		Doc: "The objects that exist, whole, in the order of `targets`. Together they may have up to 16 MiB.",
	},
	{
		Name: "api_found", Type: "bool", When: "with resources in include",
		Doc: "Whether the server has the kind of every target.",
	},
	options.LogsReturn,
}

func run(ctx context.Context, call ansible.Call) (any, *history.History, error) {
	requests, err := readRequests(call)
	if err != nil {
		return nil, nil, err
	}
	call, stop := options.WithHeartbeat(call)
	defer stop()
	client, err := options.AwaitCluster(ctx, call, options.Connect)
	if err != nil {
		return nil, nil, err
	}
	reporter := options.Reporter(call)
	result := func(o outcome.Outcome) Result {
		o.Warnings, o.Elapsed = append(o.Warnings, client.Warnings...), time.Since(call.Started)
		return Result{Result: reporter.Result(o), Logs: reporter.JobLogs(o)}
	}
	how := options.Wait(call, reporter, func(o outcome.Outcome) any { return result(o) })
	how.Namespace = client.Namespace
	waited := wait.Run(ctx, client, goals(requests, client.Namespace), how)
	options.WarnOfUnmatchedRules(ctx, client, &waited, policies(requests)...)
	answer := result(waited)
	if includesResources(call) && waited.Err == nil && answer.Reason != reason.Unreachable {
		answer.addResources(ctx, call, client, waited)
	}
	return answer, waited.History, nil
}

func includesResources(call ansible.Call) bool {
	return slices.ContainsFunc(call.Values.Strings("include"), func(what string) bool { return what != "logs" })
}

// addResources fails a task that would have succeeded if they cannot be had. A failure keeps its own reason.
func (r *Result) addResources(ctx context.Context, call ansible.Call, client *kube.Client, waited outcome.Outcome) {
	leaveOut := resources.Options{SecretData: slices.Contains(call.Values.Strings("include"), "secret_data")}
	for _, path := range call.Values.Strings("hidden_fields") {
		leaveOut.Hidden = append(leaveOut.Hidden, resources.ParsePath(path))
	}
	objects, err := resources.Read(ctx, client, waited.Results, leaveOut)
	if err == nil {
		unserved := func(each *outcome.Result) bool { return each.Reason == reason.UnknownKind || each.Listing.KindIsGone }
		r.Resources = &Resources{objects, !slices.ContainsFunc(waited.Results, unserved)}
		return
	}
	r.Msg += "\nThe resources cannot be returned: " + options.Reporter(call).Line(err.Error())
	if r.Failed {
		return
	}
	code, known := reason.Of(err)
	if apierrors.IsForbidden(err) {
		code = reason.Forbidden
	} else if !known {
		code = reason.Unreachable
	}
	r.Failed, r.State, r.Reason = true, "failed", code
	r.LayOut()
}
