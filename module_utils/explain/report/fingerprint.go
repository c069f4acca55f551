package report

import (
	"fmt"
	"slices"
	"strings"

	"settled.k8s/module_utils/explain/evidence"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
)

// fingerprint is the same for results with the same cause. It leaves out what differs from pod to pod and from
// crash to crash: names, counts, addresses and times.
type fingerprint struct {
	// status is what the cluster says, and words what the container has said, as far as that was read.
	status, words string
}

func (rep Reporter) fingerprint(r *outcome.Result) fingerprint {
	leaf := deepest(r)
	if len(leaf.Clues.Findings) == 0 {
		says, event := leaf.Says, leaf.Clues.Event
		quotes := withoutNames(says.Why.Quote+" "+event.Quote, leaf.Subject.Name)
		return fingerprint{status: fmt.Sprint(leaf.Reason, says.What, says.Why.Own, says.Tail, event.Own, quotes)}
	}
	f := leaf.Clues.Findings[0]
	cause := f.Says.Own + incidental().ReplaceAllString(withoutNames(f.Says.Quote, f.Pod.Name), "")
	return fingerprint{fmt.Sprint(leaf.Reason, f.Reason, cause), rep.wordsOf(leaf, f)}
}

// logKey identifies a pod's log by its content.
type logKey struct {
	pod  string
	said outcome.Log
}

// wordsOf may answer from before a secret was known, so its result is only to be compared, and never printed.
func (rep Reporter) wordsOf(r *outcome.Result, f verdict.Finding) string {
	key := logKey{f.Pod.Name, r.Logs.Of(f)}
	if words, known := rep.steadyWords[key]; known {
		return words
	}
	message, lines := rep.quotes(r, f)
	words := steady(f, slices.Concat(message, lines))
	if rep.steadyWords != nil && words != "" {
		// Each crash leaves a new log.
		if len(rep.steadyWords) == 4*evidence.Targets {
			clear(rep.steadyWords)
		}
		rep.steadyWords[key] = words
	}
	return words
}

// incidental matches a pod's address, and an ID of the runtime's.
var incidental = lazy.Regexp(`\d+\.\d+\.\d+\.\d+:|[0-9a-f]{32,}`)

// withoutNames drops from the cluster's words an object's name, and those of its pods. Other things that are named
// after it stay.
func withoutNames(quote, name string) string {
	words := strings.Fields(quote)
	for i, word := range words {
		bare := strings.Trim(word, `".,:`)
		isPod := i > 0 && slices.Contains([]string{"pod", "pods", "Pod", "StatefulSet"}, words[i-1])
		if strings.HasSuffix(bare, "/"+name) || (isPod && strings.HasPrefix(bare, name)) {
			words[i] = ""
		}
	}
	return strings.Join(words, " ")
}

// changingNumbers matches the numbers in a log that change from run to run.
// Others, such as a port or a code, tell causes apart.
var changingNumbers = lazy.Regexp(strings.Join([]string{
	`\d+(?:\.\d+){3}(?::\d+->)?`,                     // an address, and the port that a connection came from
	`\b[IWEF]\d{4} [\d:.]+ +\d+`,                     // klog's time and thread
	`\d+[-/]\w+[-/]\d+[T:]?`,                         // a date
	`\d+:\d\d:\d\d(?:[.,:]\d+)?`,                     // a time
	`\b0x[[:xdigit:]]+|\b[0-9a-f][0-9a-f-]{7,}\b`,    // an ID
	`\b\d+(?:\.\d+)? ?(?:[nµum]?s|[mh]|[kKMG]i?B)\b`, // a duration or a size
	`\d+(?:\.\d+|m[\d.]+s| (?:milli|sec|min|byte))`,
	`\[\d+\]|\d*[#*]\d+|\d+(?:/| of )\d+|\b\d+:[A-Z] `, // a process, or a count
	`(?i:pid|process|thread|goroutine|worker|exec|pool|attempt|retry|try|after|_ms|time|duration|elapsed)\W{0,3}\d+` +
		`(?:\.\d+)?(?:/\d+| of \d+)?`,
}, "|"))

// steady returns a container's lines without what would differ in another pod with the same trouble.
func steady(f verdict.Finding, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return changingNumbers().ReplaceAllString(strings.ReplaceAll(strings.Join(lines, " "), f.Pod.Name, ""), "#")
}
