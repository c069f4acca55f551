package redact

import (
	"fmt"
	"testing"
)

func TestOnlyWhatHasLongBeenOutOfUseIsForgotten(t *testing.T) {
	var s Secrets
	s.Add("the-token")
	s.AddFrom("stays", PartOf([]string{"postgres"}), "staying-password", "shared-password", "postgres")
	const count = 3 * idleHolders
	for i := range count {
		s.AddFrom(i, PartOf(nil), fmt.Sprintf("passing-%04d", i), "shared-password", "the-token")
		s.Release(map[any]bool{"stays": true, i: true})
	}
	for text, masked := range map[string]bool{
		"the-token": true, "staying-password": true, "shared-password": true, "postgres": false, "passing-0000": false,
		fmt.Sprintf("passing-%04d", count-1): true, fmt.Sprintf("passing-%04d", count-idleHolders): true,
	} {
		if got := s.Scrub(text); (got == Mask) != masked {
			t.Errorf("%s reads %s", text, got)
		}
	}
	if len(s.holders) > idleHolders+2 || len(s.known) > idleHolders+5 || len(s.known["shared-password"].holders) > idleHolders+2 {
		t.Errorf("it has %d holders and %d secrets", len(s.holders), len(s.known))
	}
	if !s.Holds("stays") || s.Holds(count-2) {
		t.Error("only a holder that is in use needs no adding again")
	}
}

func TestAHolderThatIsReadAgainKeepsItsFormerSecrets(t *testing.T) {
	var s Secrets
	for range 3 {
		s.AddFrom("db", PartOf(nil), "first-password")
	}
	s.AddFrom("db", PartOf(nil), "second-password")
	if got := s.Scrub("first-password second-password"); got != Mask+" "+Mask || len(s.known["first-password"].holders) != 1 {
		t.Errorf("got %s, with %d holders", got, len(s.known["first-password"].holders))
	}
}
