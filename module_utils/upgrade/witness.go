package upgrade

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/object"
)

const (
	// The latest of a release's hooks are kept, up to this many objects and this many logs.
	keptObjects, keptLogs = 200, 100
	keptLines, keptBytes  = 2000, 256 << 10
)

// witness is the cluster, but with the hooks that Helm has deleted still in it, as they were last seen and with their
// logs. The wait that follows Helm reads through it, and so explains a hook as it does any other Job.
type witness struct {
	*kube.Client
	// streams ends the logs that are being followed. None are without withLogs.
	streams  context.Context //nolint:containedctx // a goal, which has none, starts them
	withLogs bool
	// started is told of each Job or pod that is a hook.
	started func(object.Ref)

	mu      sync.Mutex
	objects []object.Object
	logs    []*followedLog
}

// followedLog is the end of what one run of a container has said so far.
type followedLog struct {
	pod       object.Object
	container string
	restarts  int32
	// ended is closed when no more will come.
	ended chan struct{}

	mu   sync.Mutex
	text []byte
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

// saw keeps a hook's Job or pod, and begins to follow the containers that have started.
func (w *witness) saw(o object.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	isNew := !slices.ContainsFunc(w.objects, func(known object.Object) bool { return known.GetUID() == o.GetUID() })
	if isNew && len(o.GetOwnerReferences()) == 0 && o.GetDeletionTimestamp() == nil {
		w.started(resourceOf(o).Ref(o.GetNamespace(), o.GetName()))
	}
	w.objects = append(slices.DeleteFunc(w.objects, func(known object.Object) bool { return sameName(known, o) }), o)
	w.objects = w.objects[max(0, len(w.objects)-keptObjects):]
	pod, isPod := o.(*corev1.Pod)
	if !isPod || !w.withLogs {
		return
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		followed := slices.ContainsFunc(w.logs, func(log *followedLog) bool {
			return log.pod.GetUID() == pod.UID && log.container == c.Name && log.restarts == c.RestartCount
		})
		if !followed && (c.State.Running != nil || c.State.Terminated != nil) {
			log := &followedLog{pod: pod, container: c.Name, restarts: c.RestartCount, ended: make(chan struct{})}
			w.logs = append(w.logs[max(0, len(w.logs)+1-keptLogs):], log)
			go w.follow(log)
		}
	}
}

func (w *witness) follow(log *followedLog) {
	defer close(log.ended)
	stream, err := w.FollowLog(w.streams, object.Pods.Ref(log.pod.GetNamespace(), log.pod.GetName()), log.container, keptLines)
	if err != nil {
		return // whoever asks for the log meets the same error
	}
	_, _ = io.Copy(log, stream) // a part is better than nothing
	_ = stream.Close()
}

// Write keeps the end. It cuts between lines or words, because a piece of a secret would not be recognised.
func (l *followedLog) Write(more []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, more...)
	if len(l.text) > 2*keptBytes {
		end := l.text[len(l.text)-keptBytes:]
		cut := bytes.IndexByte(end[:keptBytes/2], '\n')
		if cut < 0 {
			cut = bytes.IndexByte(end, ' ')
		}
		l.text = bytes.Clone(end[cut+1:])
	}
	return len(more), nil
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
			found = append(found, kept)
		}
	}
	return found
}

// List implements wait.Source.
func (w *witness) List(ctx context.Context, q object.Query) (*metainternalversion.List, error) {
	list, err := w.Client.List(ctx, q)
	if err != nil || q.Detail == object.Metadata || (q.GroupKind() != object.Pods.GroupKind() && q.GroupKind() != object.Jobs.GroupKind()) {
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

// The last lines of a container that has ended are given this long to arrive.
const lastLines = 500 * time.Millisecond

// Log implements wait.Source. The server's log comes first, since a stream may have broken off.
func (w *witness) Log(ctx context.Context, pod object.Ref, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	var runs []*followedLog
	w.mu.Lock()
	for _, log := range w.logs {
		if log.pod.GetNamespace() == pod.Namespace && log.pod.GetName() == pod.Name && log.container == options.Container {
			runs = append(runs, log)
		}
	}
	w.mu.Unlock()
	stream, err := w.Client.Log(ctx, pod, options)
	if len(runs) == 0 {
		return stream, err
	}
	var text []byte
	if err == nil {
		live := &followedLog{}
		_, _ = io.Copy(live, stream) // a part is better than nothing
		_ = stream.Close()
		text = live.text
	}
	for i := len(runs) - 1; i >= 0 && isLost(text) && runs[i].pod.GetUID() == runs[len(runs)-1].pod.GetUID(); i-- {
		text = runs[i].read()
	}
	if isLost(text) && err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(text)), nil
}

// isLost knows what the kubelet answers, with 200, once it has removed the container.
func isLost(log []byte) bool {
	return len(log) == 0 || bytes.HasPrefix(log, []byte("unable to retrieve container logs"))
}

func (l *followedLog) read() []byte {
	select {
	case <-l.ended:
	case <-time.After(lastLines):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return bytes.Clone(l.text)
}
