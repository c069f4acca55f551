package logline

import (
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

// The message of an exception is followed for this many lines.
const messageLines = 12

var (
	brackets = lazy.Regexp(`^[\[\]{}(),]+$`)
	opening  = lazy.Regexp(`[:\[{]$`)
)

// continues says whether a line can be more of the message above it.
func continues(l line) bool {
	return l.text != "" && !l.logged() && !inStack(l) && !pythonStart().MatchString(l.text) &&
		!aftermathWords().MatchString(l.text) && !dump().MatchString(l.text) && !usage().MatchString(l.text) &&
		!pythonIgnored().MatchString(l.text)
}

// message returns the first line with those that continue it, and their number.
func message(lines []line) (string, int) {
	n := 1
	for n < min(len(lines), messageLines) && !exception().MatchString(lines[n].text) {
		announced := lines[n].text == "" && strings.HasSuffix(lines[n-1].text, ":")
		if !announced && !continues(lines[n]) && !brackets().MatchString(lines[n].text) {
			break
		}
		n++
	}
	if n > 1 && strings.HasSuffix(lines[n-1].text, ":") {
		return join(lines[:n-1]), n // The last line is the heading of more frames.
	}
	return join(lines[:n]), n
}

// unframed returns the number of lines of a message whose end no frames mark. Unless it has announced more, a line
// at the margin is other output, or else the heading of indented lines.
func unframed(lines []line) int {
	if strings.HasSuffix(lines[0].text, "] {") {
		return 1 // Node lists the error's properties, which can hold a whole request.
	}
	_, most := message(lines)
	indented := func(i int) bool {
		return i < most && lines[i].indent > lines[0].indent && !goFile().MatchString(lines[i].text)
	}
	for n := 1; n < most; n++ {
		if opening().MatchString(lines[n-1].text) {
			break
		}
		if !indented(n) && !indented(n+1) {
			return n
		}
	}
	return most
}
