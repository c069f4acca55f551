package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Hook is one of a release's hooks.
type Hook struct{ helmv3.Hook }

// DeletedOn reports whether Helm deletes the hook's object under the policy. It never deletes a CRD.
func (h Hook) DeletedOn(policy helmv3.HookDeletePolicy) bool {
	byDefault := len(h.DeletePolicies) == 0 && policy == helmv3.HookBeforeHookCreation
	return h.Kind != "CustomResourceDefinition" && (byDefault || slices.Contains(h.DeletePolicies, policy))
}

func (h Hook) onlyTest() bool {
	other := func(event helmv3.HookEvent) bool { return !strings.HasPrefix(event.String(), "test") }
	return len(h.Events) > 0 && !slices.ContainsFunc(h.Events, other)
}

// awaited reports whether Helm waits for the hook to end.
func (h Hook) awaited() bool { return h.Kind == "Job" || h.Kind == "Pod" }

func (h Hook) item(namespace string) manifest.Item {
	item := manifest.Item{Kind: object.Kind{Name: h.Kind}, Name: h.Name}
	if items, _ := manifest.ParseRendered(h.Manifest); len(items) > 0 {
		item = items[0]
	}
	item.Namespace = cmp.Or(item.Namespace, namespace)
	return item
}

// RanHooks returns the hooks that this revision's operation has started. A rollback's record
// starts as a copy, with the runs of the revision that it returns to.
func (r *Record) RanHooks() []Hook {
	return slices.DeleteFunc(slices.Clone(r.Hooks), func(h Hook) bool {
		inherited := !h.LastRun.StartedAt.IsZero() && h.LastRun.StartedAt.Before(r.Info.LastDeployed)
		return h.LastRun.Phase == "" || inherited || h.onlyTest()
	})
}

// lastingHooks returns the objects of hooks that Helm creates, never waits for, and leaves in place.
func (r *Record) lastingHooks(namespace string) (items []manifest.Item) {
	for _, h := range r.RanHooks() {
		item := h.item(namespace)
		if kind, _ := registry.Known(item.Kind); !h.awaited() && !h.DeletedOn(helmv3.HookSucceeded) && !kind.Inert {
			items = append(items, item)
		}
	}
	return items
}

// hookGoals returns a goal for each object that a Job's or a pod's hook may have made since the given time.
// One with a generateName is found by that, and the error says why it could not be.
func (t *Tracker) hookGoals(in verdict.Input, d *Details, h Hook, since time.Time) (goals []verdict.Goal, _ error) {
	item := h.item(d.ObjectNamespace())
	kind, known := registry.Known(item.Kind)
	if !h.awaited() || !known {
		return nil, nil
	}
	names := []string{item.Name}
	if item.Name == "" {
		seen := in.Members(object.Query{Resource: kind.Resource, Namespace: item.Namespace, Detail: object.Metadata})
		if seen.State == object.Denied {
			return nil, reason.Forbidden.Errorf("cannot tell whether the hook %s* is running: %w", item.GenerateName, seen.Err)
		}
		names = nil
		for _, o := range seen.Items {
			if o.GetGenerateName() == item.GenerateName && !o.GetCreationTimestamp().Time.Before(since) {
				names = append(names, o.GetName())
			}
		}
	}
	for _, name := range names {
		hook := target.Target{Kind: item.Kind, Namespace: item.Namespace, Name: name}
		hook.AwaitRecreation = true
		if kind.Resource == object.Pods {
			hook.Rule = rule.For(workload.PodToCompletion)
		}
		goals = append(goals, hook.Goal())
	}
	return goals, nil
}

// hookActivity is what a release's hooks are doing.
type hookActivity struct {
	// running names one that runs, or is empty.
	running string
	movedAt time.Time
	// err is set if one may be running unseen.
	err error
}

// probeHooks looks at the hooks of every unfinished revision: one outlives the Helm that has given up on it.
func (t *Tracker) probeHooks(in verdict.Input, d *Details) (a hookActivity) {
	var goals []verdict.Goal
	seen := map[string]bool{}
	for _, record := range t.unfinished(in, d) {
		for _, h := range record.Hooks {
			identity := fmt.Sprint(h.Kind, h.Name, h.Manifest)
			if h.onlyTest() || seen[identity] {
				continue
			}
			seen[identity] = true
			more, err := t.hookGoals(in, d, h, time.Time{})
			goals, a.err = append(goals, more...), cmp.Or(a.err, err)
		}
	}
	for _, v := range t.hookProbes.judge(in, goals) {
		a.err = cmp.Or(a.err, v.Err)
		cannotStart := v.Reason.Fault() && v.Reason != reason.CrashLoop
		if v.State == verdict.Waiting && v.Err == nil && v.Reason != reason.NotFound && !cannotStart {
			a.running = v.Subject.Short()
		}
		a.movedAt = later(a.movedAt, v.Hints.MovedAt)
	}
	return a
}
