package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// knownKeys has the keys of the built-in lists that others add to, for objects without managed fields.
var knownKeys = map[string][]string{
	"containers": {"name"}, "initContainers": {"name"}, "env": {"name"}, "volumes": {"name"}, "secrets": {"name"},
	"imagePullSecrets": {"name"}, "webhooks": {"name"}, "volumeMounts": {"mountPath"}, "volumeDevices": {"devicePath"},
	"hostAliases": {"ip"}, "ownerReferences": {"uid"}, "ports": {"containerPort", "port", "protocol"}, "finalizers": {},
}

// keyDefaults are the parts of a key that a manifest may leave out.
var keyDefaults = map[string]any{"protocol": "TCP", "containerPort": 0, "port": 0}

// keyedList is a list whose items are told apart by some of their fields or, without any, by their value.
type keyedList struct{ fields []string }

// keyedListAt reports false for anything but a list in which each item of each version has a key of its own.
func keyedListAt(n node, builtIn bool) (list keyedList, keyed bool) {
	if builtIn && n.managed == nil {
		list.fields, keyed = knownKeys[n.name]
	}
	for element := range n.managed {
		if key := keyOfElement(element); key != nil {
			list.fields, keyed = slices.Sorted(maps.Keys(asMap(key))), true
		}
	}
	if !keyed || asList(n.live) == nil {
		return list, false
	}
	for _, version := range append([]any{n.live, n.good}, n.undone...) {
		keys := sets.New(list.keysOf(version)...)
		if keys.Has("") || keys.Len() != len(asList(version)) {
			return list, false
		}
	}
	return list, true
}

// keyOfElement decodes an element of managed fields such as k:{"name":"app"} or v:"text". For any other it is nil.
func keyOfElement(element string) (key any) {
	if sort, encoded, _ := strings.Cut(element, ":"); sort == "k" || sort == "v" {
		_ = json.Unmarshal([]byte(encoded), &key) // the server wrote it
	}
	return key
}

// keyOf reads "53,UDP". It is empty if the item lacks a part of its key.
func (l keyedList) keyOf(item any) string {
	if len(l.fields) == 0 {
		return fmt.Sprint(item)
	}
	var parts []string
	for _, name := range l.fields {
		part := asMap(item)[name]
		if part == nil && keyDefaults[name] == nil {
			return ""
		}
		parts = append(parts, fmt.Sprint(cmp.Or(part, keyDefaults[name])))
	}
	return strings.Join(parts, ",")
}

func (l keyedList) keysOf(list any) (keys []string) {
	for _, item := range asList(list) {
		keys = append(keys, l.keyOf(item))
	}
	return keys
}

func (l keyedList) onlyKey(item fieldSet) bool {
	for element := range item {
		if element != "." && !slices.Contains(l.fields, strings.TrimPrefix(element, "f:")) {
			return false
		}
	}
	return len(item) > 0
}

// item returns the node of one item of the list at n. The server fills items with defaults, so their values never
// show who wrote them.
func (l keyedList) item(n node, key string) node {
	in := func(list any) any {
		if i := slices.Index(l.keysOf(list), key); i >= 0 {
			return asList(list)[i]
		}
		return nil
	}
	managedIn := func(set fieldSet) fieldSet {
		for element, below := range set {
			if found := keyOfElement(element); found != nil && l.keyOf(found) == key {
				return below
			}
		}
		return nil
	}
	item := node{
		path: n.path + "[" + key + "]", live: in(n.live), good: in(n.good),
		managed: managedIn(n.managed), theirs: managedIn(n.theirs),
	}
	if len(asMap(item.live)) > len(l.fields) && len(l.fields) > 0 && l.onlyKey(item.theirs) {
		item.theirs = nil // another has made the item, but Helm has since written all that is in it
	}
	for _, each := range n.undone {
		item.undone = append(item.undone, in(each))
	}
	return item
}
