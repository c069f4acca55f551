package live_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/faults"
	"settled.k8s/tests/kit"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	c, err := cluster.Start(t.Context(), t.TempDir(), faults.ServerFlags...)
	check(t, err)
	t.Cleanup(c.Stop)
	for _, fault := range faults.All {
		t.Run(fault.Name, func(t *testing.T) {
			if !fault.Exclusive {
				t.Parallel()
			}
			_, err := fault.Try(t.Context(), c, t.TempDir())
			check(t, err)
		})
	}
	t.Run("A broken APIService is not ready", func(t *testing.T) {
		_, err := kit.Command(
			"apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1.broken.test}\nspec: {group: broken.test, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {name: missing, namespace: default}}",
			nil, "kubectl", "--kubeconfig", c.Kubeconfig, "create", "--validate=false", "-f-",
		)
		check(t, err)
		_, err = kit.Start("rollout_status", args{"kubeconfig": c.Kubeconfig, "name": "apiservice/v1.broken.test", "timeout": 5}).
			Wait("NotReady")
		check(t, err)
	})
}

func TestASignalStillGivesAResult(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	for module, name := range map[string]string{"rollout_status": "deploy/web", "helm_release_state": "web"} {
		run := s.start(module, args{"name": name})
		<-run.Waiting
		check(t, run.Cmd.Process.Signal(syscall.SIGTERM))
		if result := s.answer(run, "Interrupted", "terminated"); !result.Failed {
			t.Errorf("not failed: %s", result.Raw)
		}
	}
}

func TestAnOrphanEnds(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), kit.Root("library", "rollout_status"), "-")
	cmd.Stdin = strings.NewReader(`{"name": "deploy/never-there", "timeout": "24h"}`)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	check(t, stdout.Close())
	if err := cmd.Wait(); err == nil {
		t.Error("it reported success to nobody")
	}
}
