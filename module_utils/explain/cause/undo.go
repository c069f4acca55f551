package cause

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

const (
	// A way back is looked for, at the end of a wait, for this many verdicts.
	undoneAtMost = 10
	// The API server keeps an event for this long, by default.
	eventsLast = time.Hour
	// A probe that has failed this often, until shortly before its pod was replaced, was no slow start.
	// The kubelet may send only one event in 5 minutes.
	hopelessProbes, shortlyBefore = 10, 6 * time.Minute
)

// withWayBack finds the revision, of the workload or of its release, that v's trouble can be undone to.
func (f *Finder) withWayBack(v verdict.Verdict) verdict.Verdict {
	if !f.final || !v.Undoable() || f.undone == undoneAtMost {
		return v
	}
	f.undone++
	if update := v.Rollout.Update; update != nil && !update.Worked {
		v.Rollout.Update = cmp.Or(f.lastUntroubled(v), update)
	}
	in := verdict.Input{View: aside{f.view}, Once: true, Last: true}
	if d, isRelease := v.Listing.Details.(*release.Details); isRelease {
		v.Clues.Rollback = f.releases.UndoFailure(in, d)
	} else if v.Clues.Object != nil && (v.Rollout.Update == nil || v.Rollout.Update.Worked) {
		var byHand bool
		v.Clues.Rollback, byHand = f.releases.UndoChange(in, v.Subject, v.Clues.Object, v.Rollout.Update)
		v.Listing.Managed = v.Listing.Managed && !byHand
	}
	return v
}

// aside is a view whose reads are made once, and cost the wait nothing if they fail.
type aside struct{ object.View }

func (a aside) Read(q object.Query) object.ReadResult {
	q.Once, q.Advisory, q.Quiet = true, true, true
	return a.View.Read(q)
}

// lastUntroubled is for a workload that has no old pod left, as after Recreate or with a single pod. No status says
// which revision worked then, so it returns the update from the newest that no event speaks against, or nil.
func (f *Finder) lastUntroubled(v verdict.Verdict) *verdict.Update {
	update := v.Rollout.Update
	if len(update.Earlier) == 0 {
		return nil
	}
	warnings, whole := f.warningsOfWorkload(v.Subject)
	for _, each := range update.Earlier {
		forgotten := f.view.ServerTime().Sub(each.Replaced) > eventsLast && len(update.Earlier) > 1
		if !whole || forgotten || each.Replaced.IsZero() {
			return nil
		}
		if slices.ContainsFunc(warnings, func(event *corev1.Event) bool { return f.speaksAgainst(event, each) }) {
			continue
		}
		from := each.Template()
		if v.Reason == reason.ImagePullFailed && rule.SameImages(&from.Spec, &update.To.Spec) &&
			slices.Equal(from.Spec.ImagePullSecrets, update.To.Spec.ImagePullSecrets) {
			return nil
		}
		return &verdict.Update{
			Since: each.Name, Number: each.Number, Created: each.Created, Worked: true, From: each.Template, To: update.To,
		}
	}
	return nil
}

// A generated name keeps only 58 characters of its prefix, which has a ReplicaSet's hash too.
const keptOfName = 46

// warningsOfWorkload returns those about a workload, its ReplicaSets and its pods. Those of former pods are known only
// by their names, whose generated parts have no vowels (apimachinery's pkg/util/rand).
func (f *Finder) warningsOfWorkload(workload object.Ref) (warnings []*corev1.Event, whole bool) {
	const generated = `(-[b-df-hj-np-tv-z0-9]{1,10}){0,2}$`
	pattern := "^" + regexp.QuoteMeta(workload.Name) + generated
	if len(workload.Name) > keptOfName {
		pattern = "^" + regexp.QuoteMeta(workload.Name[:keptOfName])
	}
	its, err := regexp.Compile(pattern)
	seen := f.readWarnings(workload.Namespace)
	if err != nil || seen.State != object.Loaded {
		return nil, false
	}
	for _, event := range object.Items[*corev1.Event](seen) {
		if its.MatchString(event.InvolvedObject.Name) {
			warnings = append(warnings, event)
		}
	}
	slices.SortStableFunc(warnings, chronologically)
	return warnings, true
}

// cures maps the warnings that keep a pod from running to the event which shows that it has got over them.
var cures = map[string]string{
	"Failed": "Started", "BackOff": "Started", "InspectFailed": "Started", "ErrImageNeverPull": "Started",
	"FailedScheduling": "Started", "FailedMount": "Started", "FailedAttachVolume": "Started",
	"FailedCreatePodSandBox": "Started", "FailedCreate": "SuccessfulCreate",
}

// speaksAgainst reports whether a warning shows that a pod of the revision did not come up.
func (f *Finder) speaksAgainst(warning *corev1.Event, revision verdict.Earlier) bool {
	first := cmp.Or(warning.FirstTimestamp.Time, warning.EventTime.Time, verdict.LastSeen(warning))
	if first.Before(revision.Created) || !first.Before(revision.Replaced) {
		return false
	}
	if warning.Reason == "Unhealthy" {
		return warning.Count >= hopelessProbes && revision.Replaced.Sub(verdict.LastSeen(warning)) < shortlyBefore
	}
	cure, isFault := cures[warning.Reason]
	if !isFault {
		return false
	}
	is := warning.InvolvedObject
	events := f.Events(verdict.Involved{Kind: is.Kind, Namespace: warning.Namespace, Name: is.Name, UID: is.UID})
	if container := containerOf(warning); container != "" {
		events = ofContainer(events, container)
	}
	cured := newest(events, withReason(cure))
	return cured == nil || chronologically(cured, warning) < 0 || verdict.LastSeen(cured).After(revision.Replaced)
}
