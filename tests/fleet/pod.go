package fleet

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/model/object"
)

// podState is that of a pod's first container. The others serve.
type podState int

const (
	serving podState = iota
	notReady
	crashing
)

const nodeName = "worker"

// Node creates the one that runs all the pods.
func Node() Change {
	node := &corev1.Node{}
	node.Name, node.Status.Conditions = nodeName, []corev1.NodeCondition{{Type: corev1.NodeReady, Status: "True"}}
	return Change{watch.Added, object.Nodes, node}
}

// pod has what admission, the scheduler and the kubelet add to a template.
func (a App) pod(revision int, state podState) *corev1.Pod {
	template, owner, suffix := a.template(revision), a.setName(revision), hash(a.Name, revision, "pod")[:5]
	pod := &corev1.Pod{ObjectMeta: a.meta("Pod", owner+"-"+suffix), Spec: template.Spec}
	pod.GenerateName, pod.OwnerReferences = owner+"-", a.ownedBy("ReplicaSet", owner)
	pod.Labels, pod.Annotations = a.hashed(template.Labels, revision), template.Annotations
	pod.Spec.NodeName = nodeName
	addToken(&pod.Spec, "kube-api-access-"+suffix)
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
			Key: taint, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: new(int64(300)),
		})
	}
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, StartTime: &pod.CreationTimestamp, QOSClass: corev1.PodQOSBurstable,
		HostIP: "10.0.0.1", HostIPs: []corev1.HostIP{{IP: "10.0.0.1"}},
		PodIP: "10.1.0.1", PodIPs: []corev1.PodIP{{IP: "10.1.0.1"}},
		InitContainerStatuses: statuses(pod, pod.Spec.InitContainers), ContainerStatuses: statuses(pod, pod.Spec.Containers),
	}
	for i := range pod.Status.InitContainerStatuses {
		pod.Status.InitContainerStatuses[i].State = ended(pod, 0, "Completed", "")
	}
	app := &pod.Status.ContainerStatuses[0]
	app.Ready = state == serving
	if state == crashing {
		app.RestartCount, app.LastTerminationState = 5, ended(pod, 1, "Error", "cannot log in with "+a.Password())
		app.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	}
	for _, kind := range []corev1.PodConditionType{
		corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled,
	} {
		condition := corev1.PodCondition{Type: kind, Status: "True", LastTransitionTime: pod.CreationTimestamp}
		if !app.Ready && (kind == corev1.PodReady || kind == corev1.ContainersReady) {
			condition.Status, condition.Reason = "False", "ContainersNotReady"
			condition.Message = "containers with unready status: [app]"
		}
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
	}
	return pod
}

func addToken(spec *corev1.PodSpec, volume string) {
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
		Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(3607))}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
				Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
				Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
			}}}},
		}},
	}})
	mount := corev1.VolumeMount{Name: volume, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = append(containers[i].VolumeMounts, mount)
		}
	}
}

func statuses(pod *corev1.Pod, containers []corev1.Container) (all []corev1.ContainerStatus) {
	for _, c := range containers {
		status := corev1.ContainerStatus{
			Name: c.Name, Image: c.Image, ImageID: c.Image + "@sha256:" + hash(c.Image), Ready: true, Started: new(true),
			ContainerID: "containerd://" + hash(pod.Name, c.Name),
			State:       corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}},
			Resources:   &c.Resources, AllocatedResources: c.Resources.Requests,
			User: &corev1.ContainerUser{Linux: &corev1.LinuxContainerUser{UID: 1000, SupplementalGroups: []int64{1000}}},
		}
		for _, mount := range c.VolumeMounts {
			status.VolumeMounts = append(status.VolumeMounts, corev1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath})
		}
		all = append(all, status)
	}
	return all
}

func ended(pod *corev1.Pod, code int32, reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, Message: message, StartedAt: pod.CreationTimestamp, FinishedAt: pod.CreationTimestamp,
	}}
}
