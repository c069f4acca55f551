package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// shortTTL, in seconds, is longer than a round of polls over a few thousand objects.
const shortTTL = 120

// JobCondition returns the first condition of the types that is true, or nil.
func JobCondition(job *batchv1.Job, kinds ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(kinds, c.Type) {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// JobFailure returns the condition of a Job that has failed. FailureTarget comes early, and cannot be undone.
func JobFailure(job *batchv1.Job) *batchv1.JobCondition {
	return JobCondition(job, batchv1.JobFailed, batchv1.JobFailureTarget)
}

// JobComplete reports whether the Job has succeeded.
func JobComplete(job *batchv1.Job) bool { return JobCondition(job, batchv1.JobComplete) != nil }

// JobEnded reports whether the Job has succeeded or failed.
func JobEnded(job *batchv1.Job) bool { return JobComplete(job) || JobFailure(job) != nil }

// Job is the rule for a Job, which is ready when it is Complete.
// Failed pods are only retries until the Job says otherwise.
func Job(c *rule.Context, job *batchv1.Job) verdict.Verdict {
	Tracker(c).CrashesAreRetries = true
	return judgeJob(c, job, func(v verdict.Verdict) verdict.Verdict { return v })
}

// Installer is the rule for a Job whose backoffLimit is too high to ever end a crash loop.
// For it, new pods are what restarts are to a container.
func Installer(c *rule.Context, job *batchv1.Job) verdict.Verdict {
	return judgeJob(c, job, func(v verdict.Verdict) verdict.Verdict {
		v = v.As(verdict.Waiting, reason.CrashLoop)
		began, lastFailed := c.Since("retrying"), c.Since(fmt.Sprint("failures/", job.Status.Failed))
		if job.Status.Failed > pods.CrashLoopRestarts && lastFailed.After(began) {
			return c.FailAfterGrace(v, "retrying")
		}
		return v
	})
}

// judgeJob lets retrying have the last word on a Job that replaces its failed pods.
func judgeJob(c *rule.Context, job *batchv1.Job, retrying func(verdict.Verdict) verdict.Verdict) verdict.Verdict {
	if mismatch := c.Images.Check(&job.Spec.Template.Spec); mismatch != "" {
		return c.Base.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	v, status := c.Base, job.Status
	wanted := ReplicasOrOne(job.Spec.Completions)
	v.Rollout.Replicas = &verdict.Replicas{
		Desired:   wanted,
		Updated:   status.Active + status.Succeeded,
		Ready:     status.Succeeded,
		Available: status.Succeeded,
	}
	if JobComplete(job) {
		return v.Pass("is complete")
	}
	if ttl := job.Spec.TTLSecondsAfterFinished; ttl != nil && *ttl < shortTTL {
		v.Hints.PollWithin = max(time.Second, time.Duration(*ttl)*time.Second/3)
	}
	v.Rollout.Tally = fmt.Sprintf("%d of %d complete", status.Succeeded, wanted)
	p := OwnPods(c, job, Selector(job.Spec.Selector))
	if p.State == object.Loading {
		return v.Unread(object.ReadResult{})
	}
	sum := Tracker(c).Examine(c, p.Current)
	if c.State == rule.Running && sum.Proven+sum.OnProbation > 0 && !JobEnded(job) {
		if v = v.Pass("is running"); sum.Proven == 0 {
			v = sum.Hold(c, v)
		}
		return v.Counted("")
	}
	findings, tries := sum.Findings, failedTries(p.Current)
	for i, f := range findings {
		if f.Reason == reason.NotReady {
			findings[i] = pods.AtWork(f.Snapshot) // a Job's pods need not be ready
		}
	}
	verdict.SortFindings(findings)
	if failure := JobFailure(job); failure != nil {
		v.Clues.Findings = slices.Concat(findings, Tracker(c).Departed(), tries)
		v.Clues.Findings = slices.DeleteFunc(v.Clues.Findings, func(f verdict.Finding) bool {
			return f.Reason == reason.NotReady
		})
		for i, f := range v.Clues.Findings {
			if f.Reason == reason.CrashLoop {
				v.Clues.Findings[i].Reason = reason.JobFailed
			}
		}
		verdict.SortFindings(v.Clues.Findings)
		why := phrase.Join(": ", cmp.Or(failure.Message, failure.Reason), *cmp.Or(status.FailedIndexes, new("")))
		return GaveUp(v, "", reason.JobFailed, "has failed", why)
	}
	if job.Spec.Suspend != nil && *job.Spec.Suspend {
		return v.Wait(reason.Progressing, "%s", suspension(job)).Counted("")
	}
	if alive := pods.Where(p.Current, pods.Alive); len(findings) == 0 && len(alive) > 0 {
		findings = append(findings, pods.AtWork(alive[0]))
	}
	if len(tries) == 0 {
		findings = append(findings, Tracker(c).Lost...)
	}
	v = Unfinished(c, v, Status{Observed: true, Pending: activity(job)}, p, findings)
	switch {
	case len(tries) > 0 && v.State != verdict.Failed && !v.Reason.Fault():
		v.Clues.Findings, v.Hints.Starting = append(tries, v.Clues.Findings...), false
		what := "is retrying after " + phrase.Count(max(status.Failed, 1), "failure")
		return retrying(v.Wait(reason.Progressing, "%s", what).Counted(""))
	case len(p.Current) == 0 && status.Active == 0:
		return MissingPods(c, v, Status{Object: job}, p)
	}
	return v
}

func suspension(job *batchv1.Job) string {
	if queue := job.Labels["kueue.x-k8s.io/queue-name"]; queue != "" {
		return "is suspended until Kueue admits it from the queue " + queue
	}
	return "is suspended"
}

func activity(job *batchv1.Job) string {
	manager := job.Spec.ManagedBy
	switch {
	case job.Status.Active > 0:
	case manager != nil && *manager != batchv1.JobControllerName:
		return "has no active pod, and is managed by " + *manager
	case ReplicasOrOne(job.Spec.Parallelism) == 0:
		return "runs no pods, because its parallelism is 0"
	}
	return IsRunning
}

// failedTries has the newest first.
func failedTries(all []*corev1.Pod) []verdict.Finding {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	var tries []verdict.Finding
	for _, pod := range all {
		if pod.Status.Phase == corev1.PodFailed && pod.DeletionTimestamp == nil {
			tries = append(tries, pods.Exits(pod, reason.JobFailed)...)
		}
	}
	return tries
}
