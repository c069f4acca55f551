package verdict

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// history is what the wait has seen of a workload's templates since one was at the version asked for.
type history struct {
	template   *corev1.PodTemplateSpec
	generation int64
	// changed is set once the template has been replaced during the wait.
	changed bool
	// first is the first revision that was waited for.
	first int64
	// older names the revisions that were seen to precede the current one.
	older map[string]bool
}

// revision is what a rule knows of the revision that runs the current template.
type revision struct {
	// noun is the kind's word for it.
	noun string
	// number is 0 while the controller has yet to give the template one, and latest is the highest so far.
	number, latest int64
	// reused reports whether the template is that of an older revision.
	reused func() bool
}

func (r revision) String() string {
	if r.number == 0 {
		return ""
	}
	return fmt.Sprintf("%s %d", r.noun, r.number)
}

func (h *history) noteOlder(name string) {
	if h.older == nil {
		h.older = map[string]bool{}
	}
	h.older[name] = true
}

// admit checks that the workload is at the version that the user means. If not, its state is beside the point.
func (l *look) admit(o object.Object, template *corev1.PodTemplateSpec, replicas Replicas, r revision) (v Verdict, ok bool) {
	h := &l.life.history
	l.v.Revision, l.v.Replicas = r.number, &replicas
	if h.template != nil && h.generation != o.GetGeneration() && !equality.Semantic.DeepEqual(h.template, template) {
		h.changed, l.life.pods, l.life.readySince = true, podMemory{}, l.Now
	}
	mismatch := l.Images.check(&template.Spec)
	wanted := mismatch == "" && max(r.number, r.latest) >= l.Revision
	if wanted || h.template != nil {
		h.template, h.generation = template, o.GetGeneration()
	}
	switch {
	case h.changed && !l.Endless && r.reused():
		return l.v.Fail(reason.RolledBack, "was rolled back to the template of an older %s during the wait", r.noun), false
	case l.Revision != 0 && max(r.number, r.latest) > l.Revision:
		return l.v.Fail(reason.Superseded, "%s %d was replaced by %s %d", r.noun, l.Revision, r.noun, max(r.number, r.latest)), false
	case mismatch != "":
		return l.v.Wait(reason.VersionMismatch, "%s", mismatch), false
	case !wanted:
		return l.v.Wait(reason.VersionMismatch, "is at %s %d, not yet %d", r.noun, r.latest, l.Revision), false
	}
	if h.first == 0 {
		h.first = r.number
	}
	if r.number > h.first && !l.Endless {
		l.v = l.v.Warn("%s %d replaced %s %d during the wait, and was followed", r.noun, r.number, r.noun, h.first)
	}
	l.v.Confirm = h.changed
	return l.v, true
}
