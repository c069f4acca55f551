package openshift

import (
	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// The kind is Kubernetes' own, but what still uses it is OpenShift's deployer.
var replicationControllersResource = object.Namespaced("", "replicationcontrollers", "ReplicationController")

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: replicationControllersResource, ShortNames: []string{"rc"},
			Types: []runtime.Object{&corev1.ReplicationController{}, &corev1.ReplicationControllerList{}}, RunsPods: true,
		},
		Rule:      rule.For(replicationController),
		ReadyWhen: "It has exactly the desired pods, all available. One that OpenShift deploys must be `Complete` first",
		Takes:     registry.Options{Images: true},
	})
}

// A ReplicationController is ready when it has exactly the desired pods, all available.
// One that OpenShift deploys starts at zero replicas, so its phase comes first.
func replicationController(c *rule.Context, rc *corev1.ReplicationController) verdict.Verdict {
	status, selector := rc.Status, workload.SelectorFor(rc.Spec.Selector)
	replicas := verdict.Replicas{
		Desired:   workload.ReplicasOrOne(rc.Spec.Replicas),
		Updated:   status.Replicas,
		Ready:     status.ReadyReplicas,
		Available: status.AvailableReplicas,
	}
	w := workload.Status{Object: rc, Spec: &rc.Spec.Template.Spec, Replicas: replicas}
	w = workload.Plain(c, w, status.ObservedGeneration)
	phase := rc.Annotations[openshiftv1.DeploymentStatusAnnotation]
	if phase != "" && phase != string(openshiftv1.DeploymentStatusComplete) {
		w.Pending = "is in phase " + phase
		return deploying(c, c.Base, rc, w, workload.OwnPods(c, rc, selector), openshiftv1.DeploymentStrategy{})
	}
	return workload.JudgePlain(c, c.Base, w, selector, controllerRejection(rc))
}

func controllerRejection(rc *corev1.ReplicationController) string {
	for _, c := range rc.Status.Conditions {
		failed := c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue
		if failed && c.Reason != "FailedDelete" {
			return c.Message
		}
	}
	return ""
}
