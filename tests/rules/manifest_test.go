package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

func theManifest(documents ...string) func() []verdict.Goal {
	return func() []verdict.Goal {
		items := must(manifest.Parse([]byte(strings.Join(documents, "\n---\n"))))
		return target.Manifest{Target: named("", "shop", "")}.Goals(items)
	}
}

// seedEvent is about one run of the Job seed.
func seedEvent(run, reason string, second float64) string {
	return edited(event("Job/seed", reason, second, "as of run "+run), "name: seed,", "name: seed, uid: "+run+",")
}

func TestJobsThatTheirTTLHasRemoved(t *testing.T) {
	const seed = "{kind: Job, metadata: {name: seed}, spec: {ttlSecondsAfterFinished: 0}}"
	applied, slow := theManifest(seed), theManifest(edited(seed, ": 0", ": 600"))
	deployed := story{0: {record(1, "deployed", "", 0, map[string]any{"manifest": seed})}}
	started := story{0: {seedEvent("a", "SuccessfulCreate", -30)}}
	completed := started.then(story{0: {seedEvent("a", "Completed", -20)}})
	failed := started.then(story{0: {seedEvent("a", "BackoffLimitExceeded!", -20)}})
	const missing = "waiting:NotFound"
	run(t, []scenario{
		{name: "completed", goals: applied, story: completed, want: "ready"},
		{name: "completed, in one look", goals: applied, story: completed, once: true, want: "ready"},
		{name: "failed", goals: applied, story: failed, want: "JobFailed", says: "as of run a"},
		{name: "past its deadline", goals: applied, story: story{0: {seedEvent("a", "DeadlineExceeded!", -9)}}, want: "JobFailed"},
		{name: "never created", goals: applied, want: missing, says: "no event"},
		{name: "deleted while it ran", goals: applied, story: started, want: missing},
		{name: "its event comes late", goals: applied, story: started.then(story{2: {seedEvent("a", "Completed", 2)}}), want: "ready", at: 2},
		{name: "failed, and then completed", goals: applied, story: failed.then(story{0: {seedEvent("b", "Completed", -9)}}), want: "ready"},
		{name: "completed, and then cut short", goals: applied, story: completed.then(story{0: {seedEvent("b", "SuccessfulCreate", -9)}}), want: missing},
		{name: "deleted before its TTL", goals: slow, story: completed, want: missing},
		{name: "deleted, with no TTL", goals: theManifest("{kind: Job, metadata: {name: seed}}"), story: completed, want: missing},
		{name: "events may not be read", goals: applied, story: completed, forbidden: []string{"Event"}, want: missing},
		{
			name: "deleted during the wait, after an earlier run", goals: applied, want: "Deleted", at: 9,
			story: completed.then(story{0: {job("seed", "", "Other")}, 9: {"-" + job("seed", "", "Other")}}),
		},
		{name: "a release's, completed", goals: theRelease(nil), story: deployed.then(completed), want: "ready", never: "no event"},
		{name: "a release's, failed", goals: theRelease(nil), story: deployed.then(failed), want: "JobFailed"},
		{
			name: "a release's, whose failure is told late", goals: theRelease(nil), want: "JobFailed", at: 2,
			story: deployed.then(started).then(story{2: {seedEvent("a", "BackoffLimitExceeded!", 2)}}),
		},
		{name: "a release's, whose end is never told", goals: theRelease(nil), story: deployed.then(started), want: "ready", at: 5, says: "no event"},
	})
}

