package rules_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
)

func TestStatefulSet(t *testing.T) {
	db := func(spec, status string) string {
		return workload("StatefulSet", "db", 2, "db:2", spec, status+", currentRevision: one, updateRevision: two")
	}
	member := func(ordinal int, revision, state string) string {
		return pod(fmt.Sprint("db-", ordinal), "StatefulSet/db", "app: db, controller-revision-hash: "+revision, "db:2", state)
	}
	const onDelete, partition = "replicas: 1, updateStrategy: {type: OnDelete}", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}"
	returned := func(last string) story {
		return story{0: {
			edited(db(partition, counts(2, 3, 2, 3)), "updateRevision: two", "updateRevision: one"),
			member(0, "one", up(0, -99)), member(1, "two", up(0, -99)), member(2, last, up(0, -99)),
		}}
	}
	refusal := func(reason string) string {
		return "{kind: Event, metadata: {name: e}, involvedObject: {kind: StatefulSet, name: db}, reason: " + reason + ", message: exceeded quota}"
	}
	run(t, []scenario{
		{name: "OnDelete, all replaced", ask: "sts/db", story: story{0: {db(onDelete, counts(2, 1, 1, 1))}}, want: "ready"},
		{
			name: "OnDelete, none replaced", ask: "sts/db",
			story: story{0: {db(onDelete, counts(2, 1, 0, 1)), member(0, "one", up(0, -99))}}, want: "waiting:Progressing",
			says: "(OnDelete): db-0",
		},
		{name: "a partition, done", ask: "sts/db", story: story{0: {db(partition, counts(2, 3, 1, 3))}}, want: "ready"},
		{
			name: "a partition, not begun", ask: "sts/db", story: story{0: {db(partition, counts(2, 3, 0, 3))}},
			want: "waiting:Progressing",
		},
		{
			name: "a partition, with the wrong pod updated", ask: "sts/db",
			story: story{0: {db(partition, counts(2, 3, 1, 3)), member(1, "two", up(0, -99)), member(2, "three", up(0, -99))}},
			want:  "waiting:Progressing",
		},
		{name: "back to the first revision under a higher partition", ask: "sts/db", story: returned("one"), want: "ready"},
		{
			name: "back to the first revision, but not yet above the partition", ask: "sts/db", story: returned("two"),
			want: "waiting:Progressing",
		},
		{
			name: "a partition that holds all", ask: "sts/db",
			story: story{0: {db("replicas: 1, updateStrategy: {rollingUpdate: {partition: 1}}", counts(2, 1, 0, 1))}},
			want:  "ready", says: "keeps every pod",
		},
		{
			name: "ready, but not for minReadySeconds",
			ask:  "sts/db",
			story: story{
				0: {
					db("replicas: 1, minReadySeconds: 30", edited(counts(2, 1, 1, 1), "availableReplicas: 1", "availableReplicas: 0")),
				},
			},
			want: "waiting:Progressing",
		},
		{
			name: "scaling down", ask: "sts/db", story: story{0: {db("replicas: 1", counts(2, 2, 1, 2))}},
			want: "waiting:Progressing",
		},
		{
			name: "a broken old pod", ask: "sts/db",
			story: story{0: {db("replicas: 1", counts(2, 1, 0, 0)), member(0, "one", waiting("ImagePullBackOff"))}},
			want:  "BlockedByOldPod", at: 60, says: "older pod db-0",
		},
		{
			name: "a slow old pod",
			ask:  "sts/db",
			story: story{
				0:   {db("replicas: 1", counts(2, 1, 0, 0)), member(0, "one", unready)},
				200: {db("replicas: 1", counts(2, 1, 1, 1))},
			},
			want: "ready",
			at:   200,
		},
		{
			name: "a quota", ask: "sts/db",
			story: story{0: {db("replicas: 1", counts(2, 0, 0, 0)), refusal("FailedCreate")}}, want: "CreateRejected",
			at: 62, says: "exceeded quota",
		},
		{
			name: "a quota that was raised", ask: "sts/db",
			story: story{0: {db("replicas: 1", counts(2, 0, 0, 0)), refusal("FailedCreate")}, 10: {refusal("SuccessfulCreate")}},
			want:  "waiting:Progressing",
		},
	})
}

