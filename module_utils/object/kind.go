package object

import (
	"regexp"
	"slices"
	"strings"
)

// Kind is a kind as a user spelled it: Deployment, deploy, deployments.apps or deployments.v1.apps.
type Kind struct {
	Name, APIVersion string
}

var versionWord = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

// Parts splits the spelling. Qualified is false for a bare kind, which any group may serve.
func (k Kind) Parts() (name, group, version string, qualified bool) {
	name, group, qualified = strings.Cut(strings.ToLower(k.Name), ".")
	if first, rest, _ := strings.Cut(group, "."); versionWord.MatchString(first) {
		version, group = first, rest
	}
	if k.APIVersion == "" {
		return name, group, version, qualified
	}
	left, right, hasGroup := strings.Cut(strings.ToLower(k.APIVersion), "/")
	switch {
	case hasGroup:
		return name, left, right, true
	case versionWord.MatchString(left):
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

// BuiltIn reports whether the spelling names a group of Kubernetes' own, which no CRD can have.
func (k Kind) BuiltIn() bool {
	_, group, _, _ := k.Parts()
	removed := []string{"settings.k8s.io", "auditregistration.k8s.io", "resource.k8s.io", "flowcontrol.apiserver.k8s.io"}
	_, known := k.Known()
	return group != "" && (!strings.Contains(group, ".") || slices.Contains(removed, group) || (known && strings.HasSuffix(group, ".k8s.io")))
}

// Known returns the resource for a kind that needs no discovery.
func (k Kind) Known() (Resource, bool) {
	name, group, version, qualified := k.Parts()
	for _, known := range catalogue {
		if !Spells(name, known.Resource, known.shortNames) {
			continue
		}
		legacy := group == "extensions" && (known.Group == "apps" || known.Group == networking)
		if qualified && group != known.Group && !legacy {
			continue
		}
		// Rules read one version of their kind. For the others, a version that is asked for is served as asked.
		resource := known.Resource
		if known.existenceOnly && qualified && version != "" && version != resource.Version {
			return Resource{}, false
		}
		return resource, true
	}
	return Resource{}, false
}

// Spells reports whether the lower-case name is the kind, the plural or a short name of r.
func Spells(name string, r Resource, shortNames []string) bool {
	return strings.EqualFold(name, r.Kind) || name == r.Plural || slices.Contains(shortNames, name)
}

// Means reports whether the spelling could stand for r, as far as can be told without discovery.
func (k Kind) Means(r Resource) bool {
	if known, ok := k.Known(); ok {
		return known.GroupKind() == r.GroupKind()
	}
	name, group, _, qualified := k.Parts()
	return Spells(name, r, nil) && (!qualified || group == r.Group)
}

// Spelling is the inverse of Known.
func (r Resource) Spelling() Kind { return Kind{Name: r.Kind, APIVersion: r.APIVersion()} }
