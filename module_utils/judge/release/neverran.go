package release

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// template is the pod template that a manifest gives a workload which replaces its pods by itself.
type template struct {
	kind     *registry.Kind
	workload object.Ref
	selector string
	fields   map[string]any
}

// neverRan reports whether a workload shows that the revision's pods never came up.
func (t *Tracker) neverRan(in verdict.Input, r *Record) bool {
	if !t.Workloads {
		return false
	}
	if r.parsed.templates == nil {
		r.parsed.templates = templatesOf(r.Manifest, r.ObjectNamespace(t.Namespace))
	}
	return slices.ContainsFunc(r.parsed.templates, func(each template) bool {
		return !registry.Excluded(t.Objects.Exclude, each.kind.Resource, each.workload.Name) && each.neverRan(in)
	})
}

// templatesOf never returns nil.
func templatesOf(rendered, namespace string) []template {
	templates := []template{}
	objects, _ := manifest.Objects(rendered) // a manifest that cannot be read shows nothing
	for _, o := range objects {
		kind, _ := registry.Known(object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()})
		if kind.Workload.History == nil {
			continue
		}
		var spec struct {
			Selector       *metav1.LabelSelector
			Template       corev1.PodTemplateSpec
			Paused         bool
			UpdateStrategy struct {
				Type          string
				RollingUpdate struct{ Partition int }
			}
		}
		data, _ := json.Marshal(o.Object["spec"]) // it came from JSON
		err := json.Unmarshal(data, &spec)
		byHand := spec.Paused || spec.UpdateStrategy.Type == "OnDelete" || spec.UpdateStrategy.RollingUpdate.Partition > 0
		if err == nil && spec.Selector != nil && !byHand {
			ref := kind.Ref(cmp.Or(o.GetNamespace(), namespace), o.GetName())
			templates = append(templates, template{kind, ref, workload.Selector(spec.Selector), fieldsOf(&spec.Template)})
		}
	}
	return templates
}

func fieldsOf(template *corev1.PodTemplateSpec) map[string]any {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(template) // an API type always converts
	return fields
}

// neverRan reports whether the workload was given the template, and has no ready pod of it, while an
// older revision still serves. A controller removes those only as newer pods become ready.
func (t template) neverRan(view object.View) bool {
	var given, oldestServing int64
	for _, r := range t.kind.Workload.History(view, t.workload, t.selector) {
		switch same := covers(fieldsOf(r.Template), t.fields); {
		case same && r.Serves:
			return false
		case same:
			given = max(given, r.Number)
		case r.Serves && (oldestServing == 0 || r.Number < oldestServing):
			oldestServing = r.Number
		}
	}
	return oldestServing != 0 && oldestServing < given
}

// covers reports whether stored is wanted with the server's defaults, and others' labels, filled in.
func covers(stored, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := stored.(map[string]any)
		for key, value := range wanted {
			if !covers(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := stored.([]any)
		return slices.EqualFunc(items, wanted, covers)
	}
	return wanted == nil || reflect.DeepEqual(stored, wanted)
}
