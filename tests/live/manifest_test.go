package live_test

import (
	"testing"

	"settled.k8s/tests/kit"
)

func TestJobsOfAManifestThatTheirTTLHasRemoved(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	job := func(name, script string) string {
		return kit.Workload("Job", name, kit.PodSpec(1, script), "ttlSecondsAfterFinished: 0")
	}
	completes, fails := job("completes", "true"), job("fails", "exit 3")
	s.apply(completes, fails)
	s.rollout(gone(args{"definition": completes + fails}), "ready")
	s.rollout(args{"definition": completes}, "ready", "has completed")
	s.rollout(args{"definition": fails}, "JobFailed", "backoff limit")
	s.rollout(args{"definition": job("never", "true"), "wait": false}, "NotFound")
}
