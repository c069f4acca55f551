package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/release"
)

// journal is the storage driver that Helm's actions are given. They read from memory the few records
// that they need, and each write of theirs becomes a conditional change to the stored JSON.
type journal struct {
	*driver.Memory
	ctx   context.Context
	store store
	plan  release.Plan

	mu      sync.Mutex
	records map[int]*record
	// held is the record that this repair has claimed, and whose heartbeat it renews.
	held *record
	// wrote is set once anything has been written.
	wrote bool
	// err is the first write that failed. Helm only logs some of them.
	err error
}

// record reads a revision, once.
func (j *journal) record(revision int) (*record, error) {
	if j.records[revision] == nil {
		r, err := j.store.get(j.ctx, revision)
		if err != nil {
			return nil, err
		}
		j.records[revision] = r
	}
	return j.records[revision], nil
}

// load reads a record, and shows it to Helm.
func (j *journal) load(revision int) (*helmrelease.Release, error) {
	r, err := j.record(revision)
	if err != nil {
		return nil, err
	}
	// No action here renders, so Helm need not understand the chart.
	data, err := json.Marshal(r.body.with("chart", map[string]any{"metadata": map[string]any{}}))
	view := &helmrelease.Release{}
	if err == nil {
		err = json.Unmarshal(data, view)
	}
	if err != nil {
		return nil, fmt.Errorf("the record %s is not one that Helm 3 can use: %w", r.object.GetName(), err)
	}
	view.Name, view.Namespace, view.Version = j.plan.Name, j.plan.Namespace, revision
	return view, j.show(view)
}

func (j *journal) show(view *helmrelease.Release) error {
	if err := j.Memory.Create(j.plan.RecordName(view.Version), view); !errors.Is(err, driver.ErrReleaseExists) {
		return err
	}
	return nil
}

// write stores a record. If it is still locked, it is this repair's from then on.
func (j *journal) write(r *record, locked bool) error {
	annotations := r.object.GetAnnotations()
	if delete(annotations, release.Heartbeat); locked {
		annotations = maps.Collect(maps.All(annotations))
		annotations[release.Heartbeat] = time.Now().UTC().Format(time.RFC3339Nano)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	r.object.SetAnnotations(annotations)
	if err := j.store.put(j.ctx, r); err != nil {
		return err
	}
	if j.wrote = true; locked {
		j.held = r
	} else if j.held == r {
		j.held = nil
	}
	return nil
}

// claim takes the stuck record. Of two repairs, one gets ErrRaced.
func (j *journal) claim() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.write(j.records[j.plan.From()], true)
}

// beat renews the heartbeat until ctx ends. If the record has been taken away, it calls lost.
func (j *journal) beat(ctx context.Context, lost context.CancelCauseFunc) {
	ticker := time.NewTicker(release.HeartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		j.mu.Lock()
		if j.held != nil && errors.Is(j.write(j.held, true), ErrRaced) {
			lost(ErrRaced)
		}
		j.mu.Unlock()
	}
}

// markFailed changes the status and the description of a record, and nothing else.
func (j *journal) markFailed(revision int, description string) error {
	r, err := j.record(revision)
	if err != nil {
		return err
	}
	r.body = r.body.withInfo(map[string]any{"status": release.Failed, "description": description})
	return j.write(r, false)
}

func (j *journal) note(err error) error {
	if j.err == nil {
		j.err = err
	}
	return err
}

// Create stores a rollback's record: a copy of the one that it returns to. Only then are the stuck
// records marked failed, so that the release stays locked from first to last.
func (j *journal) Create(key string, view *helmrelease.Release) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	source := j.records[j.plan.To]
	o := &unstructured.Unstructured{Object: map[string]any{}}
	o.SetGroupVersionKind(source.object.GroupVersionKind())
	o.SetName(key)
	if kind, has := source.object.Object["type"]; has {
		o.Object["type"] = kind
	}
	labels := source.object.GetLabels()
	labels["version"], labels["modifiedAt"] = strconv.Itoa(view.Version), strconv.FormatInt(time.Now().Unix(), 10)
	delete(labels, "createdAt")
	o.SetLabels(labels)
	r := &record{o, source.body.with("version", view.Version).withInfo(map[string]any{
		"status": view.Info.Status, "description": view.Info.Description, "last_deployed": view.Info.LastDeployed,
	})}
	if err := j.write(r, true); err != nil {
		return j.note(err)
	}
	j.records[view.Version] = r
	for _, e := range j.plan.Entries {
		if e.Revision > j.plan.To && (release.Locked(e.Status) || (e.Revision == j.plan.From() && release.Locked(j.plan.Status))) {
			if err := j.markFailed(e.Revision, stuckDescription(e.Status)); err != nil {
				return j.note(err)
			}
		}
	}
	return j.Memory.Create(key, view)
}

// Update stores a change of status, and for the record that is held, the runs of its hooks.
func (j *journal) Update(key string, view *helmrelease.Release) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.records[view.Version]
	status := view.Info.Status.String()
	if status == release.Superseded && r.object.GetLabels()["status"] != release.Deployed {
		return nil // a failed rollback supersedes whatever came before it, which would make that pass for a success
	}
	r.body = r.body.withInfo(map[string]any{"status": status, "description": view.Info.Description})
	if r == j.held {
		r.body = withHookRuns(r.body, view.Hooks)
	}
	if err := j.write(r, release.Locked(status)); err != nil {
		return j.note(err)
	}
	return j.Memory.Update(key, view)
}

func withHookRuns(b body, hooks []*helmrelease.Hook) body {
	var stored []body
	if json.Unmarshal(b["hooks"], &stored) != nil || len(stored) != len(hooks) {
		return b
	}
	for i, hook := range hooks {
		if !hook.LastRun.StartedAt.IsZero() {
			stored[i] = stored[i].with("last_run", hook.LastRun)
		}
	}
	return b.with("hooks", stored)
}

// Delete removes a record at the end of an uninstall. The latest goes last.
func (j *journal) Delete(key string) (*helmrelease.Release, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.plan.Entries {
		if e.GetName() != key {
			continue
		}
		if r := j.records[e.Revision]; r != nil {
			e.Object, j.held = r.object, nil
		}
		if err := j.store.remove(j.ctx, e.Object); err != nil {
			return nil, j.note(err)
		}
	}
	return j.Memory.Delete(key)
}

func stuckDescription(status string) string {
	return fmt.Sprintf("%s: it was stuck in %s", release.MarkedFailed, status)
}
