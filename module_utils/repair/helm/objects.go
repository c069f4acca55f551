package helm

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"settled.k8s/module_utils/judge/release"
)

// A controller writes a workload's status many times a second while it rolls.
var whileOthersWrite = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// writeObjects restores the good revision's objects, and then deletes the rest. As in Helm, one that
// is refused does not stop the others from being restored, but nothing is deleted after that.
func (r *Repair) writeObjects(ctx context.Context) error {
	var refusals []error
	var deleted []*candidate
	for _, c := range r.objects {
		if ctx.Err() != nil || (c.target == nil && len(refusals) > 0) {
			break
		}
		done, err := r.writeObject(ctx, c)
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		r.note(done)
		if done.Action == Delete {
			deleted = append(deleted, c)
		}
	}
	if err := errors.Join(append(refusals, ctx.Err())...); err != nil || r.Action != release.Uninstall {
		return err
	}
	for _, c := range deleted {
		if err := r.cluster.awaitDeletion(ctx, c.address, c.live); err != nil {
			return err
		}
	}
	return nil
}

// writeObject decides again on a fresh read, since a hook may have run for minutes. The write
// holds only for what was read, so it is tried again if anyone else gets in between.
func (r *Repair) writeObject(ctx context.Context, c *candidate) (done Change, _ error) {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	repeated := false
	err := retry.OnError(whileOthersWrite, raced, func() error {
		if err := r.readLive(ctx, c); err != nil {
			return err
		}
		if err := r.assess(ctx, c); err != nil {
			return err
		}
		decided, err := r.scope.decide(c)
		if err != nil {
			return err
		}
		// A write whose answer was lost conflicts with its own repeat, and then nothing is left to do.
		if !repeated || decided.patch != nil || decided.Action == Delete {
			done = decided.Change
		}
		again, err := r.write(ctx, c, decided)
		repeated = repeated || again
		if err != nil {
			return failure(decided.Action, c.address, err)
		}
		return nil
	})
	if err == nil && r.scope.serverSide && (done.Action == Create || done.Action == Modify) {
		err = retry.OnError(whileOthersWrite, raced, func() error { return r.handOver(ctx, c) })
	}
	return done, err
}

// write reports whether it had to repeat its request.
func (r *Repair) write(ctx context.Context, c *candidate, d decision) (repeated bool, err error) {
	if d.Action == Delete {
		return false, deleteFrom(ctx, r.cluster.resource(c.address), c.name, metav1.DeleteOptions{
			Preconditions: unchanged(c.live), PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
	}
	objects := r.cluster.resource(c.address)
	_, err = persist(ctx, func(repeat bool) (*unstructured.Unstructured, error) {
		repeated = repeat
		switch {
		case d.Action == Create:
			return objects.Create(ctx, placed(c.target, c.address), metav1.CreateOptions{FieldManager: fieldManager})
		case d.patch != nil:
			return objects.Patch(ctx, c.name, types.MergePatchType, d.patch, metav1.PatchOptions{FieldManager: fieldManager})
		}
		return nil, nil
	})
	return repeated, err
}

// handOver gives the fields that Helm 3 or this repair wrote to Helm 4's server-side apply, as Helm 4's
// own rollback does. Its next upgrade would otherwise meet a conflict on each.
func (r *Repair) handOver(ctx context.Context, c *candidate) error {
	if err := r.readLive(ctx, c); err != nil || c.live == nil || r.scope.foreign(c.live) != "" {
		return err
	}
	data, err := csaupgrade.UpgradeManagedFieldsPatch(c.live, clientSideManagers(c.live), fieldManager)
	if err == nil && data != nil {
		options := metav1.PatchOptions{FieldManager: fieldManager}
		_, err = persist(ctx, func(bool) (*unstructured.Unstructured, error) {
			return r.cluster.resource(c.address).Patch(ctx, c.name, types.JSONPatchType, data, options)
		})
	}
	if err != nil {
		return failure(Modify, c.address, err)
	}
	return nil
}

// placed returns a manifest's object with the namespace that it is to be created in.
func placed(o *unstructured.Unstructured, at address) *unstructured.Unstructured {
	o = o.DeepCopy()
	o.SetNamespace(at.namespace)
	o.SetResourceVersion("")
	return o
}
