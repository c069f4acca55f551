package logline

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

// The names that loggers give to their fields. No other field is ever shown: they hold requests and personal data.
var (
	levelKeys   = []string{"level", "severity", "log.level", "levelname", "lvl", "@l", "Level", "LogLevel", "@level", "s"}
	messageKeys = []string{
		"msg", "message", "@m", "@mt", "RenderedMessage", "MessageTemplate", "Message", "@message", "event",
	}
	errorKeys = []string{"error", "err", "exception", "error.message", "Exception", "@x", "exc_info", "reason"}
	stackKeys = []string{"stack_trace", "error.stack_trace", "stack", "stacktrace"}

	logfmtPair = lazy.Regexp(`^([\w.@-]+)=("(?:[^"\\]|\\.)*"|\S*)\s*`)
)

// decode reduces a line of JSON or logfmt to its message and its error. It returns any other line as it is.
func decode(l line) line {
	fields := fieldsOf(l.text)
	if fields == nil {
		return l
	}
	lift(fields)
	msg, problem := first(fields, messageKeys), first(fields, errorKeys)
	r := line{record: true, level: recordLevel(fields)}
	traced := firstTrace(stackOf(fields), problem)
	if traced == nil {
		traced = listedExceptions(fields)
	}
	inMessage := firstTrace(msg)
	if inMessage != nil {
		msg, traced = "", inMessage
	}
	if r.level == unmarked && (problem != "" || traced != nil) {
		r.level = failure
	}
	msg, problem = join(split(msg)), join(split(problem))
	if traced == nil && !strings.Contains(msg, problem) {
		msg = phrase.Join(": ", strings.TrimRight(msg, ":. "), problem)
	}
	if len(traced) > 0 && strings.Contains(traced[0], msg) {
		msg = ""
	}
	r.details = present(append([]string{msg}, traced...)...)
	r.text = strings.Join(r.details, " ")
	return r
}

func fieldsOf(text string) map[string]any {
	fields := map[string]any{}
	if timestamp().MatchString(text) {
		_, text, _ = strings.Cut(text, " ")
	}
	if strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &fields) == nil {
		return fields
	}
	for text != "" {
		pair := logfmtPair().FindStringSubmatch(text)
		if pair == nil {
			return nil
		}
		value, err := strconv.Unquote(pair[2])
		if err != nil {
			value = pair[2]
		}
		fields[pair[1]], text = value, text[len(pair[0]):]
	}
	if first(fields, messageKeys) == "" && first(fields, errorKeys) == "" {
		return nil
	}
	return fields
}

// lift moves up the fields that Rust's tracing and MongoDB keep in an object of their own.
func lift(fields map[string]any) {
	for _, key := range []string{"fields", "attr"} {
		nested, _ := fields[key].(map[string]any)
		for name, value := range nested {
			if fields[name] == nil {
				fields[name] = value
			}
		}
	}
}

// listedExceptions reads structlog's list, which goes from the exception to its root cause.
func listedExceptions(fields map[string]any) []string {
	list, _ := fields["exception"].([]any)
	var raised []string
	for _, item := range slices.Backward(list) {
		object, _ := item.(map[string]any)
		name, value := first(object, []string{"exc_type"}), first(object, []string{"exc_value"})
		if name != "" {
			raised = append(raised, join(split(phrase.Join(": ", name, value))))
		}
	}
	return chain(present(raised...), nil)
}

// first returns the first of these fields that has text. An object stands for its message.
func first(fields map[string]any, keys []string) string {
	for _, key := range keys {
		value := fields[key]
		if object, ok := value.(map[string]any); ok {
			value = first(object, []string{"message", "errmsg"})
		}
		if text, _ := value.(string); text != "" && text != "<nil>" && text != "null" {
			return text
		}
	}
	return ""
}

func stackOf(fields map[string]any) string {
	for _, key := range errorKeys {
		object, _ := fields[key].(map[string]any)
		if text := first(object, stackKeys); text != "" {
			return text
		}
	}
	return first(fields, stackKeys)
}

func recordLevel(fields map[string]any) weight {
	// Pino and Bunyan count in tens, and Monolog in hundreds.
	number, _ := fields["level"].(float64)
	switch {
	case number == 60 || number >= 500:
		return crash
	case number == 50 || number == 400:
		return failure
	case number > 0:
		return routine
	}
	ecs, _ := fields["log"].(map[string]any)
	return max(named(first(fields, levelKeys)), named(first(ecs, levelKeys)))
}

// firstTrace reduces the first of these texts that holds a trace.
func firstTrace(texts ...string) []string {
	for _, text := range texts {
		for _, e := range entries(split(text)) {
			if e.complete && e.weight == crash {
				return e.says
			}
		}
	}
	return nil
}
