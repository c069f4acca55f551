package apis

import (
	"slices"
	"strings"
	"unicode"

	"settled.k8s/module_utils/model/object"
)

// Guess returns the resource that discovery will most likely find for a custom kind: namespaced, and with a regular
// plural. It reports false unless the kind is spelled as in a manifest, with its capital, group and version.
func Guess(spelling object.Kind) (object.Resource, bool) {
	name, group, version, _ := spelling.Parts()
	asInManifest := name != "" && strings.EqualFold(name, spelling.Name) && unicode.IsUpper(rune(spelling.Name[0]))
	if !asInManifest || group == "" || version == "" || BuiltIn(spelling) || IsAggregated(group) {
		return object.Resource{}, false
	}
	return object.Resource{
		Group: group, Version: version, Plural: plural(name), Kind: spelling.Name, Namespaced: true,
	}, true
}

// plural is English, as controller-gen's is. apimachinery's UnsafeGuessKindToResource would say "gatewaies".
func plural(name string) string {
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	switch {
	case endsIn("s", "x", "ch", "sh"):
		return name + "es"
	case endsIn("y") && !endsIn("ay", "ey", "oy"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
