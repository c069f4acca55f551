package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/manifest"
	"settled.k8s/module_utils/target"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/modules/options"
)

// request is one entry of targets, checked: a name, a selector or a manifest.
type request struct {
	target.Manifest
	selector      string
	allNamespaces bool
	minCount      int
	items         []manifest.Item
}

// ways are the options that say which objects are meant. Each target has exactly one.
var ways = []string{"name", "label_selectors", "definition", "src"}

func readRequests(call ansible.Call) ([]request, error) {
	return options.Entries(call.Values, "targets", manifest.MaxObjects, ways, func(entry ansible.Values) (request, error) {
		return readRequest(call, inherit(entry, call.Values))
	})
}

// inherit fills an entry from the top level, but for what the entry says in another way.
func inherit(entry, top ansible.Values) ansible.Values {
	defaults := maps.Clone(top)
	if slices.ContainsFunc(ways, entry.Has) {
		for _, way := range ways {
			delete(defaults, way)
		}
	}
	if strings.Contains(entry.String("name"), "/") || entry.Has("definition") || entry.Has("src") {
		delete(defaults, "kind")
	}
	if !defaults.Has("kind") && top.Has("kind") ||
		entry.Has("kind") && top.Has("kind") && !strings.EqualFold(entry.String("kind"), top.String("kind")) {
		delete(defaults, "api_version")
	}
	if entry.Has("name") || entry.Has("namespace") || entry.Has("definition") || entry.Has("src") {
		delete(defaults, "all_namespaces")
	}
	return entry.Over(defaults)
}

func readRequest(call ansible.Call, v ansible.Values) (r request, err error) {
	given := slices.DeleteFunc(slices.Clone(ways), func(way string) bool { return !v.Has(way) })
	switch {
	case len(given) == 0:
		return r, fmt.Errorf("nothing to wait for: give one of %s, or targets", strings.Join(ways, ", "))
	case len(given) > 1:
		return r, fmt.Errorf("%s cannot be given together", strings.Join(given, " and "))
	case v.Bool("all_namespaces") && given[0] != "label_selectors":
		return r, fmt.Errorf("all_namespaces goes with label_selectors, not with %s", given[0])
	}
	r.Namespace = v.String("namespace")
	if r.Namespace != "" {
		if err := options.CheckNamespace(r.Namespace); err != nil {
			return r, err
		}
	}
	r.Policy, err = readPolicy(call, v)
	if err != nil {
		return r, err
	}
	switch given[0] {
	case "name":
		return r, r.readName(v)
	case "label_selectors":
		return r, r.readSelector(v)
	}
	return r, r.readManifest(v, given[0])
}

func goals(requests []request, defaultNamespace string) []verdict.Goal {
	var all []verdict.Goal
	for _, r := range requests {
		r.Namespace = cmp.Or(r.Namespace, defaultNamespace)
		switch {
		case r.items != nil:
			all = append(all, r.Goals(r.items)...)
		case r.selector == "":
			all = append(all, r.Goal())
		default:
			if r.allNamespaces {
				r.Namespace = ""
			}
			all = append(all, &target.Selection{Target: r.Target, Selector: r.selector, MinCount: r.minCount})
		}
	}
	return all
}
