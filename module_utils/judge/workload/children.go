package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/packed"
)

// Pods is a workload's pods by what the rollout does with them.
type Pods struct {
	// State is Loaded if the pods were read and could be told apart.
	State object.ReadState
	// Current pods are of the current revision, Old ones are to be replaced, and Held ones are older but meant to stay.
	Current, Old, Held []*corev1.Pod
	// StillServing names an older revision that has ready pods.
	StillServing string
}

func (p Pods) ready() int32 {
	return pods.Count(p.Current, pods.Serving) + pods.Count(p.Held, pods.Serving)
}

// leaving are the pods that still run although the spec has no place for them, after an update or a scale-down.
func (p Pods) leaving() []*corev1.Pod {
	old := pods.Where(p.Old, func(pod *corev1.Pod) bool { return !pods.Ended(pod) })
	return slices.Concat(old, pods.Where(p.Current, pods.Terminating), pods.Where(p.Held, pods.Terminating))
}

// ChildQuery asks for what a workload's selector matches.
func ChildQuery(resource object.Resource, namespace, selector string) object.Query {
	q := object.Query{Resource: resource, Namespace: namespace, Selector: selector}
	if resource == object.Pods || resource == object.ReplicaSets {
		q.Detail = object.Outline
	}
	return q
}

// Children reads what a selector matches, in the namespace of the rule's object.
func Children(c *rule.Context, resource object.Resource, selector string) object.ReadResult {
	return c.Read(ChildQuery(resource, c.Base.Subject.Namespace, selector))
}

// Selector returns a workload's selector as a query takes it.
func Selector(selector *metav1.LabelSelector) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return "" // the server accepts no such selector
	}
	return parsed.String()
}

// SelectorFor is Selector for plain labels.
func SelectorFor(set map[string]string) string { return labels.Set(set).String() }

// Owned returns the items of type T that owner controls.
func Owned[T object.Object](seen object.ReadResult, owner object.Object) []T {
	return slices.DeleteFunc(object.Items[T](seen), func(child T) bool { return !metav1.IsControlledBy(child, owner) })
}

// OwnedSets is Owned for ReplicaSets.
func OwnedSets(seen object.ReadResult, owner object.Object) []*packed.ReplicaSet {
	return slices.DeleteFunc(packed.ReplicaSets(seen), func(set *packed.ReplicaSet) bool {
		return !metav1.IsControlledBy(set, owner)
	})
}

// OwnPods reads the pods of a workload that has no revisions.
func OwnPods(c *rule.Context, owner object.Object, selector string) Pods {
	seen := Children(c, object.Pods, selector)
	return Pods{State: seen.State, Current: Owned[*corev1.Pod](seen, owner)}
}
