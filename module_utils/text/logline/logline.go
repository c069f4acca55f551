// Package logline picks the lines of a container's log that say why it failed.
//
// A log is split into lines, the lines are grouped into entries, such as a whole trace, and the entries are weighed
// from the end.
package logline

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

const (
	mostLines = 3
	// A program that logs more healthy lines than this after an error has survived it. A crash is given more room,
	// since other threads and processes go on logging for a moment.
	survivedError, survivedCrash = 8, 15
	// Past this many, lines about closing and stopping are a program's daily work.
	longestShutdown = 30
	// Errors with more healthy lines than this between them are not one story.
	sameStory = 2
	// Lines are compared by this many bytes, which keeps the time linear.
	compared = 1000
)

var (
	secondary     = lazy.Regexp(`(?i)^(exception in )?thread |\b(shut(ting)? ?down|closing|stopping|clean(ing)? ?up)\b`)
	commandFailed = lazy.Regexp(`non-zero exit status|Command failed`)
	mainThread    = lazy.Regexp(`^(Exception in )?thread ["']main["']`)
)

// MostlyTrace says whether so much of a log is frames that their exception may lie before its start.
func MostlyTrace(log string) bool {
	lines, frames := split(log), 0
	for _, l := range lines {
		if inStack(l) || l.indent > 0 && (goFile().MatchString(l.text) || pythonStart().MatchString(l.text)) {
			frames++
		}
	}
	// Go and Python have two or three lines to a frame.
	return frames > len(lines)/4
}

// Telling returns the lines of a container's log that best say why it failed: at most 3, in the order to read them.
func Telling(log string) []string {
	lines := split(log)
	for i, l := range lines {
		lines[i] = decode(l)
	}
	all := withLastWords(entries(lines))
	if told := story(all); len(told) > 0 {
		return told
	}
	return lastLine(all)
}

// story returns the last failure that the program did not survive, after the errors that led up to it.
func story(all []entry) (told []string) {
	healthy, farewells, onlySuspect := 0, 0, true
	for i, e := range slices.Backward(all) {
		switch {
		case e.weight == farewell && farewells < longestShutdown:
			farewells++
		case e.weight == routine, e.weight == farewell:
			healthy++
		case e.weight < suspect:
		case len(told) > 0 && healthy > sameStory, healthy > survivedCrash:
			return told
		case e.weight == suspect && (healthy > 0 || len(told) > 0), e.weight == failure && healthy > survivedError:
			healthy++
		case e.complete:
			if e.weight == failure && onlySuspect {
				told = nil // It was a command's advice.
			}
			told = prepend(e.says, told)
			if i > 0 && introduces(all[i-1], e) {
				told, i = prepend(all[i-1].says, told), i-1
			}
			return afterCrash(all[:i], all[i], told)
		default:
			told, healthy, onlySuspect = prepend(e.says, told), 0, e.weight == suspect
		}
	}
	return told
}

// introduces says whether an entry belongs to the trace below it: it is a logger's own message, or the complaint of
// a command whose exit raised the exception.
func introduces(above, traced entry) bool {
	if above.weight == suspect {
		return slices.ContainsFunc(traced.says, commandFailed().MatchString)
	}
	return above.weight >= failure && !above.complete
}

// afterCrash puts first the crash that comes directly before a failure, if that failure is only a cleanup's or another
// thread's.
func afterCrash(before []entry, failed entry, told []string) []string {
	if len(failed.says) == 0 || !secondary().MatchString(failed.says[0]) || mainThread().MatchString(failed.says[0]) {
		return told
	}
	for len(before) > 0 && before[len(before)-1].weight <= aftermath {
		before = before[:len(before)-1]
	}
	if len(before) == 0 || before[len(before)-1].weight != crash {
		return told
	}
	crashed := story(before)
	for _, s := range told {
		if len(crashed) < mostLines && !slices.Contains(crashed, s) {
			crashed = append(crashed, s)
		}
	}
	return crashed
}

// prepend puts new lines before those that are told. Where room is short it keeps the last, which has the root cause.
func prepend(says, told []string) []string {
	for _, s := range slices.Backward(says) {
		if len(told) == mostLines {
			break
		}
		own := shape(s[:min(len(s), compared)])
		repeats := func(t string) bool { return strings.Contains(shape(t[:min(len(t), compared)]), own) }
		if !slices.ContainsFunc(told, repeats) {
			told = slices.Insert(told, 0, s)
		}
	}
	return told
}

// lastLine returns the last line. A notice that the program has exited gives way to a bare line above it.
func lastLine(all []entry) []string {
	all = slices.DeleteFunc(all, func(e entry) bool { return len(e.says) == 0 })
	if len(all) == 0 {
		return nil
	}
	last := all[len(all)-1]
	if last.weight == aftermath {
		i := len(all) - 1
		for i > 0 && all[i].weight <= aftermath {
			i--
		}
		if all[i].weight > aftermath && levelOf(all[i].says[0]) == unmarked {
			last = all[i]
		}
	}
	return prepend(last.says, nil)
}
