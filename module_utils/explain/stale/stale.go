// Package stale finds the ConfigMaps and Secrets whose data has changed under a workload's pods.
//
// It reads nothing unless what the wait has seen gives cause, says nothing without evidence, and changes no verdict.
package stale

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/client-go/util/workqueue"

	"settled.k8s/module_utils/judge/podconfig"
	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// All reads together get patience, or less if the wait has timed out.
const patience, patienceAfterTimeout = 3 * time.Second, time.Second

// Source is a cluster.
type Source interface {
	List(ctx context.Context, q object.Query) (*metainternalversion.List, error)
}

type finder struct {
	ctx    context.Context
	source Source
	// configs has those of the task.
	configs map[object.Ref]*config
	// lists maps a query to the function that makes it once.
	lists sync.Map
}

// Find fills in the Config of the workloads among the results. It returns when ctx ends at the latest, although the
// manifests of a release may then still be being parsed.
func Find(ctx context.Context, source Source, o outcome.Outcome) {
	limit := patience
	if o.TimedOut {
		limit = patienceAfterTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	all := outcome.Flatten(o.Results)
	f := &finder{ctx: ctx, source: source, configs: configsOf(all)}
	found := make(chan func(), len(all))
	go func() {
		defer close(found)
		workqueue.ParallelizeUntil(ctx, 16, len(all), func(i int) {
			config := f.configOf(all[i])
			found <- func() { all[i].Config = config }
		})
	}()
	for {
		select {
		case set, more := <-found:
			if !more {
				return
			}
			set()
		case <-ctx.Done():
			return
		}
	}
}

func (f *finder) configOf(r *outcome.Result) (config outcome.Config) {
	ready, failing := r.State == verdict.Ready, failingPod(r)
	if (ready && len(f.configs) == 0) || (!ready && failing == nil) {
		return config
	}
	if w, is := workloadOf(r); is && ready {
		config = f.staleIn(w)
	} else if is {
		config.Changed = f.changedBefore(w, failing)
	}
	return config
}

// staleIn returns what the pods of a ready workload have read at their start, and has changed since.
func (f *finder) staleIn(w workload) (found outcome.Config) {
	for _, use := range podconfig.Uses(w.Subject.Namespace, &w.spec) {
		c := f.configs[use.Config]
		if c == nil || use.Refreshed || !c.mayHaveChanged(use, w.GetCreationTimestamp().Time) || c.restarts(w) {
			continue
		}
		for _, pod := range f.podsOf(w) {
			if at := startOf(pod, use.Container); !at.IsZero() && f.changedSince(c, use, at) {
				found.Stale, found.Pods = with(found.Stale, use.Config), with(found.Pods, pod.Name)
			}
		}
	}
	found.ByDeletion = w.byDeletion
	return found
}

// changedBefore returns what a pod that fails has read, and the pods that worked had not.
func (f *finder) changedBefore(w workload, failing *corev1.Pod) (changed []object.Ref) {
	// Without a rollout, nothing says when pods last worked, and only the versions of the last minutes can tell.
	worked, known := w.GetCreationTimestamp().Time, false
	if update := w.Rollout.Update; update != nil {
		worked, known = update.Created, true
	}
	for _, use := range podconfig.Uses(w.Subject.Namespace, &w.spec) {
		c := f.configNamed(use.Config)
		if c == nil || !c.mayHaveChanged(use, worked) {
			continue
		}
		since, exact := worked, known
		// A pod that still serves says more than its revision, which may be far older.
		if at := oldestStart(pods.Where(f.podsOf(w), pods.Serving), use.Container); !at.IsZero() {
			since, exact = at, true
		}
		if !exact {
			since = failing.CreationTimestamp.Add(-historyKept)
			if since.Before(worked) {
				since = worked
			}
		}
		if f.changedSince(c, use, since) {
			changed = with(changed, use.Config)
		}
	}
	return changed
}

// failingPod returns one that has come as far as to read its configuration, or nil.
func failingPod(r *outcome.Result) *corev1.Pod {
	for _, finding := range r.Clues.Findings {
		if finding.Snapshot != nil && (finding.Stage >= verdict.Running || finding.Reason == reason.ContainerConfig ||
			finding.Reason == reason.CrashLoop) {
			return finding.Snapshot
		}
	}
	return nil
}

// list returns nothing if the read fails.
func (f *finder) list(q object.Query) []object.Object {
	read, _ := f.lists.LoadOrStore(q, sync.OnceValue(func() (items []object.Object) {
		list, err := f.source.List(f.ctx, q)
		if err != nil {
			return nil
		}
		for _, item := range list.Items {
			if o, is := item.(object.Object); is {
				items = append(items, o)
			}
		}
		return items
	}))
	once, _ := read.(func() []object.Object)
	return once()
}

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
