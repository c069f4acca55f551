package upgrade

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// The latest of the hooks' objects are kept, up to this many.
const keptObjects = 200

// witness is the cluster, but with the hooks that Helm has deleted still in it, as they were last seen and with their
// logs. The wait that follows Helm reads through it, and so explains a hook as it does any other Job.
type witness struct {
	*kube.Client
	// streams ends the logs that are being followed. None are without withLogs.
	streams  context.Context
	withLogs bool
	// started is told of each Job or pod that is a hook.
	started func(object.Ref)

	mu      sync.Mutex
	objects []object.Object
	logs    []*followedLog
	// gone names those that the cluster no longer has.
	gone []object.Ref
}

func resourceOf(o object.Object) object.Resource {
	if _, isPod := o.(*corev1.Pod); isPod {
		return object.Pods
	}
	return object.Jobs
}

func sameName(a, b object.Object) bool {
	return a.GetName() == b.GetName() && a.GetNamespace() == b.GetNamespace() && resourceOf(a) == resourceOf(b)
}

// saw keeps a hook's Job or pod, and follows its logs.
func (w *witness) saw(o object.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	isNew := !slices.ContainsFunc(w.objects, func(known object.Object) bool { return known.GetUID() == o.GetUID() })
	if isNew && len(o.GetOwnerReferences()) == 0 && o.GetDeletionTimestamp() == nil {
		w.started(resourceOf(o).Ref(o.GetNamespace(), o.GetName()))
	}
	w.objects = append(slices.DeleteFunc(w.objects, func(known object.Object) bool { return sameName(known, o) }), o)
	w.objects = w.objects[max(0, len(w.objects)-keptObjects):]
	if pod, isPod := o.(*corev1.Pod); isPod && w.withLogs {
		w.followLogs(pod)
	}
}

// deleted returns the kept objects that answer a query, and that are not among those which the server has.
func (w *witness) deleted(q object.Query, live []object.Object) (found []object.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	selector, err := labels.Parse(q.Selector)
	for _, o := range w.objects {
		matches := err == nil && q.Fields == "" && q.GroupKind() == resourceOf(o).GroupKind() &&
			(q.Namespace == "" || q.Namespace == o.GetNamespace()) && (q.Name == "" || q.Name == o.GetName()) &&
			selector.Matches(labels.Set(o.GetLabels()))
		stays := func(other object.Object) bool { return sameName(other, o) && other.GetDeletionTimestamp() == nil }
		if matches && !slices.ContainsFunc(live, stays) {
			kept, _ := o.DeepCopyObject().(object.Object)
			kept.SetDeletionTimestamp(nil)
			found, w.gone = append(found, kept), append(w.gone, resourceOf(o).Ref(o.GetNamespace(), o.GetName()))
		}
	}
	return found
}

// List implements wait.Source.
func (w *witness) List(ctx context.Context, q object.Query) (*metainternalversion.List, error) {
	list, err := w.Client.List(ctx, q)
	if err != nil || (q.GroupKind() != object.Pods.GroupKind() && q.GroupKind() != object.Jobs.GroupKind()) {
		return list, err
	}
	var live []object.Object
	for _, item := range list.Items {
		if o, is := item.(object.Object); is {
			live = append(live, o)
		}
	}
	for _, kept := range w.deleted(q, live) {
		list.Items = append(slices.DeleteFunc(list.Items, func(item runtime.Object) bool {
			o, is := item.(object.Object)
			return is && sameName(o, kept)
		}), kept)
	}
	return list, nil
}

// Get implements wait.Source.
func (w *witness) Get(ctx context.Context, q object.Query) (object.Object, error) {
	found, err := w.Client.Get(ctx, q)
	if apierrors.IsNotFound(err) || (err == nil && found.GetDeletionTimestamp() != nil) {
		if kept := w.deleted(q, nil); len(kept) > 0 {
			return kept[0], nil
		}
	}
	return found, err
}

func (w *witness) noteGone(refs ...object.Ref) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gone = append(w.gone, refs...)
}

// markGone keeps the report from giving a command for a hook that is no longer there.
func (w *witness) markGone(results []*outcome.Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range outcome.Flatten(results) {
		if r.State != verdict.Ready && slices.Contains(w.gone, r.Subject) {
			r.Listing.Gone = true
		}
	}
}
