package verdict

import (
	"fmt"
	"strconv"
	"strings"

	"settled.k8s/module_utils/object"
)

// status is the status of an object of any kind.
type status struct {
	fields     map[string]any
	generation int64
}

func statusOf(o object.Object) status {
	fields, _ := object.Fields(o)["status"].(map[string]any)
	return status{fields, o.GetGeneration()}
}

// behind reports whether fields has an observedGeneration older than the object.
// Some controllers write it as text, and a few put a hash there, which says nothing.
func (s status) behind(fields map[string]any) bool {
	observed, err := strconv.ParseFloat(fmt.Sprint(fields["observedGeneration"]), 64)
	return err == nil && observed < float64(s.generation)
}

// empty reports whether no controller has written anything.
func (s status) empty() bool {
	for _, value := range s.fields {
		if list, isList := value.([]any); value != nil && (!isList || len(list) > 0) {
			return false
		}
	}
	return true
}

// condition is one entry of status.conditions.
type condition struct {
	kind, status, reason, message string
	// stale is set if it describes an older generation.
	stale bool
}

// condition returns the last one of the type, or nil.
func (s status) condition(kind string) (found *condition) {
	list, _ := s.fields["conditions"].([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		word := func(key string) string {
			if fields[key] == nil {
				return ""
			}
			return fmt.Sprint(fields[key])
		}
		if !strings.EqualFold(word("type"), kind) {
			continue
		}
		// Go controllers that do not track a condition's generation leave it 0.
		stale := s.behind(s.fields) || (s.behind(fields) && word("observedGeneration") != "0")
		found = &condition{word("type"), word("status"), word("reason"), word("message"), stale}
	}
	return found
}

// is reports whether the condition is present, current and has the status.
func (c *condition) is(status string) bool {
	return c != nil && !c.stale && strings.EqualFold(c.status, status)
}

func (c *condition) String() string {
	line := c.kind + " is " + c.status
	if c.reason != "" {
		line += " (" + c.reason + ")"
	}
	if c.message != "" {
		line += ": " + c.message
	}
	return line
}
