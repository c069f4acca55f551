package wait

import (
	"context"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/cluster/observe"
	"settled.k8s/module_utils/cluster/saved"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// Replay judges the goals at each moment of a history, on its answers and its clock. It takes no time.
func Replay(ctx context.Context, h *history.History, goals []verdict.Goal, options Options) outcome.Outcome {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	options.Once = h.Once
	l := newLoop(ctx, recordedCluster{&saved.Cluster{}, h}, goals, options)
	player, due := history.NewPlayer(h), map[*node]time.Time{}
	l.started, l.onFindings = h.Began, func([]verdict.Finding) {}
	l.schedule = func(n *node, at time.Time) {
		if due[n] = at; at.IsZero() {
			delete(due, n)
		}
	}
	l.look = func(reader *observe.Reader, _ time.Time, judge func(object.View)) observe.Freshness {
		view := player.View(reader)
		judge(view)
		if reader == l.reader {
			judge(view) // as in the wait, where a refusal from late in one look counts throughout the next
		}
		// Nothing more will come for the causes, so they are not waited for.
		return observe.Freshness{Busy: view.Busy && reader != l.reader, Lost: view.Lost}
	}
	for _, round := range h.Rounds {
		now := h.Began.Add(round.At)
		player.Play(round)
		if round.TimedOut && !l.timedOut {
			l.timeOut()
		}
		for n, at := range due {
			if !at.After(now) {
				l.wake(n)
			}
		}
		if l.judge(now); l.err != nil {
			break
		}
	}
	o := l.outcome(h.Began.Add(h.Lasted), l.err)
	if o.Err == nil {
		player.Play(h.Causes)
		l.explain(ctx, &o)
	}
	o.Warnings, o.Refusals = nil, nil // they speak of rights, for what is merely not in the history
	return o
}

// recordedCluster has no objects, since the goals read those from the player, but it has the logs.
type recordedCluster struct {
	*saved.Cluster
	history *history.History
}

func (c recordedCluster) Address() string { return c.history.Address }

func (c recordedCluster) Log(_ context.Context, pod object.Ref, o *corev1.PodLogOptions) (io.ReadCloser, error) {
	log := c.history.Logs[history.Container{Namespace: pod.Namespace, Pod: pod.Name, Name: o.Container}]
	return io.NopCloser(strings.NewReader(log)), nil
}
