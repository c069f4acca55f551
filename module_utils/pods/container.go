package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/phrase"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/verdict"
)

// container is a container's spec and status together.
type container struct {
	corev1.ContainerStatus
	pod *corev1.Pod
	// lasting containers are meant to run for ever, so that any exit is a crash.
	lasting, probed bool
}

func containersOf(pod *corev1.Pod) []container {
	var all []container
	add := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) {
		for _, status := range statuses {
			c := container{ContainerStatus: status, pod: pod}
			if i := slices.IndexFunc(specs, func(spec corev1.Container) bool { return spec.Name == status.Name }); i >= 0 {
				c.probed, c.Image = specs[i].ReadinessProbe != nil, specs[i].Image
				restart := specs[i].RestartPolicy
				c.lasting = init && restart != nil && *restart == corev1.ContainerRestartPolicyAlways
			}
			c.lasting = c.lasting || (!init && RunsForever(pod))
			all = append(all, c)
		}
	}
	add(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, true)
	add(pod.Spec.Containers, pod.Status.ContainerStatuses, false)
	return all
}

func (c container) waitingFor() string {
	if c.State.Waiting == nil {
		return ""
	}
	return c.State.Waiting.Reason
}

// down reports whether the container has crashed and is yet to be started again.
// The kubelet shows that now as terminated and now as CrashLoopBackOff.
func (c container) down() bool {
	if ended := c.State.Terminated; ended != nil {
		return c.lasting || (ended.ExitCode != 0 && c.pod.Spec.RestartPolicy != corev1.RestartPolicyNever)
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

func (c container) finding(code reason.Code, msg string) verdict.Finding {
	return verdict.Finding{
		Pod: verdict.Involve("Pod", c.pod), Container: c.Name, Reason: code, Msg: msg, Restarts: c.RestartCount,
	}
}

// exit describes the container's last exit.
func (c container) exit(code reason.Code) verdict.Finding {
	f := c.finding(code, "")
	f.Run = verdict.LatestRun
	if c.State.Running != nil {
		f.Run = verdict.PreviousRun
	}
	var parts []string
	if ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); ended != nil {
		f.ExitCode, f.LastWords = &ended.ExitCode, ended.Message
		parts = append(parts, fmt.Sprintf("exit %d", ended.ExitCode))
		if ended.Reason != "" && ended.Reason != "Error" && ended.Reason != "Completed" {
			parts[0] += " (" + ended.Reason + ")"
		}
	}
	if c.RestartCount > 0 || len(parts) == 0 {
		parts = append(parts, phrase.Count(c.RestartCount, "restart"))
	}
	f.Msg = strings.Join(parts, ", ")
	return f
}

// diagnose returns what keeps the container from running. The reason is empty if nothing does.
func (c container) diagnose() verdict.Finding {
	if c.down() {
		return c.exit(reason.CrashLoop)
	}
	var message string
	if c.State.Waiting != nil {
		message = cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason)
	}
	if !strings.Contains(message, c.Image) {
		message += fmt.Sprintf(" (image %s)", c.Image)
	}
	switch c.waitingFor() {
	case "InvalidImageName":
		return c.finding(reason.InvalidImage, message)
	case "ErrImagePull",
		"ImagePullBackOff",
		"ErrImageNeverPull",
		"ImageInspectError",
		"RegistryUnavailable",
		"SignatureValidationFailed":
		return c.finding(reason.ImagePullFailed, message)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return c.finding(reason.ContainerConfig, cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason))
	}
	return verdict.Finding{}
}
