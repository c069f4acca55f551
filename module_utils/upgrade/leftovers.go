package upgrade

import (
	"context"
	"fmt"
	"slices"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/repair/helm"
)

// makeWay deletes what the hooks of failed revisions have left under a name that the command needs, where no delete
// policy does. Helm 3 would stop at it, and Helm 4 would take its old outcome for a new one.
func (t *Task) makeWay(ctx context.Context, failures []release.Failure, command flags) error {
	if t.NoHooks || !slices.ContainsFunc(failures, func(f release.Failure) bool { return len(f.RanHooks()) > 0 }) {
		return nil
	}
	next, _ := t.dryRun(ctx, command) // the real run reports its failure
	for _, failure := range failures {
		_, err := t.deleteHooks(ctx, failure, func(h release.Hook) bool {
			return slices.ContainsFunc(next.Hooks, func(needed release.Hook) bool {
				return needed.Kind == h.Kind && needed.Name == h.Name && !needed.DeletedOn(helmv3.HookBeforeHookCreation)
			})
		})
		if err != nil {
			return fmt.Errorf("a hook of revision %d is in the way: %w", failure.Version, err)
		}
	}
	return nil
}

// applyDeletePolicies does for a Helm that was stopped what it does when a hook times out. Otherwise a hook that is
// meant to go could still start, long after its upgrade. While a container of any hook runs, all of them stay.
func (t *Task) applyDeletePolicies(ctx context.Context, revision int) []object.Ref {
	idle := release.NewIdle(t.release.Target)
	idle.AwaitHooks = true
	if _, isIdle := t.look(ctx, idle); !isIdle || len(idle.Failures) == 0 || idle.Failures[0].Version != revision {
		return nil
	}
	deleted, err := t.deleteHooks(ctx, idle.Failures[0], func(h release.Hook) bool {
		return (h.Succeeded() && h.DeletedOn(helmv3.HookSucceeded)) || (!h.Succeeded() && h.DeletedOn(helmv3.HookFailed))
	})
	if err != nil {
		t.release.Warnings = append(t.release.Warnings, "its hooks were not all deleted: "+err.Error())
	}
	return deleted
}

func (t *Task) deleteHooks(
	ctx context.Context, failure release.Failure, chosen func(release.Hook) bool,
) ([]object.Ref, error) {
	hooks := slices.DeleteFunc(failure.RanHooks(), func(h release.Hook) bool { return !chosen(h) })
	ctx, cancel := context.WithTimeout(ctx, max(t.waits.Wait.Timeout, stopPatience))
	defer cancel()
	deleted, err := helm.DeleteHooks(ctx, t.waits.Client, t.release.Storage, failure, hooks)
	for _, hook := range deleted {
		t.say("deleted %s, a hook of the failed revision %d", hook.Short(), failure.Version)
	}
	return deleted, err
}
