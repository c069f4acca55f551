// Package core has the rules for Kubernetes' own kinds, but for those of the groups apps and batch.
package core

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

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
			RunsPods: true, Outline: outline, Intern: apis.Interning(intern.Pod),
			Ended: func(o object.Object) bool { return pods.Ended(asPod(o)) },
		},
		Rule: rule.For(workload.Pod), ReadyWhen: "It is `Ready` and not being resized, or has succeeded",
		Takes: registry.Options{Images: true}, Workload: registry.Workload{WhenOwned: registry.ExplainsOwner},
		Lifecycle: registry.Lifecycle{Replacement: replacement, Stopping: stopping},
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

// replacement is for a pod that has ended, and that stays until it is collected. A workload's pod ends only
// by eviction or with its node, and always gets a successor. A pod that runs to completion may be its owner's last.
func replacement(view object.View, o object.Object, matching []object.Object) registry.Replacement {
	ended, owner := asPod(o), metav1.GetControllerOfNoCopy(o)
	switch {
	case owner == nil:
		return registry.NotReplaced
	case pods.RunsForever(ended):
		return registry.Replaced
	}
	disrupted := ended.Status.Reason != "" || pods.Condition(ended, corev1.DisruptionTarget).Status == corev1.ConditionTrue
	failedTry := owner.Kind == object.Jobs.Kind && ended.Status.Phase == corev1.PodFailed
	if !disrupted && !failedTry {
		return registry.NotReplaced
	}
	later := laterSiblings(ended, owner.UID, matching)
	if failedTry {
		seen := view.Read(object.Query{Resource: object.Jobs, Namespace: o.GetNamespace(), Name: owner.Name, Quiet: true})
		if seen.State == object.Loading {
			return registry.ToBeReplaced
		}
		if job, found := seen.One().(*batchv1.Job); found && job.UID == owner.UID {
			return nextTry(job, later)
		}
	}
	if len(later) > 0 {
		return registry.Replaced
	}
	return registry.NotReplaced
}

// nextTry is for a failed pod of a Job, which makes the next one only after a back-off.
func nextTry(job *batchv1.Job, later []*corev1.Pod) registry.Replacement {
	switch {
	case workload.JobCondition(job, batchv1.JobFailed, batchv1.JobFailureTarget) != nil:
		return registry.NotReplaced
	case workload.JobEnded(job) || slices.ContainsFunc(later, pods.Alive):
		return registry.Replaced
	}
	return registry.ToBeReplaced
}

func laterSiblings(pod *corev1.Pod, owner types.UID, matching []object.Object) (later []*corev1.Pod) {
	for _, other := range matching {
		controller := metav1.GetControllerOfNoCopy(other)
		if controller != nil && controller.UID == owner && other.GetCreationTimestamp().After(pod.CreationTimestamp.Time) {
			later = append(later, asPod(other))
		}
	}
	return later
}

func outline(o object.Object) object.Object {
	pod := asPod(o)
	pod.ManagedFields, pod.Annotations = nil, nil
	pod.Status.HostIPs, pod.Status.PodIPs = nil, nil
	spec := pod.Spec
	pod.Spec = corev1.PodSpec{
		Containers: spec.Containers, InitContainers: spec.InitContainers, RestartPolicy: spec.RestartPolicy,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, SchedulerName: spec.SchedulerName,
		SchedulingGates: spec.SchedulingGates, ReadinessGates: spec.ReadinessGates, Resources: spec.Resources,
		EphemeralContainers: spec.EphemeralContainers, TerminationGracePeriodSeconds: spec.TerminationGracePeriodSeconds,
	}
	if spec.NodeName == "" {
		pod.Spec.Affinity, pod.Spec.ResourceClaims = spec.Affinity, spec.ResourceClaims
	}
	for _, volume := range spec.Volumes {
		holdsConfig := pods.HoldsConfig(volume) || len(pods.VolumeSecrets(volume)) > 0
		if volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil || volume.Image != nil || holdsConfig {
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
			each := &statuses[i]
			each.VolumeMounts, each.Resources, each.AllocatedResources, each.User, each.ContainerID = nil, nil, nil, nil, ""
		}
	}
	return o
}
