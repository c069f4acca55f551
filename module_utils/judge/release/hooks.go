package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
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

func (h Hook) runsOn(events ...helmv3.HookEvent) bool {
	return slices.ContainsFunc(events, func(event helmv3.HookEvent) bool { return slices.Contains(h.Events, event) })
}

// Succeeded reports whether the record says so. Helm writes that down only when it starts the next hook, or ends.
func (h Hook) Succeeded() bool { return h.LastRun.Phase == helmv3.HookPhaseSucceeded }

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

// describe reads "the pre-upgrade hook", with each event of the record's operation that the hook runs on.
func (r *Record) describe(h Hook) string {
	operation := "-upgrade"
	if r.isInstall() {
		operation = "-install"
	}
	var events []string
	for _, event := range h.Events {
		if strings.HasSuffix(event.String(), operation) {
			events = append(events, event.String())
		}
	}
	return phrase.Join(" ", "the", strings.Join(events, " and "), "hook")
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

// hookTargets returns a target for each object that a Job's or a pod's hook may have made since the given time.
// An older one is what an earlier run has left. One with a generateName is found by that, and the error says why it
// could not be.
func hookTargets(in verdict.Input, namespace string, h Hook, since time.Time) (targets []target.Target, _ error) {
	item := h.item(namespace)
	kind, known := registry.Known(item.Kind)
	if !h.awaited() || !known {
		return nil, nil
	}
	older := func(o object.Object) bool { return o.GetCreationTimestamp().Time.Before(since) }
	q, names := object.Query{Resource: kind.Resource, Namespace: item.Namespace, Name: item.Name}, []string{item.Name}
	if item.Name == "" {
		q.Detail, names = object.Metadata, nil
		seen := in.Members(q)
		if seen.State == object.Denied {
			return nil, reason.Forbidden.Errorf("cannot tell whether the hook %s* is running: %w", item.GenerateName, seen.Err)
		}
		for _, o := range seen.Items {
			if o.GetGenerateName() == item.GenerateName && !older(o) {
				names = append(names, o.GetName())
			}
		}
	} else if !since.IsZero() && slices.ContainsFunc(in.Read(q).Items, older) {
		return nil, nil
	}
	for _, name := range names {
		hook := target.Target{Kind: item.Kind, Namespace: item.Namespace, Name: name}
		hook.AwaitRecreation = true
		if kind.Resource == object.Pods {
			hook.Rule = rule.For(workload.PodToCompletion)
		}
		targets = append(targets, hook)
	}
	return targets, nil
}

// hookGoals is hookTargets for those who only look.
func (t *Tracker) hookGoals(in verdict.Input, d *Details, h Hook, since time.Time) (goals []verdict.Goal, _ error) {
	targets, err := hookTargets(in, d.ObjectNamespace(), h, since)
	for _, hook := range targets {
		goals = append(goals, hook.Goal())
	}
	return goals, err
}

// hookObjects returns a hook's Job or pod and the Job's pods, with those that have just been deleted.
func hookObjects(in verdict.Input, hook target.Target) (objects []object.Object, livePods []*corev1.Pod) {
	kind, _ := registry.Known(hook.Kind)
	seen := in.Read(object.Query{Resource: kind.Resource, Namespace: hook.Namespace, Name: hook.Name})
	objects = slices.Concat(seen.Gone, seen.Items)
	if len(objects) == 0 {
		return nil, nil
	}
	if job, isJob := objects[len(objects)-1].(*batchv1.Job); isJob {
		seen = in.Read(workload.ChildQuery(object.Pods, job.Namespace, workload.Selector(job.Spec.Selector)))
		objects = slices.Concat(objects, seen.Gone, seen.Items)
	}
	return objects, object.Items[*corev1.Pod](seen)
}

// atWork reports whether a container of the pod is running that is not only a sidecar.
func atWork(pod *corev1.Pod) bool {
	runs := func(c corev1.ContainerStatus) bool {
		isSidecar := func(spec corev1.Container) bool { return spec.Name == c.Name && spec.RestartPolicy != nil }
		return c.State.Running != nil && !slices.ContainsFunc(pod.Spec.InitContainers, isSidecar)
	}
	all := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return !pods.Ended(pod) && slices.ContainsFunc(all, runs)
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
