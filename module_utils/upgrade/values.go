package upgrade

import (
	"fmt"
	"os"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/text/textfile"
)

// A record holds far less than this.
const maxValuesFile = 32 << 20

// valueFlags puts the values in a private file, since other users of the host can read a command line.
// It notes the secrets among them, which Helm's errors may quote.
func (t *Task) valueFlags() (f flags, _ error) {
	given := givenValues{Values: t.Values, Set: t.Set}
	t.mask(redact.InValues(t.Values))
	for _, path := range t.ValuesFiles {
		file := valuesFile{Path: path, Text: readText(path)}
		if file.Text != nil {
			t.mask(redact.InValuesFile(*file.Text))
		}
		given.Files = append(given.Files, file)
	}
	merged, err := merge(given)
	if err != nil {
		return nil, reason.InvalidArguments.Errorf("helm_upgrade_set_values: %w", err)
	}
	t.mask(redact.InValuesFile(merged.Text))
	for _, path := range merged.SetFiles {
		if text := readText(path); text != nil {
			t.mask(redact.InValues(map[string]any{"secret": *text}))
		}
	}
	private, err := t.helm.write("values.yaml", []byte(merged.Text))
	for _, path := range append(merged.Files, private) {
		f.text("--values", path)
	}
	for _, entry := range merged.Set {
		f.when(entry.Type == "file", "--set-file="+entry.Value)
		f.when(entry.Type != "file", "--set="+entry.Value)
	}
	return f, err
}

// readText returns nil for what is left to Helm: a URL, a pipe, or a file whose absence it will report.
func readText(path string) *string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := textfile.ReadFile(path, maxValuesFile)
	if err != nil {
		return nil
	}
	return new(string(data))
}

// reusedValues stands in for --reuse-values, which an install does not take. It goes before the other values.
func (t *Task) reusedValues(last *release.Record) (flags, error) {
	if last == nil || !t.reuses() {
		return nil, nil
	}
	text, err := yaml.Marshal(last.Config)
	if err != nil {
		return nil, fmt.Errorf("cannot reuse the values: %w", err)
	}
	path, err := t.helm.write("reused.yaml", text)
	return flags{"--values=" + path}, err
}

func (t *Task) mask(secrets []string) {
	t.private.AddUnlessIn([]string{t.release.Name, t.release.Namespace}, secrets...)
}
