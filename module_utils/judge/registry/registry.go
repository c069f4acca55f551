// Package registry says how each kind is judged. The kinds add themselves, from the packages under kinds.
package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// Kind is one entry. Only its API's Resource is required.
type Kind struct {
	apis.API
	// Rule judges an object. Without one the conventions do, unless the kind is inert.
	Rule rule.Func
	// ReadyWhen says so in a sentence, for the docs. Source points to the upstream file that the rule follows.
	ReadyWhen, Source string
	// Links declares its sources, products and backends.
	Links     rule.LinkFunc
	Takes     Options
	Workload  Workload
	Lifecycle Lifecycle
	// OwnsNothing is set for a custom kind that is not followed by owner references.
	OwnsNothing bool
}

// Options are those that only some rules take: revision, images and min_endpoints.
type Options struct{ Revision, Images, MinEndpoints bool }

// Workload is what is known of a kind that runs pods.
type Workload struct {
	// WhenOwned is what it does to the custom resource that owns it.
	WhenOwned Effect
	// History returns the templates that it has had, for one that replaces its pods by itself.
	History func(view object.View, workload object.Ref, selector string) []Revision
	// Versioned kinds have latest_version and phase in the result, from a verdict.LatestVersion in the details.
	Versioned bool
}

// Lifecycle has the hooks that a few kinds need, for objects that come late or go.
type Lifecycle struct {
	// InstalledLate is set if the kind appears only some time after the API server has started.
	InstalledLate bool
	// Deleting says what else than its finalizers keeps an object that is being deleted.
	Deleting func(object.View, object.Object) []string
	// Stopping is the finding of one that is being deleted, for a kind that is a pod.
	Stopping func(object.Object) verdict.Finding
	// Expired reports whether an ended object's own time to live had run out at the given time.
	Expired func(object.Object, time.Time) bool
	// Replacement says whether an ended object still counts among those that match a selector.
	Replacement func(view object.View, o object.Object, matching []object.Object) Replacement
	// KeepsOutcome is set if a selector's member still counts after it has been deleted.
	KeepsOutcome bool
}

// Replacement is what becomes of an object that has ended.
type Replacement int

// One that is NotReplaced counts, and one that is Replaced does not. For one that is ToBeReplaced, a selector waits.
const (
	NotReplaced Replacement = iota
	ToBeReplaced
	Replaced
)

// Effect is what an owned workload does to its owner.
type Effect int

// The effects. Each includes those before it.
const (
	NotLookedFor Effect = iota
	ExplainsOwner
	FailsOwner
	HoldsOwner
)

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
	extensions  = map[schema.GroupKind]Extension{}
	// deferred gives the entries that are costly to make.
	deferred = func() map[schema.GroupKind]*Kind { return nil }
)

// Add registers kinds. It is called from init.
func Add(entries ...Kind) {
	for _, k := range entries {
		apis.Add(&k.API)
		kinds = append(kinds, &k)
		byGroupKind[k.GroupKind()] = &k
		if k.Workload.WhenOwned != NotLookedFor {
			ownable = append(ownable, &k)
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

// Extension adds Go code to a kind whose rule is data, or belongs to another API, as OpenShift's image triggers do
// on a Deployment.
type Extension struct {
	Links rule.LinkFunc
	// Missing may know more of why an object does not exist.
	Missing func(*rule.Context, verdict.Verdict) verdict.Verdict
}

// Extend registers a kind's extension. It is called from init.
func Extend(kind schema.GroupKind, e Extension) { extensions[kind] = e }

// ExtensionOf returns a resource's extension, with its own entry's links if that has none.
func ExtensionOf(r object.Resource) Extension {
	e := extensions[r.GroupKind()]
	if e.Links == nil {
		e.Links = Of(r).Links
	}
	return e
}

// All returns every entry.
func All() []*Kind { return slices.AppendSeq(slices.Clone(kinds), maps.Values(deferred())) }

// Ownable returns the entries of the kinds that are looked for below a custom resource.
func Ownable() []*Kind { return ownable }

// RunningPods returns the entries of all workloads.
func RunningPods() []*Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k *Kind) bool { return !k.RunsPods })
}

// Known returns the entry for a kind that needs no discovery. For any other it returns an empty one, and false.
func Known(spelling object.Kind) (*Kind, bool) {
	api, known := apis.Known(spelling)
	return Of(api.Resource), known
}

// Spelled is Known, and also finds a custom kind that is spelled as in a manifest.
func Spelled(spelling object.Kind) *Kind {
	if k, known := Known(spelling); known {
		return k
	}
	_, group, _, _ := spelling.Parts()
	return Of(object.Resource{Group: group, Kind: spelling.Name})
}

// Excluded reports whether the named object is left out.
func Excluded(exclusions []rule.Exclusion, r object.Resource, name string) bool {
	return slices.ContainsFunc(exclusions, func(e rule.Exclusion) bool {
		return apis.Means(e.Kind, r) && (e.Name == "" || e.Name == name)
	})
}
