package rules_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/verdict"
)

func TestStatefulSet(t *testing.T) {
	db := func(spec, status string) string {
		return workload("StatefulSet", "db", 2, "db:2", spec, status+", currentRevision: one, updateRevision: two")
	}
	member := func(ordinal int, revision, state string) string {
		return pod(fmt.Sprint("db-", ordinal), "StatefulSet/db", "app: db, controller-revision-hash: "+revision, "db:2", state)
	}
	const onDelete, partition = "replicas: 1, updateStrategy: {type: OnDelete}", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}"
	refusal := func(reason string) string {
		return "{kind: Event, metadata: {name: e}, involvedObject: {kind: StatefulSet, name: db}, reason: " + reason + ", message: exceeded quota}"
	}
	run(t, []scenario{
		{name: "OnDelete, all replaced", ask: "sts/db", story: story{0: {db(onDelete, counts(2, 1, 1, 1))}}, want: "ready"},
		{name: "OnDelete, none replaced", ask: "sts/db", story: story{0: {db(onDelete, counts(2, 1, 0, 1)), member(0, "one", up(0, -99))}}, want: "waiting:Progressing", says: "(OnDelete): db-0"},
		{name: "a partition, done", ask: "sts/db", story: story{0: {db(partition, counts(2, 3, 1, 3))}}, want: "ready"},
		{name: "a partition, not begun", ask: "sts/db", story: story{0: {db(partition, counts(2, 3, 0, 3))}}, want: "waiting:Progressing"},
		{name: "a partition, with the wrong pod updated", ask: "sts/db", story: story{0: {db(partition, counts(2, 3, 1, 3)), member(1, "two", up(0, -99)), member(2, "three", up(0, -99))}}, want: "waiting:Progressing"},
		{name: "a partition that holds all", ask: "sts/db", story: story{0: {db("replicas: 1, updateStrategy: {rollingUpdate: {partition: 1}}", counts(2, 1, 0, 1))}}, want: "ready", says: "keeps every pod"},
		{name: "ready, but not for minReadySeconds", ask: "sts/db", story: story{0: {db("replicas: 1, minReadySeconds: 30", edited(counts(2, 1, 1, 1), "availableReplicas: 1", "availableReplicas: 0"))}}, want: "waiting:Progressing"},
		{name: "scaling down", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 2, 1, 2))}}, want: "waiting:Progressing"},
		{name: "a broken old pod", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 1, 0, 0)), member(0, "one", waiting("ImagePullBackOff"))}}, want: "BlockedByOldPod", at: 60, says: "older pod db-0"},
		{name: "a slow old pod", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 1, 0, 0)), member(0, "one", unready)}, 200: {db("replicas: 1", counts(2, 1, 1, 1))}}, want: "ready", at: 200},
		{name: "a quota", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 0, 0, 0)), refusal("FailedCreate")}}, want: "CreateRejected", at: 62, says: "exceeded quota"},
		{name: "a quota that was raised", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 0, 0, 0)), refusal("FailedCreate")}, 10: {refusal("SuccessfulCreate")}}, want: "waiting:Progressing"},
	})
}

func TestDaemonSet(t *testing.T) {
	agent := func(spec string, desired, updated, available int) string {
		status := fmt.Sprintf("observedGeneration: 2, desiredNumberScheduled: %d, currentNumberScheduled: %[1]d, updatedNumberScheduled: %d, numberReady: %d, numberAvailable: %[3]d", desired, updated, available)
		return workload("DaemonSet", "agent", 2, "app:2", spec, status)
	}
	revision := "{kind: ControllerRevision, metadata: {name: two, labels: {app: agent, controller-revision-hash: two}, " + ownedBy("DaemonSet/agent") + "}, revision: 2, data: {spec: {" + template("agent", "app:2") + "}}}"
	member := func(name, hash, state string) string {
		return pod(name, "DaemonSet/agent", "app: agent, controller-revision-hash: "+hash, "app:2", state)
	}
	deadNode := story{0: {agent("", 2, 1, 1), revision, member("a", "two", up(0, -99)), dying(member("b", "one", unready))}}
	tolerant := func(t *verdict.Target) { t.MaxUnavailable = intstr.FromInt32(1) }
	run(t, []scenario{
		{name: "no eligible node", ask: "ds/agent", story: story{0: {agent("", 0, 0, 0)}}, want: "ready", says: "no node is eligible"},
		{name: "a surge whose old pod stands", ask: "ds/agent", story: story{0: {agent("", 1, 0, 1), revision, member("a", "one", up(0, -99)), member("b", "two", up(0, -9))}}, want: "waiting:Progressing"},
		{name: "a surge with a bad image", ask: "ds/agent", story: story{0: {agent("", 1, 0, 1), revision, member("a", "one", up(0, -99)), member("b", "two", waiting("InvalidImageName"))}}, want: "InvalidImage"},
		{name: "an old pod with a bad image", ask: "ds/agent", story: story{0: {agent("", 1, 0, 0), revision, member("a", "one", waiting("InvalidImageName"))}, 9: {agent("", 1, 1, 1)}}, want: "ready", at: 9},
		{name: "OnDelete", ask: "ds/agent", story: story{0: {agent("updateStrategy: {type: OnDelete}", 1, 0, 1), revision, member("a", "one", up(0, -99))}}, want: "waiting:Progressing", says: "(OnDelete): a"},
		{name: "a dead node", ask: "ds/agent", story: deadNode, want: "waiting:Progressing"},
		{name: "a dead node that is tolerated", ask: "ds/agent", with: tolerant, story: deadNode, want: "ready"},
		{name: "a live old pod is not tolerated", ask: "ds/agent", with: tolerant, story: deadNode.then(story{0: {member("b", "one", up(0, -99))}}), want: "waiting:Progressing"},
	})
}

