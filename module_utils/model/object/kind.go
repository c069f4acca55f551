package object

import (
	"slices"
	"strings"

	"settled.k8s/module_utils/text/lazy"
)

// Kind is a kind as a user spelled it: Deployment, deploy, deployments.apps or deployments.v1.apps.
type Kind struct {
	Name, APIVersion string
}

var versionWord = lazy.Regexp(`^v\d+((alpha|beta)\d+)?$`)

// Parts splits the spelling. Qualified is false for a bare kind, which any group may serve.
func (k Kind) Parts() (name, group, version string, qualified bool) {
	name, group, qualified = strings.Cut(strings.ToLower(k.Name), ".")
	if first, rest, _ := strings.Cut(group, "."); versionWord().MatchString(first) {
		version, group = first, rest
	}
	if k.APIVersion == "" {
		return name, group, version, qualified
	}
	left, right, hasGroup := strings.Cut(strings.ToLower(k.APIVersion), "/")
	switch {
	case hasGroup:
		return name, left, right, true
	case versionWord().MatchString(left):
		// kubernetes.core's default is v1 whatever the kind, and OpenShift 3 wrote its kinds that way.
		return name, group, left, qualified
	default:
		return name, left, version, true
	}
}

// Qualified reports whether the spelling names a group.
func (k Kind) Qualified() bool {
	_, _, _, qualified := k.Parts()
	return qualified
}

// Spells reports whether the lower-case name is the kind, the plural or a short name of r.
func Spells(name string, r Resource, shortNames []string) bool {
	return strings.EqualFold(name, r.Kind) || name == r.Plural || slices.Contains(shortNames, name)
}

// Spelling returns the kind as a manifest would spell it.
func (r Resource) Spelling() Kind { return Kind{Name: r.Kind, APIVersion: r.APIVersion()} }

// Spelling names the kind of the object.
func (r Ref) Spelling() Kind { return Kind{Name: r.Kind, APIVersion: r.APIVersion} }

// WithoutVersion leaves the version of a kind that has a group to the server.
func (k Kind) WithoutVersion() Kind {
	if _, group, _, _ := k.Parts(); group != "" {
		k.APIVersion = group
	}
	return k
}
