package convention

import (
	"slices"
	"strings"
	"unicode"

	"settled.k8s/module_utils/text/phrase"
)

// words is a name or a sentence, in lower case.
type words []string

// split takes apart camelCase, SNAKE_CASE and prose alike.
func split(text string) (found words) {
	letters := []rune(phrase.Head(text, longestQuote))
	start := 0
	for i := 0; i <= len(letters); i++ {
		gap := i == len(letters) || (!unicode.IsLetter(letters[i]) && !unicode.IsDigit(letters[i]))
		if i > start && (gap || startsWord(letters, i)) {
			found = found.with(strings.ToLower(string(letters[start:i])))
			start = i
		}
		if gap {
			start = i + 1
		}
	}
	return found
}

// startsWord finds the humps of podReady and of DNSReady.
func startsWord(letters []rune, i int) bool {
	beforeLower := i+1 < len(letters) && unicode.IsLower(letters[i+1])
	return unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || beforeLower)
}

// runOns end the states that are written without a gap or a hump, like NOTREADY and createfailed.
var runOns = []string{"ready", "available", "healthy", "synced", "failed", "error", "pending"}

// with appends a word. It parts one that is run on, and joins a compound that it completes.
func (w words) with(word string) words {
	for _, end := range runOns {
		front, found := strings.CutSuffix(word, end)
		if found && (front == "not" || (len(front) > 3 && !goalWords[end])) && !busyWords[word] {
			return w.with(front).with(end)
		}
	}
	w = append(w, word)
	for start := max(0, len(w)-3); start < len(w)-1; start++ {
		if compounds[w[start:].joined()] {
			return append(w[:start], w[start:].joined())
		}
	}
	return w
}

func (w words) joined() string { return strings.Join(w, "") }

func (w words) last() string {
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}

func (w words) has(s set) bool {
	return slices.ContainsFunc(w, func(word string) bool { return s[word] })
}

// affirms reports whether w has a word of the set that is not negated, as in NoErrors or NoSyncErrors.
func (w words) affirms(s set) bool {
	for i, word := range w {
		if s[word] && !w[max(0, i-2):i].has(negations) {
			return true
		}
	}
	return false
}

// tellsOfError is the test for prose.
func (w words) tellsOfError() bool {
	return w.affirms(failureWords) || w.affirms(errorWords) || strings.Contains(strings.Join(w, " "), "could not")
}

var (
	approvalWords = setOf(`approval`)
	needWords     = setOf(`pending waiting awaiting awaits wait requires required needs needed`)
	retryWords    = setOf(`retry retrying retriable retryable recoverable transient temporary recovering waiting
		reconcile reconciliation sync`)
)

func (w words) positive() bool { return w.has(goalWords) || w.has(stepWords) || w.has(restWords) }

// busy reports whether w tells of work going on. In ProvisioningComplete or ScalingLimited it is only the subject.
func (w words) busy() bool {
	end := w.last()
	ended := goalWords[end] || end == "active" || (strings.HasSuffix(end, "ed") && end != "started" && !busyWords[end])
	return w.affirms(busyWords) && (!ended || w.has(needWords))
}

// sense is what w says as a state or a reason. Its gravest word decides.
func (w words) sense() sense {
	switch {
	case w.affirms(failureWords) && !w.has(retryWords):
		return failed
	case w.tellsOfError(), w.affirms(troubleWords):
		return troubled
	case w.affirms(approvalWords) && w.affirms(needWords):
		return unapproved
	case w.affirms(pauseWords):
		return paused
	case w.busy(), len(w) == 1 && w.has(earlyWords):
		return underway
	case w.deniesFault():
		return good
	case w.affirms(unreadyWords), w.has(negations) && w.positive(), slices.Contains(w, "notconfigured"):
		return unready
	case w.positive():
		return good
	}
	return unknown
}

// deniesFault is true of NoErrors and of CompletedWithoutFailures.
func (w words) deniesFault() bool {
	end := w.last()
	return w.has(negations) && (errorWords[end] || failureWords[end] || troubleWords[end]) && !w.affirms(set{end: true})
}
