package upgrade

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
)

// The latest logs are kept, and of each the end.
const keptLogs, keptLines, keptBytes = 100, 2000, 256 << 10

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

// followLogs begins to follow the containers that have started. The witness is locked.
func (w *witness) followLogs(pod *corev1.Pod) {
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
	pod := object.Pods.Ref(log.pod.GetNamespace(), log.pod.GetName())
	stream, err := w.FollowLog(w.streams, pod, log.container, keptLines)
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
