package stale

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
)

// workload is a pod, or an object that keeps pods running.
type workload struct {
	*outcome.Result
	object.Object
	spec     corev1.PodSpec
	selector string
	// byDeletion is set if a new template would not replace all of its pods.
	byDeletion bool
}

// workloadOf reads any kind that has a selector and a template. A Job's pods are not there to be restarted.
func workloadOf(r *outcome.Result) (workload, bool) {
	w := workload{Result: r, Object: r.Clues.Object}
	if w.Object == nil || r.Rollout.Replicas == nil || r.Rollout.Replicas.Desired == 0 || r.Subject.Kind == "Job" {
		return w, false
	}
	if pod, is := w.Object.(*corev1.Pod); is {
		w.spec, w.byDeletion = pod.Spec, true
		return w, true
	}
	var fields struct {
		Spec struct {
			Selector       metav1.LabelSelector
			Template       corev1.PodTemplateSpec
			UpdateStrategy struct {
				Type          string
				RollingUpdate struct{ Partition int }
			}
		}
	}
	if object.Decode(w.Object, &fields) != nil {
		return w, false
	}
	spec := fields.Spec
	w.spec = spec.Template.Spec
	w.byDeletion = spec.UpdateStrategy.Type == "OnDelete" || spec.UpdateStrategy.RollingUpdate.Partition > 0
	selector, err := metav1.LabelSelectorAsSelector(&spec.Selector)
	if err != nil || selector.Empty() { // a DeploymentConfig's is plain labels
		selector = labels.SelectorFromSet(spec.Template.Labels)
	}
	w.selector = selector.String()
	return w, w.selector != ""
}

// podsOf leaves out those that only share its labels. A ReplicaSet or a controller is named after its workload.
func (f *finder) podsOf(w workload) []*corev1.Pod {
	if pod, is := w.Object.(*corev1.Pod); is {
		return pods.Where([]*corev1.Pod{pod}, pods.Alive)
	}
	q := object.Query{Resource: object.Pods, Namespace: w.GetNamespace(), Selector: w.selector, Detail: object.Outline}
	return pods.Where(object.Items[*corev1.Pod](object.ReadResult{Items: f.list(q)}), func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil || !pods.Alive(pod) {
			return false
		}
		revision, named := strings.CutPrefix(owner.Name, w.GetName()+"-")
		ofRevision := named && strings.HasPrefix(owner.Kind, "Replica") && !strings.Contains(revision, "-")
		return owner.UID == w.GetUID() || ofRevision
	})
}

// startOf returns when a container last read its configuration, or zero. The node's clock may be behind the server's.
func startOf(pod *corev1.Pod, container string) (at time.Time) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch state := status.State; {
		case status.Name != container:
		case state.Running != nil:
			at = state.Running.StartedAt.Time
		case state.Terminated != nil && state.Terminated.ExitCode == 0:
			at = state.Terminated.StartedAt.Time
		}
	}
	if !at.IsZero() && at.Before(pod.CreationTimestamp.Time) {
		return pod.CreationTimestamp.Time
	}
	return at
}

func oldestStart(all []*corev1.Pod, container string) (oldest time.Time) {
	for _, pod := range all {
		if at := startOf(pod, container); !at.IsZero() && (oldest.IsZero() || at.Before(oldest)) {
			oldest = at
		}
	}
	return oldest
}
