package apps

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/packed"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.ReplicaSets, ShortNames: []string{"rs"},
			Types: []runtime.Object{&appsv1.ReplicaSet{}, &appsv1.ReplicaSetList{}}, FormerGroup: "extensions",
			RunsPods: true, Outline: packed.Pack,
			Intern: apis.Interning(func(set *appsv1.ReplicaSet) { intern.Workload(set.Spec.Selector, &set.Spec.Template) }),
		},
		Rule: rule.For(replicaSet), ReadyWhen: "It has exactly the desired pods, all available",
		Takes: registry.Options{Images: true}, Workload: registry.Workload{WhenOwned: registry.FailsOwner},
	})
}

// A ReplicaSet is ready when it has exactly the desired pods, all available.
func replicaSet(c *rule.Context, set *appsv1.ReplicaSet) verdict.Verdict {
	status := set.Status
	replicas := verdict.Replicas{
		Desired:   workload.ReplicasOrOne(set.Spec.Replicas),
		Updated:   status.Replicas,
		Ready:     status.ReadyReplicas,
		Available: status.AvailableReplicas,
	}
	w := workload.Status{
		Object: set, Spec: &set.Spec.Template.Spec, MinReadySeconds: set.Spec.MinReadySeconds,
		Replicas: replicas,
	}
	w = workload.Plain(c, w, status.ObservedGeneration)
	v := c.Base
	v.Rollout.Revision = revisionOf(set)
	return workload.JudgePlain(c, v, w, workload.Selector(set.Spec.Selector), workload.ReplicaSetRejection(set.Status))
}