func job(name, spec, condition string) string {
	return workload("Job", name, 1, "app:1", spec, "active: 1, conditions: [{type: Suspended, status: 'False'}, {type: "+condition+", status: 'True', message: backoff limit}]")
}

func TestJob(t *testing.T) {
	const ttl = "ttlSecondsAfterFinished: 0"
	try := func(state string) []string {
		return []string{pod("migrate-a", "Job/migrate", "app: migrate", "app:1", state)}
	}
	running := story{0: {job("migrate", ttl, "None")}}
	failedCondition := func(t *verdict.Target) { t.Condition = &verdict.Condition{Type: "Failed", Status: "True"} }
	run(t, []scenario{
		{name: "running", ask: "job/migrate", story: running, want: "waiting:Progressing"},
		{name: "suspended", ask: "job/migrate", story: story{0: {job("migrate", "suspend: true", "Suspended")}}, want: "waiting:Progressing", says: "suspended"},
		{name: "about to fail", ask: "job/migrate", story: running.then(story{5: {job("migrate", ttl, "FailureTarget")}}), want: "JobFailed", at: 5},
		{name: "crashes that its limit allows", ask: "job/migrate", story: running.then(story{1: try(crashed(0)), 30: try(crashed(5)), 200: {job("migrate", ttl, "Complete")}}), want: "ready", at: 200},
		{name: "an image that cannot be pulled", ask: "job/migrate", story: running.then(story{1: try(waiting("ErrImagePull"))}), want: "ImagePullFailed", at: 61},
		{name: "deleted by its TTL", ask: "job/migrate", story: running.then(story{5: {"-" + job("migrate", ttl, "Complete")}}), want: "ready", at: 5},
		{name: "failed, and deleted by its TTL", ask: "job/migrate", story: running.then(story{5: {"-" + job("migrate", ttl, "Failed")}}), want: "JobFailed", at: 5},
		{name: "deleted unfinished", ask: "job/migrate", story: running.then(story{5: {"-" + running[0][0]}}), want: "Deleted", at: 5},
		{name: "an old one that is being replaced", ask: "job/migrate", story: story{0: {dying(job("migrate", "", "Complete"))}}, want: "waiting:NotFound"},
		{name: "a failure that is waited for", ask: "job/migrate", with: failedCondition, story: running.then(story{5: {job("migrate", ttl, "Failed")}}), want: "ready", at: 5},
	})
}

func thing(kind, spec, status string) story {
	return story{0: {fmt.Sprintf("{kind: %s, metadata: {name: x, generation: 2}, spec: {%s}, status: {%s}}", kind, spec, status)}}
}

func TestOtherKinds(t *testing.T) {
	class := func(mode string) story {
		return thing("PersistentVolumeClaim", "storageClassName: fast", "phase: Pending").then(story{0: {"{kind: StorageClass, metadata: {name: fast}, volumeBindingMode: " + mode + "}"}})
	}
	admitted := func(host, status string) story {
		return thing("Route", "host: new", "ingress: [{host: "+host+", conditions: [{type: Admitted, status: '"+status+"', reason: HostAlreadyClaimed}]}]")
	}
	replicas := func(image, status string) story {
		return story{0: {workload("ReplicaSet", "x", 1, "app:2", "replicas: 1", status), pod("x-a", "ReplicaSet/x", "app: x", image, up(0, -99))}}
	}
	run(t, []scenario{
		{name: "a ReplicaSet", ask: "rs/x", with: images("app:2"), story: replicas("app:2", counts(1, 1, 1, 1)), want: "ready"},
		{name: "a ReplicaSet whose pods predate its template", ask: "rs/x", with: images("app:2"), story: replicas("app:1", counts(1, 1, 1, 1)), want: "waiting:VersionMismatch"},
		{name: "OpenShift's new controller at zero replicas", ask: "rc/web-1", story: story{0: {controller(1, "app:1", "New", 0, 0)}}, want: "waiting:Progressing"},
		{name: "a pod that has succeeded", ask: "pod/x", story: thing("Pod", "", "phase: Succeeded"), want: "ready"},
		{name: "a pod that was evicted", ask: "pod/x", story: thing("Pod", "", "phase: Failed, reason: Evicted"), want: "PodFailed", says: "Evicted"},
		{name: "a bound claim", ask: "pvc/x", story: thing("PersistentVolumeClaim", "", "phase: Bound"), want: "ready"},
		{name: "a claim that waits for its consumer", ask: "pvc/x", story: class("WaitForFirstConsumer"), want: "ready"},
		{name: "a claim that waits for its provisioner", ask: "pvc/x", story: class("Immediate"), want: "waiting:VolumePending"},
		{name: "a plain Service", ask: "svc/x", story: thing("Service", "", ""), want: "ready"},
		{name: "a load balancer without an address", ask: "svc/x", story: thing("Service", "type: LoadBalancer", ""), want: "waiting:NotReady"},
		{name: "an admitted Route", ask: "route/x", story: admitted("new", "True"), want: "ready"},
		{name: "a Route admitted for its old host", ask: "route/x", story: admitted("old", "True"), want: "waiting:NotReady"},
		{name: "a refused Route", ask: "route/x", story: admitted("new", "False"), want: "Stalled", at: 60},
		{name: "a bare kind that is unknown", ask: "wodget/x", want: "UnknownKind"},
		{name: "a kind with a group that is unknown", ask: "wodgets.example.test/x", want: "waiting:UnknownKind"},
	})
}

