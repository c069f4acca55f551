package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
)

func TestCausesOutsideTheNewPods(t *testing.T) {
	old := edited(dying(webPod(1, "app:1", up(0, -900))), "spec: {", "spec: {nodeName: n1, ")
	recreating := story{0: {web(2, "app:2", counts(2, 0, 0, 0)), set("web", 1, "app:1", 0), old}}
	evicted := func(second float64) story {
		return rolling(waiting("ContainerCreating")).then(story{250: {fmt.Sprintf(
			"{kind: Pod, metadata: {name: web-2-b, creationTimestamp: '%s', labels: {app: web}, %s}, spec: {nodeName: n1}, status: {phase: Failed, reason: Evicted, message: low on memory}}",
			stamp(second), ownedBy("ReplicaSet/web-2"),
		)}})
	}
	balancer := story{0: {
		"{kind: Service, metadata: {name: x}, spec: {type: LoadBalancer}}",
		event("Service/x", "SyncLoadBalancerFailed!", 5, "no subnet found"), event("Service/x", "EnsuringLoadBalancer", 9, "Ensuring"),
	}}
	run(t, []scenario{
		{
			name: "an old pod on a dead node", ask: "deploy/web", story: recreating.then(story{0: {nodeThatIs("Unknown")}}),
			want: "waiting:Progressing", says: "Pod web-1-a: is terminating, but its node n1 is not ready",
		},
		{
			name: "that pod, to be absent", ask: "pod/web-1-a", with: func(t *target.Target) { t.State = rule.Absent },
			story: recreating.then(story{0: {nodeThatIs("Unknown")}}), want: "waiting:Terminating", says: "its node n1 is not ready",
		},
		{
			name: "an old pod that cannot be killed", ask: "deploy/web", want: "waiting:Progressing", says: "FailedKillPod: device is busy",
			story: recreating.then(story{0: {nodeThatIs("True"), event("Pod/web-1-a", "FailedKillPod!", 5, "device is busy")}}),
		},
		{
			name: "an old pod that holds nothing up", ask: "deploy/web", story: rolling(unready).then(story{0: {old}}),
			want: "waiting:NotReady", never: "web-1-a",
		},
		{name: "an eviction", ask: "deploy/web", story: evicted(240), want: "waiting:NotReady", says: "Evicted on node n1: low on memory"},
		{name: "an eviction long ago", ask: "deploy/web", story: evicted(-3000), want: "waiting:NotReady", never: "Evicted"},
		{
			name: "an eviction that is soon long ago", ask: "deploy/web", want: "waiting:NotReady", never: "Evicted",
			story: rolling(unready).then(story{0: evicted(-280)[250]}),
		},
		{name: "a load balancer", ask: "svc/x", story: balancer, want: "waiting:NotReady", says: "SyncLoadBalancerFailed: no subnet found"},
		{name: "a single look", ask: "svc/x", story: balancer, once: true, want: "waiting:NotReady", says: "no subnet found"},
		{
			name: "a warning that has passed", ask: "svc/x", want: "waiting:NotReady", never: "subnet",
			story: balancer.then(story{0: {event("Service/x", "EnsuredLoadBalancer", 20, "Ensured")}}),
		},
		{
			name: "a Job without parallelism", ask: "job/x", want: "waiting:Progressing", says: "its parallelism is 0",
			story: story{0: {workload("Job", "x", 1, "app:1", "parallelism: 0", "")}},
		},
	})
}

