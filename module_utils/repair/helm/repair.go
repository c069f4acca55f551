// Package helm makes the writes of a repair: to a release's records, its hooks and its objects.
//
// It follows Helm's rollback and uninstall (helm pkg/action), but does not call them. They trust a
// manifest where a repair must check the live object, and they write without preconditions.
package helm

import (
	"context"
	"errors"
	"fmt"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/text/redact"
)

// Repair is a plan that has been worked out against the live objects.
type Repair struct {
	release.Plan
	// Changes is what it would do to objects, in order. After Run, it is what was done.
	Changes []Change

	cluster *cluster
	journal *journal
	secrets *redact.Secrets
	scope   scope
	// objects has the good revision's first. candidates has the same by kind and name.
	objects    []*candidate
	candidates map[string]*candidate
	// owners has what was last found out about each namespace.
	owners map[string]*dataOwners
	// before and after are the hooks on either side of the objects.
	before, after []*hook
}

// Prepare reads all that the plan needs, and writes nothing.
// It fails with ErrRaced if the latest record is no longer the one that was judged.
func Prepare(ctx context.Context, server Server, plan release.Plan, secrets *redact.Secrets) (*Repair, error) {
	client, err := dynamic.NewForConfig(server.Config())
	if err != nil {
		return nil, err
	}
	records := client.Resource(plan.Driver.GroupVersionResource()).Namespace(plan.Namespace)
	r := &Repair{
		Plan: plan, cluster: &cluster{client, server}, secrets: secrets, owners: map[string]*dataOwners{},
		journal: newJournal(store{plan.Storage, records}, secrets),
	}
	latest, err := r.journal.read(ctx, plan.From())
	if err != nil {
		return nil, err
	}
	if latest.object.GetResourceVersion() != plan.Entries[0].GetResourceVersion() {
		return nil, ErrRaced
	}
	if plan.Action == release.MarkFailed {
		return r, nil
	}
	return r, r.survey(ctx, latest)
}

// Run carries the repair out, and reports whether it wrote anything.
func (r *Repair) Run(ctx context.Context) (wrote bool, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go r.journal.keepAlive(ctx, stop)
	r.Changes = nil
	switch r.Action {
	case release.MarkFailed:
		err = r.journal.markFailed(ctx, r.From(), stuckDescription(r.Status))
	case release.Rollback:
		err = r.rollback(ctx)
	default:
		err = r.uninstall(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r.journal.hasWritten(), err
}

// rollback keeps the release locked from its first write to its last, so that the next repair
// can finish it wherever it is killed.
func (r *Repair) rollback(ctx context.Context) error {
	if err := r.claim(ctx); err != nil {
		return err
	}
	next := r.From() + 1
	if err := r.journal.createRollback(ctx, next, r.From(), r.To); err != nil {
		return err
	}
	for _, entry := range r.lockedEntries() {
		if err := r.journal.markFailed(ctx, entry.Revision, stuckDescription(entry.Status)); err != nil {
			return err
		}
	}
	if err := r.changeCluster(ctx, next); err != nil {
		if ctx.Err() != nil || errors.Is(err, ErrRaced) {
			return err
		}
		// After a failed hook Helm leaves its record pending, which would be stuck all over again.
		description := r.secrets.Scrub(fmt.Sprintf("Rollback %q failed: %s", r.Name, err))
		return errors.Join(err, r.journal.markFailed(ctx, next, description))
	}
	for _, entry := range r.deployedEntries() {
		if err := r.journal.setInfo(ctx, entry.Revision, info{"status": helmv3.StatusSuperseded}); err != nil {
			return err
		}
	}
	return r.journal.setInfo(ctx, next, info{"status": helmv3.StatusDeployed})
}

// claim is the conditional write that only one of several repairs can make.
func (r *Repair) claim(ctx context.Context) error {
	switch {
	case release.Locked(r.Status):
		return r.journal.annotate(ctx, r.From(), release.RepairTarget, fmt.Sprint(r.To))
	case r.Status == helmv3.StatusDeployed:
		return r.journal.annotate(ctx, r.From(), release.FailedWith, string(r.Fault))
	}
	return nil // to create the next record is claim enough
}

// uninstall deletes the latest record last, so that the next repair can finish it wherever it is killed.
func (r *Repair) uninstall(ctx context.Context) error {
	begun := info{}
	if r.Status != helmv3.StatusUninstalling {
		begun = info{"status": helmv3.StatusUninstalling, "description": uninstallingUnused, "deleted": time.Now()}
	}
	if err := r.journal.setInfo(ctx, r.From(), begun); err != nil {
		return err
	}
	if err := r.changeCluster(ctx, r.From()); err != nil {
		return err
	}
	for i := len(r.Entries) - 1; i >= 0; i-- {
		if err := r.journal.remove(ctx, r.Entries[i]); err != nil {
			return err
		}
	}
	return nil
}

// changeCluster runs the hooks and writes the objects. The hooks' runs are noted in the given revision.
func (r *Repair) changeCluster(ctx context.Context, revision int) error {
	if err := r.runHooks(ctx, r.before, revision); err != nil {
		return err
	}
	if err := r.writeObjects(ctx); err != nil {
		return err
	}
	return r.runHooks(ctx, r.after, revision)
}

// lockedEntries are the undone revisions that an operation never finished.
func (r *Repair) lockedEntries() (locked []release.Entry) {
	for _, entry := range r.Entries {
		if entry.Revision == r.From() {
			entry.Status = r.Status // Helm goes by the body, and the label may lag
		}
		if entry.Revision > r.To && release.Locked(entry.Status) {
			locked = append(locked, entry)
		}
	}
	return locked
}

func (r *Repair) deployedEntries() (deployed []release.Entry) {
	for _, entry := range r.Entries {
		if entry.Status == helmv3.StatusDeployed && (entry.Revision != r.From() || !release.Locked(r.Status)) {
			deployed = append(deployed, entry)
		}
	}
	return deployed
}

// uninstallingUnused tells the next repair that no user asked Helm for this uninstall.
const uninstallingUnused = "Deletion in progress by settled.k8s: it was never deployed"

func stuckDescription(status helmv3.Status) string {
	return fmt.Sprintf("%s: it was stuck in %s", release.MarkedFailed, status)
}
