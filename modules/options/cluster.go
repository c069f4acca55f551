package options

import (
	"context"
	"errors"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/kube"
	"settled.k8s/module_utils/reason"
)

// A file cannot be watched on every system, nor can a server that does not answer.
const clusterRetry = 500 * time.Millisecond

// AwaitCluster returns what connect does. With wait_for_cluster it tries again, from the kubeconfig on, until the
// server accepts the credentials: an installer writes the file late, in pieces, and sometimes twice.
// It takes the time that this took off the call's timeout.
func AwaitCluster(
	ctx context.Context, call ansible.Call, connect func(ansible.Call) (*kube.Client, error),
) (*kube.Client, error) {
	if !call.Values.Bool("wait_for_cluster") || !call.Values.Bool("wait") {
		return connect(call)
	}
	timeout := call.Values.Duration("timeout")
	deadline, shown := time.Now().Add(timeout), ""
	attempts, cancel := context.WithDeadline(ctx, deadline.Add(2*time.Second))
	defer cancel()
	for {
		client, err := connect(call)
		if _, ofFile := errors.AsType[kube.FileError](err); err != nil && !ofFile {
			return nil, err
		}
		if err == nil {
			err = client.Accepts(attempts)
		}
		if err == nil {
			call.Values["timeout"] = max(0, time.Until(deadline))
			return client, nil
		}
		if !time.Now().Before(deadline) {
			return nil, timedOut(timeout, err)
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

func timedOut(timeout time.Duration, err error) error {
	code := reason.Unreachable
	if known, _ := reason.Of(err); known == reason.Unauthorized {
		code = known
	}
	return ansible.Timeout{After: timeout, Err: code.Errorf("Timed out after %s. The cluster is not up: %s", timeout, err)}
}
