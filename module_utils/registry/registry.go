// Package registry holds all that is known of each kind. The kinds add themselves, from the packages under kinds.
package registry

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/rule"
)

// Kind is one entry. Only Resource is required.
type Kind struct {
	// Resource has the newest version. With its plural, the kind is resolved without asking the server.
	object.Resource
	ShortNames []string
	// Older are the API versions to try, in turn, on a server that lacks the newest.
	Older []string
	// FormerGroup is one that has served the kind before, and that old manifests still name.
	FormerGroup string
	// InstalledLate is set if the kind appears only some time after the API server has started.
	InstalledLate bool

	// Types are the Go types of an object and of a list. Without them it is decoded as unstructured.
	Types []runtime.Object
	// Outline drops what no rule reads of an object that is only looked at as another's child.
	Outline func(object.Object)
	// Bulky objects are too large, or too private, to be read whole without need.
	Bulky bool
	// Private objects are never quoted.
	Private bool

	// Rule judges an object. Without one the conventions do, unless the kind is inert.
	Rule rule.Func
	// Inert kinds have no rollout: to exist is to be ready.
	Inert bool
	// RunsPods is set for a workload. HasRevisions and HasImages allow the options revision and images.
	RunsPods, HasRevisions, HasImages bool

	// Versioned kinds have latest_version and phase in the result, from a verdict.LatestVersion in the details.
	Versioned bool

	// Ended reports whether an object has run to its end, so that its outcome outlives it.
	Ended func(object.Object) bool
	// Expired reports whether an ended object's own time to live had run out at the given time.
	Expired func(object.Object, time.Time) bool
	// Replaced reports whether an ended object no longer counts among those that match a selector.
	Replaced func(o object.Object, matching []object.Object) bool
	// KeepsOutcome is set if a selector's member still counts after it has been deleted.
	KeepsOutcome bool
	// History returns the templates that a workload has had, for one that replaces its pods by itself.
	History func(view object.View, workload object.Ref, selector string) []Revision
}

// Revision is a template that a workload has had.
type Revision struct {
	Number   int64
	Template *corev1.PodTemplateSpec
	// Serves is set if it has a ready pod.
	Serves bool
}

var (
	kinds       []*Kind
	byGroupKind = map[schema.GroupKind]*Kind{}
	unknown     = &Kind{}

	// Scheme holds the types that rules read.
	Scheme = newScheme()
)

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	_ = metav1.AddMetaToScheme(scheme) // it never fails
	metav1.AddToGroupVersion(scheme, metav1.SchemeGroupVersion)
	return scheme
}

// Add registers kinds. It is called from init.
func Add(entries ...Kind) {
	for _, k := range entries {
		if byGroupKind[k.GroupKind()] != nil {
			panic("registered twice: " + k.GroupKind().String())
		}
		kinds = append(kinds, &k)
		byGroupKind[k.GroupKind()] = &k
		version := k.GroupVersionKind().GroupVersion()
		if k.Types != nil && !Scheme.IsVersionRegistered(version) {
			metav1.AddToGroupVersion(Scheme, version)
		}
		if k.Types != nil {
			Scheme.AddKnownTypes(version, k.Types...)
		}
	}
}

// Of returns the entry for a resource, in any version. For one that is not registered, it is empty.
func Of(r object.Resource) *Kind {
	if k := byGroupKind[r.GroupKind()]; k != nil {
		return k
	}
	return unknown
}

// All returns every entry.
func All() []*Kind { return kinds }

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
func (k *Kind) HasEnded(o object.Object) bool { return k.Ended != nil && k.Ended(o) }
