package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/text"
)

// Finding is what is the matter with one pod or container.
type Finding struct {
	Pod       Involved
	Container string
	Reason    reason.Code
	Msg       string
	Restarts  int32
	ExitCode  *int32
	// Run says which run of the container has the log that explains the finding.
	Run Run
	// LastWords is the container's termination message, which stands in for a log that cannot be read.
	LastWords string
	// FailsAt is the earliest time at which the finding can fail the wait. It is zero if none is in sight.
	FailsAt time.Time

	due bool
}

// Run is a run of a container.
type Run int

// The runs.
const (
	NoRun Run = iota
	LatestRun
	PreviousRun
)

// symptoms has what each finding says of its pod, the most telling first.
var symptoms = []struct {
	code   reason.Code
	phrase string
}{
	{reason.InvalidImage, "has an invalid image name"},
	{reason.HookFailed, "has failed"},
	{reason.CrashLoop, "is crash-looping"},
	{reason.ImagePullFailed, "cannot pull its image"},
	{reason.ContainerConfig, "cannot set up its container"},
	{reason.BlockedByOldPod, "blocks the update"},
	{reason.JobFailed, "has failed"},
	{reason.PodFailed, "has failed"},
	{reason.DeployerFailed, "has failed"},
	{reason.Unschedulable, "cannot be scheduled"},
	{reason.VolumePending, "waits for a volume"},
	{reason.NotReady, "is not ready"},
	{reason.Progressing, "is starting"},
}

func (f Finding) rank() int {
	for i, symptom := range symptoms {
		if symptom.code == f.Reason {
			return i
		}
	}
	return len(symptoms) - 1
}

// Symptom is a phrase such as "cannot pull its image".
func (f Finding) Symptom() string { return symptoms[f.rank()].phrase }

// Like reports whether two findings say the same of different pods.
func (f Finding) Like(other Finding) bool {
	if f.Reason != other.Reason || f.Container != other.Container || (f.ExitCode == nil) != (other.ExitCode == nil) {
		return false
	}
	if f.ExitCode != nil {
		return *f.ExitCode == *other.ExitCode
	}
	return f.Reason == reason.ImagePullFailed || strings.ReplaceAll(f.Msg, f.Pod.Name, "") == strings.ReplaceAll(other.Msg, other.Pod.Name, "")
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.due != b.due {
			if a.due {
				return -1
			}
			return 1
		}
		return cmp.Compare(a.rank(), b.rank())
	})
}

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
				c.lasting = init && specs[i].RestartPolicy != nil && *specs[i].RestartPolicy == corev1.ContainerRestartPolicyAlways
			}
			c.lasting = c.lasting || (!init && cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyAlways) == corev1.RestartPolicyAlways)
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
	return c.waitingFor() == "CrashLoopBackOff" || (c.waitingFor() == "RunContainerError" && c.LastTerminationState.Terminated != nil)
}

// failures counts the runs that have ended.
func (c container) failures() int32 {
	if c.down() {
		return c.RestartCount + 1
	}
	return c.RestartCount
}

func (c container) finding(code reason.Code, msg string) Finding {
	return Finding{Pod: involve("Pod", c.pod), Container: c.Name, Reason: code, Msg: msg, Restarts: c.RestartCount}
}

// exit describes the container's last exit.
func (c container) exit(code reason.Code) Finding {
	f := c.finding(code, "")
	if f.Run = LatestRun; c.State.Running != nil {
		f.Run = PreviousRun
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
		parts = append(parts, text.Count(c.RestartCount, "restart"))
	}
	f.Msg = strings.Join(parts, ", ")
	return f
}

// diagnose returns what keeps the container from running. The reason is empty if nothing does.
func (c container) diagnose() Finding {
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
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return c.finding(reason.ImagePullFailed, message)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return c.finding(reason.ContainerConfig, cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason))
	}
	return Finding{}
}

// unstarted describes a pod that is not ready although none of its containers has a fault.
func unstarted(pod *corev1.Pod) Finding {
	f := Finding{Pod: involve("Pod", pod), Reason: reason.Progressing, Msg: "is being created"}
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		f.Reason, f.Msg = reason.Unschedulable, cmp.Or(scheduled.Message, scheduled.Reason)
		if strings.Contains(strings.ToLower(f.Msg), "persistentvolumeclaim") {
			f.Reason = reason.VolumePending
		}
		return f
	}
	for _, c := range containersOf(pod) {
		if c.State.Running != nil && !c.Ready {
			f = c.finding(reason.NotReady, "runs, but is not ready")
			f.Run = LatestRun
			if pod.Status.Phase == corev1.PodPending {
				f.Reason, f.Msg = reason.Progressing, "is still initialising the pod"
			}
			return f
		}
	}
	if pod.Status.Phase == corev1.PodRunning {
		f.Reason, f.Msg = reason.NotReady, cmp.Or(podCondition(pod, corev1.PodReady).Message, "runs, but is not ready")
	}
	return f
}

// exits describes a pod that has failed for good.
func exits(pod *corev1.Pod, code reason.Code) []Finding {
	var findings []Finding
	for _, c := range containersOf(pod) {
		if ended := c.State.Terminated; ended != nil && ended.ExitCode != 0 {
			findings = append(findings, c.exit(code))
		}
	}
	cause := strings.TrimSuffix(pod.Status.Reason+": "+pod.Status.Message, ": ")
	if pod.Status.Phase == corev1.PodFailed && (len(findings) == 0 || cause != "") {
		findings = slices.Insert(findings, 0, Finding{Pod: involve("Pod", pod), Reason: code, Msg: cmp.Or(cause, "has failed")})
	}
	return findings
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// alive is false for a pod that is terminating or has ended. What such a pod does is no fault.
func alive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func serving(pod *corev1.Pod) bool {
	return alive(pod) && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}
