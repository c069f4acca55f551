// Package phrase has the pieces that messages are made of.
package phrase

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Head keeps at most the first limit bytes of s, and marks a cut.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return prefix(s, limit) + "..."
}

func prefix(s string, limit int) string {
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Tail keeps at most the last limit bytes of s, and marks a cut.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	start := len(s) - limit
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return "..." + s[start:]
}

// Middle cuts the middle out of s, so that at most limit bytes are left with the mark. An error that wraps others says
// first what has failed, and last why.
func Middle(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	half := max(0, limit-len("...")) / 2
	return prefix(s, half) + Tail(s, half)
}

// OneLine folds all runs of white space into single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Count writes a number with its noun: "1 pod", "3 pods".
func Count[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some joins the first few names and counts the rest.
func Some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
