// Package faults disturbs waits on a real API server. The tests check that the verdict stays right,
// and the benchmark reports how late it comes.
package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// ServerFlags make the server forget old versions of Deployments within seconds.
var ServerFlags = []string{"--watch-cache-sizes=deployments.apps#0", "--etcd-compaction-interval=1s"}

// Fault is one disturbance.
type Fault struct {
	Name string
	// Exclusive is set for one that others cannot share the server with.
	Exclusive bool
	run       func(*trial) error
}

// trial is a rollout and its release, with both modules waiting for them.
type trial struct {
	kit.Stage
	ctx     context.Context
	cluster *cluster.Cluster
	dir     string
	wrapper []string
	runs    []*kit.Run
	results []kit.Result
	// late is from when the answer could be known to when the slower module gave it.
	late time.Duration
}

// Try runs the fault, with its files in dir. It returns how late the verdict was.
func (f Fault) Try(ctx context.Context, c *cluster.Cluster, dir string) (time.Duration, error) {
	stage, err := kit.NewStage(ctx, c.Client)
	if err == nil {
		_, err = stage.Deploy(ctx, "web")
	}
	err = errors.Join(err, stage.Record(ctx, "web", 1, "deployed", nil))
	if err != nil {
		return 0, err
	}
	t := &trial{Stage: stage, ctx: ctx, cluster: c, dir: dir}
	err = f.run(t)
	for _, run := range t.runs {
		if run.Running() {
			_ = run.Cmd.Process.Kill() // it may just have ended
		}
	}
	return t.late, err
}

func (t *trial) begin(connection kit.Args) {
	for module, name := range map[string]string{"rollout_status": "deploy/web", "helm_release_state": "web"} {
		args := kit.Args{"name": name, "namespace": t.Namespace, "timeout": "3m", "kubeconfig": t.cluster.Kubeconfig}
		maps.Copy(args, connection)
		t.runs = append(t.runs, kit.StartUnder(t.wrapper, module, args))
	}
}

// start returns once both modules are waiting.
func (t *trial) start(connection kit.Args) {
	t.begin(connection)
	for _, run := range t.runs {
		<-run.Waiting
	}
}

// finish completes the rollout, which both modules must still be waiting for, and must then see.
func (t *trial) finish() error {
	for _, run := range t.runs {
		if !run.Running() {
			result, err := run.Wait("")
			return errors.Join(err, fmt.Errorf("an answer came before the rollout had finished: %s", result.Msg))
		}
	}
	if err := t.Finish(t.ctx, "web"); err != nil {
		return err
	}
	return t.expect("ready", "")
}

// expect waits for both answers, which must have the words somewhere.
func (t *trial) expect(want, words string) error {
	knowable := time.Now()
	for _, run := range t.runs {
		result, err := run.Wait(want)
		if err == nil && !strings.Contains(result.Raw, words) {
			err = fmt.Errorf("%q is not in %s", words, result.Raw)
		}
		if err != nil {
			return err
		}
		t.results, t.late = append(t.results, result), max(t.late, result.Ended.Sub(knowable))
	}
	return nil
}
