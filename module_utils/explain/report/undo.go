package report

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/explain/change"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

// Undo commands are given for this many targets.
const maxUndone = 10

// undos returns the commands for the report's own target, and those for all that the task has given up on.
func (k Kubectl) undos(o outcome.Outcome, groups []group) (first, all []string) {
	if !k.mayWrite() {
		return nil, nil
	}
	var broken []*outcome.Result
	for i, g := range groups {
		for _, r := range g {
			if len(broken) < maxUndone && (i == 0 || o.TimedOut || r.State == verdict.Failed) {
				broken = append(broken, r)
			}
		}
	}
	for i, r := range broken {
		commands := k.undoRollout(deepest(r))
		if rollback := rollbackOf(r); rollback != nil {
			commands = append([]string{k.helmRollback(earliest(*rollback, broken))}, k.deleteStuck(deepest(r))...)
		}
		if i == 0 {
			first = commands
		}
		for _, command := range commands {
			if !slices.Contains(all, command) {
				all = append(all, command)
			}
		}
	}
	return first, all
}

// rollbackOf returns the rollback for r's cause, or else for r itself. There is none below an object that runs Helm.
func rollbackOf(r *outcome.Result) *verdict.HelmRollback {
	for _, each := range []*outcome.Result{deepest(r), r} {
		if each.Clues.Rollback == nil {
			continue
		}
		for whole := each.Whole; whole != nil; whole = whole.Whole {
			if !whole.Listing.Hidden && (whole.Subject.Kind != release.Kind || whole.Subject.APIVersion != "") {
				return nil
			}
		}
		return each.Clues.Rollback
	}
	return nil
}

// earliest goes back far enough for all of a release's objects, which different revisions may have broken.
func earliest(rollback verdict.HelmRollback, broken []*outcome.Result) verdict.HelmRollback {
	for _, r := range broken {
		other := rollbackOf(r)
		if other != nil && other.Namespace == rollback.Namespace && other.Release == rollback.Release {
			rollback.To = min(rollback.To, other.To)
		}
	}
	return rollback
}

func (k Kubectl) helmRollback(rollback verdict.HelmRollback) string {
	command := k.command("helm", rollback.Namespace, "rollback", rollback.Release, strconv.Itoa(rollback.To))
	if rollback.Driver == object.ConfigMaps {
		return "HELM_DRIVER=configmap " + command
	}
	return command
}

// undoRollout returns the commands that take a workload back to the last revision that worked, if there are any.
func (k Kubectl) undoRollout(r *outcome.Result) []string {
	update := r.Rollout.Update
	if update == nil || !update.Worked || !r.Undoable() || !k.mayRollOut(r) {
		return nil
	}
	// With the same template, new pods would meet what these have met.
	if change.OnlyRestarted(update.From(), update.To) ||
		(len(r.Config.Changed) > 0 && len(change.Between(update.From(), update.To)) == 0) {
		return nil
	}
	subject := subjectOf(r)
	to := fmt.Sprintf("--to-revision=%d", update.Number)
	command := k.command(program(r), subject.Namespace, "rollout", "undo", subject.Short(), to)
	return append([]string{command}, k.deleteStuck(r)...)
}

func (k Kubectl) deleteStuck(r *outcome.Result) []string {
	stuck := outlastUndo(r)
	if len(stuck) == 0 {
		return nil
	}
	return []string{k.command(program(r), subjectOf(r).Namespace, append([]string{"delete", "pod"}, stuck...)...)}
}

// outlastUndo names the broken pods that their controller would not replace. By default a StatefulSet waits for them to
// be ready before it replaces any ("Forced rollback" in Kubernetes' docs). Under the Parallel policy, to delete them is
// what it would do itself.
func outlastUndo(r *outcome.Result) (names []string) {
	set, isDaemonSet := r.Clues.Object.(*appsv1.DaemonSet)
	onDelete := isDaemonSet && set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	for _, f := range r.Clues.Findings {
		if f.Snapshot == nil || f.Gone || !f.Like(r.Clues.Findings[0]) || slices.Contains(names, f.Pod.Name) {
			continue
		}
		owner := metav1.GetControllerOfNoCopy(f.Snapshot)
		if owner != nil && (owner.Kind == "StatefulSet" || onDelete) && len(names) < maxPods {
			names = append(names, f.Pod.Name)
		}
	}
	return names
}
