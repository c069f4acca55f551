package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/modules/options"
)

// request is one entry of targets, checked: a name, a selector or a manifest.
type request struct {
	target.Manifest
	// selection is set unless objects are named. selector and fields may both be empty.
	selection        bool
	selector, fields string
	allNamespaces    bool
	minCount         int
	maxCount         *int
	items            []manifest.Item
}

// ways are the options that say which objects are meant. A target has one at most, or both selectors.
var ways = []string{"name", "label_selectors", "field_selectors", "definition", "src"}

// Limits on all targets together. What a target inherits is kept once for each, so a small input can ask for much.
const (
	maxObjectsInAll = 100_000
	maxTestsInAll   = 500_000
)

func readRequests(call ansible.Call) ([]request, error) {
	if err := options.CheckSize(call, "targets"); err != nil {
		return nil, err
	}
	var objects, tests int
	read := func(entry ansible.Values) (request, error) {
		v := inherit(entry, call.Values)
		r, err := readRequest(call, v)
		if err != nil {
			return r, err
		}
		if entry.Has("http") && len(r.asked()) > 0 && !r.asksHTTP() {
			return r, errNoProxy
		}
		if entry.Has("max_count") && !r.selection {
			return r, errNothingToCount
		}
		objects += len(r.asked())
		tests += len(r.Exclude) + len(r.Expect) + len(r.Conditions) + len(r.Images) + len(v.List("label_selectors")) +
			len(v.List("field_selectors"))
		if objects > maxObjectsInAll || tests > maxTestsInAll {
			const message = "the targets have more than the limit of %d objects, or of %d tests and exclusions, in all"
			return r, fmt.Errorf(message, maxObjectsInAll, maxTestsInAll)
		}
		return r, r.checkBlankNamespace(v)
	}
	requests, err := options.Entries(call.Values, "targets", manifest.MaxObjects, ways, read)
	if err != nil {
		return nil, err
	}
	if call.Values.Has("max_count") && !slices.ContainsFunc(requests, func(r request) bool { return r.selection }) {
		return nil, reason.InvalidArguments.Errorf("%w", errNothingToCount)
	}
	return requests, cmp.Or(checkEndpoints(requests), checkHTTP(requests))
}

// inherit fills an entry from the top level, but for what the entry says in another way.
func inherit(entry, top ansible.Values) ansible.Values {
	defaults := maps.Clone(top)
	if slices.ContainsFunc(ways, entry.Has) {
		for _, way := range ways {
			defaults.Forget(way)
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
	way, err := wayOf(v)
	if err != nil {
		return r, err
	}
	r.Namespace = v.String("namespace")
	if err := options.CheckNamespace(r.Namespace); err != nil {
		return r, err
	}
	r.Options, err = readPolicy(call, v)
	if err != nil {
		return r, err
	}
	switch way {
	case "name":
		return r, r.readName(v)
	case "definition", "src":
		call.Begin(ansible.Reading("the manifest in " + way))
		defer call.Begin(ansible.Reading("the options"))
		return r, r.readManifest(v, way)
	}
	// A selector of labels has always meant the context's namespace, and so do kubectl's users.
	unplaced := r.Namespace == "" && !v.Blank("namespace") && !v.Has("label_selectors") && !call.Command
	r.allNamespaces = v.Bool("all_namespaces") || (unplaced && !strings.EqualFold(v.String("kind"), target.AllWorkloads))
	return r, r.readSelection(v)
}

// wayOf returns the option that names the objects, or "" for a selection.
func wayOf(v ansible.Values) (string, error) {
	isSelector := func(way string) bool { return strings.HasSuffix(way, "_selectors") }
	empty := func(way string) bool {
		return (v.Blank(way) && !v.Has(way)) || (isSelector(way) && v.Has(way) && len(v.List(way)) == 0)
	}
	given := slices.DeleteFunc(slices.Clone(ways), func(way string) bool { return !v.Has(way) || empty(way) })
	naming := slices.DeleteFunc(slices.Clone(given), isSelector)
	// A variable that is blank by mistake must not widen the wait. But a role may pass on both name and
	// label_selectors, and fill one of them.
	blank := slices.IndexFunc(ways, func(way string) bool {
		return empty(way) && (isSelector(way) || !slices.Contains(given, "label_selectors"))
	})
	noTargets := v.Blank("targets") || (v.Has("targets") && len(v.List("targets")) == 0)
	switch {
	case len(naming) == 0 && blank >= 0 && v.Has(ways[blank]):
		return "", fmt.Errorf("%s: the list is empty", ways[blank])
	case len(naming) == 0 && blank >= 0:
		return "", fmt.Errorf("nothing to wait for: %s is empty", ways[blank])
	case len(given) == 0 && (!v.Has("kind") || noTargets):
		return "", errors.New("nothing to wait for: give name, kind, definition, src or targets")
	case len(naming) == 0:
		return "", nil
	case len(given) > 1:
		return "", fmt.Errorf("%s cannot be given together", strings.Join(given, " and "))
	case v.Bool("all_namespaces"):
		return "", fmt.Errorf("all_namespaces goes with a kind or a selector, not with %s", naming[0])
	}
	return naming[0], nil
}

func policies(requests []request) (all []rule.Policy) {
	for _, r := range requests {
		all = append(all, r.Policy)
	}
	return all
}

func goals(requests []request, defaultNamespace string) []verdict.Goal {
	var all []verdict.Goal
	task := rule.Task{}
	for _, r := range requests {
		r.Namespace, r.Task = cmp.Or(r.Namespace, defaultNamespace), task
		switch {
		case r.items != nil:
			all = append(all, r.Goals(r.items)...)
		case !r.selection:
			r.Join()
			all = append(all, r.Goal())
		default:
			if r.allNamespaces {
				r.Namespace = ""
			}
			selection := &target.Selection{
				Target: r.Target, Selector: r.selector, Fields: r.fields, MinCount: r.minCount, MaxCount: r.maxCount,
			}
			selection.Join()
			all = append(all, selection)
		}
	}
	return all
}
