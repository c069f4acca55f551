package redact

import (
	"strings"
	"testing"
)

func TestACarriageReturnEndsALineButHidesNoSecret(t *testing.T) {
	var secrets Secrets
	secrets.Add("swordfish-42", "4321", "with\rin it")
	for log, want := range map[string]string{
		"10%\r50%\rfull\r\nbye":   "10%\n50%\nfull\nbye",
		"sword\rfish-42\rnext":    "********\nnext",
		"step 2\r4321":            "step 2\n********",
		"got with\rin it":         "got ********",
		"postgres://app:pw\r@db/": "postgres://********@db/",
	} {
		if got := secrets.ScrubLog(log); got != want {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}

func TestASecretThatTheKubeletHasCutIsMasked(t *testing.T) {
	var secrets Secrets
	secrets.Add("swordfish-42", "clé-secrète")
	secrets.AddUnless(func(string) bool { return true }, "shop-database")
	long := strings.Repeat("x ", 300)
	for message, want := range map[string]string{
		"dfish-42@db refused":    "********@db refused",
		"\ufffd-secrète refused": "******** refused",
		long + "with swordfi":    long + "with ********",
		"no sword":               "no sword",
		"a fish-42 swims":        "a fish-42 swims",
		"database is down":       "database is down",
	} {
		if got := secrets.ScrubTerminationMessage(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := secrets.Scrub("fish-42 swims"); got != "fish-42 swims" {
		t.Errorf("in a text that nobody has cut: %q", got)
	}
}
