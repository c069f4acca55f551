package release

import (
	"reflect"
	"slices"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/reason"
)

// Replacing a hook of these kinds loses nothing.
var replaceableHooks = []string{
	"Job", "Pod", "ConfigMap", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Service",
	"NetworkPolicy", "CustomResourceDefinition", // Helm never deletes the last
}

// Render returns the manifest of the next revision, as an install or as an upgrade would make it.
type Render func(asInstall bool) (string, error)

// NeedsInstall reports whether a release whose install has failed must be installed again. Helm would upgrade it,
// and call it deployed although its install hooks have never succeeded. It fails if neither is safe.
func (d *Details) NeedsInstall(failures []Failure, render Render) (bool, error) {
	deployed := slices.ContainsFunc(d.Entries, func(e Entry) bool { return e.Status == helmv3.StatusDeployed })
	if d.Latest == nil || d.Latest.Info.Status != helmv3.StatusFailed || !d.Latest.isInstall() || deployed {
		return false, nil
	}
	if len(failures) < maxSearched && !slices.ContainsFunc(failures, Failure.mayHaveApplied) {
		return true, nil
	}
	skipped := slices.IndexFunc(d.Latest.Hooks, func(h Hook) bool { return h.onlyInInstall() && !h.Succeeded() })
	if skipped < 0 {
		return false, nil
	}
	// The workloads may have run, with a volume or a password that an install makes anew.
	lost, err := d.Latest.secretMadeAnew(render)
	for _, failure := range failures {
		for _, h := range failure.RanHooks() {
			if h.onlyInInstall() && !h.DeletedOn(helmv3.HookSucceeded) && !slices.Contains(replaceableHooks, h.Kind) {
				lost = "the hook " + shortName(h.Kind, h.Name)
			}
		}
	}
	if err != nil || lost == "" {
		return err == nil, err
	}
	const refusal = "%s has failed, and is not tried again: an upgrade would skip the install hook %s, which has not " +
		"succeeded, and a second install would replace %s, which may hold data or the key to it. " +
		"Run helm upgrade to go on without that hook, or helm uninstall to begin again"
	h := d.Latest.Hooks[skipped]
	return false, reason.ReleaseFailed.Errorf(refusal, d.Label(), shortName(h.Kind, h.Name), lost)
}

// secretMadeAnew names a Secret of the manifest with a value that an upgrade would keep, and an install would not.
func (r *Record) secretMadeAnew(render Render) (string, error) {
	applied := secretValues(r.Manifest)
	if len(applied) == 0 {
		return "", nil
	}
	installed, err := render(true)
	if err != nil {
		return "", err
	}
	upgraded, err := render(false)
	byInstall, byUpgrade := secretValues(installed), secretValues(upgraded)
	for key, value := range applied {
		// A chart may leave the key out of an upgrade, or refuse one, so as not to make it anew.
		other, rendered := byUpgrade[key]
		kept := err != nil || !rendered || reflect.DeepEqual(other, value)
		if anew, has := byInstall[key]; has && kept && !reflect.DeepEqual(anew, value) {
			return shortName("Secret", key[0]), nil
		}
	}
	return "", nil
}

// secretValues has each value by its Secret's name and its key.
func secretValues(rendered string) map[[2]string]any {
	values := map[[2]string]any{}
	objects, _ := manifest.Objects(rendered) // Helm has read it
	for _, o := range objects {
		for _, field := range []string{"data", "stringData"} {
			data, _ := o.Object[field].(map[string]any)
			for key, value := range data {
				if o.GetKind() == "Secret" {
					values[[2]string{o.GetName(), key}] = value
				}
			}
		}
	}
	return values
}

func (h Hook) onlyInInstall() bool {
	return h.runsOn(helmv3.HookPreInstall, helmv3.HookPostInstall) &&
		!h.runsOn(helmv3.HookPreUpgrade, helmv3.HookPostUpgrade)
}

// mayHaveApplied is false only with proof. A Helm that is stopped leaves its hook Unknown. One that is killed leaves
// it Running, also long after it has succeeded.
func (f Failure) mayHaveApplied() bool {
	stoppedBefore := func(h Hook) bool {
		return h.LastRun.Phase == helmv3.HookPhaseUnknown && !h.runsOn(helmv3.HookPostInstall, helmv3.HookPostUpgrade)
	}
	return !f.FailedBeforeApply() && !slices.ContainsFunc(f.RanHooks(), stoppedBefore)
}