func TestCustomResources(t *testing.T) {
	widget := func(status string) story { return thing("Widget", "version: v2, size: 3", status) }
	expect := func(path string, equals any, pattern string) func(*verdict.Target) {
		return func(target *verdict.Target) {
			e, err := verdict.NewExpectation(path, equals, pattern)
			if err != nil {
				t.Fatal(err)
			}
			target.Expect = []verdict.Expectation{e}
		}
	}
	synced := func(t *verdict.Target) { t.Condition = &verdict.Condition{Type: "Synced", Status: "True"} }
	const ready = "conditions: [{type: Ready, status: 'True'}]"
	run(t, []scenario{
		{name: "Ready", ask: "widget/x", story: widget("observedGeneration: 2, " + ready), want: "ready"},
		{name: "Ready for an older generation", ask: "widget/x", story: widget("observedGeneration: 1, " + ready), want: "waiting:Progressing"},
		{name: "an older generation as text", ask: "widget/x", story: widget("observedGeneration: '1', " + ready), want: "waiting:Progressing"},
		{name: "an older generation on the condition", ask: "widget/x", story: widget("conditions: [{type: Ready, status: 'True', observedGeneration: 1}]"), want: "waiting:Progressing"},
		{name: "not Available", ask: "widget/x", story: widget("conditions: [{type: Available, status: 'False', message: no quorum}]"), want: "waiting:NotReady", says: "no quorum"},
		{name: "Ready but Reconciling", ask: "widget/x", story: widget("conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]"), want: "waiting:Progressing"},
		{name: "Stalled", ask: "widget/x", story: widget("conditions: [{type: Stalled, status: 'True'}]"), want: "Stalled"},
		{name: "Stalled for an older generation", ask: "widget/x", story: widget("observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}]").then(story{9: widget(ready)[0]}), want: "ready", at: 9},
		{name: "nothing to judge by", ask: "widget/x", story: widget("colour: red"), want: "ready", says: "only its existence was checked"},
		{name: "young, with no status yet", ask: "widget/x", story: story{0: {"{kind: Widget, metadata: {name: x, creationTimestamp: '" + stamp(-10) + "'}}"}}, want: "ready", at: 50},
		{name: "young, of a kind without a status", ask: "gadget/x", story: story{0: {"{kind: Gadget, metadata: {name: x, creationTimestamp: '" + stamp(-10) + "'}}"}}, want: "ready"},
		{name: "a condition that holds", ask: "widget/x", with: synced, story: widget("conditions: [{type: Synced, status: 'True'}]"), want: "ready"},
		{name: "a condition of an older generation", ask: "widget/x", with: synced, story: widget("conditions: [{type: Synced, status: 'True', observedGeneration: 1}]"), want: "waiting:ConditionNotMet"},
		{name: "a value", ask: "widget/x", with: expect("spec.version", "v2", ""), story: widget(ready), want: "ready"},
		{name: "a number as text", ask: "widget/x", with: expect("{.spec.size}", "3", ""), story: widget(ready), want: "ready"},
		{name: "a condition's status as a boolean", ask: "widget/x", with: expect(`.status.conditions[?(@.type=="Ready")].status`, true, ""), story: widget(ready), want: "ready"},
		{name: "another value", ask: "widget/x", with: expect(".spec.version", nil, "^v3"), story: widget(ready), want: "waiting:ConditionNotMet", says: `is "v2"`},
		{name: "a path that selects nothing", ask: "widget/x", with: expect(".spec.typo", nil, ".*"), story: widget(ready), want: "waiting:ConditionNotMet"},
		{name: "a Secret's value is not quoted", ask: "secret/x", with: expect(".data.key", "other", ""), story: story{0: {"{kind: Secret, metadata: {name: x}, data: {key: aHVudGVyMg==}}"}}, want: "waiting:ConditionNotMet", says: ".data.key is not as expected"},
	})
}
