package artifacts

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/redact"
)

// masker makes masked copies of untyped values. It learns from all of them before it masks any, since a password that
// one object holds may be repeated by another.
//
// Rules compare what users have written: a template with its ReplicaSet's, a field with expect. So two texts that
// differ still differ once they are masked, by a number: "********", "******** (2)".
type masker struct {
	secrets *redact.Secrets
	// names are those of objects, containers and images, and the labels, without which no cause can be told.
	names map[string]bool
	// public says of each secret that has been met whether it is a part of one of them.
	public   map[string]bool
	scrubbed map[string]string
	// standIns has the originals of each masked text, by their number.
	standIns map[string]map[string]int
}

func newMasker(secrets *redact.Secrets) *masker {
	return &masker{
		secrets: secrets, names: map[string]bool{}, public: map[string]bool{},
		scrubbed: map[string]string{}, standIns: map[string]map[string]int{},
	}
}

var (
	// identifying fields are kept as they are, since objects find each other by them.
	identifying = strings.Fields(`apiVersion kind uid resourceVersion labels selector matchLabels matchExpressions
		ownerReferences involvedObject`)
	// freeForm fields hold whatever a user likes, so a password may be written out in them. So do a ConfigMap's data
	// and a custom resource's spec.
	freeForm = strings.Fields("annotations env args command httpHeaders")
	// These parts of a pod's spec are masked alike wherever it stands, so that a template still equals its copy.
	ofPod = strings.Fields("containers initContainers volumes")
	// Tools keep a copy of what they have applied in an annotation, and some pack it.
	appliedCopy = lazy.Regexp(`(?i)last-applied|applied$|/original$`)
)

// zone is where in an object a value is.
type zone struct {
	// written is set within a free-form field. It has the values there that look like secrets.
	written *redact.Secrets
	// reported is set within a status.
	reported bool
}

// copy returns a value masked.
func (m *masker) copy(key string, value any, in zone) any {
	switch value := value.(type) {
	case map[string]any:
		if value["kind"] == "Secret" && value["metadata"] != nil {
			return m.secret(value)
		}
		masked := make(map[string]any, len(value))
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			within := in
			if value["containers"] != nil && slices.Contains(ofPod, inner) {
				within = zone{reported: in.reported}
			}
			masked[inner] = m.field(key, keyIn(value, inner), value[inner], within)
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = m.copy(keyOf(value, i), item, in)
		}
		return masked
	case string:
		return m.text(key, value, in)
	case nil, bool:
		return value
	}
	if in.written != nil && redact.IsSecretKey(key) {
		return m.whole(fmt.Sprint(value))
	}
	return value
}

func (m *masker) field(parent, key string, value any, in zone) any {
	named := parent == "metadata" && (key == "name" || key == "namespace" || key == "generateName")
	switch _, isMap := value.(map[string]any); {
	case isMap && (key == "labels" || key == "matchLabels"):
		return value
	case key == "stringData":
		return m.all(value)
	case in.written != nil:
	case named || slices.Contains(identifying, key):
		return value
	case slices.Contains(freeForm, key):
		in = m.enter(value)
	}
	return m.copy(key, value, in)
}

// enter begins a free-form field. What only looks like a secret there is masked there alone.
func (m *masker) enter(value any) zone {
	in := zone{written: &redact.Secrets{}}
	m.add(in.written, redact.InValues(value))
	return in
}

func (m *masker) text(key, text string, in zone) string {
	if _, err := time.Parse(time.RFC3339, text); err == nil || text == "" {
		return text
	}
	if redact.IsSecretKey(key) && in != (zone{}) {
		return m.whole(text)
	}
	if in.written == nil {
		masked := m.scrub(text)
		if _, err := base64.StdEncoding.Strict().DecodeString(text); masked != text && err == nil && len(text) >= 64 {
			return base64.StdEncoding.EncodeToString([]byte(redact.Mask)) // a field of bytes, such as caBundle
		}
		if in.reported {
			return masked
		}
		return m.standIn(text, masked)
	}
	if masked, is := m.assignment(key, text); is {
		return masked
	}
	if appliedCopy().MatchString(key) {
		return m.whole(text)
	}
	var document any
	if strings.ContainsAny(text[:1], "{[") && json.Unmarshal([]byte(text), &document) == nil {
		before, _ := json.Marshal(document) // both came from JSON
		if after, _ := json.Marshal(m.copy("", document, m.enter(document))); string(after) != string(before) {
			return string(after)
		}
		return text
	}
	if strings.Contains(text, ":") && strings.Contains(text, "\n") {
		m.add(in.written, redact.InValuesFile(text))
	}
	return m.standIn(text, in.written.Scrub(m.scrub(text)))
}

func (m *masker) scrub(text string) string {
	masked, known := m.scrubbed[text]
	if !known {
		masked = m.secrets.Scrub(text)
		m.scrubbed[text] = masked
	}
	return masked
}

// whole hides all of a text.
func (m *masker) whole(text string) string { return m.standIn(text, redact.Mask) }

func (m *masker) standIn(original, masked string) string {
	if original == masked || !strings.Contains(masked, redact.Mask) {
		return masked
	}
	if m.standIns[masked] == nil {
		m.standIns[masked] = map[string]int{}
	}
	numbers := m.standIns[masked]
	if numbers[original] == 0 {
		numbers[original] = len(numbers) + 1
	}
	if numbers[original] == 1 {
		return masked
	}
	return fmt.Sprintf("%s (%d)", masked, numbers[original])
}

// all hides every value, and keeps the keys.
func (m *masker) all(value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			masked[key] = m.all(value[key])
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = m.all(item)
		}
		return masked
	case nil, bool:
		return value
	case string:
		if strings.EqualFold(value, "true") || strings.EqualFold(value, "false") || value == "" {
			return value
		}
	}
	return m.whole(fmt.Sprint(value))
}
