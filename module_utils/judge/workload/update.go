package workload

import (
	"cmp"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Earlier is a revision other than the one that has the current template.
type Earlier struct {
	Number  int64
	Created time.Time
	// Worked is set if this look has a sign that it did.
	Worked bool
	// Template is called only for a report, since it may have to decode.
	Template func() *corev1.PodTemplateSpec
}

// Lineage is what a kind's rule knows of where its template came from.
type Lineage struct {
	Template *corev1.PodTemplateSpec
	Earlier  []Earlier
	// Created is when Template's revision was made. A kind that records which revisions worked leaves it zero.
	Created time.Time
	// Finished is set if the controller has finished rolling Template out, whatever became of the pods since.
	Finished bool
}

type updateMemory struct {
	// worked is the newest revision that was seen to work. A rollout may take its last pod away.
	worked int64
	// update is that of the revision number, until the workload is ready.
	update *verdict.Update
	number int64
}

// WithUpdate returns v with the update that is being rolled out. lineage is not called for a ready workload,
// and must not read.
func WithUpdate(c *rule.Context, v verdict.Verdict, s Status, r Revision, lineage func() Lineage) verdict.Verdict {
	memory := rule.Remembered[updateMemory](c)
	if s.Pending == "" && s.Replicas.Desired > 0 && (v.State == verdict.Ready || v.Reason == reason.VersionMismatch) {
		memory.worked, memory.update = max(memory.worked, r.Number), nil
	}
	if v.State == verdict.Ready {
		memory.update = nil
		return v
	}
	l := lineage()
	if l.Finished {
		// A container that crashes without a readiness probe is up long enough for the controller to finish.
		// That is still the update's doing, if the wait saw the rollout and has not found it ready since.
		if r.Number != 0 && memory.number == r.Number {
			v.Rollout.Update = memory.update
		}
		return v
	}
	from, found := memory.choose(l.Earlier)
	if !found || l.Template == nil {
		return v
	}
	v.Rollout.Update = &verdict.Update{
		Since: Revision{Noun: r.Noun, Number: from.Number}.String(), Number: from.Number, Worked: from.Worked,
		Created: from.Created, From: from.Template, To: l.Template,
	}
	if !from.Worked && !l.Created.IsZero() {
		v.Rollout.Update.Earlier = l.timeline(r.Noun)
	}
	if s.Observed || s.Outdated > 0 { // otherwise the change may only be one of scale
		memory.update, memory.number = v.Rollout.Update, r.Number
	}
	return v
}

// timeline gives each earlier revision the time for which it first ran. An undo renumbers a revision, so the numbers
// need not be in the order of creation.
func (l Lineage) timeline(noun string) []verdict.Earlier {
	all := append(slices.Clone(l.Earlier), Earlier{Number: math.MaxInt64, Created: l.Created})
	slices.SortFunc(all, func(a, b Earlier) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Number, b.Number))
	})
	var timeline []verdict.Earlier
	for i, each := range all {
		if each.Template == nil || each.Number == 0 {
			continue
		}
		earlier := verdict.Earlier{
			Name: Revision{Noun: noun, Number: each.Number}.String(), Number: each.Number,
			Created: each.Created, Template: each.Template,
		}
		if i+1 < len(all) {
			earlier.Replaced = all[i+1].Created
		}
		timeline = append(timeline, earlier)
	}
	slices.SortFunc(timeline, func(a, b verdict.Earlier) int { return cmp.Compare(b.Number, a.Number) })
	return timeline
}

// choose returns the newest revision that worked, or else the newest.
func (m *updateMemory) choose(all []Earlier) (best Earlier, found bool) {
	for _, each := range all {
		if each.Number == 0 {
			continue
		}
		each.Worked = each.Worked || each.Number == m.worked
		if (each.Worked && !best.Worked) || (each.Worked == best.Worked && each.Number > best.Number) {
			best = each
		}
	}
	if best.Worked {
		m.worked = max(m.worked, best.Number)
	}
	return best, best.Number != 0
}
