package logline

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

var (
	pythonStart = lazy.Regexp(`^(\+ Exception Group |\| +)?(Traceback \(most recent call last\):$|File ".*", line \d+)`)
	pythonLink  = lazy.Regexp(`^(The above exception was the direct cause|During handling of the above exception)`)
	// Python prints these from destructors and exit handlers, and goes on.
	pythonIgnored    = lazy.Regexp(`^(Exception ignored |Error in atexit)`)
	pythonMain       = lazy.Regexp(`^File .*, in (<module>|_run_module_as_main)$`)
	exceptionInGroup = lazy.Regexp(`^[\w.]+(: |$)`)
)

// python reads a chain of tracebacks, in which the root cause comes first.
func python(lines []line) ([]string, int) {
	var raised, members []string
	n, where, awaited := 0, "", true
	for ; n < len(lines); n++ {
		l := lines[n]
		inGroup, boxed := strings.CutPrefix(l.text, "| ")
		switch {
		case boxed && exceptionInGroup().MatchString(inGroup):
			if awaited {
				raised, awaited = append(raised, inGroup), false
			} else if !strings.Contains(inGroup, "ExceptionGroup: ") {
				members = append(members, inGroup)
			}
		case pythonLink().MatchString(l.text):
			awaited = true
		case awaited && pythonStart().MatchString(l.text):
			where = l.text
		case l.text == "" || l.indent > 0 || boxed:
		case awaited && !l.record && !timestamp().MatchString(l.text):
			length := unframed(lines[n:])
			text := join(lines[n : n+length])
			// Only the place makes sense of these.
			if strings.HasPrefix(text, "SyntaxError") || strings.HasPrefix(text, "IndentationError") {
				text += " (" + where + ")"
			}
			raised, members, awaited, n = append(raised, text), nil, false, n+length-1
		default:
			return chain(raised, members), n
		}
	}
	return chain(raised, members), n
}

// chain returns the last exception, and then the members of its group or else its root cause.
func chain(raised, members []string) []string {
	if len(raised) == 0 {
		return nil
	}
	last := raised[len(raised)-1]
	if len(members) > 0 || raised[0] == last {
		return append([]string{last}, members[:min(len(members), mostLines-1)]...)
	}
	return []string{last, "Caused by: " + raised[0]}
}

// flushed counts the lines after a traceback that were printed before it. Python holds back its standard output
// until it exits, which it does when an exception reaches the main module.
func flushed(traceback, rest []line) (n int) {
	if !slices.ContainsFunc(traceback, func(l line) bool { return pythonMain().MatchString(l.text) }) {
		return 0
	}
	for n < len(rest) && !rest[n].logged() && !pythonIgnored().MatchString(rest[n].text) {
		e, _ := plain(rest[n:])
		if e.weight >= suspect || pythonStart().MatchString(rest[n].text) {
			break
		}
		n++
	}
	return n
}
