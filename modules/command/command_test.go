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
