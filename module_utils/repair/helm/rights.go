package helm

import (
	"context"
	"fmt"
	"slices"

	helmv3 "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/phrase"
)

var accessReviews = object.ClusterWide("authorization.k8s.io", "selfsubjectaccessreviews", "SelfSubjectAccessReview")

// right is the permission for one write.
type right struct {
	verb string
	address
}

func (r right) String() string {
	if r.namespace == "" {
		return fmt.Sprintf("%s %s", r.verb, r.Resource)
	}
	return fmt.Sprintf("%s %s in %s", r.verb, r.Resource, r.namespace)
}

// CheckRights asks the server whether every write would be allowed, so that none is left half done.
func (r *Repair) CheckRights(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, briefPatience) // a proxy may never pass a review on
	defer cancel()
	needed := r.rights().UnsortedList()
	denied := make([]string, len(needed))
	workqueue.ParallelizeUntil(ctx, parallelReads, len(needed), func(i int) {
		if r.cluster.denies(ctx, needed[i]) {
			denied[i] = needed[i].String()
		}
	})
	if missing := sets.List(sets.New(denied...).Delete("")); len(missing) > 0 {
		return reason.Forbidden.Errorf("no right to %s", phrase.Some(missing, 5))
	}
	return nil
}

func (r *Repair) rights() sets.Set[right] {
	needed := sets.New[right]()
	need := func(verb string, at address) {
		if verb == "create" {
			at.name = "" // RBAC does not know the name of what is created
		}
		needed.Insert(right{verb, at})
	}
	r.recordRights(func(verb string, revision int) { need(verb, address{r.Driver, r.Namespace, r.RecordName(revision)}) })
	for _, c := range r.objects {
		if c.planned == Create || c.planned == Delete {
			need(c.planned, c.address)
		}
		if c.planned == Modify || (c.planned == Create && r.scope.serverSide) {
			need("patch", c.address)
		}
	}
	for _, h := range slices.Concat(r.before, r.after) {
		for _, o := range h.objects {
			if o.kept != "" {
				continue
			}
			need("create", o.address)
			if r.scope.serverSide {
				need("patch", o.address)
			}
			if (h.DeletedOn(helmv3.HookSucceeded) && o.outlivesItsRun() == "") ||
				(o.live != nil && h.DeletedOn(helmv3.HookBeforeHookCreation)) {
				need("delete", o.address)
			}
		}
	}
	return needed
}

func (r *Repair) recordRights(need func(verb string, revision int)) {
	need("update", r.From())
	switch r.Action {
	case release.Rollback:
		need("create", r.From()+1)
		need("update", r.From()+1)
		for _, entry := range slices.Concat(r.lockedEntries(), r.deployedEntries()) {
			need("update", entry.Revision)
		}
	case release.Uninstall:
		for _, entry := range r.Entries {
			need("delete", entry.Revision)
		}
	}
}

// denies is false if the server will not say. The write itself will then tell.
func (c *cluster) denies(ctx context.Context, r right) bool {
	review := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": accessReviews.APIVersion(), "kind": accessReviews.Kind,
		"spec": map[string]any{"resourceAttributes": map[string]any{
			"verb": r.verb, "group": r.Group, "resource": r.Plural, "namespace": r.namespace, "name": r.name,
		}},
	}}
	answer, err := persist(ctx, func(bool) (*unstructured.Unstructured, error) {
		return c.resource(address{Resource: accessReviews}).Create(ctx, review, metav1.CreateOptions{})
	})
	if err != nil {
		return false
	}
	allowed, answered, _ := unstructured.NestedBool(answer.Object, "status", "allowed")
	return answered && !allowed
}
