// Package status reads the status of an object of any kind.
package status

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"settled.k8s/module_utils/object"
)

// Status is the status of one object.
type Status struct {
	Fields     map[string]any
	generation int64
}

// Of returns the status of o, which is empty if it has none.
func Of(o object.Object) Status {
	fields, _ := object.Fields(o)["status"].(map[string]any)
	return Status{fields, o.GetGeneration()}
}

// Behind reports whether the status describes an older generation.
func (s Status) Behind() bool { return s.behind(s.Fields) }

// behind reports whether fields has an observedGeneration older than the object.
// Some controllers write it as text, and a few put a hash there, which says nothing.
func (s Status) behind(fields map[string]any) bool {
	observed, err := strconv.ParseFloat(fmt.Sprint(fields["observedGeneration"]), 64)
	return err == nil && observed < float64(s.generation)
}

// Empty reports whether no controller has written anything.
func (s Status) Empty() bool {
	for _, value := range s.Fields {
		if list, isList := value.([]any); value != nil && (!isList || len(list) > 0) {
			return false
		}
	}
	return true
}

// Condition is one entry of status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	// Stale is set if it describes an older generation.
	Stale bool
}

// Condition returns the last one of the type, or nil.
func (s Status) Condition(kind string) (found *Condition) {
	list, _ := s.Fields["conditions"].([]any)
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
		stale := s.Behind() || (s.behind(fields) && word("observedGeneration") != "0")
		found = &Condition{word("type"), word("status"), word("reason"), word("message"), stale}
	}
	return found
}

// Is reports whether the condition is present, current and has the status.
func (c *Condition) Is(status string) bool {
	return c != nil && !c.Stale && strings.EqualFold(c.Status, status)
}

func (c *Condition) String() string {
	line := c.Type + " is " + c.Status
	if c.Reason != "" {
		line += " (" + c.Reason + ")"
	}
	if c.Message != "" {
		line += ": " + c.Message
	}
	return line
}

// LastChange is the latest time on any condition. It is zero if there is none.
func (s Status) LastChange() (last time.Time) {
	list, _ := s.Fields["conditions"].([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		for _, key := range []string{"lastUpdateTime", "lastTransitionTime"} {
			if at, err := time.Parse(time.RFC3339, fmt.Sprint(fields[key])); err == nil && at.After(last) {
				last = at
			}
		}
	}
	return last
}
