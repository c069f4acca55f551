package command

import (
	"strings"
	"testing"
)

func TestAFlagsValueIsNoSubcommand(t *testing.T) {
	for line, want := range map[string]int{
		"-n helm rollout deploy/web": 2, "--context rollout helm shop": 2, "--namespace=helm helm rollout": 1,
		"rollout -n helm deploy/web": 0, "--wait helm shop": 1, "-n helm": -1,
	} {
		if got := subcommandIndex(strings.Fields(line)); got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
	}
}

func TestAReleaseThatWasRolledBackHasStillFailed(t *testing.T) {
	var a answer
	for phase, want := range map[string]string{"ready": "failed", "degraded": "degraded", "": "failed"} {
		a.State, a.Phase = "failed", phase
		if got := stateWord(a); got != want {
			t.Errorf("in the phase %q: got %s, want %s", phase, got, want)
		}
	}
}
