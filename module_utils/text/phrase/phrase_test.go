package phrase

import "testing"

func TestMiddle(t *testing.T) {
	for text, want := range map[string]string{
		"it fits, just": "it fits, just", "start: wrapped: cause": "start...cause", "éééééééé": "éé...éé",
	} {
		if got := Middle(text, 13); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
