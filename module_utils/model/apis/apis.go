// Package apis holds what is known of reading each kind: its names, versions and Go types. The registry fills it.
package apis

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/object"
)

// API is one kind's entry. Only Resource is required.
type API struct {
	// Resource has the newest version. With its plural, the kind is resolved without asking the server.
	object.Resource
	ShortNames []string
	// Older are the API versions to try, in turn, on a server that lacks the newest.
	Older []string
	// FormerGroup is one that has served the kind before, and that old manifests still name.
	FormerGroup string

	// Types are the Go types of an object and of a list. Without them it is decoded as unstructured.
	Types []runtime.Object
	// Outline drops what no rule reads of an object that is only looked at as another's child.
	Outline func(object.Object) object.Object
	// Intern gives the large parts of a typed object to package intern.
	Intern func(object.Object)
	// Bulky objects are too large, or too private, to be read whole without need. Private ones are never quoted.
	Bulky, Private bool

	// Inert kinds have no rollout: to exist is to be ready, unless a rule objects. It cannot to expect or wait_condition.
	Inert bool
	// RunsPods is set for a workload, and SchedulesJobs if the Jobs that it owns come and go by themselves.
	RunsPods, SchedulesJobs bool
	// Ended reports whether an object has run to its end, so that its outcome outlives it.
	Ended func(object.Object) bool
}

var (
	kinds       []*API
	byGroupKind = map[schema.GroupKind]*API{}
	unknown     = &API{}

	// Scheme holds the types that rules read.
	Scheme = runtime.NewScheme()
)

func init() {
	_ = metav1.AddMetaToScheme(Scheme) // it never fails
	metav1.AddToGroupVersion(Scheme, metav1.SchemeGroupVersion)
}

// Add registers a kind.
func Add(k *API) {
	if byGroupKind[k.GroupKind()] != nil {
		panic("registered twice: " + k.GroupKind().String())
	}
	kinds, byGroupKind[k.GroupKind()] = append(kinds, k), k
	if version := k.GroupVersionKind().GroupVersion(); k.Types != nil {
		if !Scheme.IsVersionRegistered(version) {
			metav1.AddToGroupVersion(Scheme, version)
		}
		Scheme.AddKnownTypes(version, k.Types...)
	}
}

// Of returns the entry for a resource, in any version. For one that is not registered, it is empty.
func Of(r object.Resource) *API { return cmp.Or(byGroupKind[r.GroupKind()], unknown) }

// Custom reports whether the kind is found by discovery, as an operator's is.
func (k *API) Custom() bool { return k.Plural == "" }

// Interning adapts a function to Intern. It passes over an object that was read only as metadata.
func Interning[T object.Object](intern func(T)) func(object.Object) {
	return func(o object.Object) {
		if typed, is := o.(T); is {
			intern(typed)
		}
	}
}

// Versions returns r as each server may serve it, the newest first.
func Versions(r object.Resource) []object.Resource {
	k := Of(r)
	versions := []object.Resource{r}
	if k.Resource != r {
		return versions
	}
	for _, apiVersion := range k.Older {
		older, _ := schema.ParseGroupVersion(apiVersion) // a test has parsed each
		r.Group, r.Version = older.Group, older.Version
		versions = append(versions, r)
	}
	return versions
}

// HasEnded is Ended for any kind.
func (k *API) HasEnded(o object.Object) bool { return k.Ended != nil && k.Ended(o) }

// Known returns the entry for a kind that needs no discovery. For any other it returns an empty one, and false.
func Known(spelling object.Kind) (*API, bool) {
	name, group, version, qualified := spelling.Parts()
	for _, k := range kinds {
		if k.Plural == "" || !object.Spells(name, k.Resource, k.ShortNames) {
			continue
		}
		if qualified && group != k.Group && (k.FormerGroup == "" || group != k.FormerGroup) {
			continue
		}
		// Rules read one version of their kind. For the others, a version that is asked for is served as asked.
		if k.Inert && qualified && version != "" && version != k.Version {
			return unknown, false
		}
		return k, true
	}
	return unknown, false
}

// Means reports whether the spelling could stand for r, as far as can be told without discovery.
func Means(spelling object.Kind, r object.Resource) bool {
	if k, known := Known(spelling); known {
		return k.GroupKind() == r.GroupKind()
	}
	name, group, _, qualified := spelling.Parts()
	return object.Spells(name, r, nil) && (!qualified || group == r.Group)
}

// BuiltIn reports whether the spelling names a group of Kubernetes' own, which no CRD can have.
// Other groups under k8s.io, such as the Gateway API's, do come from CRDs.
func BuiltIn(spelling object.Kind) bool {
	_, group, _, _ := spelling.Parts()
	if _, known := Known(spelling); known && strings.HasSuffix(group, ".k8s.io") {
		return true
	}
	others := []string{
		"settings.k8s.io", "auditregistration.k8s.io", "resource.k8s.io", "flowcontrol.apiserver.k8s.io",
		"admissionregistration.k8s.io",
	}
	return group != "" && (!strings.Contains(group, ".") || slices.Contains(others, group))
}

// Names lists the kinds that need no discovery, for suggestions.
func Names() (names []string) {
	for _, k := range kinds {
		if k.Plural != "" {
			names = append(names, k.Kind)
		}
	}
	return names
}
