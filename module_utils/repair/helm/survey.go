package helm

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"
	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/reason"
)

const (
	// A repair reads at most this many of the revisions that it undoes.
	maxUndone     = 30
	parallelReads = 8
)

// survey gathers the objects and hooks that the repair is about, and decides on each.
func (r *Repair) survey(ctx context.Context, latest *record) error {
	undone, complete, err := r.readUndone(ctx)
	if err != nil {
		return err
	}
	r.scope = scope{name: r.Name, namespace: latest.ObjectNamespace(r.Namespace)}
	r.candidates = map[string]*candidate{}
	hooked, events := latest, [2]helmv3.HookEvent{helmv3.HookPreDelete, helmv3.HookPostDelete}
	if r.Action == release.Rollback {
		good, err := r.journal.read(ctx, r.To)
		if err != nil {
			return err
		}
		r.scope.target, r.scope.serverSide = r.To, good.ApplyMethod == "ssa"
		r.scope.uncertain = !complete || !good.Succeeded()
		hooked, events = good, [2]helmv3.HookEvent{helmv3.HookPreRollback, helmv3.HookPostRollback}
		if err := r.addTargets(ctx, good); err != nil {
			return err
		}
	} else if err := r.checkRecordsMayGo(ctx); err != nil {
		return err
	}
	if err := r.addUndone(ctx, undone); err != nil {
		return err
	}
	if err := r.readObjects(ctx); err != nil {
		return err
	}
	r.before, err = r.hooksFor(ctx, hooked, events[0], undone)
	if err != nil {
		return err
	}
	r.after, err = r.hooksFor(ctx, hooked, events[1], undone)
	if err != nil {
		return err
	}
	return r.listChanges(ctx)
}

// readUndone returns the revisions after the good one, newest first. They are not complete if
// Helm has trimmed some, or some cannot be read.
func (r *Repair) readUndone(ctx context.Context) (undone []*record, complete bool, _ error) {
	good := r.Good
	if r.Action == release.Rollback {
		good = r.To
	}
	for _, entry := range r.Entries {
		if entry.Revision <= good || len(undone) == maxUndone {
			break
		}
		each, err := r.journal.read(ctx, entry.Revision)
		if code, _ := reason.Of(err); code == reason.ReleaseUnreadable {
			continue
		}
		if err != nil {
			return nil, false, err
		}
		if each.EndsALife() {
			break
		}
		undone = append(undone, each)
	}
	return undone, len(undone) == r.From()-good, nil
}

func objectsOf(r *record, text string) ([]*unstructured.Unstructured, error) {
	objects, err := manifest.Objects(text)
	if err != nil {
		return nil, reason.ReleaseUnreadable.Errorf("a manifest in the record %s cannot be read: %w", r.object.GetName(), err)
	}
	return objects, nil
}

// addTargets adds the objects of the good revision. Like Helm, it refuses one that the server cannot take.
func (r *Repair) addTargets(ctx context.Context, good *record) error {
	objects, err := objectsOf(good, good.Manifest)
	if err != nil {
		return err
	}
	for _, o := range objects {
		at, err := r.cluster.locate(ctx, o, r.scope.namespace, o.GroupVersionKind().Version)
		if meta.IsNoMatchError(err) {
			return fmt.Errorf(
				"revision %d has a %s in %s, which the server does not serve", r.To, o.GetKind(), o.GetAPIVersion(),
			)
		}
		if err != nil {
			return err
		}
		r.candidateAt(at, o).target = r.scope.marked(o)
	}
	return nil
}

// addUndone adds the objects that the undone revisions may have applied.
func (r *Repair) addUndone(ctx context.Context, undone []*record) error {
	targets := len(r.objects)
	for i, each := range slices.Backward(undone) {
		// Helm's own uninstall deletes all that the latest revision lists.
		askedFor := i == 0 && each.Info.Status == helmv3.StatusUninstalling && each.Info.Description != uninstallingUnused
		if each.FailedBeforeApply() {
			continue
		}
		objects, err := objectsOf(each, each.Manifest)
		if err != nil {
			return err
		}
		for _, o := range objects {
			at, err := r.cluster.locate(ctx, o, r.scope.namespace, "")
			if meta.IsNoMatchError(err) {
				continue // no object of a kind outlives the kind
			}
			if err != nil {
				return err
			}
			c := r.candidateAt(at, o)
			c.uninstalled = c.uninstalled || askedFor
			c.undone = append(c.undone, applied{r.scope.marked(o), each.object.GetCreationTimestamp().Time, i == 0})
		}
	}
	// A manifest is in the order of installation.
	slices.Reverse(r.objects[targets:])
	return nil
}

