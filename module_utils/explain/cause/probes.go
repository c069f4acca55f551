package cause

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// A container that has run for this long since it was killed has another trouble now.
const killMatters = 5 * time.Minute

// probeFailure returns the newest failure of one of the probes, which are named as the kubelet does: "Liveness".
func probeFailure(events []*corev1.Event, probes ...string) *corev1.Event {
	return newest(events, func(event *corev1.Event) bool {
		if event.Reason != "Unhealthy" {
			return false
		}
		probe, _, _ := strings.Cut(words(event), " probe ")
		return slices.Contains(probes, probe)
	})
}

// probeWords rewords the failure of a probe that could not be tried. The kubelet reads a port's name that the
// container lacks as a number.
func probeWords(failure *corev1.Event) string {
	probe, rest, errored := strings.Cut(words(failure), " probe errored")
	if !errored {
		return strings.TrimSuffix(words(failure), ":") // a probe may have no output
	}
	_, why, _ := strings.Cut(rest, ": ")
	if port, isName := strings.CutPrefix(strings.TrimSuffix(why, ": invalid syntax"), "strconv.Atoi: parsing "); isName {
		why = "the container declares no port " + port
	}
	return probe + " probe cannot run: " + why
}

// running explains a pod whose containers run, and are not all ready. A probe that has just killed one says most.
func (f *Finder) running(finding verdict.Finding) verdict.Finding {
	if finding.Container == "" {
		return finding
	}
	all := f.podEvents(finding)
	for _, name := range pods.Unready(finding.Snapshot) {
		each, events := finding, ofContainer(all, name)
		each.Container = name
		exit := pods.LastExit(finding.Snapshot, name)
		if killer := killerOf(each, events); killer.Own != "" && f.view.ServerTime().Sub(exit.FinishedAt.Time) < killMatters {
			return named(each, "is being restarted", verdict.Say("was %s", killer))
		}
		// Of the pods that are merely progressing, only one with a sidecar waits for a probe. A Job's does not.
		sidecar := pods.Spec(finding.Snapshot, name).RestartPolicy != nil
		failure := probeFailure(events, "Readiness", "Startup")
		if pods.Started(finding.Snapshot, name) {
			failure = probeFailure(events, "Readiness")
		}
		if failure != nil && (each.Reason != reason.Progressing || sidecar) {
			return named(each, "is not ready", verdict.Quote(probeWords(failure)))
		}
	}
	return finding
}

// crashed says whether it was the kubelet that ended the container, or that cannot start it again.
func (f *Finder) crashed(finding verdict.Finding) verdict.Finding {
	if obstacle := f.obstacleToRestart(finding); obstacle != nil {
		return named(finding, "cannot start its pods again", onNode(finding, quote(obstacle)))
	}
	spec, exit := pods.Spec(finding.Snapshot, finding.Container), pods.LastExit(finding.Snapshot, finding.Container)
	var events []*corev1.Event
	if spec.LivenessProbe != nil || spec.StartupProbe != nil || spec.Lifecycle != nil {
		events = ofContainer(f.podEvents(finding), finding.Container)
	}
	unseen := f.refused(object.Events, finding.Pod.Namespace) && stoppedBySignal(exit)
	switch killer := killerOf(finding, events); {
	case killer.Own != "":
		finding.Says = verdict.Say("%s; %s", killer, finding.Says)
	case finding.ExitCode == nil || finding.Reason != reason.CrashLoop:
	case spec.LivenessProbe != nil && stoppedBySignal(exit):
		finding.Says.Add("; its liveness probe may have stopped it")
		if failure := probeFailure(events, "Liveness"); failure != nil {
			finding.Says.Add(". %s", verdict.Quote(words(failure)))
		}
	case unseen && spec.StartupProbe != nil:
		finding.Says.Add("; its startup probe may have stopped it")
	case unseen && spec.Lifecycle != nil && spec.Lifecycle.PostStart != nil:
		finding.Says.Add("; a failure of its postStart hook may have stopped it")
	case *finding.ExitCode == 0:
		finding.Says.Add("; its command has ended, but must keep running")
	}
	return finding
}

// obstacleToRestart returns the warning, if any, that has kept a container down since it was lost with its sandbox,
// as in a restart of its node.
func (f *Finder) obstacleToRestart(finding verdict.Finding) *corev1.Event {
	exit := pods.LastExit(finding.Snapshot, finding.Container)
	if exit == nil || finding.Gone || !pods.Alive(finding.Snapshot) || pods.IsUp(finding.Snapshot, finding.Container) ||
		(!stoppedBySignal(exit) && exit.Reason != "Unknown") {
		return nil
	}
	event := unresolved(f.events(finding.Pod, false))
	if event == nil || !withReason("FailedCreatePodSandBox", "NetworkNotReady", "FailedMount")(event) ||
		!verdict.LastSeen(event).After(exit.FinishedAt.Time) {
		return nil
	}
	return event
}

// stoppedBySignal reports whether an exit is what SIGTERM or SIGKILL from the kubelet commonly gives.
func stoppedBySignal(exit *corev1.ContainerStateTerminated) bool {
	return exit != nil && exit.Reason != "OOMKilled" && slices.Contains([]int32{0, 137, 143}, exit.ExitCode)
}

// killerOf says which probe or hook ended the container's last run, or nothing. After 25 normal events of a pod
// the kubelet sends one in five minutes, so an older one counts too if the exit agrees with it.
func killerOf(finding verdict.Finding, events []*corev1.Event) (killer verdict.Words) {
	exit := pods.LastExit(finding.Snapshot, finding.Container)
	if exit == nil || exit.Reason == "OOMKilled" {
		return killer
	}
	explains := func(event *corev1.Event) bool {
		before := exit.StartedAt.Sub(verdict.LastSeen(event))
		return before <= 0 || (stoppedBySignal(exit) && before < warningLasts)
	}
	if hook := newest(events, withReason("FailedPostStartHook")); hook != nil && explains(hook) {
		return verdict.Say("killed because its postStart hook failed")
	}
	killing := newest(events, func(event *corev1.Event) bool {
		return event.Reason == "Killing" && strings.Contains(event.Message, " probe")
	})
	if killing == nil || !explains(killing) {
		return killer
	}
	probe := "Liveness"
	if strings.Contains(killing.Message, "startup probe") {
		probe = "Startup"
	}
	var output string
	if failure := probeFailure(events, probe); failure != nil {
		_, output, _ = strings.Cut(words(failure), ": ")
	}
	return verdict.Say("killed because its %s probe failed", strings.ToLower(probe)).Because(strings.TrimSpace(output))
}
