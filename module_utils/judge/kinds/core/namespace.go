package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
)

func init() {
	registry.Add(registry.Kind{
		API:  apis.API{Resource: object.ClusterWide("", "namespaces", "Namespace"), ShortNames: []string{"ns"}, Inert: true},
		Rule: namespace, ReadyWhen: "It is not `Terminating`", Lifecycle: registry.Lifecycle{Deleting: leftInNamespace},
	})
}

func namespace(c *rule.Context, o object.Object) verdict.Verdict {
	if object.Text(o, "status", "phase") == string(corev1.NamespaceTerminating) {
		return c.Base.Wait(reason.NotFound, "is being deleted")
	}
	return c.Base.Pass("exists")
}

// The namespace controller says what is left only in words (kubernetes pkg/controller/namespace/deletion).
var (
	remainingResource = lazy.Regexp(`([a-z0-9-]+)\.([a-z0-9.-]*) has (\d+) resource instances`)
	failedDiscovery   = lazy.Regexp(`([a-z0-9.-]+)/(v[a-z0-9]+): `)
)

func leftInNamespace(view object.View, o object.Object) (holds []string) {
	s := status.Of(o)
	// A namespace has finalizers in its spec too. That of Kubernetes itself stands for its content.
	finalizers, _, _ := unstructured.NestedStringSlice(object.Fields(o), "spec", "finalizers")
	finalizers = slices.DeleteFunc(finalizers, func(name string) bool {
		return name == string(corev1.FinalizerKubernetes)
	})
	if len(finalizers) > 0 {
		holds = append(holds, "it is held by spec.finalizers: "+strings.Join(finalizers, ", "))
	}
	if failure := s.Condition(string(corev1.NamespaceDeletionDiscoveryFailure)); failure.Is("True") {
		var services []string
		for _, match := range failedDiscovery().FindAllStringSubmatch(failure.Message, -1) {
			services = append(services, "apiservice/"+match[2]+"."+match[1])
		}
		broken := cmp.Or(phrase.Some(services, 3), "an APIService")
		holds = append(holds, fmt.Sprintf("it cannot be emptied while %s does not answer: %s", broken, failure.Message))
	}
	if remaining := s.Condition(string(corev1.NamespaceContentRemaining)); remaining.Is("True") {
		holds = append(holds, "it still has "+cmp.Or(namesLeft(view, o, remaining.Message), remaining.Message))
	}
	for _, name := range []corev1.NamespaceConditionType{
		corev1.NamespaceFinalizersRemaining, corev1.NamespaceDeletionContentFailure,
	} {
		if condition := s.Condition(string(name)); condition.Is("True") {
			holds = append(holds, condition.Message)
		}
	}
	return holds
}

// namesLeft names the objects of the first few resources, and counts those that it may not list.
func namesLeft(view object.View, o object.Object, message string) string {
	const listed = 5
	var names []string
	for i, match := range remainingResource().FindAllStringSubmatch(message, -1) {
		plural := strings.TrimSuffix(match[1]+"."+match[2], ".")
		var left object.ReadResult
		if i < listed {
			if resource, seen := view.Resolve(object.Kind{Name: plural}); seen.State == object.Loaded {
				left = view.Members(object.Query{
					Resource: resource, Namespace: o.GetName(), Detail: object.Metadata, Quiet: true, Optional: true,
				})
			}
		}
		if len(left.Items) == 0 {
			names = append(names, match[3]+" "+plural)
		}
		for _, each := range left.Items {
			names = append(names, plural+"/"+each.GetName())
		}
	}
	return phrase.Some(names, 8)
}
