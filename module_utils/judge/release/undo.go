package release

import (
	"encoding/json"
	"reflect"
	"slices"

	helmv3 "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
)

// Histories finds the "helm rollback" that a report may suggest. It keeps what it has decoded from look to look.
// Where a record is out of reach, it finds none.
type Histories map[Storage]*undoer

// undoer is one release's history, with the manifests that it has parsed.
type undoer struct {
	*Tracker
	// seen is nil while there is no latest record, or an operation holds it.
	seen      *Details
	manifests map[*Record]objects
}

// objects are a manifest's. A Ref has no API version.
type objects = map[object.Ref]map[string]any

func (h Histories) read(in verdict.Input, s Storage) *undoer {
	if h[s] == nil {
		target := Target{Storage: s, WithFallback: true}
		target.Objects.Secrets = &redact.Secrets{} // nothing of a record is shown
		h[s] = &undoer{Tracker: NewTracker(target), manifests: map[*Record]objects{}}
	}
	u := h[s]
	u.seen = nil
	if _, d, ok := u.Read(in, verdict.Verdict{}, ""); ok && d.Latest != nil && !Locked(d.Latest.Info.Status) {
		u.seen = d
	}
	return u
}

// UndoFailure returns the rollback of a release that Helm has failed, as on_failure would plan it, or nil.
func (h Histories) UndoFailure(in verdict.Input, seen *Details) *verdict.HelmRollback {
	if seen.Latest == nil || seen.Owner != "" || seen.Latest.Info.Status != helmv3.StatusFailed {
		return nil
	}
	plan, err := seen.PlanUndo(Remedies{}, "")
	if err != nil {
		return nil
	}
	if u := h.read(in, seen.Storage); u.seen != nil && u.seen.Entries[0].Revision == plan.From() {
		return u.rollbackTo(in, plan.To)
	}
	return nil
}

// UndoChange returns the rollback that takes back what Helm has changed in an object, or nil. update is the change of
// its template, if one is known. byHand is set if that was made behind Helm's back, so that no rollback is its undo.
func (h Histories) UndoChange(
	in verdict.Input, ref object.Ref, o object.Object, update *verdict.Update,
) (_ *verdict.HelmRollback, byHand bool) {
	s, found := releaseOf(o)
	if !found {
		return nil, false
	}
	u := h.read(in, s)
	if u.seen == nil && len(u.history.entries) == 0 && u.history.list(in, "").State == object.Loaded {
		s.Driver = object.ConfigMaps
		u = h.read(in, s)
	}
	ref.APIVersion = ""
	switch {
	case u.seen == nil:
		return nil, false
	case update == nil:
		return u.undoLatest(in, ref), false
	}
	return u.undoUpdate(in, ref, update)
}

// releaseOf reads the annotations that Helm has written since 3.2. It finds no release that Flux or an operator
// would upgrade again.
func releaseOf(o object.Object) (Storage, bool) {
	marks := o.GetAnnotations()
	s := Storage{object.Secrets, marks["meta.helm.sh/release-namespace"], marks["meta.helm.sh/release-name"]}
	valid := s.Name != "" && len(validation.IsValidLabelValue(s.Name))+len(validation.IsDNS1123Label(s.Namespace)) == 0
	return s, valid && len(o.GetOwnerReferences()) == 0 && o.GetLabels()["helm.toolkit.fluxcd.io/name"] == ""
}

// undoUpdate goes back to the newest finished revision that gave the workload the template that worked.
func (u *undoer) undoUpdate(
	in verdict.Input, ref object.Ref, update *verdict.Update,
) (_ *verdict.HelmRollback, byHand bool) {
	worked, broken := fieldsOf(update.From()), fieldsOf(update.To)
	gives := func(r *Record, stored map[string]any) bool {
		var wanted corev1.PodTemplateSpec
		data, _ := json.Marshal(valueAt(u.objectsOf(r)[ref], "spec.template")) // one that fails has no containers
		return json.Unmarshal(data, &wanted) == nil && len(wanted.Spec.Containers) > 0 && covers(stored, fieldsOf(&wanted))
	}
	if !gives(u.seen.Latest, broken) {
		return nil, gives(u.seen.Latest, worked)
	}
	// A manifest gives any template that has more fields too. If the latest gives both, either somebody has added a
	// field by hand, or Helm has taken away one that the revision before it had.
	ambiguous := gives(u.seen.Latest, worked)
	var good int
	var unread bool
	_, whole := u.finished(in, func(e Entry, r *Record) bool {
		if unread = r == nil; !unread && gives(r, worked) && (!ambiguous || !gives(r, broken)) {
			good = e.Revision
		}
		return unread || ambiguous || good != 0
	})
	return u.rollbackTo(in, good), ambiguous && whole && !unread && good == 0
}

// undoLatest goes back by one good revision, if the latest is new and has added or changed the object.
func (u *undoer) undoLatest(in verdict.Input, ref object.Ref) *verdict.HelmRollback {
	plan, err := u.seen.PlanUndo(Remedies{}, "")
	if err != nil {
		return nil
	}
	before := u.record(in, plan.To)
	if before == nil || reflect.DeepEqual(u.objectsOf(before)[ref]["spec"], u.objectsOf(u.seen.Latest)[ref]["spec"]) {
		return nil
	}
	return u.rollbackTo(in, plan.To)
}

func (u *undoer) rollbackTo(in verdict.Input, revision int) *verdict.HelmRollback {
	to := u.record(in, revision)
	if to == nil || risksData(u.objectsOf(u.seen.Latest), u.objectsOf(to)) || slices.ContainsFunc(to.Hooks, remakesClaim) {
		return nil
	}
	return &verdict.HelmRollback{Driver: u.Driver, Namespace: u.Namespace, Release: u.Name, To: revision}
}

func (u *undoer) record(in verdict.Input, revision int) *Record {
	i := slices.IndexFunc(u.seen.Entries, func(e Entry) bool { return e.Revision == revision })
	if i < 0 {
		return nil
	}
	record, _, _ := u.history.body(in, u.seen.Entries[i])
	return record
}

func (u *undoer) objectsOf(r *Record) objects {
	if u.manifests[r] == nil {
		u.manifests[r] = r.documents(u.seen.ObjectNamespace())
	}
	return u.manifests[r]
}
