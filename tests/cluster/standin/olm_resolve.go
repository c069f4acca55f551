package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/tests/cluster"
)

// channels has, for every package of every catalog, the versions that replace one another.
var channels = map[string][]string{
	"stable":   {"1.0.0", "1.1.0", "1.2.0", "1.10.0"},
	"skipping": {"1.0.0", "1.10.0"},
	"old":      {"1.0.0"},
}

// dependencies has the package that another needs.
var dependencies = map[string]string{"needy": "needed"}

// resolveSubscriptions makes one InstallPlan for all that is due in a namespace, as OLM's catalog operator does.
func (c *controllers) resolveSubscriptions() {
	for _, group := range c.all(cluster.OperatorGroups) {
		if statusField(group, "lastUpdated") == "" {
			targets, _, _ := unstructured.NestedStringSlice(group.Object, "spec", "targetNamespaces")
			if len(targets) == 0 {
				targets = []string{metav1.NamespaceAll}
			}
			_ = c.report(cluster.OperatorGroups, group, tree{"lastUpdated": metav1.Now(), "namespaces": targets})
		}
		// A stale cache would give a second plan for the same step.
		list, err := c.custodian(cluster.Subscriptions, group.GetNamespace()).List(c.ctx, metav1.ListOptions{})
		if err == nil && !c.noteInstalled(list.Items) {
			c.resolve(group.GetNamespace(), list.Items)
		}
	}
}

// noteInstalled reports whether it has changed a Subscription. A CSV counts as installed as soon as it exists.
func (c *controllers) noteInstalled(subscriptions []unstructured.Unstructured) (changed bool) {
	for _, s := range subscriptions {
		current := statusField(&s, "currentCSV")
		if current != statusField(&s, "installedCSV") &&
			c.cached(cluster.ClusterServiceVersions, s.GetNamespace(), current) != nil {
			_ = c.report(cluster.Subscriptions, &s, tree{
				"installedCSV": current, "state": "AtLatestKnown", "conditions": nil,
			})
			changed = true
		}
	}
	return changed
}

// nextCSV is the installed one if nothing replaces it, and "" if the catalog has nothing to offer.
func nextCSV(s *unstructured.Unstructured) string {
	var names []string
	for _, version := range channels[cmp.Or(specField(s, "channel"), "stable")] {
		names = append(names, specField(s, "name")+".v"+version)
	}
	installed, starting := statusField(s, "installedCSV"), specField(s, "startingCSV")
	at := slices.Index(names, installed)
	switch {
	case len(names) == 0, installed == "" && starting != "" && !slices.Contains(names, starting):
		return ""
	case installed == "":
		return cmp.Or(starting, names[len(names)-1])
	case at < 0 || at == len(names)-1:
		return installed
	}
	return names[at+1]
}

func (c *controllers) resolve(namespace string, subscriptions []unstructured.Unstructured) {
	var csvs, packages []string
	var steps []tree
	var moved []*unstructured.Unstructured
	approval, generation := "Automatic", int64(0)
	for _, s := range subscriptions {
		if specField(&s, "installPlanApproval") == "Manual" {
			approval = "Manual"
		}
		last, _, _ := unstructured.NestedInt64(s.Object, "status", "installPlanGeneration")
		generation, packages = max(generation, last), append(packages, specField(&s, "name"))
		next := nextCSV(&s)
		if next == "" {
			_ = c.report(cluster.Subscriptions, &s, tree{"conditions": []tree{{
				"type": "ResolutionFailed", "status": "True", "reason": "ConstraintsNotSatisfiable",
				"message": "constraints not satisfiable: no operators found for subscription " + s.GetName(),
			}}})
			return
		}
		if next != statusField(&s, "installedCSV") {
			csvs, steps = append(csvs, next), append(steps, csvStep(next))
		}
		// A plan that waits is not made again because its own Subscription has changed.
		if next != statusField(&s, "currentCSV") && statusField(&s, "state") != "UpgradePending" {
			moved = append(moved, &s)
		}
	}
	if len(moved) == 0 {
		return
	}
	for _, name := range packages {
		if needed := dependencies[name]; needed != "" && !slices.Contains(packages, needed) {
			csv := needed + ".v1.0.0"
			subscribe := tree{"resolving": csv, "resource": tree{"kind": "Subscription", "name": needed}}
			csvs, steps = append(csvs, csv), append(steps, csvStep(csv), subscribe)
		}
	}
	c.plan(namespace, moved, steps, tree{
		"approval": approval, "approved": approval == "Automatic", "clusterServiceVersionNames": csvs,
		"generation": generation + 1,
	})
}

func (c *controllers) plan(namespace string, moved []*unstructured.Unstructured, steps []tree, spec tree) {
	name := fmt.Sprint("install-", spec["generation"])
	if c.ensure(cluster.InstallPlans, namespace, name, tree{"spec": spec}, tree{"phase": "RequiresApproval", "plan": steps}) != nil {
		return
	}
	for _, s := range moved {
		_ = c.report(cluster.Subscriptions, s, tree{
			"state": "UpgradePending", "currentCSV": nextCSV(s), "installPlanGeneration": spec["generation"],
			"installPlanRef": tree{"name": name, "namespace": namespace},
			"conditions":     []tree{{"type": "InstallPlanPending", "status": "True", "reason": "RequiresApproval"}},
		})
	}
}

// csvStep is that of a bundle image, whose manifest is only a pointer.
func csvStep(csv string) tree {
	name, version, _ := strings.Cut(csv, ".v")
	identity := tree{"packageName": name, "version": version}
	properties := tree{"properties": []tree{{"type": "olm.package", "value": identity}}}
	return tree{"resolving": csv, "resource": tree{
		"kind": "ClusterServiceVersion", "name": csv,
		"manifest": jsonOf(tree{"kind": "ConfigMap", "properties": jsonOf(properties)}),
	}}
}
