package observe

import (
	"cmp"
	"maps"
	"slices"

	"settled.k8s/module_utils/model/object"
)

// tag is something that objects and subscriptions are indexed by: a label, a name, or (zero) anything.
type tag struct{ label, value string }

func nameTag(name string) tag { return tag{value: name} }

func tagsOf(o object.Object) []tag {
	tags := []tag{{}, nameTag(o.GetName())}
	for label, value := range o.GetLabels() {
		tags = append(tags, tag{label, value})
	}
	return tags
}

// index files values under tags. It keeps the work per change independent of the number of targets.
type index[V comparable] map[tag]members[V]

// members is a set. Most have a value or two, for which a map would take ten times the room.
type members[V comparable] struct {
	few  []V
	many map[V]struct{}
}

const fewMembers = 8

func (m members[V]) len() int { return len(m.few) + len(m.many) }

func (m members[V]) all(yield func(V) bool) {
	for _, v := range m.few {
		if !yield(v) {
			return
		}
	}
	maps.Keys(m.many)(yield)
}

func (x index[V]) add(t tag, v V) {
	m := x[t]
	_, has := m.many[v]
	switch {
	case has || slices.Contains(m.few, v):
	case len(m.few) < fewMembers:
		m.few = append(m.few, v)
	case m.many == nil:
		m.many = map[V]struct{}{v: {}}
	default:
		m.many[v] = struct{}{}
	}
	x[t] = m
}

func (x index[V]) remove(t tag, v V) {
	m := x[t]
	// A copy, since a caller may be ranging over the old slice.
	m.few = slices.DeleteFunc(slices.Clone(m.few), func(each V) bool { return each == v })
	delete(m.many, v)
	x[t] = m
	if m.len() == 0 {
		delete(x, t)
	}
}

// rarest returns the tag with the fewest values.
func (x index[V]) rarest(tags []tag) tag {
	return slices.MinFunc(tags, func(a, b tag) int { return cmp.Compare(x[a].len(), x[b].len()) })
}
