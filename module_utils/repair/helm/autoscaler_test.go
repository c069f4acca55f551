package helm

import (
	"context"
	"fmt"
	"strings"
	"testing"

	helmv3 "helm.sh/helm/v3/pkg/release"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clienttesting "k8s.io/client-go/testing"

	"settled.k8s/module_utils/model/object"
)

var (
	autoscalers = object.Namespaced("autoscaling", "horizontalpodautoscalers", "HorizontalPodAutoscaler")
	widgets     = object.Namespaced("example.test", "widgets", "Widget")
)

// withClaims serves sets and widgets, and has a claim of the owner, if that is set.
type withClaims struct {
	Server
	denied bool
	owner  *unstructured.Unstructured
}

func (withClaims) Served(context.Context, string) ([]object.Resource, []schema.GroupVersion, error) {
	return []object.Resource{statefulSets, widgets}, nil, nil
}

func (s withClaims) List(_ context.Context, q object.Query) (*metainternalversion.List, error) {
	switch {
	case q.Resource == object.PersistentVolumeClaims && s.denied:
		return nil, errDenied
	case q.Resource == object.PersistentVolumeClaims && s.owner != nil:
		claim := &unstructured.Unstructured{}
		claim.SetNamespace("shop")
		claim.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(s.owner, s.owner.GroupVersionKind())})
		return &metainternalversion.List{Items: []runtime.Object{claim}}, nil
	}
	return &metainternalversion.List{}, nil
}

func TestNoAutoscalerIsWrittenThatCouldCostClaims(t *testing.T) {
	policy := func(whenScaled string) string {
		return "spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: " + whenScaled + "}}"
	}
	scaling := func(apiVersion, kind string, most int) string {
		return fmt.Sprintf("spec: {maxReplicas: %d, scaleTargetRef: {apiVersion: %s, kind: %s, name: x}}", most, apiVersion, kind)
	}
	few, many := scaling("apps/v1", "StatefulSet", 2), scaling("apps/v1", "StatefulSet", 5)
	ofWidget := scaling("example.test/v1", "Widget", 2)
	for name, c := range map[string]struct {
		// good and live are the autoscaler's. The set's policy is now liveSet, and goodSet in the good revision.
		good, live, liveSet, goodSet string
		denied, widgetHasClaim       bool
		// action is followed by a word of its reason.
		action string
	}{
		"it is restored":               {good: few, live: many, liveSet: "Delete", action: "spare storage"},
		"over a set that retains":      {good: few, live: many, liveSet: "Retain", action: "change"},
		"it has not changed":           {good: few, live: few, liveSet: "Delete"},
		"it is created":                {good: few, liveSet: "Delete", action: "spare scale down statefulset/x"},
		"for a set that retains":       {good: few, liveSet: "Retain", action: "create"},
		"for one that will not retain": {good: few, liveSet: "Retain", goodSet: "Delete", action: "spare scale down"},
		"for one that cannot be read":  {good: few, liveSet: "Retain", denied: true, action: "spare no right to get"},
		"it is turned to the set":      {good: few, live: scaling("apps/v1", "Deployment", 2), liveSet: "Delete", action: "spare storage"},
		"it scales the set's namesake": {good: scaling("apps/v1", "Deployment", 2), liveSet: "Delete", action: "create"},
		"a resource that owns a claim": {good: ofWidget, widgetHasClaim: true, action: "spare scale down widget"},
		"a resource that owns none":    {good: ofWidget, action: "create"},
	} {
		t.Run(name, func(t *testing.T) {
			setAt := address{statefulSets, "shop", "x"}
			widget := placed(parse(t, "Widget", ""), setAt)
			widget.SetUID("widget")
			r, client := repairOn(t, placed(parse(t, "StatefulSet", policy(c.liveSet)), setAt), widget)
			r.cluster.server = withClaims{}
			if c.widgetHasClaim {
				r.cluster.server = withClaims{owner: widget}
			}
			client.PrependReactor("get", "statefulsets", func(clienttesting.Action) (bool, runtime.Object, error) {
				return c.denied, nil, errDenied
			})
			subject := &candidate{}
			if c.live != "" {
				subject = candidateOf(t, autoscalers.Kind, c.live, "", c.live)
			}
			subject.address, subject.target = address{autoscalers, "shop", "x"}, parse(t, autoscalers.Kind, c.good)
			r.objects = []*candidate{subject, {address: setAt, target: parse(t, "StatefulSet", policy(c.goodSet))}}
			if err := r.assess(t.Context(), subject); err != nil {
				t.Fatal(err)
			}
			d, err := shop.decide(subject)
			action, why, _ := strings.Cut(c.action, " ")
			if err != nil || d.Action != action || !strings.Contains(d.Why, why) || (d.patch != nil) != (action == Modify) {
				t.Errorf("got %+v, %s, %v", d.Change, d.patch, err)
			}
			if c.live == "" {
				_, err := r.inTheWay(t.Context(), &hook{}, &hookObject{address: subject.address, manifest: subject.target})
				if (err != nil) != (action == Spare) {
					t.Errorf("as a hook: %v", err)
				}
			}
		})
	}
}

func TestAHookTakesNothingWithItWhileClaimsCannotBeListed(t *testing.T) {
	const ended, running = "status: {conditions: [{type: Complete, status: 'True'}]}", "status: {active: 1}"
	deployments := object.Namespaced("apps", "deployments", "Deployment")
	for name, c := range map[string]struct {
		kind   object.Resource
		old    string
		denied bool
		// deletions has the propagation of each: of the old object, and of the new one after its run.
		deletions, says string
	}{
		"a Job that has ended":        {object.Jobs, ended, true, "[Orphan Orphan]", "no right to list"},
		"with the right":              {object.Jobs, ended, false, "[Background Background]", "<nil>"},
		"a Job whose pod may start":   {object.Jobs, running, true, "[]", "must be deleted to run again, and it may own data"},
		"the same, with the right":    {object.Jobs, running, false, "[Background Background]", "<nil>"},
		"a ConfigMap":                 {object.ConfigMaps, "", true, "[Orphan Orphan]", "no right to list"},
		"a Deployment stays as it is": {deployments, "", true, "[]", "no right to list"},
	} {
		t.Run(name, func(t *testing.T) {
			at := address{c.kind, "shop", "x"}
			with := func(status string) *unstructured.Unstructured {
				o := placed(parse(t, c.kind.Kind, status), at)
				o.SetAPIVersion(c.kind.GroupVersionResource().GroupVersion().String())
				if c.kind != object.ConfigMaps {
					o.Object["spec"] = map[string]any{"template": map[string]any{}}
				}
				return o
			}
			r, client := repairOn(t, with(c.old))
			r.cluster.server = withClaims{denied: c.denied}
			h := &hook{objects: []*hookObject{{address: at, manifest: with(ended)}}}
			h.DeletePolicies = []helmv3.HookDeletePolicy{helmv3.HookBeforeHookCreation, helmv3.HookSucceeded}
			err := r.runHooks(t.Context(), []*hook{h}, 2)
			var deletions []metav1.DeletionPropagation
			for _, action := range client.Actions() {
				if deletion, is := action.(clienttesting.DeleteAction); is {
					deletions = append(deletions, *deletion.GetDeleteOptions().PropagationPolicy)
				}
			}
			if said := fmt.Sprint(r.Changes, err); fmt.Sprint(deletions) != c.deletions || !strings.Contains(said, c.says) {
				t.Errorf("deleted with %v, and said %s", deletions, said)
			}
		})
	}
}
