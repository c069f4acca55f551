package k3s

import (
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// The controller replaces a Job within seconds of changing its inputs. One that it has left for this long,
// it means to keep.
const replacedWithin = 2 * time.Minute

// installer is a HelmChart's Job, and how far it can be trusted to be for the current spec.
type installer struct {
	job *batchv1.Job
	// outdated says in what the Job or its inputs differ from the spec. It is empty if they do not.
	outdated string
	// inputsAt is when the values last changed, on the server's clock. It is zero if that is unknown.
	inputsAt time.Time
	// values is what the release must have, or nil if that cannot be worked out.
	values map[string]any
	// documents are the values as they were given.
	documents []string
}

// readInstaller compares the Job, and what the controller gives it, with the HelmChart and its HelmChartConfig.
// Editing the config or a Secret of values leaves the HelmChart's generation as it is.
func readInstaller(in verdict.Input, chart object.Object, spec ChartSpec) (inst installer, unread *object.ReadResult) {
	read := func(resource object.Resource, name string, needed bool) object.ReadResult {
		seen := in.Read(object.Query{Resource: resource, Namespace: chart.GetNamespace(), Name: name, Optional: !needed})
		if seen.State == object.Loading || (needed && seen.State != object.Loaded) {
			unread = &seen
		}
		return seen
	}
	inst.job, _ = read(object.Jobs, "helm-install-"+chart.GetName(), true).One().(*batchv1.Job)
	config := read(HelmChartConfigs, chart.GetName(), false)
	passed, _ := read(object.Secrets, "chart-values-"+chart.GetName(), false).One().(*corev1.Secret)
	var content *corev1.ConfigMap
	if spec.ChartContent != "" {
		content, _ = read(object.ConfigMaps, "chart-content-"+chart.GetName(), false).One().(*corev1.ConfigMap)
	}
	var inline []string
	exact := config.State != object.Denied
	for _, each := range []ChartSpec{spec, SpecOf(config.One())} {
		inline, inst.documents = append(inline, each.inlineValues()...), append(inst.documents, each.inlineValues()...)
		for _, source := range each.ValuesSecrets {
			secret, found := read(object.Secrets, source.Name, false).One().(*corev1.Secret)
			if !found {
				continue
			}
			for _, key := range source.Keys {
				inst.documents = append(inst.documents, string(secret.Data[key]))
			}
			if !source.IgnoreUpdates {
				inst.noteInput(secret)
			}
		}
	}
	if inst.job == nil || unread != nil {
		return inst, unread
	}
	if exact {
		inst.values, _ = mergeValues(inst.documents, inst.job) // values that Helm cannot parse either match nothing
	}
	if passed == nil || !inst.noteInput(passed) {
		inst.inputsAt = time.Time{}
	}
	switch setting := spec.differsFrom(inst.job); {
	case inst.job.DeletionTimestamp != nil,
		slices.ContainsFunc(inst.job.OwnerReferences, func(owner metav1.OwnerReference) bool {
			return owner.Kind == HelmCharts.Kind && owner.UID != chart.GetUID()
		}):
		inst.outdated = "spec"
	case setting != "":
		inst.outdated = setting
	case passed != nil && !holds(passed, inline, exact):
		inst.outdated = "values"
	case content != nil && (!holdsChart(content, spec) || inst.predates(in, lastWrite(content))):
		inst.outdated = "chartContent"
	}
	return inst, nil
}

func holdsChart(content *corev1.ConfigMap, spec ChartSpec) bool {
	return slices.Contains(slices.Collect(maps.Values(content.Data)), spec.ChartContent)
}

func lastWrite(o object.Object) time.Time {
	at, _ := object.LastWrite(o, object.AnyWrite)
	return at
}

func (inst *installer) noteInput(o object.Object) (known bool) {
	at, known := object.LastWrite(o, object.AnyWrite)
	if at.After(inst.inputsAt) {
		inst.inputsAt = at
	}
	return known
}

// predates reports whether the Job is from before a recent change, and so is about to be replaced.
func (inst installer) predates(in verdict.Input, change time.Time) bool {
	return inst.job.CreationTimestamp.Time.Before(change) && in.ServerTime().Sub(change) < replacedWithin
}

// holds reports whether the Secret has the documents and, if exact is set, no others.
func holds(secret *corev1.Secret, documents []string, exact bool) bool {
	var passed []string
	for key, data := range secret.Data {
		// Every controller has had "values" in these keys. The others hold spec.repoCA.
		if strings.Contains(strings.ToLower(key), "values") {
			passed = append(passed, string(data))
		}
	}
	want, got := canonical(documents), canonical(passed)
	if exact {
		return slices.Equal(want, got)
	}
	return !slices.ContainsFunc(want, func(document string) bool { return !slices.Contains(got, document) })
}

// sameValues reports whether the release has exactly the values of the spec.
func (inst installer) sameValues(r *release.Record) bool {
	return inst.values != nil && maps.EqualFunc(inst.values, r.Config, release.SameValue)
}

// wrote reports whether the latest record is what the spec asks for. A Complete Job is no proof:
// its script exits 0 having done nothing if the revision is not the one that it expected.
func (inst installer) wrote(spec ChartSpec, d *release.Details) bool {
	record := d.Entries[0]
	if hash := release.InstallerEnv(inst.job)["CONFIG_HASH"]; hash != "" && record.GetLabels()[ConfigHashLabel] != hash {
		return false
	}
	// Helm ignores the version for a chart that is given whole.
	whole := spec.ChartContent != "" || strings.HasSuffix(spec.Chart, ".tgz") || strings.HasSuffix(spec.Chart, ".tar.gz")
	version, created := release.Satisfies(d.Latest.Chart.Metadata.Version, spec.Version), inst.job.CreationTimestamp.Time
	byThisJob := !record.GetCreationTimestamp().Time.Before(created)
	currentInputs := !inst.inputsAt.IsZero() && !created.Before(inst.inputsAt)
	return (version || (whole && byThisJob)) && (inst.sameValues(d.Latest) || (byThisJob && currentInputs))
}
