package links

import (
	"reflect"
	"slices"
	"time"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

const (
	// A controller has this long to react to a change, if its status will never say whether it has seen it.
	reactionTime = 30 * time.Second
	// Writes are stamped to the second. A status of the same second as the change is most likely the answer to it.
	sameSecondReactionTime = 5 * time.Second
)

// reactionMemory is the status that was first seen at a generation.
type reactionMemory struct {
	generation int64
	status     map[string]any
	reacted    bool
}

// Reacted is the part of Done that holds for a verdict which the products have no say in. They are read only if the
// status itself gives no sign.
func (f *Follower) Reacted(v verdict.Verdict) verdict.Verdict {
	if alone := f.awaitReaction(v, nil); alone.State == v.State {
		return alone
	}
	return f.awaitReaction(v, f.products(v))
}

// awaitReaction holds back a verdict whose status is older than a recent change of the spec, until there is a sign
// that the operator has reacted: another status, or a write to one of the products.
func (f *Follower) awaitReaction(v verdict.Verdict, products []product) verdict.Verdict {
	if !f.isCustom() {
		return v
	}
	s, m := status.Of(f.Object), rule.Remembered[reactionMemory](f.Context)
	edited, recorded := object.LastWrite(f.Object, object.SpecWrite)
	// A kind that writes no status and makes nothing will give no sign. OpenShift's own have other generations to go by.
	mute := ((s.Empty() || v.JudgedBy == verdict.ByExistence) && len(products) == 0) || apis.IsAggregated(f.Resource.Group)
	decided := s.NamesGeneration() || (v.JudgedBy == verdict.ByUser && !f.OnlyConditions()) || v.Reason == reason.Paused
	if !recorded || mute || decided {
		return v
	}
	if m.generation != f.Object.GetGeneration() {
		*m = reactionMemory{generation: f.Object.GetGeneration(), status: s.Fields}
	}
	reported, _ := object.LastWrite(f.Object, object.StatusWrite)
	m.reacted = m.reacted || reported.After(edited) || !reflect.DeepEqual(m.status, s.Fields) ||
		slices.ContainsFunc(products, func(p product) bool {
			written, _ := object.LastWrite(p.Object, object.SpecWrite)
			return !written.Before(edited)
		})
	takes := reactionTime
	if reported.Equal(edited) {
		takes = sameSecondReactionTime
	}
	if m.reacted || (f.Once && reported.Equal(edited)) {
		return v
	}
	v.Hints.Confirm = true
	return f.Hold(v, f.ReactionLeft(f.Object, takes), "has just been changed, and its status may be from before")
}

// reactionLeftTo is how much longer the object may need to take up an edit of a source, which need not change it.
func (f *Follower) reactionLeftTo(source object.Object) time.Duration {
	edited, recorded := object.LastWrite(source, object.SpecWrite)
	if reacted, _ := object.LastWrite(f.Object, object.SpecWrite); !recorded || reacted.After(edited) {
		return 0
	}
	return f.ReactionLeft(source, reactionTime)
}
