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
func (r *Record) Mask(secrets *redact.Secrets) {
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
	secrets.AddUnless(r.public(), found...)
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
		record.Mask(secrets)
		return
	}
	var found []string
	for key, value := range data {
		found = append(found, redact.InSecret(key, string(value))...)
	}
	secrets.AddUnless(d.Latest.public(), found...)
}

func (r *Record) manifests() []string {
	all := []string{r.Manifest}
	for _, hook := range r.Hooks {
		all = append(all, hook.Manifest)
	}
	return all
}

var secretKind = lazy.Regexp(`kind["']?\s*:\s*["']?Secret(?:List)?\b`)

// secretObjects parses only the documents that may hold a Secret, since it runs for every record.
func (r *Record) secretObjects() []map[string]any {
	var found []map[string]any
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
	for _, rendered := range r.manifests() {
		for document := range strings.SplitSeq(rendered, "\n---") {
			if strings.Contains(document, "Secret") && secretKind().MatchString(document) {
				collect(manifest.Documents(document+"\n"), nil)
			}
		}
	}
	return found
}

// public returns a test for the values that are part of a name or an image of the release: a result cannot
// name a cause without them. The manifests are parsed only once a text holds a value that is in one of them.
func (r *Record) public() func(string) bool {
	names := []string{r.Name, r.Namespace, r.ChartName(), r.Chart.Metadata.AppVersion}
	for _, hook := range r.Hooks {
		names = append(names, hook.Name, fmt.Sprint(hook.Events))
	}
	manifests := r.manifests()
	objects := sync.OnceValue(func() (names []string) {
		for _, rendered := range manifests {
			items, _ := manifest.ParseRendered(rendered) // without them, more is masked
			for _, item := range items {
				names = append(names, item.Kind.Name, item.Namespace, item.Name)
				for container, image := range item.Images {
					names = append(names, container, image)
				}
			}
		}
		return names
	})
	answers := map[string]bool{}
	return func(value string) bool {
		if _, asked := answers[value]; !asked {
			holds := func(s string) bool { return strings.Contains(s, value) }
			answers[value] = slices.ContainsFunc(names, holds) ||
				(slices.ContainsFunc(manifests, holds) && slices.ContainsFunc(objects(), holds))
		}
		return answers[value]
	}
}
