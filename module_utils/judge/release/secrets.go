package release

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

// Mask adds what the record holds that must not reach output: the secrets among its values and
// the chart's defaults, and the data of the Secrets in its manifest and hooks.
func (r *Record) Mask(secrets *redact.Secrets) { secrets.AddUnless(r.public(), r.secretValues()...) }

// holder names a record or a Secret of a release, as the holder of secrets.
type holder struct{ namespace, name string }

func holderOf(o object.Object) holder { return holder{o.GetNamespace(), o.GetName()} }

// maskAs is Mask for the record that an object holds. It does nothing twice.
func (r *Record) maskAs(secrets *redact.Secrets, stored object.Object) {
	if !r.parsed.masked || !secrets.Holds(holderOf(stored)) {
		secrets.AddFrom(holderOf(stored), r.public(), r.secretValues()...)
	}
	r.parsed.masked = true
}

func (r *Record) secretValues() []string {
	found := slices.Concat(redact.InValues(r.Config), redact.InDefaults(r.Chart.Values))
	for _, secret := range r.secretObjects() {
		data, _ := secret["data"].(map[string]any)
		for key, value := range data {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil { // or the chart forgot b64enc
				text = string(decoded)
			}
			found = append(found, redact.InSecret(key, text)...)
		}
		stringData, _ := secret["stringData"].(map[string]any)
		for key, value := range stringData {
			found = append(found, redact.InSecret(key, value)...)
		}
	}
	return found
}

// MaskValues adds values that are meant for the record's release.
func (r *Record) MaskValues(secrets *redact.Secrets, values map[string]any) {
	secrets.AddUnless(r.public(), redact.InValues(values)...)
}

// A container may still have an earlier revision's password, from a volume or as an old pod.
const earlierRevisions = 5

// SecretSources asks for what a log of the release may repeat, beyond what its latest record holds: the Secrets
// of its manifest and hooks as they are now, and the records of the revisions just before it and of its fallback.
func (d *Details) SecretSources() []object.Query {
	if d.Latest == nil {
		return nil
	}
	var sources []object.Query
	for _, secret := range d.Latest.secretObjects() {
		o := unstructured.Unstructured{Object: secret}
		namespace := cmp.Or(o.GetNamespace(), d.Latest.Namespace, d.Namespace)
		if name := o.GetName(); name != "" {
			sources = append(sources, object.Query{Resource: object.Secrets, Namespace: namespace, Name: name})
		}
	}
	for i, entry := range d.Entries {
		if i > 0 && (i <= earlierRevisions || entry.Revision == d.Fallback) {
			sources = append(sources, object.Query{Resource: d.Driver, Namespace: d.Namespace, Name: entry.GetName()})
		}
	}
	return sources
}

// MaskSource adds what one answer to SecretSources holds.
func (d *Details) MaskSource(secrets *redact.Secrets, source object.Object) {
	data := map[string][]byte{}
	switch source := source.(type) {
	case *corev1.Secret:
		data = source.Data
	case *corev1.ConfigMap:
		data["release"] = []byte(source.Data["release"])
	}
	if record, err := Decode(data["release"]); err == nil {
		secrets.AddFrom(holderOf(source), d.Latest.public(), record.secretValues()...)
		return
	}
	var found []string
	for key, value := range data {
		found = append(found, redact.InSecret(key, string(value))...)
	}
	secrets.AddFrom(holderOf(source), d.Latest.public(), found...)
}

// SecretHolders returns the keys under which its records and its SecretSources are masked.
func (d *Details) SecretHolders() (keys []any) {
	for _, entry := range d.Entries {
		keys = append(keys, holderOf(entry))
	}
	for _, q := range d.SecretSources() {
		keys = append(keys, holder{q.Namespace, q.Name})
	}
	return keys
}

// documentTexts has the YAML documents of the manifest and of the hooks.
func (r *Record) documentTexts() []string {
	all := strings.Split(r.Manifest, "\n---")
	for _, hook := range r.Hooks {
		all = append(all, strings.Split(hook.Manifest, "\n---")...)
	}
	return all
}

var secretKind = lazy.Regexp(`kind["']?\s*:\s*["']?Secret(?:List)?\b`)

// secretObjects parses only the documents that may hold a Secret, since it runs for every record.
func (r *Record) secretObjects() []map[string]any {
	if r.parsed.secrets != nil {
		return r.parsed.secrets
	}
	found := []map[string]any{}
	var collect func(documents []any, kind any)
	collect = func(documents []any, kind any) {
		for _, document := range documents {
			fields, _ := document.(map[string]any)
			if items, isList := fields["items"].([]any); isList {
				collect(items, fields["kind"])
			} else if fields["kind"] == "Secret" || kind == "SecretList" {
				found = append(found, fields)
			}
		}
	}
	for _, document := range r.documentTexts() {
		if strings.Contains(document, "Secret") && secretKind().MatchString(document) {
			collect(manifest.Documents(document+"\n"), nil)
		}
	}
	r.parsed.secrets = found
	return found
}

// public returns a test for the values that are part of a name or an image of the release: a result cannot
// name a cause without them. A document is parsed only once a text holds a value that is in it.
func (r *Record) public() func(string) bool {
	if r.parsed.public != nil {
		return r.parsed.public
	}
	names := []string{r.Name, r.Namespace, r.ChartName(), r.Chart.Metadata.AppVersion}
	for _, hook := range r.Hooks {
		names = append(names, hook.Name, fmt.Sprint(hook.Events))
	}
	unparsed, answers := r.documentTexts(), map[string]bool{}
	var mu sync.Mutex
	r.parsed.public = func(value string) bool {
		mu.Lock()
		defer mu.Unlock()
		if answer, asked := answers[value]; asked {
			return answer
		}
		public := redact.PartOf(names)(value)
		for i := 0; i < len(unparsed) && !public; i++ {
			if strings.Contains(unparsed[i], value) {
				more := namesIn(unparsed[i])
				names, unparsed[i], public = append(names, more...), "", redact.PartOf(more)(value)
			}
		}
		answers[value] = public
		return public
	}
	return r.parsed.public
}

func namesIn(document string) (names []string) {
	items, _ := manifest.ParseRendered(document + "\n") // without them, more is masked
	for _, item := range items {
		names = append(names, item.Kind.Name, item.Namespace, item.Name)
		for container, image := range item.Images {
			names = append(names, container, image)
		}
	}
	return names
}
