package rolehelper

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	goyaml "go.yaml.in/yaml/v2"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/text/redact"
)

// setValue is an entry of kubernetes.core.helm's set_values.
type setValue struct {
	Value string `json:"value"`
	Type  string `json:"value_type"`
}

type valuesFile struct {
	Path string `json:"path"`
	// Text is nil if the file could not be read. It may be a URL.
	Text *string `json:"text"`
}

type mergeRequest struct {
	Files  []valuesFile   `json:"files"`
	Values map[string]any `json:"values"`
	Set    []setValue     `json:"set_values"`
}

type mergeAnswer struct {
	// Text is a values file, to be given to Helm after Files.
	Text  string   `json:"text"`
	Files []string `json:"values_files"`
	// Set has what a values file cannot say: that a number is an integer, and that a value is in another file.
	Set      []setValue `json:"set_values"`
	SetFiles []string   `json:"set_files"`
}

// Helm applies its flags in this order, whatever their order on the command line (pkg/cli/values/options.go).
var setOrder = []string{"json", "raw", "string", "file"}

// merge works out the values that Helm would make of files, values and --set flags, so that they can go in one file.
func merge(request mergeRequest) (mergeAnswer, error) {
	answer := mergeAnswer{Files: []string{}, Set: []setValue{}, SetFiles: []string{}}
	values, unmerged := mergeFiles(request.Files)
	if unmerged != "" {
		for _, file := range request.Files {
			answer.Files = append(answer.Files, file.Path)
		}
	}
	release.MergeValues(values, request.Values)
	for i, entry := range request.Set {
		if !slices.Contains(setOrder, entry.Type) {
			return answer, fmt.Errorf("entry %d: value_type must be one of %s", i+1, strings.Join(setOrder, ", "))
		}
		if unmerged != "" && entry.dependsOnFiles() {
			return answer, fmt.Errorf("entry %d sets a list's item or a whole dict, so the values files must be merged first. "+
				"%s cannot be read as one YAML document on this host; download or mend it", i+1, unmerged)
		}
	}
	for _, kind := range setOrder {
		for i, entry := range request.Set {
			if entry.Type != kind {
				continue
			}
			if err := answer.apply(entry, values); err != nil {
				return answer, fmt.Errorf("entry %d: %w", i+1, err)
			}
		}
	}
	text, err := goyaml.Marshal(answer.forFile("", "", values))
	answer.Text = string(text)
	return answer, err
}

// dependsOnFiles reports whether the entry does what a later values file cannot: keep a list, or replace a dict.
func (v setValue) dependsOnFiles() bool {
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

func (a *mergeAnswer) apply(entry setValue, values map[string]any) error {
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
func (a *mergeAnswer) forFile(path, key string, value any) any {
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
		// kubernetes.core splits its command as a shell would.
		a.Set = append(a.Set, setValue{shellescape.Quote(fmt.Sprintf("%s=%d", path, value)), "raw"})
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return int64(value) // kubernetes.core compares the file with the release, and would read 1e+06 as text
		}
	}
	return value
}
