package pods

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Diagnose says why a pod is not ready: a container's fault if there is one, and else how far it has come.
func Diagnose(pod *corev1.Pod) verdict.Finding {
	for _, c := range containersOf(pod) {
		if fault := c.diagnose(); fault.Reason != "" {
			return fault
		}
	}
	return unready(pod)
}

func about(pod *corev1.Pod, code reason.Code, stage verdict.Stage, says verdict.Words) verdict.Finding {
	return verdict.Finding{Pod: verdict.Involve("Pod", pod), Snapshot: pod, Reason: code, Stage: stage, Says: says}
}

func vague(f verdict.Finding) verdict.Finding {
	f.Certainty = verdict.Vague
	return f
}

// unready describes a pod that is not ready although none of its containers has a fault.
func unready(pod *corev1.Pod) verdict.Finding {
	all := containersOf(pod)
	switch {
	case Condition(pod, corev1.PodScheduled).Status == corev1.ConditionFalse:
		return unschedulable(pod)
	case len(all) == 0 && pod.Spec.NodeName == "" && pod.Status.Phase != corev1.PodRunning:
		return unscheduled(pod)
	case len(all) == 0 && pod.Status.Phase != corev1.PodRunning:
		says := verdict.Say("is bound to node %s, whose kubelet has not reported on it", pod.Spec.NodeName)
		return vague(about(pod, reason.Progressing, verdict.Bound, says))
	}
	if f, found := outlived(all); found {
		return f
	}
	for _, c := range all {
		if c.State.Running != nil && !c.Ready {
			return c.runsUnready()
		}
	}
	code := reason.Progressing
	if pod.Status.Phase == corev1.PodRunning {
		code = reason.NotReady
	}
	for _, c := range all {
		if c.State.Waiting != nil {
			return c.beingCreated(code)
		}
	}
	if code == reason.Progressing {
		return vague(about(pod, code, verdict.Creating, verdict.Say("is being created")))
	}
	return heldUnready(pod)
}

func (c container) beingCreated(code reason.Code) verdict.Finding {
	switch waiting := c.State.Waiting; waiting.Reason {
	case "", "ContainerCreating", "PodInitializing":
		// The kubelet says why here when it has lost the container, as after a restart of the node.
		return vague(about(c.pod, code, verdict.Creating, verdict.Say("is being created").Because(waiting.Message)))
	default:
		f := c.finding(code, verdict.Creating, verdict.Quote(waiting.Reason).Because(Gist(waiting.Message)))
		f.Effect = "cannot start its container"
		return f
	}
}

func (c container) runsUnready() verdict.Finding {
	f := vague(c.finding(reason.NotReady, verdict.Running, verdict.Say("runs, but is not ready")))
	f.Run = verdict.LatestRun
	name, probe := "readiness", c.spec.ReadinessProbe
	if c.spec.StartupProbe != nil && !c.started() {
		name, probe = "startup", c.spec.StartupProbe
		f.Says = verdict.Say("runs, but has not passed its startup probe")
	}
	if probe != nil && probe.InitialDelaySeconds > 0 {
		f.Says.Add("; its %s probe has an initialDelaySeconds of %d", name, probe.InitialDelaySeconds)
	}
	if c.pod.Status.Phase == corev1.PodPending {
		f.Reason = reason.Progressing
	}
	if c.init && !c.sidecar {
		f.Says, f.Effect = verdict.Say("is an init container that has not finished"), "waits for an init container"
		f.Certainty = verdict.Hint
	}
	if c.lastExit() != nil {
		f.Says.Add(" (its last run: %s)", c.exit(f.Reason).Says)
	}
	return f
}

// heldUnready describes a pod whose containers are all ready. A gate holds it, or the node controller has
// marked it, as it does all pods of a node that has gone silent.
func heldUnready(pod *corev1.Pod) verdict.Finding {
	for _, gate := range pod.Spec.ReadinessGates {
		if condition := Condition(pod, gate.ConditionType); condition.Status != corev1.ConditionTrue {
			why := cmp.Or(condition.Message, condition.Reason)
			if condition.Status == "" {
				why = "no controller has set it"
			}
			return about(pod, reason.NotReady, verdict.Running,
				verdict.Say("waits for its readiness gate %s", gate.ConditionType).Because(why))
		}
	}
	says := verdict.Quote(cmp.Or(Condition(pod, corev1.PodReady).Message, "runs, but is not ready"))
	return vague(about(pod, reason.NotReady, verdict.Bound, says))
}

// outlived finds a container that has ended for good beside one that runs on. The pod ends only once all have.
func outlived(all []container) (verdict.Finding, bool) {
	runs := slices.IndexFunc(all, container.works)
	ended := slices.DeleteFunc(slices.Clone(all), func(c container) bool { return c.init || c.State.Terminated == nil })
	if runs < 0 || len(ended) == 0 {
		return verdict.Finding{}, false
	}
	c := ended[max(0, slices.IndexFunc(ended, container.failed))]
	f := c.exit(reason.NotReady)
	f.Says.Add(", but container %s still runs, so the pod does not end", all[runs].Name)
	f.Stage, f.Effect = verdict.Explained, "waits for a container that outlives the others"
	if c.failed() {
		f.Effect = "has a container that has failed"
	}
	return f, true
}

// AtWork describes a pod that runs, and that is waited for until it ends.
func AtWork(pod *corev1.Pod) verdict.Finding {
	all := containersOf(pod)
	f, isOutlived := outlived(all)
	switch runs := slices.IndexFunc(all, container.works); {
	case isOutlived:
	case runs >= 0:
		f = vague(all[runs].finding(reason.Progressing, verdict.Running, verdict.Say("is still running")))
		f.Run = verdict.LatestRun
	default:
		f = unready(pod)
	}
	f.Reason = reason.Progressing
	return f
}
