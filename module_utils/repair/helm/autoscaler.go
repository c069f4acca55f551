package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/model/object"
)

// autoscalerRisk says how an autoscaler that is written in the namespace could cost claims, or returns "". Its spec has
// a scaleTargetRef, as in a HorizontalPodAutoscaler or KEDA's ScaledObject. Any other object, or nil, is no risk.
func (r *Repair) autoscalerRisk(ctx context.Context, o *unstructured.Unstructured, namespace string) (string, error) {
	if o == nil {
		return "", nil
	}
	field := func(name string) string { return object.Text(o, "spec", "scaleTargetRef", name) }
	scaled := reference(cmp.Or(field("apiVersion"), "apps/v1"), field("kind"), field("name"))
	kind := scaled.GroupVersionKind()
	if scaled.GetName() == "" || (builtInGroup(kind.Group) && kind.Kind != statefulSets.Kind) {
		return "", nil
	}
	at, err := r.cluster.locate(ctx, scaled, namespace, "")
	if meta.IsNoMatchError(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	loses, err := r.scalingLosesClaims(ctx, at)
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Sprintf("it could scale down %s, and there is no right to %s", at.ref(), right{"get", at}), nil
	case loses:
		return fmt.Sprintf("it could scale down %s, whose claims may go with its pods", at.ref()), nil
	}
	return "", err
}

// scalingLosesClaims goes by the workload both as it is and as the repair will leave it.
func (r *Repair) scalingLosesClaims(ctx context.Context, at address) (bool, error) {
	if slices.ContainsFunc(r.objects, func(c *candidate) bool {
		return c.ref() == at.ref() && c.target != nil && deletesClaims(c.target.Object, "whenScaled")
	}) {
		return true, nil
	}
	live, err := r.cluster.get(ctx, at)
	if err != nil || live == nil {
		return false, err
	}
	if deletes := deletesClaims(live.Object, "whenScaled"); deletes || at.builtIn() {
		return deletes, nil
	}
	found, err := r.riskOf(ctx, at, live.GetUID())
	return found.scalesClaims, err
}
