package redact

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"settled.k8s/module_utils/text/phrase"
)

func TestClean(t *testing.T) {
	for dirty, want := range map[string]string{
		"\x1b[31mred\x1b[0m": "red", "\x1b]0;title\x07text": "text", "a\rb\x00\x08\tc\n": "ab\tc\n", "\u009b2Jx": "x", "a\u202eb": "ab",
	} {
		if got := Clean(dirty); got != want {
			t.Errorf("%q: got %q, want %q", dirty, got, want)
		}
	}
}

func TestScrub(t *testing.T) {
	var secrets Secrets
	secrets.Add("token", "token-and-more", "first line\nsecond line")
	got := secrets.Scrub("token-and-more, to\x1b[0mken, second line, https://me:pw@host/")
	if want := "********, ********, ********, https://********@host/"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\xff\xfea\x00\r\x00\x1b\x00[\x00")
	f.Fuzz(func(t *testing.T, dirty string) {
		var secrets Secrets
		secrets.Add("hunter2-token", dirty[:len(dirty)/3])
		if scrubbed := secrets.Scrub(dirty + " hunter2-token"); strings.Contains(scrubbed, "hunter2-token") {
			t.Errorf("the secret shows: %q", scrubbed)
		}
		cut := phrase.Tail(phrase.Head(Clean(dirty), 20), 10)
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.ValidString(cut) || strings.ContainsFunc(cut, control) {
			t.Errorf("not fit to print: %q", cut)
		}
	})
}
