package observe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/model/object"
)

// coverage says which queries a shared mirror can answer.
type coverage struct {
	// labels has the values that the mirror's selector allows for each of its labels.
	labels map[string]map[string]bool
	// after has what the mirror's first read came after.
	after map[string]bool
	// example is one of the queries.
	example object.Query
}

func (c *coverage) covers(s *subscription) bool {
	if s.query.After != "" && !c.after[s.query.After] {
		return false
	}
	wanted := s.labels()
	for label, values := range c.labels {
		if value, has := wanted[label]; !has || !values[value] {
			return false
		}
	}
	return true
}

func (c *coverage) selector() string {
	var terms []string
	for _, label := range slices.Sorted(maps.Keys(c.labels)) {
		if values := slices.Sorted(maps.Keys(c.labels[label])); len(values) == 1 {
			terms = append(terms, label+"="+values[0])
		} else {
			terms = append(terms, label+" in ("+strings.Join(values, ",")+")")
		}
	}
	return strings.Join(terms, ",")
}

// coverageOf returns the narrowest coverage of the group. It is exact if it names the members' values of all their
// labels, so that it matches little else.
func coverageOf(group []*subscription) (c *coverage, exact bool) {
	c = &coverage{labels: map[string]map[string]bool{}, after: map[string]bool{}, example: group[0].ownQuery()}
	for label := range group[0].labels() {
		c.labels[label] = map[string]bool{}
	}
	for _, s := range group {
		c.after[s.query.After] = true
		for label, values := range c.labels {
			value, has := s.labels()[label]
			values[value] = true
			if !has || len(values) > valuesPerSelector || (len(values) > 1 && values[""]) {
				delete(c.labels, label)
			}
		}
	}
	differs := c.shorten()
	lacksLabel := func(s *subscription) bool { return len(s.labels()) > len(c.labels) }
	return c, differs && !slices.ContainsFunc(group, lacksLabel)
}

// shorten keeps the labels that differ most within the group, as far as a selector has room.
// It reports whether any differs.
func (c *coverage) shorten() (differs bool) {
	room := valuesPerSelector
	for _, label := range slices.SortedFunc(maps.Keys(c.labels), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(c.labels[b]), len(c.labels[a])), cmp.Compare(a, b))
	}) {
		switch values := len(c.labels[label]); {
		case values == 1:
		case values > room:
			delete(c.labels, label)
		default:
			room, differs = room-values, true
		}
	}
	return differs
}
