package kube

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/object"
)

// trim drops what no rule reads, so that memory holds thousands of objects with ease.
// Of managedFields only the times stay: they tell when an object last moved.
func trim(item runtime.Object, q object.Query) runtime.Object {
	o, ok := item.(object.Object)
	if !ok {
		return item
	}
	writes := o.GetManagedFields()
	for i, write := range writes {
		writes[i] = metav1.ManagedFieldsEntry{Time: write.Time, Subresource: write.Subresource}
	}
	o.SetManagedFields(writes)
	if annotations := o.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		o.SetAnnotations(annotations)
	}
	if pod, ok := o.(*corev1.Pod); ok && q.Detail == object.Outline {
		outline(pod)
	}
	return o
}

func outline(pod *corev1.Pod) {
	pod.ManagedFields, pod.Annotations = nil, nil
	pod.Spec = corev1.PodSpec{Containers: pod.Spec.Containers, InitContainers: pod.Spec.InitContainers, RestartPolicy: pod.Spec.RestartPolicy}
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i, c := range containers {
			containers[i] = corev1.Container{Name: c.Name, Image: c.Image, ReadinessProbe: c.ReadinessProbe, RestartPolicy: c.RestartPolicy}
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			statuses[i].VolumeMounts, statuses[i].Resources, statuses[i].User = nil, nil, nil
		}
	}
}
