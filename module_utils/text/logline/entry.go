package logline

import (
	"strings"
	"unicode"

	"settled.k8s/module_utils/text/lazy"
)

// A weight is how much an entry says about a failure.
type weight int

const (
	unmarked  weight = iota
	filler           // no sign of health or of failure: a dump, or usage text
	farewell         // a step of shutting down
	aftermath        // says that the program has failed, but not why
	routine
	suspect // has no level, but reads like a complaint
	failure
	crash
)

// An entry is a line, or several that belong together.
type entry struct {
	says     []string
	weight   weight
	complete bool // it has its own root cause, so earlier errors add nothing
}

var (
	aftermathWords = lazy.Regexp(`(?i)^\+ |^exit status \d+$|worker failed to boot|app failed to load|` +
		`worker \(pid:\d+\) exited|application startup failed\. exiting|shutting down: master|\] aborting$|` +
		`^aborted( \(core|$)|^make.*: \*\*\*|^error command failed with exit|elifecycle|` +
		`^begin failed--|^compilation failed in|^error: (could not create the java|a fatal exception has occurred)|` +
		`^execution of .* aborted due to|had compilation errors\.$|: line \d+: \x60.*'$|` +
		`^node\.js v\d|^\(use .node --trace|^fatal: could not read from remote repository|` +
		`^npm (error|err!)($| (code|errno|syscall|path|command|workspace|location|lifecycle|a complete log) )`)
	shutdownWords = lazy.Regexp(`(?i)\b(shut(ting)? ?down|stopp(ing|ed)|clos(ing|ed)|exit(ing|ed)|terminat(ing|ed)|` +
		`flush(ing|ed)|drain(ing|ed)|clean(ing)? ?up|destroy(ing|ed)|(good)?bye|^done$|\d+ aborted)\b`)
	complaintWords = lazy.Regexp(`(?i)\b(cannot|can't|could not|couldn't|unable to|failed|denied|refused|invalid|` +
		`missing|unknown|no such|not (found|set|permitted)|is required|timed out|out of memory|segmentation fault|killed)\b`)
	noneFailed = lazy.Regexp(`(?i)\b(0|no|none) (failed|missing|invalid)|\b(failed|missing|invalid)[:=] ?(0|false)\b`)
	advice     = lazy.Regexp(`^(\S+: )?((?i:hint): |If you |Did you mean|For more |` +
		`Please make sure you have the correct|(Try|Run|Use|See) .*(help|https?://))`)
	usage = lazy.Regexp(`(?i)^usage( of .*)?:`)
	dump  = lazy.Regexp(`^(goroutine \d+ |runtime stack:|stack backtrace:|note: |-+ Native stack|> +\d+ \| |` +
		`\d+: +(0x|\S+$)|\w{2,6} +0x[0-9a-f]+$|[\W_]*$)`)
	goFile = lazy.Regexp(`\.(go|s):\d+`)
)

func entries(lines []line) (all []entry) {
	inUsage := false
	for len(lines) > 0 {
		l := lines[0]
		if l.text == "" && !l.record {
			lines = lines[1:]
			continue
		}
		e, n := trace(lines)
		if n == 0 {
			e, n = plain(lines)
		}
		switch {
		case usage().MatchString(l.text):
			// A parser of flags gives its complaint just above the usage, in words of its own.
			if last := len(all) - 1; last >= 0 && all[last].weight == routine {
				all[last].weight = suspect
			}
			inUsage, e.weight = true, filler
		case inUsage && (l.indent > 0 || !l.logged() && e.weight < failure):
			e.weight = filler
		default:
			inUsage = false
		}
		if len(e.says) > 0 && aftermathWords().MatchString(e.says[0]) {
			e.weight = aftermath
		}
		all, lines = append(all, e), lines[n:]
	}
	return all
}

// plain reads an entry that is no trace, and returns it with the number of its lines.
func plain(lines []line) (entry, int) {
	l, n := lines[0], 1
	e := entry{says: []string{l.text}, weight: l.level}
	switch {
	case l.record:
		e.says, e.complete = l.details, len(l.details) > 1
	case strings.HasPrefix(l.text, "npm error ") || strings.HasPrefix(l.text, "npm ERR! "):
		return npm(lines)
	case l.level >= failure || exception().MatchString(l.text) && l.level == unmarked:
		n = unframed(lines)
		// This is how a command such as Helm ends. Advice may follow it.
		e = entry{[]string{join(lines[:n])}, max(l.level, failure), strings.HasPrefix(l.text, "Error: ")}
	case l.level != unmarked:
	case advice().MatchString(l.text):
		for n < len(lines) && !strings.HasSuffix(lines[n-1].text, ".") && wrapsOn(lines[n]) {
			n++
		}
		e = entry{says: []string{join(lines[:n])}, weight: aftermath}
	case l.indent > 0 || dump().MatchString(l.text),
		len(lines) > 1 && lines[1].indent > 0 && goFile().MatchString(lines[1].text):
		e.weight = filler
	case complaintWords().MatchString(l.text) && !noneFailed().MatchString(l.text):
		e.weight = suspect
	}
	if e.weight == unmarked || e.weight == routine {
		e.weight = routine
		if shutdownWords().MatchString(l.text) {
			e.weight = farewell
		}
	}
	return e, n
}

// wrapsOn says whether a line can be the rest of a sentence.
func wrapsOn(l line) bool {
	return continues(l) && unicode.IsLower(rune(l.text[0])) && !strings.Contains(l.text, ": ")
}

// npm reads npm's report. It ranks low, because it mostly repeats that a script has failed.
func npm(lines []line) (e entry, n int) {
	e = entry{says: []string{lines[0].text}, weight: aftermath}
	script := false
	for ; n < len(lines) && strings.HasPrefix(lines[n].text, "npm "); n++ {
		text := lines[n].text
		if strings.Contains(text, "ELIFECYCLE") || strings.Contains(text, "Lifecycle script") {
			e = entry{says: []string{text}, weight: aftermath}
			script = true
		} else if !script && e.weight == aftermath && !aftermathWords().MatchString(text) {
			e = entry{says: []string{text}, weight: suspect}
		}
	}
	return e, n
}
