package logline

import (
	"strings"
	"unicode"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

type line struct {
	text    string // trimmed
	indent  int
	level   weight   // what its logger says of it, or unmarked
	record  bool     // it is JSON or logfmt, and text is its message
	details []string // what a record says, line by line
}

var (
	colour = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)
	// Only a trace has these, so what stands before one is a prefix that the whole trace has.
	traceMark = lazy.Regexp(`\tat \S+\(|   +at .*:\d+\)?$|(  \+ Exception Group )?Traceback \(most|  File ".*", line \d|` +
		`goroutine \d+ \[.*:$`)
	klog      = lazy.Regexp(`^[IWEF]\d{4} \d\d:`)
	openSSL   = lazy.Regexp(`^[[:xdigit:]]+:error:[[:xdigit:]]{8}:`)
	timestamp = lazy.Regexp(`^\[?(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)`)
)

func split(log string) []line {
	log = colour().ReplaceAllString(strings.ReplaceAll(log, "\r\n", "\n"), "")
	texts := strings.Split(strings.ReplaceAll(log, "\r", "\n"), "\n")
	stripPrefixes(texts)
	lines := make([]line, len(texts))
	for i, text := range texts {
		l := line{text: strings.TrimSpace(text)}
		l.indent = len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		l.level = levelOf(l.text)
		lines[i] = l
	}
	return lines
}

// stripPrefixes removes what a logger or a supervisor has put before each line of a trace.
func stripPrefixes(texts []string) {
	for i, done := 0, 0; i < len(texts); i++ {
		at := traceMark().FindStringIndex(texts[i])
		if at == nil || strings.Trim(texts[i][:at[0]], " \t|") == "" || texts[i][at[0]-1] == '"' {
			continue
		}
		prefix := shape(texts[i][:at[0]])
		bare := strings.TrimRight(prefix, " ")
		has := func(j int) bool {
			start := shape(texts[j][:min(len(prefix), len(texts[j]))])
			return start == prefix || start == bare
		}
		first, end := i, i+1
		for first > done && has(first-1) {
			first--
		}
		for end < len(texts) && has(end) {
			end++
		}
		if end-first == 1 && strings.ContainsAny(prefix, `{=`) {
			continue // The trace is in a field of a record.
		}
		for j := first; j < end; j++ {
			texts[j] = texts[j][min(len(prefix), len(texts[j])):]
		}
		i, done = end-1, end
	}
}

// shape makes lines equal that differ only in their times and counters.
func shape(s string) string {
	b := []byte(s)
	for i, c := range b {
		if '0' <= c && c <= '9' {
			b[i] = '0'
		}
	}
	return string(b)
}

// levelOf finds a level among a line's first words. It must look like one: "0 errors" and "on error, retry" have none.
func levelOf(text string) weight {
	if klog().MatchString(text) {
		return named(text[:1])
	}
	if openSSL().MatchString(text) {
		return failure
	}
	n := 0
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "|", " ")) {
		rest := strings.TrimLeft(word, "[<")
		name := rest[:strings.IndexAny(rest+":", ":[]>")]
		marked := name != rest || word[0] == '[' || name == strings.ToUpper(name)
		// Apache and Monolog write core:error and app.ERROR.
		if _, after, ok := strings.Cut(strings.Trim(rest, ":]"), ":"); ok && word[0] == '[' {
			name = after
		} else if _, after, ok := strings.Cut(name, "."); ok && after == strings.ToUpper(after) {
			name = after
		}
		if level := named(name); marked && len(name) > 1 && level != unmarked {
			return level
		}
		n++
		if n == 8 {
			break
		}
	}
	return unmarked
}

func named(level string) weight {
	switch strings.ToLower(level) {
	case "f", "ftl", "fata", "fatal", "pani", "panic", "dpanic", "emerg", "emergency", "crit", "critical":
		return crash
	case "e", "err", "erro", "error", "severe", "fail":
		return failure
	case "w", "wrn", "warn", "warning",
		"i", "inf", "info", "information", "notice", "note", "log", "dbg", "debu", "debug", "trac", "trace":
		return routine
	}
	return unmarked
}

// logged says whether a logger began a new message here, so that the line does not continue the one above.
func (l line) logged() bool {
	return l.record || l.level != unmarked && l.indent == 0 || timestamp().MatchString(l.text)
}

// join makes one line of a message that has several.
func join(lines []line) string {
	var parts []string
	for _, l := range lines {
		parts = append(parts, l.text)
	}
	return phrase.Join(" ", parts...)
}
