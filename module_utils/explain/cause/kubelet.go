package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// creating explains a pod that has a node, and whose status says no more than ContainerCreating.
func (f *Finder) creating(finding verdict.Finding) verdict.Finding {
	if finding.Certainty != verdict.Vague {
		return finding
	}
	events := withoutAttachments(f.podEvents(finding))
	events = slices.DeleteFunc(events, withReason("FailedScheduling", "Scheduled", "Unhealthy"))
	event := unresolved(events)
	switch {
	case event == nil:
		return awaitsHook(finding, events)
	case event.InvolvedObject.FieldPath != "" && withReason("Failed", "InspectFailed", "ErrImageNeverPull")(event):
		return finding // the container's status is about to say it better
	case event.Reason == "Pulling":
		finding.Effect = cmp.Or(finding.Effect, "is still pulling an image")
		finding.Says, finding.Certainty = verdict.Quote(words(event)), verdict.Hint
		return finding
	case withReason("FailedMount", "FailedAttachVolume", "FailedMapVolume")(event):
		// A volume that another node holds is reported only once. And old kubelets add a timeout for all volumes to
		// the error of the one that is at fault.
		event = cmp.Or(newest(events, withReason("FailedAttachVolume")), newest(events, func(each *corev1.Event) bool {
			return isWarning(each) && strings.Contains(each.Message, " for volume ")
		}), event)
		if finding.Reason == reason.Progressing {
			finding.Reason = reason.VolumePending
		}
		return named(finding, "cannot mount a volume", verdict.Quote(words(event)))
	}
	return named(finding, "cannot start its pods", onNode(finding, quote(event)))
}

// withoutAttachments drops the events of the volumes that have been attached. They say nothing of the other volumes.
func withoutAttachments(events []*corev1.Event) []*corev1.Event {
	volume := func(event *corev1.Event) string {
		_, rest, _ := strings.Cut(event.Message, ` volume "`)
		name, _, _ := strings.Cut(rest, `"`)
		return name
	}
	attached := map[string]bool{}
	for _, event := range events {
		if withReason("SuccessfulAttachVolume", "FailedAttachVolume")(event) {
			attached[volume(event)] = event.Type == corev1.EventTypeNormal
		}
	}
	return slices.DeleteFunc(events, func(event *corev1.Event) bool {
		return event.Reason == "SuccessfulAttachVolume" || (event.Reason == "FailedAttachVolume" && attached[volume(event)])
	})
}

func onNode(finding verdict.Finding, says verdict.Words) verdict.Words {
	if node := finding.Snapshot.Spec.NodeName; node != "" {
		says.Add(" (on node %s)", node)
	}
	return says
}

// awaitsHook finds a container that has started although its status does not say so. The kubelet reports nothing
// until the postStart hook has returned (kubernetes pkg/kubelet/kuberuntime, startContainer).
func awaitsHook(finding verdict.Finding, events []*corev1.Event) verdict.Finding {
	for _, c := range slices.Concat(finding.Snapshot.Spec.InitContainers, finding.Snapshot.Spec.Containers) {
		own := ofContainer(events, c.Name)
		if c.Lifecycle == nil || c.Lifecycle.PostStart == nil || newest(own, withReason("Started")) == nil ||
			pods.IsUp(finding.Snapshot, c.Name) {
			continue
		}
		finding.Container = c.Name
		return named(finding, "waits for a postStart hook",
			verdict.Say("has started, but its postStart hook has not returned"))
	}
	return finding
}

// pulling adds what a back-off leaves out, and a pull secret that is missing.
func (f *Finder) pulling(finding verdict.Finding) verdict.Finding {
	events := ofContainer(f.events(finding.Pod, false), finding.Container)
	failure := newest(events, saying("Failed to pull image"))
	if failure != nil && finding.Certainty == verdict.Vague {
		image := pods.Spec(finding.Snapshot, finding.Container).Image
		finding = named(finding, "", pods.PullFailure(finding.Snapshot, image, failure.Message))
	}
	if secrets := newest(events, withReason("FailedToRetrieveImagePullSecret")); secrets != nil {
		missing, _, _ := strings.Cut(secrets.Message, "; attempting")
		finding.Says.Add(". %s", verdict.Quote(missing))
	}
	return finding
}

// stopping adds why the kubelet cannot stop a pod.
func (f *Finder) stopping(finding verdict.Finding) verdict.Finding {
	events := f.events(finding.Pod, false)
	if event := newest(events, withReason("FailedKillPod", "FailedPreStopHook", "ExceededGracePeriod")); event != nil {
		finding.Says.Add(". %s", onNode(finding, quote(event)))
	}
	return finding
}
