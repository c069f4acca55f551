package evidence

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

const eventsPerTarget = 10

// routine are the events of every rollout. They are left out beside a warning.
var routine = []string{
	"ScalingReplicaSet", "SuccessfulCreate", "Scheduled", "AddedInterface", "Pulling", "Pulled", "Created", "Started",
}

// Events returns the most telling events about a verdict's objects and pods, in order of time. read gives those
// about one object.
func Events(v verdict.Verdict, read func(verdict.Involved) []*corev1.Event) []outcome.Event {
	subjects := slices.Clone(v.Clues.Related)
	for _, f := range representatives(v.Clues.Findings) {
		if !slices.Contains(subjects, f.Pod) {
			subjects = append(subjects, f.Pod)
		}
	}
	var events []outcome.Event
	for _, about := range subjects {
		for _, event := range read(about) {
			count := max(1, event.Count)
			if event.Series != nil {
				count = event.Series.Count
			}
			events = append(events, outcome.Event{
				Object: about.Ref().Short(), Type: event.Type, Reason: event.Reason, Msg: event.Message,
				Count: count, LastSeen: verdict.LastSeen(event).UTC(),
			})
		}
	}
	return mostTelling(withoutRepeats(events, v.Clues.Findings))
}

// withoutRepeats keeps one event of each object and reason: the newest that says what no finding does, if there is
// one. A probe's failures are told apart by their first word.
func withoutRepeats(events []outcome.Event, findings []verdict.Finding) []outcome.Event {
	said := func(event outcome.Event) bool {
		clauses := strings.Split(pods.Gist(event.Msg), ": ")
		end := clauses[len(clauses)-1]
		return slices.ContainsFunc(findings, func(f verdict.Finding) bool { return strings.Contains(f.Says.Quote, end) })
	}
	identity := func(event outcome.Event) [3]string {
		if event.Reason != "Unhealthy" {
			return [3]string{event.Object, event.Reason}
		}
		probe, _, _ := strings.Cut(event.Msg, " ")
		return [3]string{event.Object, event.Reason, probe}
	}
	slices.SortStableFunc(events, byTime)
	warned := slices.ContainsFunc(events, func(event outcome.Event) bool { return event.Type == corev1.EventTypeWarning })
	var kept []outcome.Event
	for _, event := range events {
		switch i := slices.IndexFunc(kept, func(other outcome.Event) bool { return identity(other) == identity(event) }); {
		case warned && slices.Contains(routine, event.Reason):
		case i < 0:
			kept = append(kept, event)
		case !said(event) || said(kept[i]):
			kept[i] = event
		}
	}
	return kept
}

func byTime(a, b outcome.Event) int {
	return cmp.Or(a.LastSeen.Compare(b.LastSeen), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Msg, b.Msg))
}

// mostTelling keeps warnings before others and newer before older, and returns them in order of time.
func mostTelling(events []outcome.Event) []outcome.Event {
	slices.SortFunc(events, func(a, b outcome.Event) int {
		return cmp.Or(cmp.Compare(b.Type, a.Type), byTime(b, a)) // Warning sorts after Normal
	})
	events = events[:min(len(events), eventsPerTarget)]
	slices.SortFunc(events, byTime)
	return events
}
