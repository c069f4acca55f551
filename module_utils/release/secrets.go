package release

import (
	"encoding/base64"
	"regexp"
	"strings"

	"settled.k8s/module_utils/manifest"
	"settled.k8s/module_utils/text"
)

var (
	sensitiveKey = regexp.MustCompile(`(?i)pass|secret|token|key|credential|auth|private`)
	// Masking a word such as "enabled", or a short number, would garble the diagnosis and hide nothing.
	commonWord = regexp.MustCompile(`^([A-Za-z]{1,10}|.{1,5})$`)
)

// Mask adds what the record holds that must not reach output.
func (r *Record) Mask(secrets *text.Secrets) { r.MaskValues(secrets, r.Config) }

// MaskValues adds values that are meant for the record's release.
func (r *Record) MaskValues(secrets *text.Secrets, values map[string]any) {
	if len(values) > 0 {
		items, _ := manifest.ParseRendered(r.Manifest) // without them, more is masked
		secrets.Add(privateValues(values, r, items)...)
	}
}

// privateValues returns the values that must not show if a log, an event or Helm's description repeats them.
// The names and images of the release's objects and hooks are exempt: a result cannot name a cause without them.
func privateValues(values map[string]any, r *Record, items []manifest.Item) []string {
	var public strings.Builder
	public.WriteString(r.Name + "\n" + r.Namespace + "\n" + r.ChartName() + "\n" + r.Chart.Metadata.AppVersion)
	for _, hook := range r.Hooks {
		public.WriteString("\n" + hook.Name + "\n" + strings.Join(hook.Events, "\n"))
	}
	for _, item := range items {
		public.WriteString("\n" + item.Kind.Name + "\n" + item.Namespace + "\n" + item.Name)
		for name, image := range item.Images {
			public.WriteString("\n" + name + "\n" + image)
		}
	}
	var found []string
	var walk func(key string, value any)
	walk = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, inner := range value {
				walk(name, inner)
			}
		case []any:
			for _, inner := range value {
				walk(key, inner)
			}
		case string:
			if (sensitiveKey.MatchString(key) || !commonWord.MatchString(value)) && !strings.Contains(public.String(), value) {
				found = append(found, value, base64.StdEncoding.EncodeToString([]byte(value)))
			}
		}
	}
	walk("", values)
	return found
}
