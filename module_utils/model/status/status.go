// Package status reads the status of an object of any kind.
package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"settled.k8s/module_utils/model/object"
)

// Status is the status of one object.
type Status struct {
	Fields     map[string]any
	generation int64
}

// Of returns the status of o, which is empty if it has none.
func Of(o object.Object) Status { return Status{object.StatusFields(o), o.GetGeneration()} }

// Behind reports whether the status describes an older generation.
func (s Status) Behind() bool { return s.behind(s.Fields) }

// behind reports whether fields has an observedGeneration older than the object.
// Some controllers write it as text, and a few put a hash there, which says nothing.
func (s Status) behind(fields map[string]any) bool {
	observed, err := strconv.ParseFloat(fmt.Sprint(fields["observedGeneration"]), 64)
	return err == nil && observed < float64(s.generation)
}

// stamped reports whether fields names a generation.
func stamped(fields map[string]any) bool {
	observed, err := strconv.ParseFloat(fmt.Sprint(fields["observedGeneration"]), 64)
	return err == nil && observed > 0
}

// CurrentConditions returns those that name the object's own generation. Some controllers move the status's
// observedGeneration only with a success, so that these are the only word on a change that has failed.
func (s Status) CurrentConditions() []any {
	list, _ := s.Fields["conditions"].([]any)
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool {
		fields, _ := item.(map[string]any)
		return !stamped(fields) || s.behind(fields)
	})
}

// NamesGeneration reports whether the status, or one of its conditions, says that it is about this generation.
func (s Status) NamesGeneration() bool {
	return (stamped(s.Fields) && !s.Behind()) || len(s.CurrentConditions()) > 0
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
	// Severity is set by some frameworks on a condition that is not True: Error, Warning or Info.
	Severity string
	// At is when it last changed. It is zero if it does not say.
	At time.Time
	// Stale is set if it describes an older generation.
	Stale bool
}

// Condition returns the last one of the type, or nil.
func (s Status) Condition(kind string) (found *Condition) {
	list, _ := s.Fields["conditions"].([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		if strings.EqualFold(text(fields["type"]), kind) {
			found = new(s.condition(fields))
		}
	}
	return found
}

// ConditionsIn reads a value from anywhere in the status as conditions: a list of them, or a map by type.
// An entry without a type goes by its phase or state.
func (s Status) ConditionsIn(value any) (found []Condition) {
	list, _ := value.([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		c := s.condition(fields)
		c.Type = cmp.Or(c.Type, text(fields["phase"]), text(fields["state"]))
		if c.Type != "" {
			found = append(found, c)
		}
	}
	byType, _ := value.(map[string]any)
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		fields, _ := byType[kind].(map[string]any)
		c := s.condition(fields)
		c.Type = cmp.Or(c.Type, kind)
		if c.Status != "" {
			found = append(found, c)
		}
	}
	return found
}

func (s Status) condition(fields map[string]any) Condition {
	c := Condition{
		Type: text(fields["type"]), Status: text(fields["status"]), Reason: text(fields["reason"]),
		Message: text(fields["message"]), Severity: text(fields["severity"]), At: lastChange(fields),
	}
	// A condition's own generation outranks the status's. Go controllers that do not track it leave it 0.
	c.Stale = s.Behind()
	if stamped(fields) {
		c.Stale = s.behind(fields)
	}
	return c
}

func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// Is reports whether the condition is present, current and has the status.
func (c *Condition) Is(status string) bool {
	return c != nil && !c.Stale && strings.EqualFold(c.Status, status)
}

func (c *Condition) String() string { return c.Type + " is " + c.Status + c.explanation() }

// Summary is String without the status, for an entry in a log of states.
func (c *Condition) Summary() string { return c.Type + c.explanation() }

func (c *Condition) explanation() (line string) {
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
		at := lastChange(fields)
		if at.After(last) {
			last = at
		}
	}
	return last
}

func lastChange(condition map[string]any) (last time.Time) {
	for _, key := range []string{"lastUpdateTime", "lastTransitionTime"} {
		at, err := time.Parse(time.RFC3339, text(condition[key]))
		if err == nil && at.After(last) {
			last = at
		}
	}
	return last
}

// PausedBy names the field of the spec that tells the controller to leave the object alone, if one does.
func PausedBy(o object.Object) string {
	spec, _ := object.Fields(o)["spec"].(map[string]any)
	for _, key := range []string{"paused", "pause", "suspend", "suspended"} {
		if spec[key] == true {
			return "spec." + key
		}
	}
	return ""
}
