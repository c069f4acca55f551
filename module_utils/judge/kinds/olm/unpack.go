package olm

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// OLM makes the next plan within seconds of unpacking its bundle, and may leave BundleUnpacking True for good.
const planFollowsWithin = 30 * time.Second

// unpackJobs are in the catalog's namespace, and do not say which Subscription they are for.
func (s subscription) unpackJobs() []*batchv1.Job {
	return object.Items[*batchv1.Job](s.Read(object.Query{
		Resource: object.Jobs, Namespace: s.catalogNamespace(), Selector: "operatorframework.io/bundle-unpack-ref",
		Quiet: true,
	}))
}

// unpackingLeft is how much longer BundleUnpacking may mean that another upgrade is coming.
func (s subscription) unpackingLeft() time.Duration {
	if !s.Condition("BundleUnpacking").Is("True") {
		return 0
	}
	moved, _ := time.Parse(time.RFC3339, object.Text(s.object, "status", "lastUpdated")) // zero if there is none
	for _, job := range s.unpackJobs() {
		if !workload.JobEnded(job) {
			return planFollowsWithin
		}
		if ended := job.Status.CompletionTime; ended != nil && ended.After(moved) {
			moved = ended.Time
		}
	}
	return planFollowsWithin - s.ServerTime().Sub(moved)
}

// withUnpackJobs adds the Jobs that are running. They can fail the wait only once OLM itself speaks of a pull,
// since they may be another namespace's.
func (s subscription) withUnpackJobs(v verdict.Verdict) verdict.Verdict {
	unpacking := s.Condition("BundleUnpacking")
	if !unpacking.Is("True") {
		return v
	}
	role := verdict.Explains
	if strings.Contains(strings.ToLower(unpacking.Message), "pull") {
		role = verdict.Member
	}
	for _, job := range s.unpackJobs() {
		if !workload.JobEnded(job) {
			goal := target.Below(s.Policy, object.Jobs, job.Namespace, job.Name, nil)
			v.Parts = append(v.Parts, verdict.Part{Goal: goal, Role: role})
		}
	}
	return v
}
