package upgrade

import (
	"strings"
	"testing"
)

func TestFlagsThatDependOnTheHelmAndTheOperation(t *testing.T) {
	drastic := Settings{Force: true, Atomic: true, HistoryMax: new(0)}
	for want, got := range map[string]flags{
		"--atomic --force --history-max=0":                                          drastic.writeFlags(false, false, false),
		"--rollback-on-failure --server-side=false --force-replace --history-max=0": drastic.writeFlags(true, false, false),
		"--atomic --history-max=0":                                                  drastic.writeFlags(false, true, false),
		// Neither may touch what a failed install has left.
		"": drastic.writeFlags(false, true, true),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
