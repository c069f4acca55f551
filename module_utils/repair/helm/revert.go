package helm

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Why a field is not changed back.
const (
	keptForOthers  = "what others have written"
	keptAsKey      = "what may be the only key to data"
	keptForStorage = "what cannot go back without a risk to storage"
)

// The maps of built-in kinds whose keys are the user's, and get no defaults.
var freeForm = []string{"metadata", "data", "binaryData", "labels", "annotations", "nodeSelector", "parameters"}

// reverter changes back the fields of one object in which an undone revision differs from the good one.
//
// Helm's patches do not serve. They reset every field that the chart lists, and a strategic merge knows a port by
// its number alone, so it confuses 53/TCP with 53/UDP.
type reverter struct {
	builtIn, secret bool
	// latest is the place in a node's undone of the release's latest revision, or -1.
	latest int
	// kept has the paths that stay as they are, by the reason.
	kept map[string][]string
}

// node is one place in an object, in each of its versions. A value that is absent is nil.
type node struct {
	// name is empty for an item of a list.
	name, path string
	live, good any
	undone     []any
	// managed has the fields of all managers, and theirs those of all but Helm.
	managed, theirs fieldSet
	// untracked is set where managers tell nothing. There a value that no revision has is taken for another's.
	untracked bool
}

// revert returns the live object as a rollback leaves it, and the paths that it keeps, by the reason.
func revert(c *candidate, undone []applied) (after map[string]any, kept map[string][]string) {
	content := func(o *unstructured.Unstructured) any {
		fields := runtime.DeepCopyJSON(o.Object)
		delete(fields, "status")
		unstructured.RemoveNestedField(fields, "metadata", "namespace")
		return fields
	}
	r := reverter{
		builtIn: c.builtIn(), secret: c.isSecret(), kept: map[string][]string{},
		latest: slices.IndexFunc(undone, func(a applied) bool { return a.latest }),
	}
	root := node{live: c.live.DeepCopy().Object, good: content(c.target)}
	root.managed, root.theirs = managedFields(c.live)
	root.untracked = root.theirs == nil
	for _, each := range undone {
		root.undone = append(root.undone, content(each.manifest))
	}
	return r.revertMap(root), r.kept
}

func (r reverter) revert(n node) any {
	if reflect.DeepEqual(n.live, n.good) {
		return n.live
	}
	_, goodIsMap := n.good.(map[string]any)
	if _, isMap := n.live.(map[string]any); isMap && (goodIsMap || (n.good == nil && r.divisible(n))) {
		if fields := r.revertMap(n); len(fields) > 0 || goodIsMap {
			return fields
		}
		return nil
	}
	if list, keyed := keyedListAt(n, r.builtIn); keyed {
		if items := r.revertList(n, list); len(items) > 0 {
			return items
		}
		return nil
	}
	return r.revertValue(n)
}

// divisible reports whether a map that the good revision lacks loses only the keys that the undone ones list.
// Any other goes or stays whole: half of a structure, such as a probe, would not be valid.
func (r reverter) divisible(n node) bool {
	if r.builtIn || n.name == "" {
		return slices.Contains(freeForm, n.name)
	}
	// Managers do not show another release's keys, since every Helm has the same name.
	return n.untracked || len(n.theirs) > 0 || onlyText(asMap(n.live))
}

func (r reverter) revertMap(n node) map[string]any {
	fields, names := maps.Clone(asMap(n.live)), sets.KeySet(asMap(n.good))
	for _, each := range n.undone {
		names = names.Union(sets.KeySet(asMap(each)))
	}
	for _, name := range sets.List(names) {
		if value := r.revert(n.field(name)); value != nil {
			fields[name] = value
		} else if fields[name] != nil {
			delete(fields, name)
		}
	}
	// The server fills in rollingUpdate for one type of strategy, and refuses it with any other.
	isStrategy := r.builtIn && (n.name == "strategy" || n.name == "updateStrategy")
	if isStrategy && fields["type"] != asMap(n.live)["type"] && asMap(n.good)["rollingUpdate"] == nil {
		delete(fields, "rollingUpdate")
	}
	return fields
}

func (n node) field(name string) node {
	below := node{
		name: name, path: strings.TrimPrefix(n.path+"."+name, "."), live: asMap(n.live)[name], good: asMap(n.good)[name],
		managed: n.managed.field(name), theirs: n.theirs.field(name),
		untracked: n.untracked || (n.path != "" && n.theirs.whole()),
	}
	for _, each := range n.undone {
		below.undone = append(below.undone, asMap(each)[name])
	}
	return below
}

// revertList keeps the items of others in their places, and gives the good revision's items its order.
func (r reverter) revertList(n node, list keyedList) (items []any) {
	good := list.keysOf(n.good)
	var keys []string
	reverted := map[string]any{}
	for _, key := range slices.Concat(list.keysOf(n.live), good) {
		if _, seen := reverted[key]; seen {
			continue
		}
		if reverted[key] = r.revert(list.item(n, key)); reverted[key] != nil {
			keys = append(keys, key)
		}
	}
	inOrder := slices.DeleteFunc(slices.Clone(good), func(key string) bool { return reverted[key] == nil })
	changed := slices.ContainsFunc(n.undone, func(each any) bool { return !slices.Equal(list.keysOf(each), good) })
	for _, key := range keys {
		if changed && slices.Contains(good, key) {
			key, inOrder = inOrder[0], inOrder[1:]
		}
		items = append(items, reverted[key])
	}
	return items
}

func (r reverter) revertValue(n node) any {
	differs := func(value any) bool { return !reflect.DeepEqual(value, n.good) }
	isLive := func(value any) bool { return reflect.DeepEqual(value, n.live) }
	undone, asUndone := slices.ContainsFunc(n.undone, differs), slices.ContainsFunc(n.undone, isLive)
	theirs := n.live != nil && (n.theirs != nil || (n.untracked && !asUndone && isScalar(n.live)))
	isKey := r.secret && strings.HasPrefix(n.path, "data.") && n.live != nil
	// An image that was set by hand over the latest revision's must go back too.
	overridesLatest := r.latest >= 0 && differs(n.undone[r.latest]) && !isKey
	switch {
	case !undone && (!theirs || n.good == nil):
	case theirs && (!undone || isEmpty(n.good) || (!asUndone && !overridesLatest)):
		r.kept[keptForOthers] = append(r.kept[keptForOthers], n.path)
	case isKey && isEmpty(n.good) && !isEmpty(n.live):
		r.kept[keptAsKey] = append(r.kept[keptAsKey], n.path)
	default:
		return n.good
	}
	return n.live
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}

func isScalar(value any) bool { return asMap(value) == nil && asList(value) == nil }

func isEmpty(value any) bool {
	if isScalar(value) {
		return cmp.Or(value, "") == ""
	}
	return len(asMap(value))+len(asList(value)) == 0
}

func onlyText(fields map[string]any) bool {
	for _, value := range fields {
		if _, isText := value.(string); !isText {
			return false
		}
	}
	return true
}
