package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
)

func TestDecodeTakesFilesAsTheyAreSaved(t *testing.T) {
	const clean = "a: é\nb: 2\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide := func(order utf.Endianness, mark utf.BOMPolicy) string {
		encoded, _ := utf.UTF16(order, mark).NewEncoder().String(windows)
		return encoded
	}
	for name, saved := range map[string]string{
		"CRLF": windows, "a mark": "\ufeff" + clean, "Windows-1252": "a: \xe9\nb: 2\n", "two files joined": "\ufeffa: é\n\ufeffb: 2\n",
		"UTF-16 LE": wide(utf.LittleEndian, utf.UseBOM), "UTF-16 BE": wide(utf.BigEndian, utf.UseBOM), "UTF-16 without a mark": wide(utf.LittleEndian, utf.IgnoreBOM),
	} {
		if got, err := Decode([]byte(saved)); err != nil || string(got) != clean {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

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

func FuzzDecodeCleanAndScrub(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\x1b\x00[\x00"))
	f.Add([]byte(`\ud83d\ude00 %zz%41 \xff &#34; aHVudGVyMg== ''`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var secrets Secrets
		secrets.Add("~hunter2~")
		if got := secrets.Scrub(Clean(string(data)) + "~hunter2~" + string(data)); strings.Contains(got, "~hunter2~") {
			t.Errorf("not masked: %q", got)
		}
		decoded, err := Decode(data)
		if err == nil && !utf8.Valid(decoded) {
			t.Errorf("not UTF-8: %q", decoded)
		}
		cut := Tail(Head(Clean(string(data)), 20), 10)
		if !utf8.ValidString(cut) || strings.ContainsFunc(cut, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("not fit to print: %q", cut)
		}
	})
}
