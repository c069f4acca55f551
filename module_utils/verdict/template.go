package verdict

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/object"
)

// Template is the pod template that a manifest gives a workload which replaces its pods by itself.
type Template struct {
	object.Resource
	Namespace, Name string
	selector        string
	fields          map[string]any
}

// Templates returns those of a manifest's Deployments, StatefulSets and DaemonSets. It is never nil.
func Templates(objects []*unstructured.Unstructured, namespace string) []Template {
	templates := []Template{}
	for _, o := range objects {
		resource, _ := object.Kind{Name: o.GetKind(), APIVersion: o.GetAPIVersion()}.Known()
		if resource != object.Deployments && resource != object.StatefulSets && resource != object.DaemonSets {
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
			in := cmp.Or(o.GetNamespace(), namespace)
			templates = append(templates, Template{resource, in, o.GetName(), selectorOf(spec.Selector), templateFields(&spec.Template)})
		}
	}
	return templates
}

func templateFields(template *corev1.PodTemplateSpec) map[string]any {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(template) // an API type always converts
	return fields
}

// pastRevision is a template that a workload has had.
type pastRevision struct {
	number   int64
	template *corev1.PodTemplateSpec
	serves   bool
}

// NeverRan reports whether the workload was given the template, and has no ready pod of it, while an
// older revision still serves. A controller removes those only as newer pods become ready.
func (t Template) NeverRan(view object.View) bool {
	var given, oldestServing int64
	for _, r := range t.revisions(view) {
		switch same := covers(templateFields(r.template), t.fields); {
		case same && r.serves:
			return false
		case same:
			given = max(given, r.number)
		case r.serves && (oldestServing == 0 || r.number < oldestServing):
			oldestServing = r.number
		}
	}
	return oldestServing != 0 && oldestServing < given
}

func (t Template) revisions(view object.View) (all []pastRevision) {
	read := func(resource object.Resource, detail object.Detail) object.Seen {
		return view.Read(object.Query{Resource: resource, Namespace: t.Namespace, Selector: t.selector, Detail: detail, Quiet: true})
	}
	ours := func(o object.Object) bool {
		owner := metav1.GetControllerOfNoCopy(o)
		return owner != nil && owner.Kind == t.Kind && owner.Name == t.Name
	}
	if t.Resource == object.Deployments {
		for _, set := range object.Items[*appsv1.ReplicaSet](read(object.ReplicaSets, object.Whole)) {
			if ours(set) {
				all = append(all, pastRevision{revisionOf(set), &set.Spec.Template, set.Status.ReadyReplicas > 0})
			}
		}
		return all
	}
	pods := object.Items[*corev1.Pod](read(object.Pods, object.Outline))
	for _, each := range object.Items[*appsv1.ControllerRevision](read(object.ControllerRevisions, object.Whole)) {
		// A StatefulSet labels its pods with the revision's name, and a DaemonSet with its hash.
		serves := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
			hash := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
			return serving(pod) && hash != "" && (hash == each.Name || hash == each.Labels[appsv1.ControllerRevisionHashLabelKey])
		})
		if template := revisionTemplate(each); ours(each) && template != nil {
			all = append(all, pastRevision{each.Revision, template, serves})
		}
	}
	return all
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
