package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// Manifest says how to wait for the objects of a manifest.
type Manifest struct {
	// Target gives the default namespace, the policy, and what the reads must come after.
	Target
	// MatchImages makes each workload wait for the images that the manifest gives it.
	MatchImages bool
	// AsWritten holds each object to the UID and the version that the manifest gives it.
	AsWritten bool
	// AddedLabels are those that whoever applied the manifest gave every object.
	AddedLabels map[string]string
}

// Goals returns a goal for each object of a user's manifest that is meant to be there.
func (m Manifest) Goals(items []manifest.Item) (goals []verdict.Goal) {
	if m.Task == nil {
		m.Task = rule.Task{}
	}
	absent := m.State == rule.Absent
	if !absent {
		items = m.withoutChildren(items)
	}
	// Whoever waits for nothing but hooks has applied them by hand.
	onlyHooks := !slices.ContainsFunc(items, func(item manifest.Item) bool { return item.Hook == manifest.NoHook })
	for _, item := range items {
		if onlyHooks {
			item.Hook = manifest.NoHook
		}
		t, counts := m.target(item)
		if counts && item.Hook == manifest.NoHook {
			t.join(item.Template, false)
		}
		if counts && absent {
			goals = append(goals, t.Goal())
		} else if counts && item.Hook != manifest.IdleHook {
			goals = append(goals, t.goalFor(item))
		}
	}
	return goals
}

// goalFor allows for the ways in which an object of a manifest comes to be gone. Neither its events nor its
// controller can answer a test of its own fields.
func (t Target) goalFor(item manifest.Item) verdict.Goal {
	tested := t.Any() || t.ReadyWhen != nil || t.FailWhen != nil
	if item.Hook != manifest.NoHook {
		t.HTTP = nil // it runs to its end
	}
	switch controller := controllerOf(item.Owners); {
	case item.Hook == manifest.TransientHook:
		return &transient{tracker: &tracker{Target: t}, optional: true}
	case item.TTL != nil && !tested:
		return &transient{tracker: &tracker{Target: t}, ttl: *item.TTL}
	case controller != nil && madeByController(item) && !tested && t.HTTP == nil && t.State == rule.Ready:
		return replaceable{&tracker{Target: t}, controller}
	}
	return t.Goal()
}

// Parts returns a part for each object that Helm has applied. An installed Job with a TTL may be gone.
func (m Manifest) Parts(items []manifest.Item, role verdict.Role) (parts []verdict.Part) {
	m.Task = rule.Task{}
	for _, item := range items {
		t, counts := m.target(inAnyVersion(item))
		if counts {
			t.join(item.Template, false)
		}
		if counts && item.TTL != nil && role == verdict.Installed {
			parts = append(parts, verdict.Part{Goal: &transient{tracker: &tracker{Target: t}, optional: true}, Role: role})
		} else if counts {
			parts = append(parts, verdict.Part{Goal: t.Goal(), Role: role})
		}
	}
	return parts
}

// Deletions returns parts that wait for those of Helm's objects that are being deleted to go.
func (m Manifest) Deletions(items []manifest.Item) (parts []verdict.Part) {
	for _, item := range items {
		if t, counts := m.target(inAnyVersion(item)); counts {
			t.labels = "" // they cannot prove an absence
			parts = append(parts, verdict.Part{Goal: deletion{t}})
		}
	}
	return parts
}

// inAnyVersion allows for a server that has dropped the version since it was applied, and kept the object.
func inAnyVersion(item manifest.Item) manifest.Item {
	item.Kind = item.Kind.WithoutVersion()
	return item
}

// target reports false for an object that has no name, or is excluded.
func (m Manifest) target(item manifest.Item) (Target, bool) {
	kind, known := registry.Known(item.Kind)
	resource := kind.Resource
	if !known {
		_, group, _, _ := item.Kind.Parts()
		resource = object.Resource{Group: group, Kind: item.Kind.Name, Plural: plural(item.Kind.Name)}
	}
	t := m.Target
	t.Kind, t.Namespace, t.Name = item.Kind, cmp.Or(item.Namespace, m.Namespace), item.Name
	t.Images, t.labels = m.imagesFor(item), m.labelsOf(item)
	if m.AsWritten {
		t.Written = item.Stored
	}
	return t, item.Name != "" && !registry.Excluded(m.Exclude, resource, item.Name)
}

func (m Manifest) labelsOf(item manifest.Item) string {
	all := labels.Set{}
	for label, value := range item.Labels {
		if text, isText := value.(string); isText {
			all[label] = text
		}
	}
	maps.Copy(all, m.AddedLabels)
	if _, err := labels.ValidatedSelectorFromSet(all); err != nil {
		return ""
	}
	return all.String()
}

// UnknownContainer returns a name in Images that no workload has, or "". Its image would go unchecked.
func (m Manifest) UnknownContainer(items []manifest.Item) string {
	for _, name := range slices.Sorted(maps.Keys(m.Images)) {
		if !slices.ContainsFunc(items, func(item manifest.Item) bool { return item.Images[name] != "" }) {
			return name
		}
	}
	return ""
}

// imagesFor applies each of the user's images to the workloads that have a container of its name.
func (m Manifest) imagesFor(item manifest.Item) rule.Images {
	images := rule.Images{}
	for name, source := range item.Images {
		if image, asked := m.Images[name]; asked {
			images[name] = image
		} else if image, err := rule.ParseImage(source); err == nil && m.MatchImages {
			images[name] = image
		}
	}
	return images
}

// plural guesses as kubectl does without discovery.
func plural(kind string) string {
	kind = strings.ToLower(kind)
	switch {
	case strings.HasSuffix(kind, "s"):
		return kind + "es"
	case strings.HasSuffix(kind, "y") && !strings.HasSuffix(kind, "ay"):
		return kind[:len(kind)-1] + "ies"
	}
	return kind + "s"
}
