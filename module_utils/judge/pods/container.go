package pods

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// container is a container's spec and status together.
type container struct {
	corev1.ContainerStatus
	spec *corev1.Container
	pod  *corev1.Pod
	// init is set for an init container, and sidecar for one of those that runs beside the others.
	init, sidecar bool
	// lasting containers are meant to keep running, so that any exit is a crash.
	lasting, probed bool
}

func containersOf(pod *corev1.Pod) []container {
	var all []container
	add := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) {
		for _, status := range statuses {
			c := container{ContainerStatus: status, pod: pod, init: init}
			if i := slices.IndexFunc(specs, func(spec corev1.Container) bool { return spec.Name == status.Name }); i >= 0 {
				c.spec, c.Image = &specs[i], specs[i].Image
			} else {
				c.spec = &corev1.Container{}
			}
			c.sidecar = init && isSidecar(c.spec)
			c.lasting = (c.sidecar && !workIsOver(pod)) || (!init && RunsForever(pod))
			c.probed = c.spec.ReadinessProbe != nil
			all = append(all, c)
		}
	}
	add(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, true)
	add(pod.Spec.Containers, pod.Status.ContainerStatuses, false)
	return all
}

func isSidecar(init *corev1.Container) bool {
	return init.RestartPolicy != nil && *init.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func containerNamed(pod *corev1.Pod, name string) container {
	for _, c := range containersOf(pod) {
		if c.Name == name {
			return c
		}
	}
	return container{spec: &corev1.Container{}}
}

// Spec returns the spec of one of the pod's containers, which is empty if the kubelet has not reported it.
func Spec(pod *corev1.Pod, name string) *corev1.Container { return containerNamed(pod, name).spec }

// Unready names the containers that run, and are not ready.
func Unready(pod *corev1.Pod) (names []string) {
	for _, c := range containersOf(pod) {
		if c.State.Running != nil && !c.Ready {
			names = append(names, c.Name)
		}
	}
	return names
}

// IsUp reports whether the pod's status has the container as running.
func IsUp(pod *corev1.Pod, name string) bool { return containerNamed(pod, name).State.Running != nil }

// Started reports whether the container has passed its startup probe, if it has one.
func Started(pod *corev1.Pod, name string) bool { return containerNamed(pod, name).started() }

func (c container) started() bool { return c.Started != nil && *c.Started }

// LastExit returns how the container's latest run ended, or nil.
func LastExit(pod *corev1.Pod, name string) *corev1.ContainerStateTerminated {
	return containerNamed(pod, name).lastExit()
}

// workIsOver reports whether all the main containers have ended for good, after which the kubelet stops the sidecars.
func workIsOver(pod *corev1.Pod) bool {
	goesOn := func(c corev1.ContainerStatus) bool {
		ended := c.State.Terminated
		return ended == nil || (ended.ExitCode != 0 && pod.Spec.RestartPolicy != corev1.RestartPolicyNever)
	}
	statuses := pod.Status.ContainerStatuses
	return !RunsForever(pod) && len(statuses) > 0 && !slices.ContainsFunc(statuses, goesOn)
}

func (c container) waitingFor() string {
	if c.State.Waiting == nil {
		return ""
	}
	return c.State.Waiting.Reason
}

// works reports whether it is one of the main containers, and runs.
func (c container) works() bool { return !c.init && c.State.Running != nil }

func (c container) failed() bool {
	return c.State.Terminated != nil && c.State.Terminated.ExitCode != 0
}

// down reports whether the container has crashed and is yet to be started again.
// The kubelet shows that now as terminated and now as CrashLoopBackOff.
func (c container) down() bool {
	if ended := c.State.Terminated; ended != nil {
		return c.lasting || (!c.sidecar && ended.ExitCode != 0 && c.pod.Spec.RestartPolicy != corev1.RestartPolicyNever)
	}
	return c.waitingFor() == "CrashLoopBackOff" ||
		(c.waitingFor() == "RunContainerError" && c.LastTerminationState.Terminated != nil)
}

// failures counts the runs that have ended.
func (c container) failures() int32 {
	if c.down() {
		return c.RestartCount + 1
	}
	return c.RestartCount
}

func (c container) finding(code reason.Code, stage verdict.Stage, says verdict.Words) verdict.Finding {
	f := about(c.pod, code, stage, says)
	f.Container, f.Restarts = c.Name, c.RestartCount
	return f
}

// diagnose returns what keeps the container from running. The reason is empty if nothing does.
func (c container) diagnose() verdict.Finding {
	if c.down() {
		return c.exit(reason.CrashLoop)
	}
	if c.State.Waiting == nil {
		return verdict.Finding{}
	}
	switch message := cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason); c.waitingFor() {
	case "InvalidImageName", "ErrImageNeverPull":
		says := verdict.Quote(message)
		if !strings.Contains(message, c.Image) {
			says.Add(" (image %s)", c.Image)
		}
		if c.waitingFor() == "InvalidImageName" {
			return c.finding(reason.InvalidImage, verdict.Explained, says)
		}
		return c.finding(reason.ImagePullFailed, verdict.Explained, says)
	case "ErrImagePull", "ImagePullBackOff", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		f := c.finding(reason.ImagePullFailed, verdict.Pulling, PullFailure(c.pod, c.Image, message))
		// Before 1.32, a back-off does not say what went wrong.
		if Gist(message) == "" || message == "ImagePullBackOff" {
			f.Says, f.Certainty = PullFailure(c.pod, c.Image, c.waitingFor()), verdict.Vague
		}
		return f
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return c.finding(reason.ContainerConfig, verdict.Explained, verdict.Quote(Gist(message)))
	}
	return verdict.Finding{}
}