func TestWhatIsRefusedToADeployment(t *testing.T) {
	failing := func(status, reason, message string) story {
		condition := fmt.Sprintf(", conditions: [{type: ReplicaFailure, status: 'True', reason: %s, message: %q}]", reason, message)
		return story{0: {web(2, "app:2", status+condition), set("web", 2, "app:2", 1)}}
	}
	constraints := func(tried ...string) story {
		const untried = `provider "anyuid": Forbidden: not usable by user or serviceaccount`
		all := strings.Join(append(append([]string{untried}, tried...), untried, untried), ", ")
		return failing(counts(2, 0, 0, 0), "FailedCreate", "unable to validate against any security context constraint: ["+all+"]")
	}
	undeletable := failing(counts(2, 2, 1, 2), "FailedDelete", "a webhook denied it").
		then(story{0: {set("web", 1, "app:1", 0), webPod(1, "app:1", up(0, -900)), webPod(2, "app:2", up(0, -100))}})
	run(t, []scenario{
		{
			name: "a security context", ask: "deploy/web", story: constraints("provider restricted-v2: runAsUser: Invalid value"),
			want: "CreateRejected", at: 60, says: "constraint: [provider restricted-v2: runAsUser: Invalid value]",
		},
		{name: "every constraint", ask: "deploy/web", story: constraints(), want: "CreateRejected", at: 60, says: "none is usable"},
		{name: "a deletion", ask: "deploy/web", story: undeletable, want: "waiting:Progressing", says: "cannot be deleted: a webhook denied it"},
		{name: "for a while", ask: "deploy/web", story: undeletable.then(story{200: rolledOut}), want: "ready", at: 200},
	})
}

func TestCausesOfADeploymentConfig(t *testing.T) {
	first := func(phase string, more ...string) story {
		return story{0: append([]string{config(1, 1, 1, "app:1", onChange), controller(1, "app:1", phase, 0, 0)}, more...)}
	}
	helper := func(name, labels string) string {
		running := pod(name, "ReplicationController/web-1", "openshift.io/deployer-pod-for.name: web-1"+labels, "unprobed:1", up(0, -100))
		return edited(running, "spec: {", "spec: {restartPolicy: Never, ")
	}
	deployer := helper("web-1-deploy", "")
	hooked := first("Running", deployer, helper("web-1-hook-pre", ", openshift.io/deployer-pod.type: hook-pre"))
	evicted := story{250: {fmt.Sprintf(
		"{kind: Pod, metadata: {name: web-1-b, creationTimestamp: '%s', labels: {app: web}, %s}, status: {phase: Failed, reason: Evicted}}",
		stamp(240), ownedBy("ReplicationController/web-1"),
	)}}
	recreating := func(phase string) story {
		return story{0: {
			config(2, 2, 2, "app:2", onChange), controller(1, "app:1", "Complete", 0, 0), controller(2, "app:2", phase, 0, 0), nodeThatIs("Unknown"),
			edited(dying(pod("web-1-a", "ReplicationController/web-1", "app: web", "app:1", up(0, -900))), "spec: {", "spec: {nodeName: n1, "),
		}}
	}
	const overQuota = `Error creating deployer pod: pods "web-1-deploy" is forbidden: exceeded quota`
	refused := first("New", event("DeploymentConfig/web", "FailedCreate!", 0, overQuota))
	givenUp := refused.then(story{40: {
		controller(1, "app:1", "Failed", 0, 0), event("DeploymentConfig/web", "RolloutTimeout!", 40, "failed to create deployer pod"),
	}})
	admitted := refused.then(story{50: {controller(1, "app:1", "Running", 0, 0), deployer}})
	refusedBefore := story{0: {
		config(1, 1, 1, "app:1", onChange), event("DeploymentConfig/web", "FailedCreate!", -30, overQuota),
		edited(controller(1, "app:1", "New", 0, 0), "Controller, metadata: {", "Controller, metadata: {creationTimestamp: '"+stamp(-1)+"', "),
	}}
	const ask, waits = "dc/web", "waiting:Progressing"
	run(t, []scenario{
		{name: "a hook that hangs", ask: ask, story: hooked, want: waits, says: "is the pre hook, and is still running"},
		{name: "a deployer at work", ask: ask, story: first("Running", deployer), want: waits, never: "web-1-deploy"},
		{name: "an eviction", ask: ask, story: first("Running", deployer).then(evicted), want: waits, says: "Pod web-1-b: Evicted"},
		{name: "an old pod on a dead node", ask: ask, story: recreating("Running"), want: waits, says: "its node n1 is not ready"},
		{name: "a pod that stops after a failure", ask: ask, story: recreating("Failed"), want: "DeployerFailed", never: "terminating"},
		{name: "a deployer that is refused", ask: ask, story: refused, want: "CreateRejected", at: 62, says: `"web-1-deploy" is forbidden`},
		{name: "asked of its controller", ask: "rc/web-1", story: refused, want: "CreateRejected", at: 62, says: "exceeded quota"},
		{name: "and given up within the grace", ask: ask, story: givenUp, want: "DeployerFailed", at: 40, says: "exceeded quota"},
		{name: "and admitted within the grace", ask: ask, story: admitted, want: waits},
		{name: "a refusal from before this version", ask: ask, story: refusedBefore, want: waits},
	})
}

