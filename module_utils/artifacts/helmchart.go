package artifacts

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/jsonlimit"
)

// A k3s HelmChart is done when its values, its Job's and its release's are the same. So wherever they stand, each
// value is hidden by itself, as in the release.

// withChartValues returns a masked object with the values that its original holds for a HelmChart.
func (m *masker) withChartValues(masked, original map[string]any) map[string]any {
	name, _ := object.Child(original["metadata"], "name").(string)
	switch kind := original["kind"]; {
	case kind == "HelmChart" || kind == "HelmChartConfig":
		spec, _ := masked["spec"].(map[string]any)
		for _, key := range []string{"valuesContent", "values", "set"} {
			value := object.Child(original["spec"], key)
			if text, isText := value.(string); isText {
				spec[key] = m.valuesFile(text)
			} else if value != nil {
				spec[key] = m.all(value)
			}
		}
	case kind == "Secret" && strings.HasPrefix(name, "chart-values-"):
		hidden, _ := masked["stringData"].(map[string]any)
		entries := secretData(original)
		for _, key := range slices.Sorted(maps.Keys(hidden)) {
			text, _ := entries[key].(string)
			hidden[key] = m.valuesFile(text)
		}
	}
	return masked
}

func (m *masker) valuesFile(text string) string {
	var values map[string]any
	exact := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	file := []byte(text)
	if jsonlimit.CheckYAML(file, jsonlimit.MaxValues) != nil || yaml.Unmarshal(file, &values, exact) != nil {
		return m.whole(text)
	}
	if len(values) == 0 {
		return ""
	}
	data, _ := yaml.Marshal(m.all(values)) // it has only texts and truths
	return string(data)
}

// assignment masks the argument of Helm's --set or --set-string. It reports false for any other.
func (m *masker) assignment(flag, text string) (string, bool) {
	key, value, isPair := strings.Cut(text, "=")
	if !isPair || (flag != "-set" && flag != "-set-string") {
		return "", false
	}
	hidden, _ := m.all(strings.ReplaceAll(value, `\,`, ",")).(string)
	return key + "=" + hidden, true
}
