package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// awaitAbsence judges a target that is to be gone. That needs proof: a read that shows it, or a
// server that has surely stopped serving its kind.
func (t *tracker) awaitAbsence(in verdict.Input) verdict.Verdict {
	v := verdict.About(t.ref())
	v.JudgedBy = verdict.ByExistence
	resource, seen := t.inAnyVersion(in, func(resource object.Resource) object.ReadResult {
		v.Subject = resource.Ref(t.Namespace, t.Name)
		return t.read(in, resource)
	})
	t.wasServed = t.wasServed || seen.State == object.Loaded
	switch o := seen.One(); {
	case seen.State == object.Unserved:
		return t.kindIsGone(v, seen, t.wasServed)
	case seen.State != object.Loaded:
		return v.Unread(seen)
	case o == nil || t.hasReplacedWritten(o):
		v.Listing.Gone = true
		return v.Pass("is gone")
	default:
		v.Listing.Found = t.found(resource, seen, o)
		return stillThere(in, v, resource, o)
	}
}

// reader reads a target, once its kind has been resolved.
type reader func(object.Resource) object.ReadResult

// inAnyVersion reads the kind in a version that is served: an object is not gone because one version of it is.
func (t Target) inAnyVersion(view object.View, read reader) (object.Resource, object.ReadResult) {
	kind := t.Kind
	if name, group, _, _ := kind.Parts(); group != "" {
		kind = object.Kind{Name: name, APIVersion: group}
	}
	resource, seen := view.Resolve(kind)
	if seen.State == object.Loaded && seen.Err != nil {
		seen.State = object.Unserved // what is missing here may exist in the group that is meant
	}
	if seen.State != object.Loaded {
		return resource, seen
	}
	seen = read(resource)
	if _, known := registry.Known(kind); known || seen.State != object.Unserved {
		return resource, seen
	}
	// An upgrade of the CRD may have dropped the version. A view looks each spelling up once, so this is another.
	again := object.Kind{Name: resource.Plural + "." + resource.Group, APIVersion: resource.Group}
	resource, seen = view.Discover(again)
	if seen.State == object.Loaded {
		seen = read(resource)
	}
	return resource, seen
}

// kindIsGone tells a CRD that has been deleted from a slip in the kind's name.
func (t Target) kindIsGone(v verdict.Verdict, seen object.ReadResult, wasServed bool) verdict.Verdict {
	why, _ := errors.AsType[object.NotServed](seen.Err)
	_, known := registry.Known(t.Kind)
	switch {
	case why.Booting:
		return v.Wait(reason.Unreachable, "may still exist").Because("the server is booting, and has yet to load its kinds")
	case why.GroupIsDown:
		return v.Wait(reason.Unreachable, "may still exist").Because(seen.Err)
	case wasServed:
	case known && !t.Kind.Qualified():
		const message = "the server has no kind %s; with api_version, that counts as absent"
		v.Err = reason.UnknownKind.Errorf(message, v.Subject.Kind)
	case !t.Kind.Qualified() || why.Misspelt || (apis.BuiltIn(t.Kind) && !known):
		v.Err = seen.Err
	case !known && why.Suggests:
		v = v.Warn("counts as gone, but %s", seen.Err)
	}
	if v.Err != nil {
		return v.Wait(reason.UnknownKind, "%s", v.Err)
	}
	v.Listing.Gone, v.Listing.KindIsGone = true, true
	return v.Pass("is gone").Because("the server does not serve its kind")
}

// heldUntil says what Kubernetes' own finalizers wait for.
var heldUntil = map[string]string{
	"kubernetes.io/pvc-protection":   " (until the pods that use it are gone)",
	"kubernetes.io/pv-protection":    " (until its claim is gone)",
	metav1.FinalizerDeleteDependents: " (until the objects that it owns are gone)",
}

func stillThere(in verdict.Input, v verdict.Verdict, resource object.Resource, o object.Object) verdict.Verdict {
	v.Clues.Related = []verdict.Involved{verdict.Involve(resource.Kind, o)}
	if o.GetDeletionTimestamp() == nil {
		if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
			const message = "still exists, and nobody has deleted it; it belongs to %s/%s"
			return v.Wait(reason.StillExists, message, strings.ToLower(owner.Kind), owner.Name)
		}
		return v.Wait(reason.StillExists, "still exists, and nobody has deleted it")
	}
	v = v.Wait(reason.Terminating, "is being deleted")
	if finalizers := slices.Clone(o.GetFinalizers()); len(finalizers) > 0 {
		for i, name := range finalizers {
			finalizers[i] += heldUntil[name]
		}
		v = v.Wait(v.Reason, "is being deleted; it is held by %s", phrase.Count(len(finalizers), "finalizer"))
		v = v.Because(strings.Join(finalizers, ", "))
	}
	if explain := registry.Of(resource).Lifecycle.Deleting; explain != nil {
		for _, hold := range explain(in, o) {
			v = v.Then("; %s", hold)
		}
	}
	if stopping := registry.Of(resource).Lifecycle.Stopping; stopping != nil {
		v.Clues.Findings = []verdict.Finding{stopping(o)}
	}
	return v
}

// deletion waits for an object that is being deleted to go. One that nobody has deleted was meant to stay.
type deletion struct{ Target }

func (d deletion) Key() string { return fmt.Sprint("deletion/", d.Kind, "/", d.Namespace, "/", d.Name) }

func (d deletion) Judge(in verdict.Input) verdict.Verdict {
	d.State = rule.Absent
	v := (&tracker{Target: d.Target}).awaitAbsence(in)
	if v.Reason == reason.Terminating || (v.Reason == reason.Progressing && v.Err == nil) {
		return v
	}
	v.Listing.Hidden, v.Listing.Gone, v.Warnings, v.Err = true, false, nil, nil
	return v.Pass("is not being deleted")
}
