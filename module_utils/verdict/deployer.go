package verdict

import (
	"cmp"
	"slices"
	"strings"

	openshiftv1 "github.com/openshift/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

const hookTypeLabel = "openshift.io/deployer-pod.type"

func phaseOf(rc *corev1.ReplicationController) string {
	if rc == nil {
		return ""
	}
	return cmp.Or(rc.Annotations[openshiftv1.DeploymentStatusAnnotation], string(openshiftv1.DeploymentStatusNew))
}

// deploying judges a version that OpenShift's deployer has not completed.
func (l *look) deploying(rc *corev1.ReplicationController, w workload, pods podSet, strategy openshiftv1.DeploymentStrategy) Verdict {
	seen := l.children(object.Pods, selectorFor(map[string]string{openshiftv1.DeployerPodForDeploymentLabel: rc.Name}))
	if seen.Sight == object.Loading || pods.sight == object.Loading {
		return l.v.Unread(object.Seen{})
	}
	helpers := slices.DeleteFunc(object.Items[*corev1.Pod](seen), func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Name == rc.Name && owner.UID != rc.UID })
	})
	l.life.unready = true
	v := l.v
	v.Replicas, v.Tally = &w.replicas, tally(w, pods)
	v.Unavailable = unavailable(w, pods)
	// Deployers and hooks need not be ready.
	findings := slices.DeleteFunc(l.examine(slices.Concat(pods.current, helpers)).findings, func(f Finding) bool {
		return f.Reason == reason.NotReady && slices.ContainsFunc(helpers, func(pod *corev1.Pod) bool { return pod.UID == f.Pod.UID })
	})
	v = l.blame(v.rising("%s", v.account(w.who, w.pending)), w.who, findings)
	if message := controllerRejection(rc); message != "" {
		v = l.rejected(v, w.who, message, pods)
	}
	// An edit that the controller has yet to see may start a new version.
	if phaseOf(rc) != string(openshiftv1.DeploymentStatusFailed) || !w.observed {
		return v
	}
	return l.deployerFailed(v, rc, w.who, helpers, strategy)
}

// deployerFailed finds the cause. The config's condition calls every failure ProgressDeadlineExceeded,
// and the status-reason annotation keeps saying why the rollout began.
func (l *look) deployerFailed(v Verdict, rc *corev1.ReplicationController, who string, helpers []*corev1.Pod, strategy openshiftv1.DeploymentStrategy) Verdict {
	note := rc.Annotations[openshiftv1.DeploymentStatusReasonAnnotation]
	if note == "" || strings.HasSuffix(note, " change") {
		note = ""
	} else {
		note = ": " + note
	}
	if strings.EqualFold(rc.Annotations[openshiftv1.DeploymentCancelledAnnotation], "true") {
		return v.Fail(reason.Cancelled, "%s%s", v.account(who, "was cancelled"), note)
	}
	var hooks, deployer []Finding
	for _, pod := range helpers {
		if kind, isHook := strings.CutPrefix(pod.Labels[hookTypeLabel], "hook-"); !isHook {
			deployer = append(deployer, exits(pod, reason.DeployerFailed)...)
		} else if !ignoresHook(strategy, kind) {
			hooks = append(hooks, exits(pod, reason.HookFailed)...)
		}
	}
	if len(hooks) > 0 || slices.ContainsFunc(deployer, func(f Finding) bool {
		return strings.Contains(f.LastWords, " hook failed") && !strings.Contains(f.LastWords, "ignoring")
	}) {
		v.Findings = slices.Concat(hooks, deployer)
		return v.Fail(reason.HookFailed, "%s", v.account(who, "has failed in a lifecycle hook"))
	}
	// The controller deletes a failed version's pods, but what they showed still explains it.
	v.Findings = slices.Concat(v.Findings, l.life.pods.departed, deployer)
	sortFindings(v.Findings)
	return givenUp(v, who, reason.DeployerFailed, "was given up by its deployer"+note)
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
