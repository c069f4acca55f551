package k3s

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// Names that k3s's helm-controller uses (k3s-io/helm-controller pkg/controllers/chart/chart.go).
const (
	// ConfigHashLabel is on the records that recent controllers have had written.
	ConfigHashLabel = "helmcharts.helm.cattle.io/configHash"
	unmanaged       = "helmcharts.helm.cattle.io/unmanaged"
)

// ChartSpec is what is read of a HelmChart's spec, and of a HelmChartConfig's.
type ChartSpec struct {
	Chart, Repo, Version, ChartContent string
	TargetNamespace, Driver            string
	HelmVersion                        string
	Set                                map[string]json.RawMessage
	ValuesContent                      string
	Values                             json.RawMessage
	ValuesSecrets                      []struct {
		Name          string
		Keys          []string
		IgnoreUpdates bool
	}
	// Unmanaged is set if the controller makes no Job for it.
	Unmanaged bool `json:"-"`
}

// SpecOf reads a HelmChart or a HelmChartConfig. Nil gives the empty spec.
func SpecOf(o object.Object) (spec ChartSpec) {
	if o == nil {
		return spec
	}
	data, _ := json.Marshal(object.Fields(o)["spec"]) // it came from JSON
	_ = json.Unmarshal(data, &spec)                   // a field of the wrong type stays empty, and matches no Job
	spec.TargetNamespace = cmp.Or(spec.TargetNamespace, o.GetNamespace())
	_, spec.Unmanaged = o.GetAnnotations()[unmanaged]
	return spec
}

// assignment is one --set or --set-string argument.
type assignment struct {
	text     string
	asString bool
}

func assignments(job *batchv1.Job) []assignment {
	var all []assignment
	for _, c := range job.Spec.Template.Spec.Containers {
		for i := 1; i < len(c.Args); i++ {
			if flag := c.Args[i-1]; flag == "--set" || flag == "--set-string" {
				all = append(all, assignment{c.Args[i], flag == "--set-string"})
			}
		}
	}
	return all
}

// differsFrom names the first setting in which a Job is not for this spec, or returns "".
func (spec ChartSpec) differsFrom(job *batchv1.Job) string {
	env := release.InstallerEnv(job)
	for _, setting := range []struct{ name, variable, want string }{
		{"version", "VERSION", spec.Version}, {"repo", "REPO", spec.Repo},
		{"targetNamespace", "TARGET_NAMESPACE", spec.TargetNamespace},
	} {
		if got, has := env[setting.variable]; got != setting.want && (has || setting.name == "version") {
			return setting.name
		}
	}
	// With a repository, the controller puts the release's name before the chart's.
	if chart, has := env["CHART"]; has && chart != spec.Chart && !strings.HasSuffix(chart, "/"+spec.Chart) {
		return "chart"
	}
	var want, got []string
	unescape := strings.NewReplacer(`\`, "")
	for key, raw := range spec.Set {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		want = append(want, unescape.Replace(key+"="+value))
	}
	for _, a := range assignments(job) {
		got = append(got, unescape.Replace(a.text))
	}
	if !slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))) {
		return "set"
	}
	return ""
}

// inlineValues returns the documents of values that the spec holds, in the order in which Helm gets them.
func (spec ChartSpec) inlineValues() []string {
	return []string{spec.ValuesContent, string(spec.Values)}
}

func parseValues(document string) (values map[string]any, err error) {
	err = yaml.Unmarshal([]byte(document), &values, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d })
	return values, err
}

// canonical writes documents of values so that equal ones are the same text, and drops empty ones.
// The controllers differ in the keys under which they pass them on, and in nothing else.
func canonical(documents []string) []string {
	var all []string
	for _, document := range documents {
		if values, err := parseValues(document); err != nil {
			all = append(all, document)
		} else if len(values) > 0 {
			all = append(all, fmt.Sprintf("%#v", values))
		}
	}
	slices.Sort(all)
	return all
}

// mergeValues gives the values that Helm would record for the documents and the Job's arguments.
func mergeValues(documents []string, job *batchv1.Job) (map[string]any, error) {
	merged := map[string]any{}
	for _, document := range documents {
		values, err := parseValues(document)
		if err != nil {
			return nil, err
		}
		release.MergeValues(merged, values)
	}
	for _, a := range assignments(job) {
		parse := strvals.ParseInto
		if a.asString {
			parse = strvals.ParseIntoString
		}
		if err := parse(a.text, merged); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
