package report

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/logline"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

const maxQuote = 400

// withOwnWords gives a finding, and then what its container has said.
func (rep Reporter) withOwnWords(r *outcome.Result, f verdict.Finding) string {
	text := rep.Line(f.Says.String())
	message, log := rep.quotes(r, f)
	if len(message) > 0 {
		text = sentence(text) + " Termination message: " + strings.Join(message, " | ")
	}
	if len(log) > 0 {
		text = sentence(text) + " Log: " + strings.Join(log, " | ")
	}
	return text
}

// quotes returns the telling lines of a container's termination message and of its log, each only once.
func (rep Reporter) quotes(r *outcome.Result, f verdict.Finding) (message, log []string) {
	said := r.Logs.Of(f)
	log = rep.tellingLines(rep.Secrets.ScrubLog(said.Recent))
	// The kubelet may copy a piece of the log, which tells less than the whole.
	isCopy := strings.Contains(said.Recent, strings.TrimSpace(said.TerminationMessage))
	if isCopy && redact.MayBeCut(said.TerminationMessage) {
		return nil, log
	}
	isQuoted := func(line string) bool { return strings.Contains(strings.Join(log, "\n"), line) }
	return slices.DeleteFunc(rep.tellingLines(rep.Secrets.ScrubTerminationMessage(said.TerminationMessage)), isQuoted), log
}

// tellingLines scrubs them again: the first pass saw the secrets that span lines, and this one sees JSON unescaped.
func (rep Reporter) tellingLines(scrubbed string) (lines []string) {
	if scrubbed == "" {
		return nil
	}
	for _, line := range logline.Telling(scrubbed) {
		lines = append(lines, phrase.Middle(rep.Line(line), maxQuote))
	}
	return lines
}

// tail is the part of a container's log that the user has asked for, or else that of its termination message.
func (rep Reporter) tail(said outcome.Log) string {
	// Only the whole text shows where the kubelet may have cut it, or that a line is part of a key.
	scrubbed := rep.Secrets.Scrub(said.Recent)
	if said.Recent == "" {
		scrubbed = rep.Secrets.ScrubTerminationMessage(said.TerminationMessage)
	}
	lines := strings.Split(scrubbed, "\n")
	wanted := strings.Count(said.Tail, "\n") + 1
	return phrase.Tail(strings.Join(lines[max(0, len(lines)-wanted):], "\n"), maxLog)
}

// response is the start of what an application has answered. Like a termination message, it may have been cut.
func (rep Reporter) response(r *outcome.Result) string {
	return phrase.Head(phrase.OneLine(rep.Secrets.ScrubTerminationMessage(r.Response)), maxQuote)
}