func TestHooksInAManifest(t *testing.T) {
	with := func(kind, annotations string) func() []verdict.Goal {
		return theManifest("{kind: Deployment, metadata: {name: web}}", fmt.Sprintf("{kind: %s, metadata: {name: seed, annotations: {%s}}}", kind, annotations))
	}
	const always = "helm.sh/hook: 'pre-install, pre-upgrade'"
	const cleaned = always + ", helm.sh/hook-delete-policy: 'hook-succeeded,hook-failed'"
	up := story{0: {web(1, "app:1", counts(1, 1, 1, 1))}}
	const account = "{kind: ServiceAccount, metadata: {name: seed}}"
	run(t, []scenario{
		{name: "a test", goals: with("Pod", "helm.sh/hook: test"), story: up, want: "ready"},
		{name: "a test of Helm 2", goals: with("Pod", "helm.sh/hook: test-success"), story: up, want: "ready"},
		{name: "for a deletion", goals: with("Job", "helm.sh/hook: pre-delete"), story: up, want: "ready"},
		{name: "for an upgrade, after an install", goals: with("Job", "helm.sh/hook: pre-upgrade"), story: up, want: "ready"},
		{name: "deleted by its policy", goals: with("Job", cleaned), story: up, want: "ready"},
		{name: "deleted by Argo CD", goals: with("Job", "argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded"), story: up, want: "ready"},
		{
			name: "deleted during the wait", goals: with("ServiceAccount", cleaned), want: "ready", at: 9,
			story: story{0: {account, web(1, "app:1", counts(1, 1, 1, 0))}, 5: {"-" + account}, 9: up[0]},
		},
		{name: "failed", goals: with("Job", cleaned), story: up.then(story{0: {job("seed", "", "Failed")}}), want: "JobFailed"},
		{name: "failed and deleted", goals: with("Job", cleaned), story: up.then(story{0: {seedEvent("a", "BackoffLimitExceeded!", -9)}}), want: "JobFailed"},
		{name: "meant to stay, and missing", goals: with("Job", always), story: up, want: "waiting:NotFound"},
		{name: "a test by itself", goals: theManifest("{kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test}}}"), want: "waiting:NotFound"},
	})
}

func TestAManifestSavedFromACluster(t *testing.T) {
	deployment, oldSet, oldPod := web(1, "app:1", ""), set("web", 1, "app:1", 1), webPod(1, "app:1", up(0, -99))
	replaced := story{0: {web(2, "app:2", counts(2, 1, 1, 1)), set("web", 2, "app:2", 1), webPod(2, "app:2", up(0, -99))}}
	broken := story{0: {
		web(2, "app:2", counts(2, 1, 1, 0)), set("web", 1, "app:1", 0), set("web", 2, "app:2", 1), webPod(2, "app:2", waiting("InvalidImageName")),
	}}
	nightly := "{kind: CronJob, metadata: {name: nightly}}"
	run(t, []scenario{
		{name: "a pod and its ReplicaSet were replaced", goals: theManifest(oldPod, deployment, oldSet), story: replaced, want: "ready"},
		{name: "by ones that fail", goals: theManifest(oldPod, deployment, oldSet), story: broken, want: "InvalidImage"},
		{name: "without their Deployment", goals: theManifest(oldPod, oldSet), story: replaced, want: "ready"},
		{name: "only the pod", goals: theManifest(oldPod), story: replaced.then(story{0: {set("web", 1, "app:1", 0)}}), want: "ready"},
		{name: "only the pod, whose successor fails", goals: theManifest(oldPod), story: broken, want: "InvalidImage"},
		{name: "only the pod, and all is gone", goals: theManifest(oldPod), want: "waiting:NotFound"},
		{name: "a pod of nobody's", goals: theManifest(deployment, "{kind: Pod, metadata: {name: bare}}"), story: replaced, want: "waiting:NotFound"},
		{
			name: "a namesake of the owner", story: replaced, want: "waiting:NotFound",
			goals: theManifest(deployment, edited(oldSet, "name: web-1,", "name: web-1, namespace: other,")),
		},
		{
			name: "a CronJob's Job", story: story{0: {nightly}}, want: "ready",
			goals: theManifest(nightly, "{kind: Job, metadata: {name: nightly-1, "+ownedBy("CronJob/nightly")+"}}"),
		},
	})
}