func (r *Repair) candidateAt(at address, o *unstructured.Unstructured) *candidate {
	key := fmt.Sprint(at.GroupKind(), "/", at.namespace, "/", displayName(o))
	if r.candidates[key] == nil {
		r.candidates[key] = &candidate{address: at, shown: at.Ref(at.namespace, displayName(o))}
		r.objects = append(r.objects, r.candidates[key])
	}
	return r.candidates[key]
}

// displayName is "seed-*" for an object that has only the generateName "seed-".
func displayName(o *unstructured.Unstructured) string {
	return cmp.Or(o.GetName(), o.GetGenerateName()+"*")
}

func (r *Repair) readObjects(ctx context.Context) error {
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for _, c := range r.objects {
		reads.Go(func() error { return r.readLive(ctx, c) })
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	r.mergeAliases()
	return nil
}

func (r *Repair) readLive(ctx context.Context, c *candidate) (err error) {
	if c.name == "" {
		return nil
	}
	c.live, err = r.cluster.get(ctx, c.address)
	if err != nil {
		return failure("read", c.address, err)
	}
	return nil
}

// mergeAliases joins the candidates that are one object. Some kinds have been served in two groups,
// such as an Ingress in extensions and in networking.k8s.io.
func (r *Repair) mergeAliases() {
	first := map[types.UID]*candidate{}
	r.objects = slices.DeleteFunc(r.objects, func(c *candidate) bool {
		if c.live == nil || c.live.GetUID() == "" {
			return false
		}
		same := first[c.live.GetUID()]
		if same == nil {
			first[c.live.GetUID()] = c
			return false
		}
		same.undone = append(same.undone, c.undone...)
		return true
	})
}

// assess finds what a write to the object would put at risk, if that could matter.
func (r *Repair) assess(ctx context.Context, c *candidate) (err error) {
	c.risk = risk{}
	if c.live != nil && r.scope.foreign(c.live) != "" {
		return nil
	}
	differs := func(a applied) bool { return !reflect.DeepEqual(a.manifest, c.target) }
	mayGo := c.live != nil && c.target == nil && holdsData(c.address, c.live) == ""
	mayScale := c.live != nil && c.target != nil && !c.builtIn() &&
		(r.scope.uncertain || slices.ContainsFunc(c.undone, differs))
	if mayGo || mayScale {
		c.risk, err = r.riskOf(ctx, c.address, c.live.GetUID())
	}
	// An autoscaler ends up with the good revision's target or, if others have written that, with the one that it has.
	for _, version := range []*unstructured.Unstructured{c.target, c.live} {
		if err == nil && c.target != nil && c.risk.autoscales == "" {
			c.risk.autoscales, err = r.autoscalerRisk(ctx, version, c.namespace)
		}
	}
	return err
}

// checkRecordsMayGo refuses an uninstall if data has a record for its owner. No uninstall could spare that.
func (r *Repair) checkRecordsMayGo(ctx context.Context) error {
	for _, entry := range r.Entries {
		at := address{r.Driver, r.Namespace, entry.GetName()}
		found, err := r.riskOf(ctx, at, entry.GetUID())
		if err != nil {
			return err
		}
		if found.loss != "" {
			return fmt.Errorf("%s would be deleted, and %s", at.ref(), found.loss)
		}
	}
	return nil
}

func (r *Repair) listChanges(ctx context.Context) error {
	for _, h := range r.before {
		r.Changes = append(r.Changes, h.changes()...)
	}
	for _, c := range r.objects {
		if err := r.assess(ctx, c); err != nil {
			return err
		}
		decided, err := r.scope.decide(c)
		if err != nil {
			return err
		}
		c.planned = decided.Action
		r.note(decided.Change)
	}
	for _, h := range r.after {
		r.Changes = append(r.Changes, h.changes()...)
	}
	return nil
}

func (r *Repair) note(change Change) {
	if change.Action != "" {
		r.Changes = append(r.Changes, change)
	}
}
