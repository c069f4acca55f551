// Package batch has the rules for the kinds of the group batch.
package batch

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Jobs, Types: []runtime.Object{&batchv1.Job{}, &batchv1.JobList{}}, RunsPods: true,
			Ended:  func(o object.Object) bool { return workload.JobEnded(asJob(o)) },
			Intern: apis.Interning(func(job *batchv1.Job) { intern.Workload(job.Spec.Selector, &job.Spec.Template) }),
		},
		Rule: rule.For(workload.Job), ReadyWhen: "It is `Complete`", Takes: registry.Options{Images: true},
		Workload:  registry.Workload{WhenOwned: registry.ExplainsOwner},
		Lifecycle: registry.Lifecycle{Expired: expired, KeepsOutcome: true},
	})
}

func asJob(o object.Object) *batchv1.Job {
	job, _ := o.(*batchv1.Job)
	return cmp.Or(job, &batchv1.Job{}) // it is not one if only its metadata was read
}

// expired counts as the TTL controller does, from the condition that ended the Job.
func expired(o object.Object, at time.Time) bool {
	job := asJob(o)
	ended := workload.JobCondition(job, batchv1.JobComplete, batchv1.JobFailed)
	if ended == nil || job.Spec.TTLSecondsAfterFinished == nil {
		return false
	}
	finished := cmp.Or(ended.LastTransitionTime, job.CreationTimestamp)
	return !at.Before(finished.Add(time.Duration(*job.Spec.TTLSecondsAfterFinished) * time.Second))
}
