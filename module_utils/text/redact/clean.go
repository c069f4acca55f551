// Package redact makes text from users and clusters safe to print: without terminal escapes, and without secrets.
package redact

import (
	"strings"
	"unicode"

	"settled.k8s/module_utils/text/lazy"
)

var escapes = lazy.Regexp(
	`(?:\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]`,
)

// Clean removes terminal escapes, and control characters other than newline and tab.
func Clean(s string) string { return cleanKeeping(s, "\n\t") }

func cleanKeeping(s, controls string) string {
	if strings.ContainsAny(s, "\x1b\u009b") {
		s = escapes().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(controls, r) {
			return -1
		}
		return r
	}, s)
}
