package logline

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

const rubyError = `\S+:\d+:in [\x60'].*': `

var (
	exception = lazy.Regexp(`^(Exception in thread |Unhandled exception|Uncaught |(PHP )?Fatal error: |` + rubyError +
		`|[A-Z]\w*(::[A-Z]\w*)+: |In \S+\.php line \d+:$|(\S+: )?\S+:\d+: .* \(SyntaxError\)$` +
		`|\[?([\w$]+[.\\])*[\w$]*(Error|Exception|Rejection)( \[\w+\]| \(\w+\))?(:|$))`)
	frame = lazy.Regexp(`^(at \S.*([):]|\d|\]| \{)$|\.\.\. \d+ |from \S+:\d+|#\d+ |Stack trace:$|--- End of |` +
		`\S+:\d+:in [\x60'][^']*'$|/\S+(\.rb|file):\d+$|\S.* called at \S+ line \d+$)`)
	cause = lazy.Regexp(`^(Caused by:|\[cause\]:|---> |` + rubyError + `)`)
	// Logback and PHP put the root cause first.
	wrapper = lazy.Regexp(`^(Wrapped by: |Next \S+: )`)

	rakeStart = lazy.Regexp(`^(rake|(bin/)?rails) aborted!$`)
	goPanic   = lazy.Regexp(`^(panic: |fatal error: |SIG[A-Z]+: |thread '.*' .*panicked at )`)
)

// trace reads the trace that begins at the first line, and returns it with the number of its lines, or 0 if none does.
func trace(lines []line) (entry, int) {
	var says []string
	n := 0
	switch text := lines[0].text; {
	case lines[0].record:
	case text == "APPLICATION FAILED TO START":
		says, n = springBoot(lines)
	case pythonStart().MatchString(text):
		says, n = python(lines)
		if len(says) > 0 {
			n += flushed(lines[:n], lines[n:])
		}
	case pythonIgnored().MatchString(text):
		if len(lines) > 1 && pythonStart().MatchString(lines[1].text) {
			says, n = python(lines[1:])
		}
		return entry{says: append([]string{text}, says...), weight: aftermath}, n + 1
	case rakeStart().MatchString(text) && len(lines) > 1:
		says, n = rake(lines)
	case goPanic().MatchString(text):
		says, n = panicked(lines)
	default:
		says, n = stack(lines)
	}
	// Frames whose exception was cut off have only their last line to offer.
	for i := n - 1; len(says) == 0 && i >= 0; i-- {
		if lines[i].text != "" {
			return entry{says: []string{lines[i].text}, weight: aftermath}, n
		}
	}
	return entry{says, crash, true}, n
}

func inStack(l line) bool {
	return !l.record && (frame().MatchString(l.text) || cause().MatchString(l.text) || wrapper().MatchString(l.text))
}

// stack reads a trace whose frames follow the exception, as on the JVM and in Node, .NET, Ruby and PHP.
func stack(lines []line) ([]string, int) {
	var outer, root string
	n := 0
	if first := lines[0]; !inStack(first) || exception().MatchString(first.text) {
		outer, n = first.text, 1
		if exception().MatchString(first.text) {
			outer, n = message(lines)
		} else if first.indent > 0 || first.level < failure && !strings.Contains(first.text, ": ") {
			return nil, 0
		}
		if n < len(lines) && lines[n].text == "" {
			n++
		}
		if n == len(lines) || !inStack(lines[n]) || exception().MatchString(lines[n].text) {
			return nil, 0
		}
	}
	suppressed := false
	for n < len(lines) {
		l, length := lines[n], 1
		suppressed = strings.HasPrefix(l.text, "Suppressed: ") || suppressed && l.indent > 0
		switch {
		case suppressed:
		case l.text == "Caused by:" && n+1 < len(lines) && exception().MatchString(lines[n+1].text) &&
			lines[n+1].indent == 0:
			root, length = linked(lines[n+1:])
			root, length = "Caused by: "+root, length+1
		case l.text == "Caused by:": // Rust's anyhow lists the causes below.
			_, length = message(lines[n:])
			for n+length < len(lines) && lines[n+length].indent > 0 {
				length++
			}
			root = strings.TrimSpace("Caused by: " + strings.TrimLeft(lines[n+length-1].text, "0123456789: "))
		case cause().MatchString(l.text), l.indent > 0 && exception().MatchString(l.text):
			root, length = linked(lines[n:])
		case wrapper().MatchString(l.text):
			if root == "" && outer != "" {
				root = "Caused by: " + outer
			}
			outer, length = linked(lines[n:])
			outer = strings.TrimPrefix(strings.TrimPrefix(outer, "Wrapped by: "), "Next ")
		case l.text == "" && n+1 < len(lines) && inStack(lines[n+1]):
		case !inStack(l) && (l.logged() || l.indent == 0 && l.text != "}"):
			return present(outer, root), n
		}
		n += length
	}
	return present(outer, root), n
}

// linked reads a cause or a wrapper. Further lines belong to its message only if frames follow them.
func linked(lines []line) (string, int) {
	text, n := message(lines)
	if n == len(lines) || !inStack(lines[n]) {
		return strings.TrimSuffix(lines[0].text, " {"), 1
	}
	return text, n
}

func present(texts ...string) []string {
	return slices.DeleteFunc(texts, func(s string) bool { return s == "" })
}

// panicked reads the head of a Go or Rust panic: the first one, and a later one or the signal.
func panicked(lines []line) ([]string, int) {
	var says []string
	for n := 0; ; {
		end := n + 1
		for end < min(len(lines), n+messageLines) && continues(lines[end]) && !panicGoesOn(lines[end]) {
			end++
		}
		says = append(says[:min(len(says), mostLines-1)], join(lines[n:end]))
		if end == len(lines) || !panicGoesOn(lines[end]) {
			return says, end
		}
		n = end
	}
}

func panicGoesOn(l line) bool {
	return strings.HasPrefix(l.text, "panic: ") || strings.HasPrefix(l.text, "[signal ")
}

// rake reads the report of a failed task. Its exceptions can have any form, and paragraphs of advice.
func rake(lines []line) ([]string, int) {
	var outer, root string
	n := 1
	for ; n < len(lines) && !strings.HasPrefix(lines[n-1].text, "(See full trace"); n++ {
		switch {
		case n == 1:
			outer, _ = message(lines[n:])
		case lines[n-1].text == "Caused by:", n == 3 && strings.HasSuffix(outer, ":"): // A migration announces it.
			root, _ = message(lines[n:])
			root = "Caused by: " + root
		case lines[n].record || timestamp().MatchString(lines[n].text),
			strings.HasPrefix(lines[n-1].text, "Tasks: TOP") && !strings.HasPrefix(lines[n].text, "(See "):
			return present(outer, root), n
		}
	}
	return present(outer, root), n
}

// springBoot reads the description in Spring Boot's analysis of a failure, and passes over the advice after it.
func springBoot(lines []line) ([]string, int) {
	n := 1
	for n < len(lines) && !lines[n].logged() && lines[n].text != lines[0].text {
		n++
	}
	_, description, _ := strings.Cut(join(lines[:n]), " Description: ")
	description, _, _ = strings.Cut(description, " Action:")
	return []string{phrase.Join(": ", lines[0].text, description)}, n
}