func TestCausesOfAJob(t *testing.T) {
	withStatus := func(status string) string { return workload("Job", "x", 1, "app:1", "backoffLimit: 12", status) }
	failed := func(reason string) string {
		return withStatus("conditions: [{type: Failed, status: 'True', reason: " + reason + "}]")
	}
	refusal := event("Job/x", "FailedCreate!", 5, "Error creating: exceeded quota")
	try := edited(pod("x-a", "Job/x", "app: x", "app:1", crashed(0)), "phase: Running", "phase: Failed", "spec: {", "spec: {restartPolicy: Never, ")
	retrying := story{0: {withStatus("failed: 1"), try, refusal}}
	run(t, []scenario{
		{
			name: "refused until its deadline", ask: "job/x", want: "JobFailed", at: 30, says: "exceeded quota",
			story: story{0: {withStatus(""), refusal}, 30: {failed("DeadlineExceeded"), event("Job/x", "DeadlineExceeded!", 30, "too long")}},
		},
		{name: "refused its next try", ask: "job/x", story: retrying, want: "waiting:Progressing", says: "exceeded quota"},
		{
			name: "refused before its last try", ask: "job/x", want: "waiting:Progressing", says: "exit 3", never: "quota",
			story: retrying.then(story{0: {event("Job/x", "SuccessfulCreate", 9, "Created pod: x-a")}}),
		},
		{
			name: "its pod was deleted for its restarts", ask: "job/x", want: "JobFailed", says: "Pod x-a, container app: kept crashing",
			story: story{0: {
				failed("BackoffLimitExceeded"), event("Job/x", "SuccessfulCreate", -20, "Created pod: x-a"),
				event("Pod/x-a/app", "BackOff!", -10, "Back-off restarting failed container app in pod x-a_shop(1)"),
				event("Pod/x-a/app", "Started", -5, "Started container app"),
			}},
		},
		{
			name: "its tenth pod was preempted", ask: "job/x", want: "JobFailed", says: "Pod x-k: is gone. Event: Preempted by y",
			story: story{0: {
				failed("BackoffLimitExceeded"), event("Job/x", "SuccessfulCreate", -20, "(combined from similar events): Created pod: x-k"),
				event("Pod/x-k", "Preempted", -10, "Preempted by y"),
			}},
		},
	})
}

func TestAnOldPodThatUsesUpMaxUnavailable(t *testing.T) {
	const status = "observedGeneration: 2, currentRevision: db-1, updateRevision: db-2, replicas: 1"
	parallel := func(state string) story {
		return story{0: {
			workload("StatefulSet", "db", 2, "app:2", "replicas: 1, podManagementPolicy: Parallel", status),
			pod("db-0", "StatefulSet/db", "app: db, controller-revision-hash: db-1", "app:1", state),
		}}
	}
	run(t, []scenario{
		{name: "one that crashes", ask: "sts/db", story: parallel(crashed(9)), want: "waiting:Progressing", says: "older pod db-0, which is crash-looping"},
		{name: "one that serves", ask: "sts/db", story: parallel(up(0, -900)), want: "waiting:Progressing", never: "db-0"},
	})
}
