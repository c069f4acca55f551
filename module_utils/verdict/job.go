package verdict

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/text"
)

func jobCondition(job *batchv1.Job, kinds ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && slices.Contains(kinds, c.Type) {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// JobFailure returns the condition of a Job that has failed. FailureTarget comes early, and cannot be undone.
func JobFailure(job *batchv1.Job) *batchv1.JobCondition {
	return jobCondition(job, batchv1.JobFailed, batchv1.JobFailureTarget)
}

// JobComplete reports whether the Job has succeeded.
func JobComplete(job *batchv1.Job) bool { return jobCondition(job, batchv1.JobComplete) != nil }

// JobEnded reports whether the Job has succeeded or failed.
func JobEnded(job *batchv1.Job) bool { return JobComplete(job) || JobFailure(job) != nil }

// A Job is ready when it is Complete. Failed pods are only retries until the Job says otherwise.
func (l *look) job(job *batchv1.Job) Verdict {
	if mismatch := l.Images.check(&job.Spec.Template.Spec); mismatch != "" {
		return l.v.Wait(reason.VersionMismatch, "%s", mismatch)
	}
	v, status := l.v, job.Status
	wanted := replicasOrOne(job.Spec.Completions)
	v.Replicas = &Replicas{wanted, status.Active + status.Succeeded, status.Succeeded, status.Succeeded}
	if l.final = JobEnded(job); JobComplete(job) {
		return v.Pass("is complete")
	}
	v.Tally = fmt.Sprintf("%d of %d complete", status.Succeeded, wanted)
	pods := l.ownPods(job, selectorOf(job.Spec.Selector))
	if pods.sight == object.Loading {
		l.final = false
		return v.Unread(object.Seen{})
	}
	// A Job's pods need not be ready.
	findings := slices.DeleteFunc(l.examine(pods.current).findings, func(f Finding) bool { return f.Reason == reason.NotReady })
	tries := failedTries(pods.current)
	if failure := JobFailure(job); failure != nil {
		v.Findings = slices.Concat(findings, l.life.pods.departed, tries)
		for i, f := range v.Findings {
			if f.Reason == reason.CrashLoop {
				v.Findings[i].Reason = reason.JobFailed
			}
		}
		sortFindings(v.Findings)
		return givenUp(v, "", reason.JobFailed, "has failed: "+cmp.Or(failure.Message, failure.Reason))
	}
	if job.Spec.Suspend != nil && *job.Spec.Suspend {
		return v.Wait(reason.Progressing, "%s", v.account("", "is suspended"))
	}
	v = l.blame(v.rising("%s", v.account("", "is running")), "", findings)
	switch {
	case len(tries) > 0 && v.State != Failed && !v.Reason.Fault():
		return l.retrying(v, tries, status.Failed)
	case len(pods.current) == 0 && status.Active == 0:
		return l.missingPods(v, workload{object: job}, pods)
	}
	return v
}

// failedTries has the newest first.
func failedTries(pods []*corev1.Pod) []Finding {
	pods = slices.Clone(pods)
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	var tries []Finding
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodFailed && pod.DeletionTimestamp == nil {
			tries = append(tries, exits(pod, reason.JobFailed)...)
		}
	}
	return tries
}

// retrying judges a Job that replaces its failed pods.
func (l *look) retrying(v Verdict, tries []Finding, failures int32) Verdict {
	v.Findings, v.Starting = append(tries, v.Findings...), false
	what := v.account("", "is retrying after "+text.Count(max(failures, 1), "failure"))
	if !l.Installer {
		return v.Wait(reason.Progressing, "%s", what)
	}
	// For an installer, new pods are what restarts are to a container.
	v = v.Wait(reason.CrashLoop, "%s", what)
	began, lastFailed := l.since("retrying"), l.since(fmt.Sprint("failures/", failures))
	if failures > crashLoopRestarts && lastFailed.After(began) {
		return l.outlasting(v, "retrying")
	}
	return v
}
