package verdict

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
)

// controllerRevision finds the current revision of a StatefulSet or a DaemonSet. It is nil while there is none.
func (l *look) controllerRevision(owner object.Object, selector string, isCurrent func(*appsv1.ControllerRevision) bool) (*appsv1.ControllerRevision, revision) {
	seen := l.children(object.ControllerRevisions, selector)
	all := owned[*appsv1.ControllerRevision](seen, owner)
	var current *appsv1.ControllerRevision
	r := revision{noun: "revision"}
	for _, each := range all {
		r.latest = max(r.latest, each.Revision)
		if (current == nil || each.Revision > current.Revision) && isCurrent(each) {
			current = each
		}
	}
	// An undo renumbers the old revision a moment later.
	if current != nil && current.Revision == r.latest {
		r.number = current.Revision
	}
	for _, each := range all {
		if each.Revision < r.number {
			l.life.history.noteOlder(each.Name)
		}
	}
	r.reused = func() bool { return current != nil && l.life.history.older[current.Name] }
	if seen.Sight == object.Denied && l.Revision != 0 {
		l.v = l.v.Unread(seen)
	}
	return current, r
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
