package verdict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"settled.k8s/module_utils/manifest"
	"settled.k8s/module_utils/object"
)

// Manifest says how to wait for the objects of a manifest.
type Manifest struct {
	// Target gives the default namespace, the policy and the epoch.
	Target
	Exclude Exclusions
	// MatchImages makes each workload wait for the images that the manifest gives it.
	MatchImages bool
}

// Goals returns a goal for each object that has a name and is not excluded.
func (m Manifest) Goals(items []manifest.Item) []Goal { return m.each(items, Target.Goal) }

// Deletions returns goals that wait for those of the objects that are being deleted to go.
func (m Manifest) Deletions(items []manifest.Item) []Goal {
	return m.each(items, func(t Target) Goal { return deletion{t} })
}

func (m Manifest) each(items []manifest.Item, goal func(Target) Goal) []Goal {
	var goals []Goal
	for _, item := range items {
		_, group, _, _ := item.Kind.Parts()
		if m.Applied && group != "" {
			item.Kind.APIVersion = group // the server may have dropped the version since, and kept the object
		}
		resource, known := item.Kind.Known()
		if !known {
			resource = object.Resource{Group: group, Kind: item.Kind.Name, Plural: plural(item.Kind.Name)}
		}
		if item.Name == "" || m.Exclude.Cover(resource, item.Name) {
			continue
		}
		t := m.Target
		t.Kind, t.Namespace, t.Name, t.Expires = item.Kind, cmp.Or(item.Namespace, m.Namespace), item.Name, item.Expires
		t.Images = m.imagesFor(item)
		goals = append(goals, goal(t))
	}
	return goals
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
func (m Manifest) imagesFor(item manifest.Item) Images {
	images := Images{}
	for name, source := range item.Images {
		if image, asked := m.Images[name]; asked {
			images[name] = image
		} else if image, err := ParseImage(source); err == nil && m.MatchImages {
			images[name] = image
		}
	}
	return images
}

// plural guesses as kubectl does without discovery.
func plural(kind string) string {
	switch kind = strings.ToLower(kind); {
	case strings.HasSuffix(kind, "s"):
		return kind + "es"
	case strings.HasSuffix(kind, "y") && !strings.HasSuffix(kind, "ay"):
		return kind[:len(kind)-1] + "ies"
	}
	return kind + "s"
}
