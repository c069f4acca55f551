package upgrade

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/text/redact"
)

// SetValue is an entry of set_values: one of Helm's --set flags.
type SetValue struct {
	Value string
	Type  string
}

type valuesFile struct {
	Path string
	// Text is nil if the file could not be read. It may be a URL.
	Text *string
}

type givenValues struct {
	Files  []valuesFile
	Values map[string]any
	Set    []SetValue
}

type mergedValues struct {
	// Text is a values file, to be given to Helm after Files.
	Text  string
	Files []string
	// Set has what a values file cannot say: that a number is an integer, and that a value is in another file.
	Set      []SetValue
	SetFiles []string
}

// Helm applies its flags in this order, whatever their order on the command line (pkg/cli/values/options.go).
var setOrder = []string{"json", "raw", "string", "file"}

// merge works out the values that Helm would make of files, values and --set flags, so that they can go in one file.
func merge(given givenValues) (mergedValues, error) {
	merged := mergedValues{}
	values, unmerged := mergeFiles(given.Files)
	if unmerged != "" || len(given.Set) == 0 {
		values = map[string]any{}
		for _, file := range given.Files {
			merged.Files = append(merged.Files, file.Path)
		}
	}
	release.MergeValues(values, given.Values)
	for i, entry := range given.Set {
		if !slices.Contains(setOrder, entry.Type) {
			return merged, fmt.Errorf("entry %d: value_type must be one of %s", i+1, strings.Join(setOrder, ", "))
		}
		if unmerged != "" && entry.dependsOnFiles() {
			return merged, fmt.Errorf("entry %d sets a list's item or a whole dict, so the values files must be merged first. "+
				"%s cannot be read as one YAML document on this host; download or mend it", i+1, unmerged)
		}
	}
	for _, kind := range setOrder {
		for i, entry := range given.Set {
			if entry.Type != kind {
				continue
			}
			if err := merged.apply(entry, values); err != nil {
				return merged, fmt.Errorf("entry %d: %w", i+1, err)
			}
		}
	}
	text, err := goyaml.Marshal(merged.forFile("", "", values))
	merged.Text = string(text)
	return merged, err
}

// dependsOnFiles reports whether the entry does what a later values file cannot: keep a list, or replace a dict.
func (v SetValue) dependsOnFiles() bool {
	setsItem := regexp.MustCompile(`\[\d+\][.=\[]`).MatchString(v.Value)
	return (v.Type != "file" && setsItem) || (v.Type == "json" && strings.Contains(v.Value, "{"))
}

// mergeFiles returns the files' values, or none and the path of one that only Helm can read or refuse.
func mergeFiles(files []valuesFile) (values map[string]any, unmerged string) {
	values = map[string]any{}
	for _, file := range files {
		var more map[string]any
		if file.Text == nil || hasSeveralDocuments(*file.Text) || yaml.Unmarshal([]byte(*file.Text), &more) != nil {
			return map[string]any{}, file.Path
		}
		release.MergeValues(values, more)
	}
	return values, ""
}

// Helm's versions differ in whether they read more than the first.
func hasSeveralDocuments(text string) bool {
	decoder := goyaml.NewDecoder(strings.NewReader(text))
	return decoder.Decode(new(any)) == nil && !errors.Is(decoder.Decode(new(any)), io.EOF)
}

func (a *mergedValues) apply(entry SetValue, values map[string]any) error {
	switch entry.Type {
	case "raw":
		return strvals.ParseInto(entry.Value, values)
	case "string":
		return strvals.ParseIntoString(entry.Value, values)
	case "file":
		a.Set = append(a.Set, entry)
		return strvals.ParseIntoFile(entry.Value, map[string]any{}, func(path []rune) (any, error) {
			a.SetFiles = append(a.SetFiles, string(path))
			return "", nil
		})
	}
	var dict map[string]any // Helm 4 takes a bare one
	if json.Unmarshal([]byte(entry.Value), &dict) == nil {
		release.MergeValues(values, dict)
	} else if strvals.ParseJSON(entry.Value, values) != nil { // its error may quote the value
		return errors.New("it is not KEY=JSON")
	}
	return nil
}

var keyEscapes = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// forFile returns the value at path as the file must have it. Helm reads each number of a file as a float, which a
// template prints as 2.0240101e+07, and only --set gives it an integer. So an integer is set again, unless its key
// says that it is a secret. Then it becomes text, which prints the same.
func (a *mergedValues) forFile(path, key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			name := inner
			if variable, isPair := value["name"].(string); isPair && inner == "value" {
				name = variable
			}
			value[inner] = a.forFile(strings.TrimPrefix(path+"."+keyEscapes.Replace(inner), "."), name, value[inner])
		}
	case []any:
		for i, item := range value {
			value[i] = a.forFile(fmt.Sprintf("%s[%d]", path, i), key, item)
		}
	case int64:
		if redact.IsSecretKey(key) {
			return strconv.FormatInt(value, 10)
		}
		a.Set = append(a.Set, SetValue{fmt.Sprintf("%s=%d", path, value), "raw"})
	}
	return value
}
