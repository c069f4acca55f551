package helmrelease

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/repair"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/modules/options"
)

const maxReleases = 1000

// Helm's own rule (helm pkg/chartutil, ValidateReleaseName).
var releaseName = lazy.Regexp(`^[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?$`)

// request is one release, and what its result includes.
type request struct {
	repair.Release
	include []string
}

func readRequests(call ansible.Call) ([]*request, error) {
	if err := options.CheckSize(call, "releases"); err != nil {
		return nil, err
	}
	return options.Entries(
		call.Values,
		"releases",
		maxReleases,
		[]string{"name"},
		func(entry ansible.Values) (*request, error) {
			return readRequest(call, entry.Over(call.Values))
		},
	)
}

func readRequest(call ansible.Call, v ansible.Values) (r *request, err error) {
	r = &request{include: v.Strings("include")}
	r.HelmChart = v.String("source") == "helmchart"
	r.Remedies = release.Remedies{
		Repair: v.String("repair"), AllowUninstall: v.Bool("allow_uninstall"),
		RollBackFailure: v.String("on_failure") == release.Rollback, RollbackTo: v.Int("rollback_to"),
	}
	r.Target = release.Target{
		Storage: release.Storage{Name: v.String("name"), Namespace: v.String("namespace")},
		Version: release.Version{
			Revision: v.Int("revision"), NewerThan: v.Int("newer_than"),
			Chart: v.String("chart_version"), App: v.String("app_version"), Values: v.Dict("release_values"),
		},
		Want: v.String("state"), Workloads: v.Bool("workloads"),
		Repairs: r.Repair != release.Never, WithHistory: slices.Contains(r.include, "history"),
	}
	switch {
	case r.Name == "":
		return nil, errors.New("name is required, or releases")
	case !releaseName().MatchString(r.Name):
		return nil, fmt.Errorf(
			"name: %q is not a release's: that has up to 53 lower-case letters, digits, dashes and dots",
			phrase.Head(r.Name, 100),
		)
	case call.Follow != nil && (r.Repairs || r.RollBackFailure):
		return nil, errors.New("--follow only watches, and does not go with repair or on_failure")
	case r.RollbackTo != 0 && r.Repair != release.Rollback && !r.RollBackFailure:
		return nil, errors.New("rollback_to does nothing without repair: rollback or on_failure: rollback")
	case r.Version.Revision != 0 && r.Version.Revision <= r.Version.NewerThan:
		return nil, fmt.Errorf("revision %d is not newer_than %d", r.Version.Revision, r.Version.NewerThan)
	}
	if err := options.CheckNamespace(r.Namespace); err != nil {
		return nil, err
	}
	r.Driver, err = readDriver(v.String("driver"))
	if err != nil {
		return nil, err
	}
	r.Objects.Policy, err = options.Policy(call, v)
	if err != nil {
		return nil, err
	}
	r.Objects.StaleAfter = v.Duration("stale_after")
	return r, r.Version.Check()
}

func readDriver(name string) (object.Resource, error) {
	switch strings.TrimSuffix(strings.ToLower(name), "s") {
	case "secret":
		return object.Secrets, nil
	case "configmap":
		return object.ConfigMaps, nil
	case "sql", "memory":
		return object.Resource{}, fmt.Errorf(
			"driver (or HELM_DRIVER): %s keeps no records in the cluster, and is not supported; only secret and configmap are",
			name,
		)
	}
	return object.Resource{}, fmt.Errorf(
		"driver (or HELM_DRIVER): expected secret or configmap, got %q", phrase.Head(name, 60),
	)
}
