package artifacts

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

// leftOut stands for what a container has said, where that may not be kept.
const leftOut = "(left out)"

// fieldsOf returns an object as a manifest would have it. Only the top level is the caller's to change.
func fieldsOf(resource object.Resource, o object.Object) map[string]any {
	fields := maps.Clone(object.Fields(o))
	fields["apiVersion"], fields["kind"] = resource.APIVersion(), resource.Kind
	return fields
}

// learnObject is learn for a whole object. A Secret's data counts whatever its keys say.
func (m *masker) learnObject(fields map[string]any) {
	if record := helmRecord(fields); record != nil {
		record.Mask(m.secrets)
		return
	}
	for key, value := range fields {
		if key != "status" && key != "message" {
			m.learn(key, value)
		}
	}
	if fields["kind"] == "Secret" {
		for key, value := range secretData(fields) {
			m.add(m.secrets, redact.InSecret(key, value))
		}
	}
}

// secretData returns a Secret's entries, decoded.
func secretData(fields map[string]any) map[string]any {
	entries := map[string]any{}
	data, _ := fields["data"].(map[string]any)
	for key, value := range data {
		entries[key] = value
		if text, isText := value.(string); isText {
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				entries[key] = string(decoded)
			}
		}
	}
	written, _ := fields["stringData"].(map[string]any)
	maps.Copy(entries, written)
	return entries
}

// object returns a masked copy of a whole object.
func (m *masker) object(fields map[string]any) map[string]any {
	if fields["kind"] == "Secret" {
		return m.withChartValues(m.withRelease(m.secret(fields), fields), fields)
	}
	apiVersion, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	_, known := apis.Known(object.Kind{Name: kind, APIVersion: apiVersion})
	typed := known && apis.Scheme.Recognizes((&unstructured.Unstructured{Object: fields}).GroupVersionKind())
	masked := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[key]; {
		case key == "status" || key == "message":
			masked[key] = m.copy(key, value, zone{reported: true})
		case key == "binaryData" || (key == "data" && storedRelease(fields) != nil):
		case key == "metadata" || slices.Contains(identifying, key) || (typed && kind != "ConfigMap"):
			masked[key] = m.field("", key, value, zone{})
		default:
			masked[key] = m.copy(key, value, m.enter(value))
		}
	}
	return m.withChartValues(m.withRelease(masked, fields), fields)
}

// secret keeps a Secret's keys, and none of its values. An annotation may repeat those, so only this product's stay.
func (m *masker) secret(fields map[string]any) map[string]any {
	metadata, _ := m.copy("metadata", fields["metadata"], zone{}).(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		return !strings.HasPrefix(key, "settled.k8s/") && !strings.HasPrefix(key, "helm.sh/")
	})
	masked := map[string]any{"apiVersion": fields["apiVersion"], "kind": fields["kind"], "metadata": metadata}
	if kind, has := fields["type"]; has {
		masked["type"] = kind
	}
	hidden := map[string]any{}
	entries := secretData(fields)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		text, _ := entries[key].(string)
		hidden[key] = m.whole(text)
	}
	if len(hidden) > 0 && storedRelease(fields) == nil {
		masked["stringData"] = hidden
	}
	return masked
}

// documents returns the objects of a rendered manifest, masked.
func (m *masker) documents(rendered string) []any {
	objects, _ := manifest.Objects(rendered) // its caller has parsed it
	masked := make([]any, len(objects))
	for i, o := range objects {
		masked[i] = m.object(o.Object)
	}
	return masked
}

// withContainersWords returns a pod or an event with what a container has said masked as that needs, or left out.
func (b *builder) withContainersWords(o object.Object) object.Object {
	switch o := o.(type) {
	case *corev1.Event:
		if b.History.Withheld[o.InvolvedObject.UID] && o.Type == corev1.EventTypeWarning {
			o = o.DeepCopy()
			o.Message = leftOut
		}
		return o
	case *corev1.Pod:
		o = o.DeepCopy()
		all := o.Status
		for _, c := range slices.Concat(all.InitContainerStatuses, all.ContainerStatuses, all.EphemeralContainerStatuses) {
			for _, end := range []*corev1.ContainerStateTerminated{c.State.Terminated, c.LastTerminationState.Terminated} {
				if end != nil && end.Message != "" && (b.NoLogs || b.History.Withheld[o.UID]) {
					end.Message = leftOut
				} else if end != nil {
					end.Message = b.secrets.ScrubTerminationMessage(end.Message)
				}
			}
		}
		return o
	}
	return o
}

// restore turns what object has returned into the Go type that a rule reads.
func restore(fields map[string]any, onlyMetadata bool) (object.Object, error) {
	if err := packRelease(fields); err != nil {
		return nil, err
	}
	loose := &unstructured.Unstructured{Object: fields}
	var typed runtime.Object = &metav1.PartialObjectMetadata{}
	if !onlyMetadata {
		if !apis.Scheme.Recognizes(loose.GroupVersionKind()) {
			return loose, nil
		}
		typed, _ = apis.Scheme.New(loose.GroupVersionKind()) // it is recognised
	}
	o, isObject := typed.(object.Object)
	if !isObject || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, typed) != nil {
		return nil, errors.New("an object has a field of the wrong type")
	}
	if secret, is := o.(*corev1.Secret); is && secret.StringData != nil {
		secret.Data = map[string][]byte{}
		for key, value := range secret.StringData {
			secret.Data[key] = []byte(value)
		}
		secret.StringData = nil
	}
	return o, nil
}
