package openshift

import (
	"cmp"
	"slices"
	"strings"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

const hookTypeLabel = "openshift.io/deployer-pod.type"

func phaseOf(rc *corev1.ReplicationController) string {
	if rc == nil {
		return ""
	}
	return cmp.Or(rc.Annotations[openshiftv1.DeploymentStatusAnnotation], string(openshiftv1.DeploymentStatusNew))
}

// deploying judges a version that OpenShift's deployer has not completed.
func deploying(
	c *rule.Context, v verdict.Verdict, rc *corev1.ReplicationController, w workload.Status, p workload.Pods,
	strategy openshiftv1.DeploymentStrategy,
) verdict.Verdict {
	seen := workload.Children(
		c, object.Pods, workload.SelectorFor(map[string]string{openshiftv1.DeployerPodForDeploymentLabel: rc.Name}),
	)
	if seen.State == object.Loading || p.State == object.Loading {
		return v.Unread(object.ReadResult{})
	}
	helpers := slices.DeleteFunc(object.Items[*corev1.Pod](seen), func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(
			pod.OwnerReferences,
			func(owner metav1.OwnerReference) bool { return owner.Name == rc.Name && owner.UID != rc.UID },
		)
	})
	workload.Tracker(c).WasUnready = true
	v = workload.Describe(v, w, p)
	sum := workload.Tracker(c).Examine(c, slices.Concat(p.Current, helpers))
	if phaseOf(rc) != string(openshiftv1.DeploymentStatusFailed) {
		// The deployer waits for readiness, and its own pod is none of the version's.
		own, deployed := sum, w
		own.Proven, deployed.Observed = sum.Proven-pods.Count(helpers, pods.Running), true
		running, runs := workload.JudgeRunning(c, v, deployed, p, own)
		if runs {
			return running
		}
		v = running
	}
	// Deployers and hooks need not be ready.
	findings := slices.DeleteFunc(sum.Findings, func(f verdict.Finding) bool {
		ofHelper := slices.ContainsFunc(helpers, func(pod *corev1.Pod) bool { return pod.UID == f.Pod.UID })
		return f.Reason == reason.NotReady && ofHelper
	})
	switch {
	case phaseOf(rc) == string(openshiftv1.DeploymentStatusFailed): // the pods that stop now are no cause
		v = pods.Blame(v.Progress("%s", w.Pending).Counted(w.Revision), c.Now, w.Revision, findings)
	case len(findings) == 0:
		v = workload.Unfinished(c, v, w, p, runningHooks(helpers))
	default:
		v = workload.Unfinished(c, v, w, p, findings)
	}
	if message := controllerRejection(rc); message != "" {
		v = workload.Rejected(c, v, w.Revision, message, p)
	} else if phaseOf(rc) == string(openshiftv1.DeploymentStatusNew) && len(helpers) == 0 && w.Observed {
		v = missingDeployer(c, v, rc, w.Revision, p)
	}
	// An edit that the controller has yet to see may start a new version.
	if phaseOf(rc) != string(openshiftv1.DeploymentStatusFailed) || !w.Observed {
		return v
	}
	return deployerFailed(c, v, rc, w.Revision, helpers, strategy)
}

// missingDeployer judges a version that has no deployer pod yet. A refusal of that pod shows only as an event on the
// config, and the phase stays New until timeoutSeconds is up (openshift-controller-manager pkg/apps/deployer).
func missingDeployer(
	c *rule.Context, v verdict.Verdict, rc *corev1.ReplicationController, revision string, p workload.Pods,
) verdict.Verdict {
	owner := metav1.GetControllerOfNoCopy(rc)
	if owner == nil {
		return v
	}
	config := verdict.Involved{Kind: owner.Kind, Namespace: rc.Namespace, Name: owner.Name, UID: owner.UID}
	event, next := c.LatestEvent(config, c.Since("deployer/"+rc.Name), "FailedCreate")
	v = v.Recheck(next)
	if event == nil || verdict.LastSeen(event).Before(rc.CreationTimestamp.Time) {
		return v
	}
	return workload.Rejected(c, v, revision, event.Message, p)
}

func runningHooks(helpers []*corev1.Pod) (findings []verdict.Finding) {
	for _, pod := range pods.Where(helpers, pods.Running) {
		if kind, isHook := strings.CutPrefix(pod.Labels[hookTypeLabel], "hook-"); isHook {
			f := pods.AtWork(pod)
			f.Says, f.Certainty = verdict.Say("is the %s hook, and %s", kind, f.Says), verdict.Hint
			findings = append(findings, f)
		}
	}
	return findings
}

// deployerFailed finds the cause. The config's condition calls every failure ProgressDeadlineExceeded,
// and the status-reason annotation keeps saying why the rollout began.
func deployerFailed(
	c *rule.Context, v verdict.Verdict, rc *corev1.ReplicationController, revision string, helpers []*corev1.Pod,
	strategy openshiftv1.DeploymentStrategy,
) verdict.Verdict {
	note := rc.Annotations[openshiftv1.DeploymentStatusReasonAnnotation]
	if strings.HasSuffix(note, " change") {
		note = ""
	}
	if strings.EqualFold(rc.Annotations[openshiftv1.DeploymentCancelledAnnotation], "true") {
		return v.Fail(reason.Cancelled, "was cancelled").Counted(revision).Because(note)
	}
	var hooks, deployer []verdict.Finding
	for _, pod := range helpers {
		if kind, isHook := strings.CutPrefix(pod.Labels[hookTypeLabel], "hook-"); !isHook {
			deployer = append(deployer, pods.Exits(pod, reason.DeployerFailed)...)
		} else if !ignoresHook(strategy, kind) {
			hooks = append(hooks, pods.Exits(pod, reason.HookFailed)...)
		}
	}
	if len(hooks) > 0 || slices.ContainsFunc(deployer, func(f verdict.Finding) bool {
		return strings.Contains(f.TerminationMessage, " hook failed") && !strings.Contains(f.TerminationMessage, "ignoring")
	}) {
		v.Clues.Findings = slices.Concat(hooks, deployer)
		return v.Fail(reason.HookFailed, "has failed in a lifecycle hook").Counted(revision)
	}
	// The controller deletes a failed version's pods, but what they showed still explains it.
	v.Clues.Findings = slices.Concat(v.Clues.Findings, workload.Tracker(c).Departed(), deployer)
	verdict.SortFindings(v.Clues.Findings)
	return workload.GaveUp(v, revision, reason.DeployerFailed, "was given up by its deployer", note)
}

func ignoresHook(strategy openshiftv1.DeploymentStrategy, kind string) bool {
	hooks := map[string]*openshiftv1.LifecycleHook{}
	if p := strategy.RollingParams; p != nil && strategy.Type != openshiftv1.DeploymentStrategyTypeRecreate {
		hooks["pre"], hooks["post"] = p.Pre, p.Post
	} else if p := strategy.RecreateParams; p != nil {
		hooks["pre"], hooks["mid"], hooks["post"] = p.Pre, p.Mid, p.Post
	}
	return hooks[kind] != nil && hooks[kind].FailurePolicy == openshiftv1.LifecycleHookFailurePolicyIgnore
}
