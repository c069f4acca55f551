package manifest

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Hook says whether a deployment tool leaves an object in the cluster.
type Hook int

// The sorts of hooks.
const (
	NoHook        Hook = iota // or one that every deployment makes, and leaves in place
	TransientHook             // only some deployments make it, or it is deleted once it has succeeded
	IdleHook                  // no deployment makes it: it is for a test, a rollback or a deletion
)

// hookOf reads the annotations of Helm (helm.sh/docs/topics/charts_hooks) and of Argo CD.
func hookOf(fields map[string]any) Hook {
	annotation := func(name string) string { return strings.ToLower(word(fields, "metadata", "annotations", name)) }
	helm, argo := annotation("helm.sh/hook"), annotation("argocd.argoproj.io/hook")
	if helm+argo == "" {
		return NoHook
	}
	isSync := func(phase string) bool { return strings.HasSuffix(phase, "sync") }
	syncs := slices.ContainsFunc(strings.Split(argo, ","), isSync)
	installs, upgrades := syncs || strings.Contains(helm, "-install"), syncs || strings.Contains(helm, "-upgrade")
	policies := annotation("helm.sh/hook-delete-policy") + annotation("argocd.argoproj.io/hook-delete-policy")
	switch {
	case !installs && !upgrades:
		return IdleHook
	case installs != upgrades || strings.Contains(policies, "succeeded") || word(fields, "metadata", "name") == "":
		return TransientHook
	}
	return NoHook
}

// ttlOf returns a Job's ttlSecondsAfterFinished, or nil.
func ttlOf(fields map[string]any) *time.Duration {
	seconds, err := strconv.ParseFloat(word(fields, "spec", "ttlSecondsAfterFinished"), 64)
	if err != nil {
		return nil
	}
	return new(time.Duration(seconds) * time.Second)
}
