package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/target"
)

func TestOptionsThatMustMatch(t *testing.T) {
	digest := func(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }
	ready := func(kind, image string) story {
		return story{0: {workload(kind, "x", 1, image, "replicas: 1", counts(1, 1, 1, 1))}}
	}
	pinned := func(t *target.Target) { t.Revision = 1 }
	renamed := story{0: {edited(ready("Deployment", "app:2")[0][0], "name: app", "name: main")}}
	const mismatch = "waiting:VersionMismatch"
	scenarios := []scenario{
		{name: "a revision of a Job", ask: "job/x", with: pinned, story: ready("Job", "app:1"), want: "InvalidArguments"},
		{
			name: "images of a Service", ask: "svc/x", with: images("app:1"), story: thing("Service", "", ""),
			want: "InvalidArguments",
		},
		{
			name: "a revision that may not be read", ask: "sts/x", with: pinned, story: ready("StatefulSet", "app:1"),
			forbidden: []string{"ControllerRevision"}, want: "Forbidden",
		},
		{
			name: "no such container", ask: "deploy/x", with: images("app:2"), story: renamed, want: mismatch, says: "only main",
		},
		{
			name: "the digest", ask: "deploy/x", with: images(digest("a")), story: ready("Deployment", "app@"+digest("a")),
			want: "ready",
		},
		{
			name: "another digest", ask: "deploy/x", with: images(digest("a")), story: ready("Deployment", "app@"+digest("b")),
			want: mismatch,
		},
		{
			name: "a digest that only the pods can tell", ask: "deploy/x", with: images(digest("a")), forbidden: []string{"Pod"},
			story: ready("Deployment", "app:1"), want: mismatch, says: "may not be read",
		},
		{
			name: "another image in a Pod", ask: "pod/x", with: images("app:2"), want: mismatch,
			story: story{0: {pod("x", "Job/x", "", "app:1", up(0, -99))}},
		},
	}
	for _, kind := range []string{"StatefulSet", "DaemonSet", "ReplicaSet"} {
		scenarios = append(scenarios, scenario{
			name: "another image in a " + kind, ask: kind + "/x", with: images("app:2"), story: ready(kind, "app:1"),
			want: mismatch, says: "has the image app:1",
		})
	}
	run(t, scenarios)
}

func TestWhatAPodSays(t *testing.T) {
	alone := func(spec, status string) story { return thing("Pod", spec, status) }
	exited := func(policy, how string) story {
		return alone("restartPolicy: "+policy,
			"phase: Running, containerStatuses: [{name: app, state: {terminated: {"+how+"}}}]")
	}
	run(t, []scenario{
		{name: "a server that exits 0", ask: "pod/x", story: exited("Always", "exitCode: 0"), want: "waiting:CrashLoop"},
		{name: "a task that exits 0", ask: "pod/x", story: exited("OnFailure", "exitCode: 0"), want: "waiting:NotReady"},
		{
			name: "out of memory", ask: "pod/x", story: exited("Always", "exitCode: 137, reason: OOMKilled"),
			want: "waiting:CrashLoop", says: "exit 137 (OOMKilled)",
		},
		{
			name: "an unbound claim", ask: "pod/x", want: "waiting:VolumePending",
			story: alone("", condition("PodScheduled", "False", "message: pod has unbound immediate PersistentVolumeClaims")),
		},
		{
			name: "an init container", ask: "pod/x", want: "waiting:Progressing", says: "waits for an init container",
			story: alone("", "phase: Pending, initContainerStatuses: [{name: init, "+unready+"}]"),
		},
		{
			name: "a Job that is not complete", ask: "job/x", want: "waiting:Progressing",
			story: story{0: {workload("Job", "x", 1, "app:1", "", "active: 1, "+condition("Complete", "False", ""))}},
		},
		{
			name: "a Job that restarted until it failed", ask: "job/x", want: "JobFailed", says: "exit 3",
			story: story{0: {job("x", "", "Failed"), pod("x-a", "Job/x", "app: x", "app:1", crashed(6))}},
		},
	})
}

func TestDeploymentConfigsLessOftenSeen(t *testing.T) {
	done := controller(1, "app:1", "Complete", 1, 1)
	failedHook := func(strategy, policy string) story {
		hook := pod("web-1-hook-pre", "ReplicationController/web-1",
			"openshift.io/deployer-pod-for.name: web-1, openshift.io/deployer-pod.type: hook-pre", "app:1", crashed(0))
		spec := fmt.Sprintf("%s, strategy: {%s: {pre: {failurePolicy: %s}}}", onChange, strategy, policy)
		return story{0: {
			config(1, 1, 1, "app:1", spec), controller(1, "app:1", "Failed", 0, 0),
			edited(hook, "phase: Running", "phase: Failed"),
		}}
	}
	// The controller's copy of the config is from before the server filled in defaults.
	defaulted := func(field string) story {
		const copied = `{"spec": {"template": {"metadata": {"labels": {"app": "web"}},
  "spec": {"containers": [{"name": "app", "image": "unprobed"}]}}}}`
		return story{0: {
			edited(config(1, 1, 1, "unprobed", onChange), "containers:", "securityContext: {}, "+field+", containers:"),
			edited(controller(1, "unprobed", "Complete", 1, 1), "annotations: {",
				"annotations: {openshift.io/encoded-deployment-config: '"+copied+"', "),
		}}
	}
	run(t, []scenario{
		{name: "a hook that aborts", ask: "dc/web", story: failedHook("rollingParams", "Abort"), want: "HookFailed"},
		{
			name: "an ignored hook is no cause", ask: "dc/web", story: failedHook("rollingParams", "Ignore"),
			want: "DeployerFailed",
		},
		{name: "nor under Recreate", ask: "dc/web", story: failedHook("recreateParams", "Ignore"), want: "DeployerFailed"},
		{
			name: "failed, with an edit not yet seen", ask: "dc/web", want: "DeployerFailed", at: 20,
			story: story{
				0:  {config(2, 1, 1, "app:1", onChange), controller(1, "app:1", "Failed", 0, 0)},
				20: {config(2, 2, 1, "app:1", onChange)},
			},
		},
		{
			name: "paused with a change of scale", ask: "dc/web", want: "Paused", says: "3 replicas",
			story: story{0: {config(2, 2, 1, "app:1", "replicas: 3, paused: true"), done}},
		},
		{
			name: "a blank image", ask: "dc/web", want: "waiting:AwaitingTrigger", says: "blank",
			story: story{0: {config(2, 2, 1, " ", onChange), done}},
		},
		{name: "no template", ask: "dc/x", story: thing("DeploymentConfig", "", ""), want: "waiting:Progressing"},
		{
			name: "a new default is no change", ask: "dc/web", story: defaulted("schedulerName: default-scheduler"),
			want: "ready",
		},
		{name: "another scheduler is", ask: "dc/web", story: defaulted("schedulerName: other"), want: "waiting:Progressing"},
		{name: "a complete controller by itself", ask: "rc/web-1", story: story{0: {done}}, want: "ready"},
	})
}
