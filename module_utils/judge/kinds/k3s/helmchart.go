// Package k3s has the rule for the HelmCharts of k3s and RKE2.
package k3s

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// k3s's kinds.
var (
	HelmCharts       = object.Namespaced("helm.cattle.io", "helmcharts", "HelmChart")
	HelmChartConfigs = object.Namespaced("helm.cattle.io", "helmchartconfigs", "HelmChartConfig")
)

// k3s's controller creates the CRD when it starts.
func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: HelmCharts}, Rule: helmChart,
		ReadyWhen: "Its Job, its release and the release's objects are",
		Takes:     registry.Options{Images: true, Revision: true}, Lifecycle: registry.Lifecycle{InstalledLate: true},
	})
}

// helmChart is the rule for a HelmChart: its Job, its release and the release's objects must be ready in turn.
// The HelmChart itself has no observedGeneration and no condition of success.
func helmChart(c *rule.Context, chart object.Object) verdict.Verdict {
	t := release.Target{Want: release.WantDeployed, Workloads: true, Version: release.Version{Revision: int(c.Revision)}}
	t.Namespace, t.Name, t.Objects.Policy = chart.GetNamespace(), chart.GetName(), c.Policy
	t.Objects.Want = rule.Want{Images: c.Images, MinReplicas: c.MinReplicas}
	return judgeChart(t, c, chart)
}

// Goal returns the wait for the release of the HelmChart that the target names.
func Goal(t release.Target) verdict.Goal {
	if t.Want != release.WantDeployed {
		return &chartRelease{chartTracker{Target: t}}
	}
	chart := target.Target{Kind: HelmCharts.Spelling(), Namespace: t.Namespace, Name: t.Name}
	chart.Rule = func(c *rule.Context, o object.Object) verdict.Verdict { return judgeChart(t, c, o) }
	chart.AwaitRecreation = t.Objects.AwaitRecreation
	return chart.Goal()
}

// chartTracker is what is remembered of a HelmChart.
type chartTracker struct {
	release.Target
	release *release.Tracker
	// spec is the generation and the values that the rest of the memory is about.
	spec string
	// firstJob was there when the spec was first seen. outdatedAt is when its inputs were last seen to be outdated.
	firstJob   types.UID
	outdatedAt time.Time
	// failedAt is when a failed release was first seen, and firstFailure is its record.
	failedAt     time.Time
	firstFailure types.UID
}

func judgeChart(t release.Target, c *rule.Context, chart object.Object) verdict.Verdict {
	memory, spec := rule.Remembered[chartTracker](c), SpecOf(chart)
	memory.Target = t
	memory.locate(spec)
	switch {
	case spec.HelmVersion == "v2":
		return c.Base.Fail(reason.Stalled, "asks for Helm 2, which the controller does not support")
	case spec.Unmanaged:
		memory.release.Version.Chart = cmp.Or(t.Version.Chart, spec.Version)
		return memory.releaseAlone(c.Input, c.Base).Warn("is unmanaged, so only its release was checked")
	}
	return memory.followInstaller(c.Input, c.Base, chart, spec)
}

// chartRelease waits for a HelmChart's release to be unlocked or absent. The HelmChart need not exist.
type chartRelease struct{ chartTracker }

func (t *chartRelease) Key() string { return "helmchart/" + t.Namespace + "/" + t.Name }

func (t *chartRelease) Judge(in verdict.Input) verdict.Verdict {
	v := verdict.About(HelmCharts.Ref(t.Namespace, t.Name))
	v.JudgedBy = verdict.ByRule
	seen := in.Read(object.Query{Resource: HelmCharts, Namespace: t.Namespace, Name: t.Name})
	if seen.State == object.Loading || seen.State == object.Denied {
		return v.Unread(seen)
	}
	chart := seen.One()
	if chart != nil || t.release == nil {
		t.locate(SpecOf(chart))
	}
	v = t.releaseAlone(in, v)
	if v.State == verdict.Ready && t.Want == release.WantAbsent && chart != nil {
		return v.Wait(reason.Progressing, "still exists")
	}
	return v
}

// locate points the tracker of the release at where the spec puts it.
func (t *chartTracker) locate(spec ChartSpec) {
	located := t.Target
	located.Namespace, located.Driver = cmp.Or(spec.TargetNamespace, t.Namespace), object.Secrets
	if spec.Driver == "configmap" {
		located.Driver = object.ConfigMaps
	}
	if t.release == nil || t.release.Storage != located.Storage {
		t.release = release.NewTracker(located)
	}
}

func (t *chartTracker) releaseAlone(in verdict.Input, v verdict.Verdict) verdict.Verdict {
	v, d, ok := t.release.Read(in, v, "")
	d.Owner = v.Subject.String()
	if !ok {
		return v
	}
	return t.release.JudgeHistory(in, v, d)
}
