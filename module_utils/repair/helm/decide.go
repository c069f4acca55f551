package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/phrase"
)

// What a repair does to an object.
const (
	Create = "create"
	Modify = "change"
	Delete = "delete"
	Spare  = "spare"
	// RunHook is for the objects of a hook.
	RunHook = "run"
)

// Helm's marks on the objects that it manages (helm pkg/action/validate.go, pkg/kube/resource_policy.go).
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
	policyAnnotation    = "helm.sh/resource-policy"
)

// Change is what a repair does to one object. It holds no value of the object's.
type Change struct {
	Action string
	Object object.Ref
	// Fields are the paths that are changed or, for an object that is spared, that would have been.
	Fields []string
	// Why says why the object or some of its fields are spared, or which hook is run.
	Why string
}

// candidate is an object that the good revision or an undone one lists.
type candidate struct {
	address
	shown object.Ref
	// target is the good revision's manifest of it, or nil.
	target *unstructured.Unstructured
	// undone has the oldest first.
	undone []applied
	// uninstalled is set if a user has asked Helm to delete it.
	uninstalled bool
	live        *unstructured.Unstructured
	risk        risk
	// planned is the action that was decided on before the first write.
	planned string
}

// applied is an undone revision's manifest of an object.
type applied struct {
	manifest *unstructured.Unstructured
	// recorded is when the revision began, on the server's clock.
	recorded time.Time
	latest   bool
}

// scope is what every decision of one repair rests on.
type scope struct {
	// name and namespace are the release's, as its marks give them.
	name, namespace string
	// target is the good revision, or 0 for an uninstall.
	target int
	// serverSide is set for a revision that Helm 4 applied on the server.
	serverSide bool
	// uncertain is set if objects may differ from the good revision in ways that no undone manifest shows.
	uncertain bool
}

// decision is a change, and the merge patch that makes it.
type decision struct {
	Change
	patch []byte
}

// marked returns a manifest's object as Helm sends it.
func (s scope) marked(o *unstructured.Unstructured) *unstructured.Unstructured {
	o = &unstructured.Unstructured{Object: normalised(o)}
	for path, marks := range map[string]map[string]any{
		"labels":      {managedByLabel: "Helm"},
		"annotations": {nameAnnotation: s.name, namespaceAnnotation: s.namespace},
	} {
		own, _, _ := unstructured.NestedMap(o.Object, "metadata", path)
		merged := map[string]any{}
		maps.Copy(merged, own)
		maps.Copy(merged, marks)
		_ = unstructured.SetNestedField(o.Object, merged, "metadata", path) // it has a name, so metadata is a map
	}
	return o
}

// otherOwner says whose the object is, if another release has marked it.
func (s scope) otherOwner(live *unstructured.Unstructured) string {
	name, namespace := live.GetAnnotations()[nameAnnotation], live.GetAnnotations()[namespaceAnnotation]
	if name == "" || (name == s.name && namespace == s.namespace) {
		return ""
	}
	return fmt.Sprintf("it belongs to the release %s in %s", name, namespace)
}

// foreign says why the live object is not the release's, or returns "".
func (s scope) foreign(live *unstructured.Unstructured) string {
	if owner := s.otherOwner(live); owner != "" {
		return owner
	}
	if live.GetAnnotations()[nameAnnotation] == "" || live.GetLabels()[managedByLabel] != "Helm" {
		return "it lacks Helm's ownership marks"
	}
	return ""
}

// decide says what to do about an object. Without an action, there is nothing to do or to say.
func (s scope) decide(c *candidate) (decision, error) {
	do := func(action, why string) (decision, error) {
		return decision{Change: Change{Action: action, Object: c.shown, Why: why}}, nil
	}
	switch {
	case c.name == "":
		return do(Spare, "it has only a generateName, so it cannot be told from others")
	case c.live == nil && c.target == nil:
		return do("", "")
	case c.live == nil && c.risk.autoscales != "":
		return do(Spare, "it is not created: "+c.risk.autoscales)
	case c.live == nil:
		return do(Create, "")
	case s.foreign(c.live) != "":
		return do(Spare, s.foreign(c.live))
	case c.target == nil && s.reasonToKeep(c) != "":
		return do(Spare, s.reasonToKeep(c))
	case c.target == nil:
		return do(Delete, "")
	case c.live.GetDeletionTimestamp() != nil:
		return do(Spare, "it is being deleted, which cannot be undone")
	}
	return s.restore(c)
}

// reasonToKeep is for an object of the release that the good revision lacks.
func (s scope) reasonToKeep(c *candidate) string {
	listed := c.undone[len(c.undone)-1].manifest
	policy := c.live.GetAnnotations()[policyAnnotation] + listed.GetAnnotations()[policyAnnotation]
	switch {
	case c.live.GetDeletionTimestamp() != nil:
		return ""
	case policy != "":
		return "its " + policyAnnotation + " keeps it"
	case holdsData(c.address, c.live) != "":
		return holdsData(c.address, c.live)
	case !c.uninstalled && c.live.GetCreationTimestamp().Time.Before(c.undone[0].recorded):
		return "it is older than the revisions that are undone"
	}
	return cmp.Or(c.risk.loss, c.risk.doubt)
}

// restore decides on an object of the release that the good revision has too.
func (s scope) restore(c *candidate) (decision, error) {
	undone := c.undone
	if s.uncertain {
		// An empty manifest differs in every field.
		undone = append(slices.Clone(undone), applied{manifest: &unstructured.Unstructured{Object: map[string]any{}}})
	}
	after, kept := revert(c, undone)
	kept[keptForStorage] = keepStorage(c, after)
	patch, changed, err := mergePatch(c.live, after)
	if err != nil {
		return decision{}, fmt.Errorf("cannot work out the change to %s: %w", c.shown, err)
	}
	d := decision{Change: Change{Object: c.shown}, patch: patch}
	var reasons []string
	for _, why := range []string{keptForStorage, keptAsKey, keptForOthers} {
		if paths := kept[why]; len(paths) > 0 {
			reasons = append(reasons, fmt.Sprintf("it keeps %s: %s", why, phrase.Some(paths, maxFields)))
			d.Action, d.Fields = Spare, append(d.Fields, paths...)
		}
	}
	if patch != nil {
		d.Action, d.Fields = Modify, changed
	} else if s.serverSide && len(clientSideManagers(c.live)) > 0 {
		d.Action, d.Fields = Modify, []string{"metadata.managedFields"}
	}
	d.Why, d.Fields = strings.Join(reasons, "; "), d.Fields[:min(len(d.Fields), maxFields)]
	return d, nil
}
