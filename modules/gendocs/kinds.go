package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	_ "settled.k8s/module_utils/judge/kinds" // fills the registry
	"settled.k8s/module_utils/judge/registry"
)

const kindsHead = `# Kinds

<!-- Generated from the registry by "make docs". -->

These kinds have a built-in rule. Any other is judged by [conventions](conventions.md), or by [your own rule](rules.md).
` + "`settled explain`" + ` says which one applies to an object.

| API group | Kind | Ready when | The rule follows |
|---|---|---|---|
`

// kindsPage has one row for the kinds that share a rule.
func kindsPage() string {
	all := registry.All()
	slices.SortFunc(all, func(a, b *registry.Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	type row struct{ group, readyWhen, source string }
	var rows []row
	var inert []string
	names := map[row][]string{}
	for _, k := range all {
		r := row{cmp.Or(k.Group, "core"), k.ReadyWhen, k.Source}
		if k.Rule == nil {
			if k.Inert && k.Links != nil {
				r.readyWhen = "It exists, and [serves](readiness.md#does-it-serve)"
			} else if k.Inert {
				inert = append(inert, k.Kind)
			}
		}
		if r.readyWhen == "" {
			continue
		}
		if names[r] == nil {
			rows = append(rows, r)
		}
		names[r] = append(names[r], cmp.Or(k.Kind, "any other"))
	}
	var b strings.Builder
	b.WriteString(kindsHead)
	for _, r := range rows {
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", r.group, strings.Join(names[r], ", "), r.readyWhen, r.source)
	}
	slices.Sort(inert)
	fmt.Fprintf(&b, "\nThese have no rollout, and are ready once they exist: %s.\n", strings.Join(inert, ", "))
	return b.String()
}
