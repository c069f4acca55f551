// Package registry holds all that is known of each kind. The kinds add themselves, from the packages under kinds.
package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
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
	// Share gives the large parts of a typed object to package share.
	Share func(object.Object)
	// Bulky objects are too large, or too private, to be read whole without need.
	Bulky bool
	// Private objects are never quoted.
	Private bool

	// Rule judges an object. Without one the conventions do, unless the kind is inert.
	Rule rule.Func
	// ReadyWhen says so in a sentence, for the docs. Source points to the API types or docs that the rule follows.
	ReadyWhen, Source string
	// Inert kinds have no rollout: to exist is to be ready, unless a rule objects. It cannot to expect or wait_condition.
	Inert bool
	// RunsPods is set for a workload. HasRevisions and HasImages allow the options revision and images.
	RunsPods, HasRevisions, HasImages bool

	// HasEndpoints allows the option min_endpoints.
	HasEndpoints bool

	// Versioned kinds have latest_version and phase in the result, from a verdict.LatestVersion in the details.
	Versioned bool

	// OwnsNothing is set for a custom kind whose workloads need not be looked for.
	OwnsNothing bool
	// WhenOwned is what a workload of this kind does to the custom resource that owns it.
	WhenOwned Effect
	// Summary reads the status of a workload that can hold its owner back.
	Summary func(object.Object) Summary

	// SchedulesJobs is set if the Jobs that it owns come and go by themselves.
	SchedulesJobs bool
	// Deleting says what else than its finalizers keeps an object that is being deleted.
	Deleting func(object.View, object.Object) []string

	// Stopping is the finding of one that is being deleted, for a kind that is a pod.
	Stopping func(object.Object) verdict.Finding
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

// Sharing adapts a function to Share. It passes over an object that was read only as metadata.
func Sharing[T object.Object](share func(T)) func(object.Object) {
	return func(o object.Object) {
		if typed, is := o.(T); is {
			share(typed)
		}
	}
}

// Effect is what an owned workload does to its owner.
type Effect int

// The effects. Each includes those before it.
const (
	NotLookedFor Effect = iota
	ExplainsOwner
	FailsOwner
	HoldsOwner
)

// Summary is a workload's status in brief.
type Summary struct {
	Desired, Available int32
	// Rolling is set while the current spec has not been rolled out.
	Rolling bool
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
	ownable     []*Kind
	// deferred gives the entries that are costly to make.
	deferred = func() map[schema.GroupKind]*Kind { return nil }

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
		if k.WhenOwned != NotLookedFor {
			ownable = append(ownable, &k)
		}
		version := k.GroupVersionKind().GroupVersion()
		if k.Types != nil && !Scheme.IsVersionRegistered(version) {
			metav1.AddToGroupVersion(Scheme, version)
		}
		if k.Types != nil {
			Scheme.AddKnownTypes(version, k.Types...)
		}
	}
}

// AddWhenNeeded registers custom kinds, which are made only once one that is not registered yet is asked for.
func AddWhenNeeded(entries func() []Kind) {
	deferred = sync.OnceValue(func() map[schema.GroupKind]*Kind {
		all := map[schema.GroupKind]*Kind{}
		for _, k := range entries() {
			if all[k.GroupKind()] != nil || byGroupKind[k.GroupKind()] != nil {
				panic("registered twice: " + k.GroupKind().String())
			}
			all[k.GroupKind()] = &k
		}
		return all
	})
}

// Of returns the entry for a resource, in any version. For one that is not registered, it is empty.
func Of(r object.Resource) *Kind {
	if k := byGroupKind[r.GroupKind()]; k != nil {
		return k
	}
	if !strings.Contains(r.Group, ".") {
		return unknown
	}
	return cmp.Or(deferred()[r.GroupKind()], deferred()[schema.GroupKind{Group: r.Group}], unknown)
}

// All returns every entry.
func All() []*Kind { return slices.AppendSeq(slices.Clone(kinds), maps.Values(deferred())) }

// Ownable returns the entries of the kinds that are looked for below a custom resource.
func Ownable() []*Kind { return ownable }

// RunningPods returns the entries of all workloads.
func RunningPods() []*Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k *Kind) bool { return !k.RunsPods })
}

// Custom reports whether the kind is found by discovery, as an operator's is.
func (k *Kind) Custom() bool { return k.Plural == "" }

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
