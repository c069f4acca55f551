package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"

	"settled.k8s/module_utils/model/object"
)

func (r *Repair) runHooks(ctx context.Context, hooks []*hook, revision int) error {
	for i, h := range hooks {
		err := r.runHook(ctx, h, revision)
		if err == nil {
			continue
		}
		if errors.Is(err, errHookFailed) {
			_ = r.deleteHooks(ctx, hooks[i:i+1], helmv3.HookFailed) // the hook's failure is the one to tell
			_ = r.deleteHooks(ctx, hooks[:i], helmv3.HookSucceeded)
		}
		return h.failed(err)
	}
	hooks = slices.Clone(hooks)
	slices.Reverse(hooks)
	return r.deleteHooks(ctx, hooks, helmv3.HookSucceeded)
}

func (r *Repair) runHook(ctx context.Context, h *hook, revision int) error {
	for _, o := range h.objects {
		remove, err := r.inTheWay(ctx, h, o)
		if err == nil && remove {
			err = r.deleteHookObject(ctx, o)
		}
		if err != nil {
			return err
		}
	}
	run := hookRun{StartedAt: time.Now(), Phase: "Running"}
	if err := r.journal.startHook(ctx, revision, h.index, run); err != nil {
		return err
	}
	r.Changes = append(r.Changes, h.changes()...)
	err := r.createAndAwait(ctx, h)
	clear(r.owners) // the hook may have made claims
	run.CompletedAt, run.Phase = time.Now(), "Succeeded"
	if err != nil {
		run.Phase = "Failed"
	}
	r.journal.endHook(revision, h.index, run)
	return err
}

var errHookFailed = errors.New("has failed")

func (r *Repair) createAndAwait(ctx context.Context, h *hook) (err error) {
	for _, o := range h.objects {
		if o.kept == "" {
			o.live, err = r.createHookObject(ctx, o)
		}
		if err != nil {
			return failure(Create, o.address, err)
		}
	}
	for _, o := range h.objects {
		o.live, err = r.cluster.await(ctx, o.address, o.live, func(live *unstructured.Unstructured) bool {
			ended, _ := hookOutcome(o.address, live)
			return ended
		})
		if err != nil {
			return err
		}
		if _, cause := hookOutcome(o.address, o.live); cause != "" {
			return fmt.Errorf("%s %w: %s", o.Ref(o.namespace, o.live.GetName()), errHookFailed, cause)
		}
	}
	return nil
}

func (r *Repair) createHookObject(ctx context.Context, o *hookObject) (*unstructured.Unstructured, error) {
	objects, wanted := r.cluster.resource(o.address), placed(o.manifest, o.address)
	if o.name == "" {
		// If the server chose the name, a create whose answer was lost would run the hook twice.
		const suffix, longestName = 5, 63
		prefix := wanted.GetGenerateName()
		wanted.SetName(prefix[:min(len(prefix), longestName-suffix)] + rand.String(suffix))
	}
	return persist(ctx, func(repeat bool) (*unstructured.Unstructured, error) {
		if r.scope.serverSide && o.name != "" {
			return objects.Apply(ctx, o.name, wanted, metav1.ApplyOptions{FieldManager: fieldManager})
		}
		created, err := objects.Create(ctx, wanted, metav1.CreateOptions{FieldManager: fieldManager})
		if repeat && apierrors.IsAlreadyExists(err) {
			return objects.Get(ctx, wanted.GetName(), metav1.GetOptions{})
		}
		return created, err
	})
}

// hookOutcome reports whether a hook's object has run to its end, and why it failed if it did.
// Only Jobs and pods are waited for.
func hookOutcome(at address, live *unstructured.Unstructured) (ended bool, cause string) {
	switch at.GroupKind() {
	case object.Pods.GroupKind():
		phase := object.Text(live, "status", "phase")
		if phase == string(corev1.PodFailed) {
			return true, "its phase is Failed"
		}
		return phase == string(corev1.PodSucceeded), ""
	case object.Jobs.GroupKind():
		for _, condition := range object.Maps(live, "status", "conditions") {
			if condition["status"] == "True" && condition["type"] == string(batchv1.JobFailed) {
				return true, fmt.Sprint(cmp.Or(condition["reason"], condition["type"]))
			}
			ended = ended || (condition["status"] == "True" && condition["type"] == string(batchv1.JobComplete))
		}
		return ended, ""
	}
	return true, ""
}

func (r *Repair) deleteHooks(ctx context.Context, hooks []*hook, policy helmv3.HookDeletePolicy) error {
	for _, h := range hooks {
		for _, o := range h.objects {
			if !h.DeletedOn(policy) || o.live == nil || o.kept != "" || o.outlivesItsRun() != "" {
				continue
			}
			why, err := r.ownsData(ctx, o)
			if why != "" {
				r.note(o.change(Spare, why))
			} else if err == nil {
				r.Changes = append(r.Changes, o.orphans()...)
				err = r.deleteHookObject(ctx, o)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Repair) deleteHookObject(ctx context.Context, o *hookObject) error {
	deleted := o.live
	o.live = nil
	options := metav1.NewPreconditionDeleteOptions(string(deleted.GetUID()))
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	if o.doubt != "" {
		options.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	}
	if err := deleteFrom(ctx, r.cluster.resource(o.address), deleted.GetName(), *options); err != nil {
		return failure(Delete, o.address, err)
	}
	return r.cluster.awaitDeletion(ctx, o.address, deleted)
}
