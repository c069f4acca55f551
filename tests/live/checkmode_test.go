package live_test

import (
	"testing"

	"settled.k8s/tests/kit"
)

// Each wait of the playbook has the default timeout, so one that waited would outlast the test.
func TestADryRunOnAnEmptyCluster(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(kit.Workload("Deployment", "held", good, "paused: true"))
	for _, ansible := range ansibles {
		output := s.playbook(ansible, kit.Root("tests", "live", "testdata", "playbooks", "check_mode.yml"), nil, "--check")
		contains(t, output, "Check mode does not wait. deployment/new in "+s.Namespace, "changed=0 ", "failed=0 ", "ignored=2")
	}
}
