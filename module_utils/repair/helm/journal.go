package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/text/redact"
)

// journal makes a repair's changes to records. A record that it writes in a locked status is
// the repair's from then on, and gets a heartbeat.
type journal struct {
	store   store
	secrets *redact.Secrets

	mu      sync.Mutex
	records map[int]*record
	// held is the revision whose heartbeat is renewed, or 0.
	held  int
	wrote bool
}

func newJournal(store store, secrets *redact.Secrets) *journal {
	return &journal{store: store, secrets: secrets, records: map[int]*record{}}
}

func (j *journal) hasWritten() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.wrote
}

// read returns a revision as it was first read, or as it was last written.
func (j *journal) read(ctx context.Context, revision int) (*record, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.load(ctx, revision)
}

func (j *journal) load(ctx context.Context, revision int) (*record, error) {
	if j.records[revision] == nil {
		r, err := j.store.get(ctx, revision)
		if err != nil {
			return nil, err
		}
		r.Mask(j.secrets)
		j.records[revision] = r
	}
	return j.records[revision], nil
}

func (j *journal) update(ctx context.Context, revision int, change func(*record)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	r, err := j.load(ctx, revision)
	if err != nil {
		return err
	}
	change(r)
	return j.write(ctx, revision, r)
}

func (j *journal) write(ctx context.Context, revision int, r *record) error {
	locked := release.Locked(r.body.status())
	if locked {
		r.annotate(release.Heartbeat, time.Now().UTC().Format(time.RFC3339Nano))
	} else {
		r.annotate(release.Heartbeat, "")
		r.annotate(release.RepairTarget, "")
	}
	if err := j.store.put(ctx, r); err != nil {
		return err
	}
	j.records[revision], j.wrote = r, true
	if locked {
		j.held = revision
	} else if j.held == revision {
		j.held = 0
	}
	return nil
}

// keepAlive renews the heartbeat until ctx ends. If the record has been taken away, it calls lost.
func (j *journal) keepAlive(ctx context.Context, lost context.CancelCauseFunc) {
	ticker := time.NewTicker(release.HeartbeatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		j.mu.Lock()
		if j.held != 0 && errors.Is(j.write(ctx, j.held, j.records[j.held]), ErrRaced) {
			lost(ErrRaced)
		}
		j.mu.Unlock()
	}
}

func (j *journal) annotate(ctx context.Context, revision int, key, value string) error {
	return j.update(ctx, revision, func(r *record) { r.annotate(key, value) })
}

func (j *journal) setInfo(ctx context.Context, revision int, fields info) error {
	return j.update(ctx, revision, func(r *record) { r.body = r.body.withInfo(fields) })
}

func (j *journal) markFailed(ctx context.Context, revision int, description string) error {
	return j.setInfo(ctx, revision, info{"status": helmv3.StatusFailed, "description": description})
}

// createRollback stores a copy of the revision to, as the one that follows latest.
func (j *journal) createRollback(ctx context.Context, revision, latest, to int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	source := j.records[to]
	o := &unstructured.Unstructured{Object: map[string]any{}}
	o.SetGroupVersionKind(source.object.GroupVersionKind())
	o.SetName(j.store.RecordName(revision))
	if secretType, has := source.object.Object["type"]; has {
		o.Object["type"] = secretType
	}
	labels := source.object.GetLabels()
	labels["version"], labels["modifiedAt"] = strconv.Itoa(revision), strconv.FormatInt(time.Now().Unix(), 10)
	delete(labels, "createdAt")
	o.SetLabels(labels)

	fields := info{
		"status": helmv3.StatusPendingRollback, "description": fmt.Sprint("Rollback to ", to), "last_deployed": time.Now(),
	}
	if first, has := j.records[latest].body.info()["first_deployed"]; has {
		fields["first_deployed"] = first
	}
	if _, has := source.body.info()["rollback_revision"]; has {
		fields["rollback_revision"] = to
	}
	if !source.Info.Deleted.IsZero() {
		fields["deleted"] = nil // only the source was uninstalled
	}
	r := &record{Record: source.Record, object: o, body: source.body.with("version", revision).withInfo(fields)}
	r.annotate(release.RepairTarget, strconv.Itoa(to))
	return j.write(ctx, revision, r)
}

// hookRun is a hook's last_run.
type hookRun struct {
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at,omitzero"`
	Phase       string    `json:"phase"`
}

// startHook stores that a hook is running, before its object exists. The next repair goes by that.
func (j *journal) startHook(ctx context.Context, revision, index int, run hookRun) error {
	return j.update(ctx, revision, func(r *record) { r.body = withHookRun(r.body, index, run) })
}

// endHook notes a hook's end, which is stored with the next write.
func (j *journal) endHook(revision, index int, run hookRun) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.records[revision].body = withHookRun(j.records[revision].body, index, run)
}

func withHookRun(b body, index int, run hookRun) body {
	var hooks []body
	_ = json.Unmarshal(b["hooks"], &hooks) // release.Parse has accepted it
	hooks[index] = hooks[index].with("last_run", run)
	return b.with("hooks", hooks)
}

func (j *journal) remove(ctx context.Context, entry release.Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.held == entry.Revision {
		entry.Object, j.held = j.records[entry.Revision].object, 0
	}
	return j.store.remove(ctx, entry.Object)
}

// annotate sets an annotation, or removes it if the value is empty.
func (r *record) annotate(key, value string) {
	annotations := labels.Merge(r.object.GetAnnotations(), labels.Set{key: value})
	if value == "" {
		delete(annotations, key)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	r.object.SetAnnotations(annotations)
}
