package evidence

import (
	"strings"
	"testing"
)

func TestALongLogIsNotCutInsideAWord(t *testing.T) {
	for _, unit := range []string{"swordfish1\n", "swordfish1 "} {
		words := strings.Fields(keptPart(strings.Repeat(unit, readBytes)[:readBytes]))
		if first, last := words[0], words[len(words)-1]; first != "swordfish1" || last != first {
			t.Errorf("it runs from %q to %q", first, last)
		}
	}
}
