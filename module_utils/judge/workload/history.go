package workload

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// History is what the wait has seen of a workload's templates since one was at the version asked for.
type History struct {
	template   *corev1.PodTemplateSpec
	generation int64
	// changes counts the times that the template has been replaced during the wait.
	changes int
	// byUser is set once one of those was not a new image from a source, and so may be an undo.
	byUser bool
	// first is the first revision that was waited for.
	first int64
	// older names the revisions that were seen to precede the current one.
	older map[string]bool
}

// HistoryOf returns that of the rule's object.
func HistoryOf(c *rule.Context) *History { return rule.Remembered[History](c) }

// Edited reports whether the workload's spec has changed during the wait.
func (h *History) Edited(o object.Object) bool {
	return h.changes > 0 || (h.template != nil && h.generation != o.GetGeneration())
}

// NoteOlder remembers that the named revision came before the current one. An endless watch asks of no undo.
func NoteOlder(c *rule.Context, name string) {
	if c.Endless {
		return
	}
	h := HistoryOf(c)
	if h.older == nil {
		h.older = map[string]bool{}
	}
	h.older[name] = true
}

// WasOlder reports whether the named revision was once seen to precede another.
func (h *History) WasOlder(name string) bool { return h.older[name] }

// Revision is what a rule knows of the revision that runs the current template.
type Revision struct {
	// Noun is the kind's word for it.
	Noun string
	// Number is 0 while the controller has yet to give the template one, and Latest is the highest so far.
	Number, Latest int64
	// Reused reports whether the template is that of an older revision.
	Reused func() bool
}

func (r Revision) String() string {
	if r.Number == 0 {
		return ""
	}
	return fmt.Sprintf("%s %d", r.Noun, r.Number)
}

// CheckVersion reports whether the workload is at the version that the user means. If it is not, its
// state is beside the point and the verdict is final. If it is, the verdict is the one to build on.
func CheckVersion(
	c *rule.Context, o object.Object, template *corev1.PodTemplateSpec, replicas verdict.Replicas, r Revision,
) (v verdict.Verdict, ok bool) {
	h, newest := HistoryOf(c), max(r.Number, r.Latest)
	if h.template != nil && h.generation != o.GetGeneration() && !equality.Semantic.DeepEqual(h.template, template) {
		h.changes++
		h.byUser = h.byUser || !c.HasSources || rule.SameImages(&h.template.Spec, &template.Spec)
		Tracker(c).Forget()
	}
	v = c.Base
	v.Rollout.Revision, v.Rollout.Replicas, v.Hints.Disruptions = r.Number, &replicas, h.changes
	mismatch := c.Images.Check(&template.Spec)
	wanted := mismatch == "" && newest >= c.Revision
	if wanted || h.template != nil {
		h.template, h.generation = template, o.GetGeneration()
	}
	switch {
	case h.byUser && !c.Endless && r.Reused():
		return v.Fail(reason.RolledBack, "was rolled back to the template of an older %s during the wait", r.Noun), false
	case c.Revision != 0 && newest > c.Revision:
		return v.Fail(reason.Superseded, "%s %d was replaced by %s %d", r.Noun, c.Revision, r.Noun, newest), false
	case mismatch != "":
		return v.Wait(reason.VersionMismatch, "%s", mismatch), false
	case !wanted:
		return v.Wait(reason.VersionMismatch, "is at %s %d, not yet %d", r.Noun, r.Latest, c.Revision), false
	}
	if h.first == 0 {
		h.first = r.Number
	}
	if r.Number > h.first && !c.Endless {
		v = v.Warn("%s replaced %s %d during the wait, and was followed", r, r.Noun, h.first)
	}
	v.Hints.Confirm = h.changes > 0
	return v, true
}
