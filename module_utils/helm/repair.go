// Package helm carries out a plan of repair. It alone imports Helm's actions.
package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/action"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/release"
)

// A rollback undoes at most this many revisions that came after the good one.
const maxBaselines = 10

// Repair carries out the plan, and reports whether it wrote anything. It fails with ErrRaced, and
// has written nothing, if the latest record is no longer the one that was judged.
func Repair(ctx context.Context, config *rest.Config, plan release.Plan) (wrote bool, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return false, err
	}
	resource := plan.Driver.GroupVersionKind().GroupVersion().WithResource(plan.Driver.Plural)
	j := &journal{Memory: driver.NewMemory(), ctx: ctx, plan: plan, store: store{plan.Storage, client.Resource(resource).Namespace(plan.Namespace)}}
	j.records = map[int]*record{}
	latest, err := j.record(plan.From())
	if err != nil {
		return false, err
	}
	if latest.object.GetResourceVersion() != plan.Entries[0].GetResourceVersion() {
		return false, ErrRaced
	}
	if plan.Action == release.MarkFailed {
		err := j.markFailed(plan.From(), stuckDescription(plan.Status))
		return j.wrote, err
	}
	go j.beat(ctx, stop)
	// Helm's actions take no context. Once it has ended they can send nothing more, and are left behind.
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic in Helm: %v", cause)
			}
		}()
		done <- j.act(newApplier(ctx, config, plan.Namespace))
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.wrote, err
}

func (j *journal) act(client *applier) error {
	j.SetNamespace(j.plan.Namespace)
	config := &action.Configuration{
		RESTClientGetter: client.getter, KubeClient: client, Releases: storage.Init(j), Log: func(string, ...any) {},
		HookOutputFunc: func(_, _, _ string) io.Writer { return io.Discard },
	}
	deadline, _ := j.ctx.Deadline()
	if _, err := j.load(j.plan.From()); err != nil {
		return err
	}
	if j.plan.Action == release.Uninstall {
		return j.uninstall(config, time.Until(deadline))
	}
	return j.rollback(config, client, time.Until(deadline))
}

func (j *journal) rollback(config *action.Configuration, client *applier, timeout time.Duration) error {
	for _, e := range j.plan.Entries {
		undone := e.Revision > j.plan.To && len(client.baselines) < maxBaselines
		if !undone && e.Revision != j.plan.To && e.Status != release.Deployed {
			continue
		}
		view, err := j.load(e.Revision)
		if err != nil {
			return err
		}
		if undone && !slices.Contains(client.baselines, view.Manifest) {
			client.baselines = append(client.baselines, view.Manifest)
		}
	}
	var method string
	_ = json.Unmarshal(j.records[j.plan.To].body["apply_method"], &method) // Helm 3 has none
	client.serverSide = method == "ssa"
	if release.Locked(j.plan.Status) {
		if err := j.claim(); err != nil {
			return err
		}
	}
	rollback := action.NewRollback(config)
	rollback.Version, rollback.Timeout = j.plan.To, timeout
	err := rollback.Run(j.plan.Name)
	j.mu.Lock()
	defer j.mu.Unlock()
	// After a failed hook Helm leaves its record pending, which would be stuck all over again.
	if next := j.plan.From() + 1; err != nil && j.held != nil && j.held == j.records[next] {
		return errors.Join(err, j.markFailed(next, fmt.Sprintf("Rollback %q failed: %s", j.plan.Name, err)))
	}
	if err != nil {
		return err
	}
	return j.err
}

func (j *journal) uninstall(config *action.Configuration, timeout time.Duration) error {
	// Older records are only deleted, so their names are enough.
	for _, e := range j.plan.Entries[1:] {
		stub := &helmrelease.Release{Name: j.plan.Name, Namespace: j.plan.Namespace, Version: e.Revision, Info: &helmrelease.Info{}}
		if err := j.show(stub); err != nil {
			return err
		}
	}
	if err := j.claim(); err != nil {
		return err
	}
	uninstall := action.NewUninstall(config)
	uninstall.Timeout, uninstall.Wait, uninstall.DeletionPropagation = timeout, true, "background"
	_, err := uninstall.Run(j.plan.Name)
	return err
}
