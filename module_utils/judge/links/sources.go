package links

import (
	"cmp"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// sourceMemory is what is remembered of one source.
type sourceMemory struct {
	goal Goal
	// changing is set from when a change of it is seen until it is ready. A failure then is that change's.
	changing bool
}

// Current returns v if the object has taken up every change that was asked of it. Until then it is not ready, and
// a failure of its own is from before the change.
func (f *Follower) Current(v verdict.Verdict) verdict.Verdict {
	if v.Err != nil {
		return v
	}
	remembered := rule.Remembered[map[string]*sourceMemory](f.Context)
	before := *remembered
	*remembered = nil
	recall := func(goal Goal) *sourceMemory {
		if *remembered == nil {
			*remembered = map[string]*sourceMemory{}
		}
		m := cmp.Or(before[goal.Key()], &sourceMemory{goal: goal})
		(*remembered)[goal.Key()] = m
		return m
	}
	own, held := v, false
	hold := func(what, why string) {
		if !held {
			v, held = f.behind(v, what, why), true
		}
	}
	for _, source := range f.declared.Sources {
		resource, found, readable := f.find(source.Link)
		if source.Newest && len(found) > 0 {
			found = []object.Object{newest(found)}
		}
		ready := readable
		for _, o := range found {
			judged, counts := f.judgeSource(recall(f.Goal(resource, o, source.Rule)), resource, o)
			switch name := judged.Subject.Short(); {
			case counts && judged.Reason == reason.Progressing:
				hold("waits for "+name, "it "+judged.Text())
			case counts:
				if v.Reason == reason.AwaitingTrigger {
					v.Reason = reason.Progressing // the source says more
				}
				hold("waits for "+name, "")
			case judged.State == verdict.Failed || judged.Reason == reason.Degraded:
				v = v.Warn("has no change to take from %s, which %s", name, judged.Text())
			case source.Unversioned:
				v = f.Hold(v, f.reactionLeftTo(o), "may have yet to take up the edit of "+name)
			}
			if counts {
				ready, v.Parts = false, append(v.Parts, verdict.Part{Goal: f.Goal(resource, o, source.Rule), Role: verdict.Member})
			}
		}
		if ready && source.Lacks != nil {
			if lacking := source.Lacks(found); lacking != "" {
				hold("has yet to take up "+lacking, stillSays(own))
			}
		}
		// A source's stream may be behind the object's.
		v.Hints.Confirm = v.Hints.Confirm || len(found) > 0
	}
	if request := f.pendingRequest(); request != "" {
		hold("has yet to handle the request in "+request, stillSays(own))
	}
	if f.outage != nil && v.State == verdict.Ready {
		return v.Wait(reason.Unreachable, "depends on what cannot be read").Because(f.outage)
	}
	return v
}

// judgeSource reports whether the source holds the object back. A periodic look at it is no change.
func (f *Follower) judgeSource(
	m *sourceMemory, resource object.Resource, o object.Object,
) (_ verdict.Verdict, counts bool) {
	v := m.goal.JudgeObject(f.Input, resource, o)
	m.changing = v.State != verdict.Ready && (m.changing || !v.Hints.Routine)
	return v, m.changing
}

// behind is the verdict on an object that has a change still to come.
func (f *Follower) behind(v verdict.Verdict, what, why string) verdict.Verdict {
	v.Hints.Routine = false
	switch pausedBy := status.PausedBy(f.Object); {
	case v.Reason == reason.Paused:
		return v
	case pausedBy != "" && f.isCustom():
		return v.Fail(reason.Paused, "is paused by %s, and %s", pausedBy, what)
	case v.Reason == reason.AwaitingTrigger || v.Reason == reason.VersionMismatch:
		return v.Then("; it %s", phrase.Join(": ", what, why))
	}
	v.Clues.Findings, v.Hints.Holdable, v.Clues.Related = nil, false, nil
	return v.Progress("%s", what).Because(why)
}

// stillSays keeps an object's own complaint in sight, since that may be what keeps it from the change.
func stillSays(own verdict.Verdict) string {
	if own.State == verdict.Ready {
		return ""
	}
	return "so far it " + own.Text()
}

func (f *Follower) isCustom() bool { return isCustom(f.Resource) }

func isCustom(r object.Resource) bool { return registry.Of(r).Custom() && !apis.BuiltIn(r.Spelling()) }
