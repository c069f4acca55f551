package options

import (
	"context"
	"errors"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

// A file cannot be watched on every system, nor can a server that does not answer.
const clusterRetry = 500 * time.Millisecond

// AwaitCluster returns what connect does. With wait_for_cluster it tries again, from the kubeconfig on, until the
// server accepts the credentials: an installer writes the file late, in pieces, and sometimes twice.
// It takes the time that the task has used so far off the call's timeout.
func AwaitCluster(
	ctx context.Context, call ansible.Call, connect func(ansible.Call) (*kube.Client, error),
) (client *kube.Client, err error) {
	deadline := call.Started.Add(call.Values.Duration("timeout"))
	switch awaited := call.Values.Bool("wait_for_cluster") && call.Values.Bool("wait"); {
	case awaited && isDryRun(call):
		client, err = retryUntil(ctx, call, time.Now(), connect)
	case awaited:
		client, err = retryUntil(ctx, call, deadline, connect)
	default:
		client, err = connectInSteps(call, connect)
		if err == nil {
			err = runPlugin(ctx, call, client)
		}
	}
	if err != nil {
		return nil, err
	}
	call.Values["timeout"] = max(0, time.Until(deadline))
	call.Begin(Judging)
	return client, nil
}

// isDryRun reports whether check mode turns the call's wait into one look. The tasks before it have changed nothing,
// so what it waits for will not come. The command's --dry-run has no such tasks, and only keeps it from writing.
func isDryRun(call ansible.Call) bool {
	return call.CheckMode && !call.Command && call.Values.Bool("wait")
}

// Judging is the step of a wait. That has its answer within 2 s of its timeout, unless it is busy with parsing.
var Judging = ansible.Step{
	Doing: "reading the cluster's objects and Helm records", Reason: reason.Unreachable, Overtime: 4800 * time.Millisecond,
}

func connectInSteps(call ansible.Call, connect func(ansible.Call) (*kube.Client, error)) (*kube.Client, error) {
	call.Begin(ansible.Reading("the kubeconfig, certificates and token"))
	return connect(call)
}

// runPlugin leaves the plugin of a run that follows to its first request, which tries again when it fails.
func runPlugin(ctx context.Context, call ansible.Call, client *kube.Client) error {
	if client.CredentialPlugin() == "" || call.Follow != nil {
		return nil
	}
	call.Begin(ansible.Step{
		Doing:  "waiting for the credential plugin " + redact.Quote(client.CredentialPlugin()),
		Reason: reason.Unreachable, Overtime: ansible.InputOvertime,
	})
	err := client.RunCredentialPlugin(ctx)
	if ctx.Err() != nil {
		return reason.Interrupted.Errorf("%w", context.Cause(ctx))
	}
	return err
}

func retryUntil(
	ctx context.Context, call ansible.Call, deadline time.Time, connect func(ansible.Call) (*kube.Client, error),
) (*kube.Client, error) {
	shown := ""
	attempts, cancel := context.WithDeadline(ctx, deadline.Add(2*time.Second))
	defer cancel()
	for {
		client, err := connectInSteps(call, connect)
		if _, ofFile := errors.AsType[kube.FileError](err); err != nil && !ofFile {
			return nil, err
		}
		if err == nil {
			err = runPlugin(ctx, call, client)
		}
		if err == nil {
			call.Begin(Judging)
			err = client.Accepts(attempts)
		}
		if err == nil {
			return client, nil
		}
		if !time.Now().Before(deadline) {
			return nil, notUp(call, err)
		}
		line := "waits for the cluster: " + Reporter(call).Line(err.Error())
		if show := Progress(call); show != nil && line != shown {
			show(line)
		}
		shown = line
		select {
		case <-ctx.Done():
			return nil, reason.Interrupted.Errorf("%w", context.Cause(ctx))
		case <-time.After(min(clusterRetry, time.Until(deadline))):
		}
	}
}

func notUp(call ansible.Call, err error) error {
	code, timeout := reason.Unreachable, call.Values.Duration("timeout")
	if known, _ := reason.Of(err); known == reason.Unauthorized {
		code = known
	}
	if isDryRun(call) {
		return ansible.NotYet{Err: code.Errorf("The cluster is not up: %s", err)}
	}
	return ansible.Timeout{After: timeout, Err: code.Errorf("Timed out after %s. The cluster is not up: %s", timeout, err)}
}
