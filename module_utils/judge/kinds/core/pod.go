// Package core has the rules for Kubernetes' own kinds, but for those of the groups apps and batch.
package core

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Pods, ShortNames: []string{"po"}, Types: []runtime.Object{&corev1.Pod{}, &corev1.PodList{}},
			RunsPods: true, Outline: outline, Intern: apis.Interning(func(pod *corev1.Pod) { intern.PodSpec(&pod.Spec) }),
			Ended: func(o object.Object) bool { return pods.Ended(asPod(o)) },
		},
		Rule: rule.For(workload.Pod), ReadyWhen: "It is `Ready` and not being resized, or has succeeded",
		Takes: registry.Options{Images: true}, Workload: registry.Workload{WhenOwned: registry.ExplainsOwner},
		Lifecycle: registry.Lifecycle{Replaced: replaced, Stopping: stopping},
	})
}

func asPod(o object.Object) *corev1.Pod {
	pod, _ := o.(*corev1.Pod)
	return cmp.Or(pod, &corev1.Pod{}) // it is not one if only its metadata was read
}

// stopping does not name the finalizers, which are told of any kind.
func stopping(o object.Object) verdict.Finding {
	pod := *asPod(o)
	pod.Finalizers = nil
	f := pods.Stopping(&pod)
	// The kubelet's last act is to delete the pod again, with no grace period.
	if seconds := pod.DeletionGracePeriodSeconds; seconds != nil && *seconds == 0 && len(o.GetFinalizers()) > 0 {
		f.Says, f.Stage = verdict.Say("waits only for its finalizers to be removed"), verdict.Explained
	}
	return f
}

// replaced is for a pod that has ended, and that stays until it is collected. A workload's pod ends only
// by eviction or with its node, and always gets a successor. A Job's evicted pod may be its last.
func replaced(o object.Object, matching []object.Object) bool {
	ended, owner := asPod(o), metav1.GetControllerOfNoCopy(o)
	if owner == nil || pods.RunsForever(ended) {
		return owner != nil
	}
	disrupted := ended.Status.Reason != "" || pods.Condition(ended, corev1.DisruptionTarget).Status == corev1.ConditionTrue
	return disrupted && slices.ContainsFunc(matching, func(other object.Object) bool {
		sibling := metav1.GetControllerOfNoCopy(other)
		return sibling != nil && sibling.UID == owner.UID && other.GetCreationTimestamp().After(ended.CreationTimestamp.Time)
	})
}

func outline(o object.Object) {
	pod := asPod(o)
	pod.ManagedFields, pod.Annotations = nil, nil
	spec := pod.Spec
	pod.Spec = corev1.PodSpec{
		Containers: spec.Containers, InitContainers: spec.InitContainers, RestartPolicy: spec.RestartPolicy,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, SchedulerName: spec.SchedulerName,
		SchedulingGates: spec.SchedulingGates, ReadinessGates: spec.ReadinessGates, Resources: spec.Resources,
		EphemeralContainers: spec.EphemeralContainers,
	}
	if spec.NodeName == "" {
		pod.Spec.Affinity, pod.Spec.ResourceClaims = spec.Affinity, spec.ResourceClaims
	}
	for _, volume := range spec.Volumes {
		holdsSecret := len(pods.VolumeSecrets(volume)) > 0
		if volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil || volume.Image != nil || holdsSecret {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i, c := range containers {
			containers[i] = corev1.Container{
				Name: c.Name, Image: c.Image, RestartPolicy: c.RestartPolicy, Resources: c.Resources, Lifecycle: c.Lifecycle,
				ReadinessProbe: c.ReadinessProbe, LivenessProbe: c.LivenessProbe, StartupProbe: c.StartupProbe,
				Env: pods.SecretVariables(c.Env), EnvFrom: c.EnvFrom,
			}
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			statuses[i].VolumeMounts, statuses[i].Resources, statuses[i].User = nil, nil, nil
		}
	}
}
