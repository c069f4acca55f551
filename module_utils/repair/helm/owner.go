package helm

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

const (
	fluxLabel = "helm.toolkit.fluxcd.io/name"
	k3sOwns   = "k3s's helm-controller owns it through %s, and by default uninstalls a release that is marked " +
		"failed; change the HelmChart instead"
	fluxOwns = "the HelmRelease %s shows that Flux owns it, and unlocks and rolls back by itself; change the " +
		"HelmRelease instead"
	// This many of the live objects are looked at for Flux's label.
	sampledObjects = 3
)

var helmReleases = object.Resource{
	Group:      "helm.toolkit.fluxcd.io",
	Version:    "v2",
	Plural:     "helmreleases",
	Kind:       "HelmRelease",
	Namespaced: true,
}

// Reader is a cluster.
type Reader interface {
	List(ctx context.Context, q object.Query) (*metainternalversion.List, error)
	Get(ctx context.Context, q object.Query) (object.Object, error)
}

// CheckUnowned returns an error, which says why, if a controller owns the release.
func CheckUnowned(ctx context.Context, cluster Reader, d *release.Details) error {
	if d.Owner != "" {
		return fmt.Errorf(k3sOwns, d.Owner)
	}
	charts, complete, err := listWidely(
		ctx, cluster, object.Query{Resource: k3s.HelmCharts, Name: d.Name}, d.Namespace, "kube-system",
	)
	if err != nil {
		return err
	}
	for _, chart := range charts {
		if spec := k3s.SpecOf(chart); spec.TargetNamespace == d.Namespace && !spec.Unmanaged {
			return fmt.Errorf(k3sOwns, k3s.HelmCharts.Ref(chart.GetNamespace(), chart.GetName()))
		}
	}
	if !complete && d.Entries[0].GetLabels()[k3s.ConfigHashLabel] != "" {
		return fmt.Errorf(k3sOwns, "a HelmChart")
	}
	return checkFlux(ctx, cluster, d)
}

func checkFlux(ctx context.Context, cluster Reader, d *release.Details) error {
	owner := d.Entries[0].GetLabels()[fluxLabel]
	items, _ := manifest.ParseRendered(d.Latest.Manifest) // Helm will say what is wrong with it
	for i, item := range items {
		label, _ := item.Labels[fluxLabel].(string)
		owner = cmp.Or(owner, label)
		if kind, known := apis.Known(item.Kind); known && kind.Namespaced && owner == "" && i < sampledObjects {
			q := object.Query{
				Resource: kind.Resource, Namespace: cmp.Or(item.Namespace, d.ObjectNamespace()), Name: item.Name,
				Detail: object.Metadata,
			}
			live, err := persist(ctx, func(bool) (object.Object, error) { return cluster.Get(ctx, q) })
			if err == nil {
				owner = live.GetLabels()[fluxLabel]
			}
		}
	}
	all, _, err := listWidely(ctx, cluster, object.Query{Resource: helmReleases}, d.Namespace, "flux-system")
	if err != nil {
		return err
	}
	for _, o := range all {
		spec := func(key string) string { return object.Text(o, "spec", key) }
		name := cmp.Or(spec("releaseName"), strings.TrimPrefix(spec("targetNamespace")+"-"+o.GetName(), "-"))
		if name == d.Name && cmp.Or(spec("storageNamespace"), o.GetNamespace()) == d.Namespace {
			owner = o.GetName()
		}
	}
	if owner != "" {
		return fmt.Errorf(fluxOwns, owner)
	}
	return nil
}

// listWidely lists in all namespaces if it may, and otherwise in those of the given ones that it may.
func listWidely(
	ctx context.Context, cluster Reader, q object.Query, namespaces ...string,
) (found []object.Object, complete bool, _ error) {
	for _, q.Namespace = range append([]string{""}, namespaces...) {
		listed, err := list(ctx, cluster, q)
		switch {
		case apierrors.IsNotFound(err):
			return nil, true, nil
		case apierrors.IsForbidden(err):
			continue
		case err != nil:
			return nil, false, fmt.Errorf("it is unknown whether a controller owns it: %w", err)
		}
		found = append(found, listed...)
		if q.Namespace == "" {
			return found, true, nil
		}
	}
	return found, false, nil
}
