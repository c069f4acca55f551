package standin

import (
	"slices"
	"strconv"
	"strings"
	"time"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/tests/cluster"
)

func (c *controllers) registerNode() error {
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("32Gi"),
		corev1.ResourcePods: resource.MustParse("1000"),
	}
	_, err := c.client.CoreV1().Nodes().Create(c.ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "node1"},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	return err
}

// runPods writes the status that a kubelet would, and runs nothing. A pod with the test image is
// ready at once, or succeeds if it is meant to end. Any other image fails to pull.
func (c *controllers) runPods() {
	all, _ := c.typed.Core().V1().Pods().Lister().List(labels.Everything())
	for _, pod := range all {
		pods := c.client.CoreV1().Pods(pod.Namespace)
		switch {
		case pod.Spec.NodeName == "":
		case pod.DeletionTimestamp != nil:
			_ = pods.Delete(
				c.ctx, pod.Name,
				metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}},
			)
		case pod.Status.Phase == corev1.PodPending || pod.Status.Phase == corev1.PodRunning:
			next := pod.DeepCopy()
			simulate(next, pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && c.workDone(pod))
			if !equality.Semantic.DeepEqual(next.Status, pod.Status) {
				_, _ = pods.UpdateStatus(c.ctx, next, metav1.UpdateOptions{})
			}
		}
	}
}

func simulate(pod *corev1.Pod, done bool) {
	phase, ready := corev1.PodRunning, corev1.ConditionTrue
	if done {
		phase, ready = corev1.PodSucceeded, corev1.ConditionFalse
	}
	pod.Status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image}
		switch tag, _ := strings.CutPrefix(container.Image, cluster.Registry+"busybox:"); {
		case !slices.Contains(cluster.Tags, tag):
			reason := []string{"ErrImagePull", "ImagePullBackOff"}[time.Now().Unix()/2%2]
			status.State.Waiting = &corev1.ContainerStateWaiting{
				Reason: reason, Message: "the simulated node has no image " + container.Image,
			}
			phase, ready = corev1.PodPending, corev1.ConditionFalse
		case done:
			status.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed"}
		default:
			status.Ready, status.State.Running = true, &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	pod.Status.Phase, pod.Status.Conditions = phase, []corev1.PodCondition{
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: pod.CreationTimestamp},
	}
}

// workDone scales a new version up for its deployer, which cannot run. The controller then scales the old ones down.
func (c *controllers) workDone(pod *corev1.Pod) bool {
	lister := c.typed.Core().V1().ReplicationControllers().Lister().ReplicationControllers(pod.Namespace)
	rc, err := lister.Get(pod.Labels[openshiftv1.DeployerPodForDeploymentLabel])
	if err != nil {
		return pod.Labels[openshiftv1.DeployerPodForDeploymentLabel] == ""
	}
	desired, _ := strconv.ParseInt(rc.Annotations[openshiftv1.DesiredReplicasAnnotation], 10, 32)
	c.editController(rc, func(rc *corev1.ReplicationController) { *rc.Spec.Replicas = int32(desired) })
	return rc.Status.AvailableReplicas == int32(desired)
}
