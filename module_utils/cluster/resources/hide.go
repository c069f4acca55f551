package resources

import (
	"strconv"

	"settled.k8s/module_utils/text/lazy"
)

var pathStep = lazy.Regexp(`\[([^\]]*)\]|([^.\[\]]+)`)

// ParsePath splits a path of hidden_fields, such as metadata.annotations[example.test/key] or spec.ports[0].
func ParsePath(path string) (steps []string) {
	for _, match := range pathStep().FindAllStringSubmatch(path, -1) {
		steps = append(steps, match[1]+match[2])
	}
	return steps
}

// hide returns value without what is at the paths, and whether that leaves it empty. As in kubernetes.core, an index
// counts the items before any is hidden, and a dict or a list that is left empty goes too.
func hide(value any, paths [][]string) (_ any, empty bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			if left, stays := hideIn(key, item, paths); stays {
				value[key] = left
			} else {
				delete(value, key)
			}
		}
		return value, len(value) == 0
	case []any:
		kept := value[:0]
		for i, item := range value {
			if left, stays := hideIn(strconv.Itoa(i), item, paths); stays {
				kept = append(kept, left)
			}
		}
		return kept, len(kept) == 0
	}
	return value, false
}

// hideIn returns what the paths leave of the item at one key or index.
func hideIn(step string, item any, paths [][]string) (left any, stays bool) {
	var below [][]string
	for _, path := range paths {
		switch {
		case len(path) == 0 || path[0] != step:
		case len(path) == 1:
			return nil, false
		default:
			below = append(below, path[1:])
		}
	}
	if below == nil {
		return item, true
	}
	left, empty := hide(item, below)
	return left, !empty
}
