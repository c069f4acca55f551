package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

const (
	renderChart = "pass the output of `helm template`, or wait for the release with helm_release_state"
	renderJinja = "pass lookup('ansible.builtin.template', FILE) as definition"
	notAnObject = "so it is no Kubernetes object. If these are a chart's values, " + renderChart
)

// notAManifest names a document that users take for a manifest, and says what to pass instead. It is empty for others.
func notAManifest(fields map[string]any) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return fields[key] != nil })
	}
	kind, apiVersion := word(fields, "kind"), word(fields, "apiVersion")
	group, _, _ := strings.Cut(apiVersion, "/")
	resources, _ := fields["resources"].([]any)
	listsPaths := slices.ContainsFunc(resources, func(entry any) bool { _, isPath := entry.(string); return isPath })
	kustomizes := listsPaths || has("bases", "patches", "patchesStrategicMerge", "helmCharts", "configMapGenerator")
	switch {
	case kind == "Template" && (group == "template.openshift.io" || (!strings.Contains(group, ".") && has("objects"))):
		return "an OpenShift Template; pass the output of `oc process`, or name the Template to wait for it alone"
	case group == "kustomize.config.k8s.io", apiVersion == "" && (kind == "Kustomization" || kind == "") && kustomizes:
		return "a kustomization; pass the output of `kubectl kustomize`"
	case kind == "Config" && has("clusters", "contexts"):
		return "a kubeconfig; it belongs in the option kubeconfig"
	case kind != "":
		return ""
	case has("name") && has("version") && (apiVersion == "v1" || apiVersion == "v2" || has("appVersion", "description")):
		return "a chart's Chart.yaml; " + renderChart
	case has("releases"):
		return "a helmfile; pass the output of `helmfile template`"
	case has("hosts") && has("tasks", "roles"):
		return "an Ansible playbook; pass the manifest that it applies"
	}
	return ""
}

var (
	// placeholder is a mark of Go's templates, of Jinja, or of envsubst and `oc process`.
	placeholder = lazy.Regexp(`\{[{%]|\$\{`)
	goAction    = lazy.Regexp(`\{\{-?\s*(\.[A-Z]|/\*|(include|template|define|range|toYaml) |end\b)|\.Values\b`)
	templateTag = lazy.Regexp(`(?m)^[^#\n]*\{[{%]`)
)

// HasImagePlaceholder reports whether an image has yet to be filled in.
func (i Item) HasImagePlaceholder() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(i.Images)), placeholder().MatchString)
}

// howToRender says what kind of template text is, and how to make a manifest of it.
func howToRender(text []byte) string {
	switch {
	case goAction().Match(text):
		return "a Helm template that has not been rendered; " + renderChart
	case templateTag().Match(text):
		return "a Jinja template that has not been rendered; " + renderJinja
	}
	return "a template whose variables have not been filled in; pass the output of `envsubst` or `oc process`"
}

// strayCharacter finds what an editor or a web page leaves in YAML, and the parser's errors do not name.
var strayCharacter = lazy.Regexp("(?m)^ *\t|^ *\u00a0|:\u00a0|^```")

// withHint adds a likely cause to a syntax error. A sound manifest may hold any of these as text, so the error stays.
func withHint(err error, data []byte) error {
	line := func(at []int) int { return 1 + bytes.Count(data[:at[0]], []byte("\n")) }
	if tag := templateTag().FindIndex(data); tag != nil {
		return fmt.Errorf("%w. By line %d it looks like %s", err, line(tag), howToRender(data))
	}
	if stray := strayCharacter().FindIndex(data); stray != nil {
		names := map[byte]string{'\t': "a tab in place of spaces", 0xa0: "a no-break space", '`': "a Markdown fence"}
		return fmt.Errorf("%w. Line %d has %s", err, line(stray), names[data[stray[1]-1]])
	}
	return err
}
