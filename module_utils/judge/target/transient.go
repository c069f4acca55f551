package target

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// transient waits for an object that is deleted once its work is done: a Job with a TTL, or a hook.
// A Job's events outlive it, by an hour on most servers, and say how it ended.
type transient struct {
	*tracker
	// ttl is how long it stays after its end, if nothing else deletes it.
	ttl time.Duration
	// optional is set if its absence is no fault: Helm has created it, or it is a hook that may not be due.
	optional bool
	// missingSince is when it was first found missing.
	missingSince time.Time
}

// eventLag is how long after a Job's deletion the event of its end may still be written.
const eventLag = 5 * time.Second

// The Job controller ends a Job with one of these events (recordJobFinished, in pkg/controller/job).
const jobCompleted = "Completed"

var jobFailures = []string{
	batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonPodFailurePolicy,
	batchv1.JobReasonMaxFailedIndexesExceeded, batchv1.JobReasonFailedIndexes,
}

func (t *transient) Judge(in verdict.Input) verdict.Verdict {
	v := t.tracker.Judge(in)
	if v.Reason != reason.NotFound && v.Reason != reason.Deleted {
		t.missingSince = time.Time{}
		return v
	}
	t.missingSince = cmp.Or(t.missingSince, in.Now)
	if v.Subject.Kind != object.Jobs.Kind {
		return v.Pass("is a hook that has been deleted, or was not due")
	}
	job := verdict.Involved{Kind: v.Subject.Kind, Namespace: v.Subject.Namespace, Name: v.Subject.Name}
	seen := in.Read(job.Events())
	if seen.State == object.Loading {
		return v.Unread(seen)
	}
	run := t.lastRun(seen)
	if end := slices.IndexFunc(run, endsJob); end >= 0 && t.removedInTime(in, run[end]) {
		return endedBy(v, job, run[end])
	}
	switch due := t.missingSince.Add(eventLag); {
	case t.wanted:
		return v
	case !t.optional:
		return v.Wait(reason.NotFound, "does not exist, and no event says that it has ended and its TTL has removed it")
	case len(run) > 0 && !in.Once && in.Now.Before(due):
		return v.Wait(reason.Progressing, "is gone, and no event says yet how it ended").Recheck(due)
	}
	const note = "is gone, as a TTL or a hook's delete policy allows"
	return v.Pass(note).Warn(note + ", and no event says how it ended")
}

// lastRun returns the events of the last Job that had the name. Where the wait has seen one, only that one or a later
// counts, and not even that one if it had other images than were asked for.
func (t *transient) lastRun(seen object.ReadResult) []*corev1.Event {
	events := slices.DeleteFunc(object.Items[*corev1.Event](seen), func(event *corev1.Event) bool {
		job := event.InvolvedObject
		return job.Kind != object.Jobs.Kind || job.Name != t.Name || job.UID != cmp.Or(t.Written.UID, job.UID)
	})
	if len(events) == 0 {
		return nil
	}
	// Stamps are cut to the second, but an event's name ends with its time in nanoseconds.
	last := slices.MaxFunc(events, func(a, b *corev1.Event) int {
		return cmp.Or(verdict.LastSeen(a).Compare(verdict.LastSeen(b)), cmp.Compare(a.Name, b.Name))
	}).InvolvedObject.UID
	if t.current.uid != "" && (last == t.current.uid) != t.wanted {
		return nil
	}
	return slices.DeleteFunc(events, func(event *corev1.Event) bool { return event.InvolvedObject.UID != last })
}

func endsJob(event *corev1.Event) bool {
	return event.Reason == jobCompleted || slices.Contains(jobFailures, event.Reason)
}

// removedInTime is false for a Job that somebody deleted before the wait and its TTL: it is about to be replaced.
func (t *transient) removedInTime(in verdict.Input, end *corev1.Event) bool {
	missingAt := in.ServerTime().Add(-in.Now.Sub(t.missingSince))
	return t.optional || t.wanted || !missingAt.Add(eventLag).Before(verdict.LastSeen(end).Add(t.ttl))
}

func endedBy(v verdict.Verdict, job verdict.Involved, end *corev1.Event) verdict.Verdict {
	if end.Reason == jobCompleted {
		return v.Pass("has completed, and has since been removed")
	}
	job.UID = end.InvolvedObject.UID
	v.Clues.Related = []verdict.Involved{job}
	return v.Fail(reason.JobFailed, "has failed, and has since been removed").Because(cmp.Or(end.Message, end.Reason))
}
