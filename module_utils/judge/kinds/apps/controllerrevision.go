package apps

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
)

var controllerRevisionsResource = object.Namespaced("apps", "controllerrevisions", "ControllerRevision")

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: controllerRevisionsResource,
			Types:    []runtime.Object{&appsv1.ControllerRevision{}, &appsv1.ControllerRevisionList{}}, Inert: true,
		},
	})
}

// revisions are a StatefulSet's or a DaemonSet's.
type revisions struct {
	all []*appsv1.ControllerRevision
	// current is nil while there is none.
	current *appsv1.ControllerRevision
}

// controllerRevision finds the current revision of a StatefulSet or a DaemonSet.
// The error is for a pinned revision that may not be read.
func controllerRevision(
	c *rule.Context, owner object.Object, selector string, isCurrent func(*appsv1.ControllerRevision) bool,
) (revisions, workload.Revision, error) {
	seen := workload.Children(c, controllerRevisionsResource, selector)
	all := workload.Owned[*appsv1.ControllerRevision](seen, owner)
	var current *appsv1.ControllerRevision
	r := workload.Revision{Noun: "revision"}
	for _, each := range all {
		r.Latest = max(r.Latest, each.Revision)
		if (current == nil || each.Revision > current.Revision) && isCurrent(each) {
			current = each
		}
	}
	// An undo renumbers the old revision a moment later.
	if current != nil && current.Revision == r.Latest {
		r.Number = current.Revision
	}
	for _, each := range all {
		if each.Revision < r.Number {
			workload.NoteOlder(c, each.Name)
		}
	}
	r.Reused = func() bool { return current != nil && workload.HistoryOf(c).WasOlder(current.Name) }
	if seen.State == object.Denied && c.Revision != 0 {
		return revisions{all, current}, r, c.Base.Unread(seen).Err
	}
	return revisions{all, current}, r, nil
}

// revisionTemplate returns the template that a revision's patch sets, or nil.
func revisionTemplate(revision *appsv1.ControllerRevision) *corev1.PodTemplateSpec {
	var patch struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	if json.Unmarshal(revision.Data.Raw, &patch) != nil {
		return nil
	}
	return patch.Spec.Template
}

func controllerRevisionHistory(view object.View, owner object.Ref, selector string) (all []registry.Revision) {
	read := func(resource object.Resource) object.ReadResult {
		q := workload.ChildQuery(resource, owner.Namespace, selector)
		q.Quiet = true
		return view.Read(q)
	}
	members := object.Items[*corev1.Pod](read(object.Pods))
	for _, each := range object.Items[*appsv1.ControllerRevision](read(controllerRevisionsResource)) {
		serves := hasReadyPod(each, members)
		if template := revisionTemplate(each); controlledByName(each, owner) && template != nil {
			all = append(all, registry.Revision{Number: each.Revision, Template: template, Serves: serves})
		}
	}
	return all
}

func controlledByName(child object.Object, owner object.Ref) bool {
	controller := metav1.GetControllerOfNoCopy(child)
	return controller != nil && controller.Kind == owner.Kind && controller.Name == owner.Name
}
