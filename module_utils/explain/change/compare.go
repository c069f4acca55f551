package change

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/text/phrase"
)

func same(a, b any) bool { return equality.Semantic.DeepEqual(a, b) }

// difference has the names of what differs between two collections.
type difference struct{ removed, changed, added []string }

func compare[V any](from, to map[string]V) (d difference) {
	for _, name := range keysOf(from, to) {
		before, had := from[name]
		after, has := to[name]
		switch {
		case !has:
			d.removed = append(d.removed, name)
		case !had:
			d.added = append(d.added, name)
		case !same(before, after):
			d.changed = append(d.changed, name)
		}
	}
	return d
}

func (n notes) tell(r rank, noun string, d difference) {
	n.names(r, noun, d.removed, "removed")
	n.names(r, noun, d.changed, "changed")
	n.names(r, noun, d.added, "added")
}

func (n notes) names(r rank, noun string, names []string, verb string) {
	switch len(names) {
	case 0:
	case 1:
		n.add(r, "%s %s %s", noun, names[0], verb)
	case 2, 3: // "and 1 more" is no shorter than a name
		n.add(r, "%ss %s %s", noun, strings.Join(names, ", "), verb)
	default:
		n.add(r, "%ss %s %s", noun, phrase.Some(names, 2), verb)
	}
}

// source is the object that a variable or a volume refers to. The zero value is none.
type source struct{ kind, name string }

func (s source) String() string { return s.kind + " " + s.name }

// grouped keeps every item of a name, since the API lets some names repeat.
func grouped[T any](items []T, name func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[name(item)] = append(groups[name(item)], item)
	}
	return groups
}

// list tells how two lists of named items differ. sourceOf may be nil.
func list[T any](n notes, r rank, noun string, from, to []T, name func(T) string, sourceOf func(T) source) {
	if same(from, to) {
		return
	}
	before, after := grouped(from, name), grouped(to, name)
	if same(before, after) {
		n.add(ofOrder, "order of %ss changed", noun)
		return
	}
	d := compare(before, after)
	n.names(r, noun, d.removed, "removed")
	var plain []string
	for _, each := range d.changed {
		var was, is source
		if sourceOf != nil {
			was, is = sourceOf(before[each][0]), sourceOf(after[each][0])
		}
		switch {
		case was == is || is.kind == "":
			plain = append(plain, each)
		case was.kind == is.kind:
			n.add(r, "%s %s changed (%s -> %s)", noun, each, was, is.name)
		default:
			n.add(r, "%s %s changed (now from %s)", noun, each, is)
		}
	}
	n.tell(r, noun, difference{changed: plain, added: d.added})
}

// fields names each field that differs between two pointers to structs, but for those told elsewhere.
// It goes by reflection so that it misses no field that the API gains.
func (n notes) fields(r rank, prefix string, from, to any, told ...string) {
	before, after := reflect.ValueOf(from).Elem(), reflect.ValueOf(to).Elem()
	for i := range before.NumField() {
		field := before.Type().Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = cmp.Or(name, field.Name)
		if field.IsExported() && !slices.Contains(told, name) &&
			!same(before.Field(i).Interface(), after.Field(i).Interface()) {
			n.add(r, "%s%s changed", prefix, words(name))
		}
	}
}

// words turns nodeSelector into "node selector", and hostPID into "host PID".
func words(field string) string {
	parts := regexp.MustCompile(`[A-Z]*[^A-Z]*`).FindAllString(field, -1)
	for i, part := range parts {
		if part[1:] == strings.ToLower(part[1:]) {
			parts[i] = strings.ToLower(part)
		}
	}
	return strings.Join(parts, " ")
}