func TestDaemonSet(t *testing.T) {
	agent := func(spec string, desired, updated, available int) string {
		status := fmt.Sprintf(
			"observedGeneration: 2, desiredNumberScheduled: %d, currentNumberScheduled: %[1]d, updatedNumberScheduled: %d, numberReady: %d, numberAvailable: %[3]d",
			desired, updated, available,
		)
		return workload("DaemonSet", "agent", 2, "app:2", spec, status)
	}
	revision := "{kind: ControllerRevision, metadata: {name: two, labels: {app: agent, controller-revision-hash: two}, " +
		ownedBy("DaemonSet/agent") + "}, revision: 2, data: {spec: {" + template("agent", "app:2") + "}}}"
	member := func(name, hash, state string) string {
		return pod(name, "DaemonSet/agent", "app: agent, controller-revision-hash: "+hash, "app:2", state)
	}
	deadNode := story{
		0: {agent("", 2, 1, 1), revision, member("a", "two", up(0, -99)), dying(member("b", "one", unready))},
	}
	tolerant := func(t *target.Target) { t.MaxUnavailable = intstr.FromInt32(1) }
	run(t, []scenario{
		{
			name: "no eligible node", ask: "ds/agent", story: story{0: {agent("", 0, 0, 0)}}, want: "ready",
			says: "no node is eligible",
		},
		{
			name: "a surge whose old pod stands", ask: "ds/agent",
			story: story{0: {agent("", 1, 0, 1), revision, member("a", "one", up(0, -99)), member("b", "two", up(0, -9))}},
			want:  "waiting:Progressing",
		},
		{
			name: "a surge with a bad image",
			ask:  "ds/agent",
			story: story{
				0: {agent("", 1, 0, 1), revision, member("a", "one", up(0, -99)), member("b", "two", waiting("InvalidImageName"))},
			},
			want: "InvalidImage",
		},
		{
			name: "an old pod with a bad image",
			ask:  "ds/agent",
			story: story{
				0: {agent("", 1, 0, 0), revision, member("a", "one", waiting("InvalidImageName"))}, 9: {agent("", 1, 1, 1)},
			},
			want: "ready",
			at:   9,
		},
		{
			name: "OnDelete", ask: "ds/agent",
			story: story{0: {agent("updateStrategy: {type: OnDelete}", 1, 0, 1), revision, member("a", "one", up(0, -99))}},
			want:  "waiting:Progressing", says: "(OnDelete): a",
		},
		{name: "a dead node", ask: "ds/agent", story: deadNode, want: "waiting:Progressing"},
		{name: "a dead node that is tolerated", ask: "ds/agent", with: tolerant, story: deadNode, want: "ready"},
		{
			name: "a live old pod is not tolerated", ask: "ds/agent", with: tolerant,
			story: deadNode.then(story{0: {member("b", "one", up(0, -99))}}), want: "waiting:Progressing",
		},
	})
}

func job(name, spec, condition string) string {
	return workload(
		"Job", name, 1, "app:1", spec,
		"active: 1, conditions: [{type: Suspended, status: 'False'}, {type: "+condition+", status: 'True', message: backoff limit}]",
	)
}

func TestJob(t *testing.T) {
	const ttl = "ttlSecondsAfterFinished: 0"
	try := func(state string) []string {
		return []string{pod("migrate-a", "Job/migrate", "app: migrate", "app:1", state)}
	}
	finished := func(second float64) string {
		return edited(
			job("migrate", "ttlSecondsAfterFinished: 3600", "Complete"), "message:",
			"lastTransitionTime: '"+stamp(second)+"', message:",
		)
	}
	running := story{0: {job("migrate", ttl, "None")}}
	failedCondition := func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Failed", Status: "True"}} }
	run(t, []scenario{
		{name: "running", ask: "job/migrate", story: running, want: "waiting:Progressing"},
		{
			name: "suspended", ask: "job/migrate", story: story{0: {job("migrate", "suspend: true", "Suspended")}},
			want: "waiting:Progressing", says: "suspended",
		},
		{
			name: "about to fail", ask: "job/migrate", story: running.then(story{5: {job("migrate", ttl, "FailureTarget")}}),
			want: "JobFailed", at: 5,
		},
		{
			name: "crashes that its limit allows", ask: "job/migrate",
			story: running.then(story{1: try(crashed(0)), 30: try(crashed(5)), 200: {job("migrate", ttl, "Complete")}}),
			want:  "ready", at: 200,
		},
		{
			name: "an image that cannot be pulled", ask: "job/migrate",
			story: running.then(story{1: try(waiting("ErrImagePull"))}), want: "ImagePullFailed", at: 61,
		},
		{
			name: "deleted by its TTL", ask: "job/migrate",
			story: running.then(story{5: {"-" + job("migrate", ttl, "Complete")}}), want: "ready", at: 5,
		},
		{
			name: "failed, and deleted by its TTL", ask: "job/migrate",
			story: running.then(story{5: {"-" + job("migrate", ttl, "Failed")}}), want: "JobFailed", at: 5,
		},
		{
			name: "deleted unfinished", ask: "job/migrate", story: running.then(story{5: {"-" + running[0][0]}}),
			want: "Deleted", at: 5,
		},
		{
			name: "an old one that is being replaced", ask: "job/migrate",
			story: story{0: {dying(job("migrate", "", "Complete"))}}, want: "waiting:NotFound",
		},
		{
			name: "an old one with a TTL, deleted and held", ask: "job/migrate", story: story{0: {dying(finished(-600))}},
			want: "waiting:NotFound",
		},
		{
			name: "one whose TTL has run out, and that is held", ask: "job/migrate",
			story: story{0: {dying(finished(-3600))}}, want: "ready",
		},
		{
			name: "a failure that is waited for", ask: "job/migrate", with: failedCondition,
			story: running.then(story{5: {job("migrate", ttl, "Failed")}}), want: "ready", at: 5,
		},
	})
}
