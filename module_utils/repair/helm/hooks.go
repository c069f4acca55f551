package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// hook is one hook of one event. It runs as in Helm (helm pkg/action/hooks.go), but what a killed run has left
// does not block the next, and no delete policy costs data.
type hook struct {
	release.Hook
	event helmv3.HookEvent
	// index is its place in the record.
	index   int
	objects []*hookObject
	// startedIn is when the oldest undone revision that started it began. It is zero if none did.
	startedIn time.Time
}

type hookObject struct {
	address
	manifest *unstructured.Unstructured
	// live is the object that is in the way and, once the hook has run, the one that it made.
	live *unstructured.Unstructured
	// kept says why live is used as it is, where Helm would replace it.
	kept string
	// doubt says why it is not known what live owns. It is then deleted without its dependents.
	doubt string
}

// orphans tells of the dependents that outlive the deletion of live.
func (o *hookObject) orphans() []Change {
	if o.doubt == "" {
		return nil
	}
	return []Change{o.change(Spare, "it is deleted, but not what it owns: "+o.doubt)}
}

// outlivesItsRun says why an object that this run creates is not deleted after it. A Secret is, since all that it
// holds is in the record.
func (o *hookObject) outlivesItsRun() string {
	if o.isSecret() {
		return ""
	}
	return holdsData(o.address, o.manifest)
}

func (o *hookObject) change(action, why string) Change {
	return Change{Action: action, Object: o.Ref(o.namespace, displayName(o.manifest)), Why: why}
}

// hooksFor returns a record's hooks for an event, in the order in which they run.
// It refuses one that could run only by deleting what is not the release's.
func (r *Repair) hooksFor(
	ctx context.Context, source *record, event helmv3.HookEvent, undone []*record,
) ([]*hook, error) {
	var hooks []*hook
	for index, each := range source.Hooks {
		if !slices.Contains(each.Events, event) {
			continue
		}
		h := &hook{Hook: each, event: event, index: index, startedIn: firstStart(each, undone)}
		objects, err := objectsOf(source, each.Manifest)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			at, err := r.cluster.locate(ctx, o, r.scope.namespace, o.GroupVersionKind().Version)
			if meta.IsNoMatchError(err) {
				err = fmt.Errorf("the server does not serve %s in %s", o.GetKind(), o.GetAPIVersion())
			}
			if err == nil {
				h.objects = append(h.objects, &hookObject{address: at, manifest: o})
				_, err = r.inTheWay(ctx, h, h.objects[len(h.objects)-1])
			}
			if err != nil {
				return nil, h.failed(err)
			}
		}
		hooks = append(hooks, h)
	}
	slices.SortStableFunc(
		hooks, func(a, b *hook) int { return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(a.Name, b.Name)) },
	)
	return hooks, nil
}

func firstStart(h release.Hook, undone []*record) (first time.Time) {
	for _, each := range undone {
		if slices.ContainsFunc(
			each.RanHooks(), func(ran release.Hook) bool { return ran.Kind == h.Kind && ran.Name == h.Name },
		) {
			first = each.object.GetCreationTimestamp().Time
		}
	}
	return first
}

func (h *hook) failed(err error) error { return fmt.Errorf("%s hooks failed: %w", h.event, err) }

func (h *hook) changes() (changes []Change) {
	for _, o := range h.objects {
		if o.kept != "" {
			changes = append(changes, o.change(Spare, o.kept))
			continue
		}
		changes = append(changes, o.orphans()...)
		changes = append(changes, o.change(RunHook, h.event.String()+" hook"))
		if why := o.outlivesItsRun(); why != "" && h.DeletedOn(helmv3.HookSucceeded) {
			changes = append(changes, o.change(Spare, why))
		}
	}
	return changes
}

// inTheWay reads the object that has the hook's name, and reports whether it must be deleted first.
// One that exists and need not be is used as it is.
func (r *Repair) inTheWay(ctx context.Context, h *hook, o *hookObject) (remove bool, err error) {
	o.live, o.kept, o.doubt = nil, "", ""
	if why, err := r.autoscalerRisk(ctx, o.manifest, o.namespace); err != nil || why != "" {
		return false, cmp.Or(err, fmt.Errorf("%s cannot be created: %s", o.ref(), why))
	}
	if o.name == "" {
		return false, nil
	}
	o.live, err = r.cluster.get(ctx, o.address)
	if err != nil || o.live == nil {
		return false, err
	}
	leftover := !h.startedIn.IsZero() && !o.live.GetCreationTimestamp().Time.Before(h.startedIn)
	remove = leftover || h.DeletedOn(helmv3.HookBeforeHookCreation)
	if owner := r.scope.otherOwner(o.live); owner != "" {
		return false, fmt.Errorf("%s is in the way, and %s", o.ref(), owner)
	}
	if !remove && !r.scope.serverSide { // Helm 4 applies over it
		return false, fmt.Errorf("%s already exists, and the hook's delete policy does not remove it", o.ref())
	}
	o.kept = holdsData(o.address, o.live)
	if o.kept == "" && remove {
		o.kept, err = r.ownsData(ctx, o)
	}
	if o.kept != "" && (o.GroupKind() == object.Jobs.GroupKind() || o.GroupKind() == object.Pods.GroupKind()) {
		return false, fmt.Errorf("%s must be deleted to run again, and %s", o.ref(), o.kept)
	}
	return remove && o.kept == "", err
}

// ownsData says what would go with a hook's object. Helm replaces a Job or a ConfigMap at every run, so on a doubt it
// is deleted without its dependents. That will not do for a custom resource, or for one whose pods would go on running.
func (r *Repair) ownsData(ctx context.Context, o *hookObject) (string, error) {
	found, err := r.riskOf(ctx, o.address, o.live.GetUID())
	ended, _ := hookOutcome(o.address, o.live)
	hasPods := valueAt(o.live.Object, "spec.template") != nil || valueAt(o.live.Object, "spec.jobTemplate") != nil
	if o.builtIn() && (!hasPods || (ended && o.GroupKind() == object.Jobs.GroupKind())) {
		o.doubt = found.doubt
		return found.loss, err
	}
	return cmp.Or(found.loss, found.doubt), err
}
