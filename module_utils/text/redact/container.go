package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"settled.k8s/module_utils/text/lazy"
)

var (
	carriageReturn = lazy.Regexp(`\r`)
	lineEnd        = lazy.Regexp(`\r+\n?`)
)

// MayBeCut reports whether a termination message is long enough to have met one of the kubelet's limits. That keeps
// the last 4 KiB of the file or 2 KiB of the log, and of those the first 12 KiB divided by the pod's containers.
func MayBeCut(message string) bool { return len(message) >= 500 }

// ScrubLog is Scrub for a log, in which a carriage return ends a line. A secret is found across one too.
func (s *Secrets) ScrubLog(log string) string { return s.scrubLines(log, edges{}) }

// ScrubTerminationMessage is ScrubLog for a text that the kubelet cuts by bytes, so that it may begin or end within a
// secret. The end of a short one is trusted: it is often a word such as postgres, with which a secret begins.
func (s *Secrets) ScrubTerminationMessage(message string) string {
	cut := edges{start: true, end: MayBeCut(message)}
	isDebris := func(r rune) bool { return r == utf8.RuneError || unicode.IsSpace(r) }
	return s.scrubLines(strings.TrimFunc(message, isDebris), cut)
}

func (s *Secrets) scrubLines(text string, cut edges) string {
	return lineEnd().ReplaceAllString(s.mask(cleanKeeping(text, "\n\t\r"), cut), "\n")
}

// edges are the ends of a text at which it may have been cut.
type edges struct{ start, end bool }

// findAtEdges reports where text begins with the end of a secret, or ends with the start of one.
func (s *Secrets) findAtEdges(text string, cut edges, found func(from, to int)) {
	for length := shortestSecret; length <= len(text); length++ {
		first, last := text[:length], text[len(text)-length:]
		if cut.start && anyHas(s.byEnd[end(first)], strings.HasSuffix, first) {
			found(0, length)
		}
		if cut.end && anyHas(s.byStart[start(last)], strings.HasPrefix, last) {
			found(len(text)-length, len(text))
		}
	}
}

// anyHas reports whether piece is a part of one of the secrets, and not all of it.
func anyHas(candidates []*secret, has func(whole, piece string) bool, piece string) bool {
	return slices.ContainsFunc(candidates, func(s *secret) bool {
		return len(piece) < len(s.text) && has(s.text, piece) && s.private()
	})
}
