package evidence

import (
	"cmp"
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// Bounds on the logs that are asked for.
const (
	maxJobLogs   = 100
	podsPerJob   = 10
	logsPatience = 10 * time.Second
)

// Hooks is the Details of a Helm release.
type Hooks interface {
	// RanHooks returns the Jobs and pods that its latest operation has started, and when that began.
	RanHooks() ([]manifest.Item, time.Time)
}

// job is a Job or a pod that runs to its end.
type job struct {
	object.Ref
	// prefix and since find a hook that has only a generateName.
	prefix string
	since  time.Time
	// result is nil for a hook that was not judged.
	result *outcome.Result
	pods   []*corev1.Pod
}

// JobLogs returns the logs of the Jobs, hooks and run-once pods among the results, each Job's oldest pod first.
// Warnings then says what is left out.
func (c *Collector) JobLogs(ctx context.Context, results []*outcome.Result) []outcome.JobLog {
	logs := []outcome.JobLog{}
	if c.logLines == 0 {
		return logs
	}
	reads, cancel := context.WithTimeout(ctx, logsPatience)
	defer cancel()
	jobs := jobsAmong(results)
	if len(jobs) > maxJobLogs {
		c.note(&c.omissions, "logs: only those of %d of the %d Jobs and hooks are returned", maxJobLogs, len(jobs))
		jobs = jobs[:maxJobLogs]
	}
	workqueue.ParallelizeUntil(ctx, 16, len(jobs), func(i int) { c.findPods(reads, jobs[i]) })
	var findings []verdict.Finding
	var pods []*corev1.Pod
	for _, j := range jobs {
		for _, f := range j.containers() {
			if len(logs) == maxJobLogs {
				c.note(&c.omissions, "logs: only those of the first %d containers are returned", maxJobLogs)
				break
			}
			findings, pods = append(findings, f), append(pods, f.Snapshot)
			logs = append(logs, outcome.JobLog{Of: j.named(f.Snapshot), Container: f.ContainerID()})
		}
	}
	workqueue.ParallelizeUntil(ctx, 16, len(logs), func(i int) {
		logs[i].Log = c.logOf(findings[i], c.read(reads, findings[i]))
	})
	if reads.Err() != nil {
		c.note(&c.omissions, "logs: some are missing, since they were not read within %s", logsPatience)
	}
	withheld := c.MaskPods(ctx, results, pods) // after the logs, which may repeat what a Job has just written
	return slices.DeleteFunc(logs, func(log outcome.JobLog) bool {
		if withheld[log.Container.Pod.UID] {
			c.note(&c.omissions, "logs: those of %s are left out, since its Secrets could not be read", log.Of)
		}
		return withheld[log.Container.Pod.UID]
	})
}

// jobsAmong has those that are not ready first.
func jobsAmong(results []*outcome.Result) (jobs []*job) {
	all, listed := outcome.Flatten(results), map[object.Ref]bool{}
	slices.SortStableFunc(all, func(a, b *outcome.Result) int { return b.Urgency() - a.Urgency() })
	for _, r := range all {
		ref := r.Subject
		pod, _ := r.Clues.Object.(*corev1.Pod)
		runsOnce := pod != nil && cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways) != corev1.RestartPolicyAlways
		isJob := ref == object.Jobs.Ref(ref.Namespace, ref.Name) && ref.Name != "" && !r.Listing.Gone
		if (isJob || runsOnce) && !listed[ref] {
			jobs, listed[ref] = append(jobs, &job{Ref: ref, result: r}), true
		}
	}
	for _, r := range all {
		release, isRelease := r.Listing.Details.(Hooks)
		if !isRelease {
			continue
		}
		hooks, since := release.RanHooks()
		for _, hook := range hooks {
			ref := object.Pods.Ref(hook.Namespace, hook.Name)
			if hook.Kind.Name == object.Jobs.Kind {
				ref = object.Jobs.Ref(hook.Namespace, hook.Name)
			}
			if !listed[ref] {
				jobs = append(jobs, &job{Ref: ref, prefix: hook.GenerateName, since: since})
			}
		}
	}
	return jobs
}

func (c *Collector) findPods(ctx context.Context, j *job) {
	defer c.survive()
	resource := object.Pods
	if j.Kind == object.Jobs.Kind {
		resource = object.Jobs
	}
	found := c.list(ctx, object.Query{Resource: resource, Namespace: j.Namespace, Name: j.Name})
	for _, o := range found {
		if j.Name == "" && (o.GetGenerateName() != j.prefix || o.GetCreationTimestamp().Time.Before(j.since)) {
			continue
		}
		switch o := o.(type) {
		case *corev1.Pod:
			j.pods = append(j.pods, o)
		case *batchv1.Job:
			q := object.Query{Resource: object.Pods, Namespace: j.Namespace, Selector: workload.Selector(o.Spec.Selector)}
			for _, each := range c.list(ctx, q) {
				if pod, is := each.(*corev1.Pod); is && metav1.IsControlledBy(pod, o) {
					j.pods = append(j.pods, pod)
				}
			}
		}
	}
	slices.SortFunc(j.pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	if extra := len(j.pods) - podsPerJob; extra > 0 {
		c.note(&c.omissions, "logs: those of %s of %s are left out", phrase.Count(extra, "older pod"), j.Ref)
		j.pods = j.pods[extra:]
	}
}

// list gets an object that is named, since a role may allow no more.
func (c *Collector) list(ctx context.Context, q object.Query) (found []object.Object) {
	if q.Name != "" {
		if o, err := c.source.Get(ctx, q); err == nil {
			return []object.Object{o}
		} else if apierrors.IsNotFound(err) {
			return nil
		}
	}
	list, err := c.source.List(ctx, q)
	if err != nil {
		c.note(&c.omissions, "logs: some are missing, since %s in %s cannot be read: %v", q.Resource, q.Namespace, err)
		return nil
	}
	for _, item := range list.Items {
		if o, is := item.(object.Object); is {
			found = append(found, o)
		}
	}
	return found
}

// containers returns those that have run, as the findings that ask for their logs. The log of a pod that has crashed
// and gone during the wait may have been kept.
func (j *job) containers() (all []verdict.Finding) {
	if j.result != nil {
		for _, f := range representatives(j.result.Clues.Findings) {
			exists := slices.ContainsFunc(j.pods, func(pod *corev1.Pod) bool { return pod.UID == f.Pod.UID })
			if !exists && f.Snapshot != nil && f.ExitCode != nil {
				all = append(all, f)
			}
		}
	}
	for _, pod := range j.pods {
		for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			f := verdict.Finding{Pod: verdict.Involve(object.Pods.Kind, pod), Container: s.Name, Snapshot: pod}
			switch {
			case s.State.Waiting == nil:
				f.Run = verdict.LatestRun
			case s.LastTerminationState.Terminated != nil:
				f.Run = verdict.PreviousRun
			default:
				continue
			}
			all = append(all, f)
		}
	}
	return all
}

// named returns the job with its name, which only its pod knows if that was generated.
func (j *job) named(pod *corev1.Pod) object.Ref {
	ref := j.Ref
	if owner := metav1.GetControllerOf(pod); owner != nil && ref.Kind == owner.Kind {
		ref.Name = cmp.Or(ref.Name, owner.Name)
	}
	ref.Name = cmp.Or(ref.Name, pod.Name)
	return ref
}
