package rules_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/target"
)

func condition(kind, status, more string) string {
	return fmt.Sprintf("conditions: [{type: %s, status: '%s', %s}]", kind, status, more)
}

func TestKindsWithOneCondition(t *testing.T) {
	const crd = "CustomResourceDefinition"
	pending := thing("PersistentVolumeClaim", "storageClassName: fast", "phase: Pending")
	patient := story{0: {"{kind: StorageClass, metadata: {name: fast}, volumeBindingMode: WaitForFirstConsumer}"}}
	event := "{kind: Event, metadata: {name: e}, involvedObject: {kind: PersistentVolumeClaim, name: x}, " +
		"reason: WaitForFirstConsumer}"
	run(t, []scenario{
		{
			name: "an APIService not yet checked", ask: "apiservice/x", story: thing("APIService", "", ""),
			want: "waiting:NotReady",
		},
		{
			name: "an APIService that is down", ask: "apiservice/x", want: "waiting:NotReady", says: "no endpoints",
			story: thing("APIService", "", condition("Available", "False", "message: no endpoints")),
		},
		{
			name: "an APIService that is up", ask: "apiservice/x", want: "ready",
			story: thing("APIService", "", condition("Available", "True", "")),
		},
		{name: "a new CRD", ask: "crd/x", story: thing(crd, "", ""), want: "waiting:Progressing"},
		{
			name: "an established CRD", ask: "crd/x", story: thing(crd, "", condition("Established", "True", "")), want: "ready",
		},
		{
			name: "a CRD whose name is taken", ask: "crd/x", want: "Stalled", says: "in use",
			story: thing(crd, "", condition("NamesAccepted", "False", "message: in use")),
		},
		{name: "a lost claim", ask: "pvc/x", story: thing("PersistentVolumeClaim", "", "phase: Lost"), want: "Stalled"},
		{
			name: "a claim without its class", ask: "pvc/x", story: pending, want: "waiting:VolumePending",
			says: "fast does not",
		},
		{
			name: "a claim whose consumer has come", ask: "pvc/x", want: "waiting:VolumePending",
			story: patient.then(story{0: {
				edited(pending[0][0], "name: x", "name: x, annotations: {volume.kubernetes.io/selected-node: a}"),
			}}),
		},
		{
			name: "a claim whose class may not be read", ask: "pvc/x", forbidden: []string{"StorageClass"},
			story: pending.then(patient), want: "waiting:VolumePending",
		},
		{
			name: "the same, with an event that tells", ask: "pvc/x", forbidden: []string{"StorageClass"},
			story: pending.then(story{0: {event}}), want: "ready", at: 2,
		},
		{
			name: "a load balancer with a name", ask: "svc/x", want: "ready", says: "lb.example.test",
			story: thing("Service", "type: LoadBalancer", "loadBalancer: {ingress: [{hostname: lb.example.test}]}"),
		},
	})
}

// Each status is complete, but for the spec before the current one.
func TestAStaleStatusIsNoSuccess(t *testing.T) {
	const scheduled = "desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1"
	caughtUp := func(name, ask string, at func(observed int) []string) scenario {
		return scenario{name: name, ask: ask, story: story{0: at(1), 20: at(2)}, want: "ready", at: 20}
	}
	plain := func(kind string) func(int) []string {
		return func(observed int) []string {
			return []string{workload(kind, "x", 2, "app:2", "replicas: 1", counts(observed, 1, 1, 1)+", "+scheduled)}
		}
	}
	tolerant := caughtUp("max_unavailable", "deploy/x", func(observed int) []string {
		return []string{workload("Deployment", "x", 2, "app:2", "replicas: 2", counts(observed, 2, 2, 1))}
	})
	tolerant.with = func(t *target.Target) { t.MaxUnavailable = intstr.FromInt32(1) }
	run(t, []scenario{
		tolerant,
		caughtUp("a StatefulSet", "sts/x", plain("StatefulSet")),
		caughtUp("a DaemonSet", "ds/x", plain("DaemonSet")),
		caughtUp("a ReplicaSet", "rs/x", plain("ReplicaSet")),
		caughtUp("a Pod", "pod/x", func(observed int) []string {
			return thing("Pod", "", fmt.Sprint("observedGeneration: ", observed, ", ", condition("Ready", "True", "")))[0]
		}),
		caughtUp("a DeploymentConfig's controller", "dc/web", func(observed int) []string {
			return []string{config(1, 1, 1, "app:1", onChange), edited(controller(1, "app:1", "Complete", 1, 1),
				"name: web-1,", "name: web-1, generation: 2,", "status: {",
				fmt.Sprint("status: {observedGeneration: ", observed, ", "))}
		}),
	})
}

func TestRefusedPods(t *testing.T) {
	failure := func(reason string) string {
		return condition("ReplicaFailure", "True", "message: exceeded quota, reason: "+reason)
	}
	replicaSet := func(reason string) story {
		return story{0: {workload("ReplicaSet", "x", 1, "app:1", "replicas: 1", counts(1, 0, 0, 0)+", "+failure(reason))}}
	}
	deployment := func(conditions string) story {
		return story{0: {web(2, "app:2", counts(2, 1, 0, 1)+", "+conditions), set("web", 1, "app:1", 1)}}
	}
	deployed := func(phase, reason string) story {
		return story{0: {
			config(1, 1, 1, "app:1", onChange),
			edited(controller(1, "app:1", phase, 1, 0), "status: {", "status: {"+failure(reason)+", "),
		}}
	}
	refusal := func(kind string, second float64) string {
		return fmt.Sprintf("{kind: Event, metadata: {name: e}, involvedObject: {kind: %s, name: x}, reason: FailedCreate, "+
			"message: exceeded quota, lastTimestamp: '%s'}", kind, stamp(second))
	}
	editedJob := edited(workload("Job", "x", 1, "app:1", "", ""),
		"metadata: {name", "metadata: {managedFields: [{time: '"+stamp(-60)+"'}], name")
	surge := story{0: {
		workload("DaemonSet", "x", 2, "app:2", "",
			"observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, numberAvailable: 1"),
		pod("a", "DaemonSet/x", "app: x", "app:1", up(0, -99)), refusal("DaemonSet", 0),
	}}
	const rejected, goesOn = "CreateRejected", "waiting:Progressing"
	run(t, []scenario{
		{name: "a ReplicaSet", ask: "rs/x", story: replicaSet("FailedCreate"), want: rejected, at: 60, says: "quota"},
		{name: "a ReplicaSet that cannot delete", ask: "rs/x", story: replicaSet("FailedDelete"), want: goesOn},
		{
			name: "a Deployment that cannot delete", ask: "deploy/web", story: deployment(failure("FailedDelete")), want: goesOn,
		},
		{
			name: "a Deployment's ReplicaSet", ask: "deploy/web", want: rejected, at: 60, says: "too many",
			story: deployment(condition("Progressing", "False", "reason: ReplicaSetCreateError, message: too many")),
		},
		{
			name: "a version that is deploying", ask: "dc/web", story: deployed("Running", "FailedCreate"), want: rejected,
			at: 60,
		},
		{name: "a complete version", ask: "dc/web", story: deployed("Complete", "FailedCreate"), want: rejected, at: 60},
		{name: "a version that cannot delete", ask: "dc/web", story: deployed("Complete", "FailedDelete"), want: goesOn},
		{
			name: "a config's controller", ask: "dc/web", want: rejected, at: 60,
			story: story{0: {edited(config(1, 1, 1, "app:1", onChange),
				"NewReplicationControllerAvailable", "ReplicationControllerCreateError")}},
		},
		{name: "a Job", ask: "job/x", story: story{0: {editedJob, refusal("Job", -30)}}, want: rejected, at: 62},
		{name: "a Job that was edited since", ask: "job/x", story: story{0: {editedJob, refusal("Job", -90)}}, want: goesOn},
		{name: "a DaemonSet's surge", ask: "ds/x", story: surge, want: rejected, at: 62},
	})
}

func TestWhichPodsAreCurrent(t *testing.T) {
	invalid := waiting("InvalidImageName")
	db := func(spec, status string, members ...string) story {
		return story{0: append(members,
			workload("StatefulSet", "db", 2, "db:2", spec, status+", currentRevision: one, updateRevision: two"))}
	}
	member := func(ordinal int, revision, state string) string {
		return pod(fmt.Sprint("db-", ordinal), "StatefulSet/db", "app: db, controller-revision-hash: "+revision, "db:2",
			state)
	}
	unreadySince := func(second float64) story {
		return db("replicas: 1", counts(2, 1, 0, 0),
			edited(member(0, "one", unready), "status: 'False'", "status: 'False', lastTransitionTime: '"+stamp(second)+"'"))
	}
	const fromFive = "replicas: 2, ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 1}}"
	agent := func(generation string) story {
		return story{0: {
			edited(workload("DaemonSet", "x", 2, "app:2", "", "observedGeneration: 2, desiredNumberScheduled: 1"),
				"annotations: {", "annotations: {deprecated.daemonset.template.generation: '2', "),
			pod("a", "DaemonSet/x", "app: x, pod-template-generation: '"+generation+"'", "app:2", invalid),
		}}
	}
	altered := func(status string) story {
		return story{0: {web(1, "app:1", status), set("web", 1, "mirror/app:1", 1), webPod(1, "mirror/app:1", invalid)}}
	}
	run(t, []scenario{
		{
			name: "a partition counts from the first ordinal", ask: "sts/db", want: "ready",
			story: db(fromFive, counts(2, 2, 1, 2), member(5, "one", up(0, -99)), member(6, "two", up(0, -99))),
		},
		{
			name: "and the pod above it is old", ask: "sts/db", want: "waiting:Progressing",
			story: db(fromFive, counts(2, 2, 1, 2), member(5, "two", up(0, -99)), member(6, "one", up(0, -99))),
		},
		{
			name: "an old server does not count available pods", ask: "sts/db", want: "ready",
			story: db("replicas: 1", edited(counts(2, 1, 1, 1), "availableReplicas: 1", "availableReplicas: 0")),
		},
		{
			name: "a broken old pod does not block a parallel set", ask: "sts/db", want: "waiting:Progressing",
			story: db("replicas: 1, podManagementPolicy: Parallel", counts(2, 1, 0, 0), member(0, "one", invalid)),
		},
		{name: "an old pod unready for an hour", ask: "sts/db", story: unreadySince(-3600), want: "BlockedByOldPod", at: 60},
		{name: "an old pod unready for a minute", ask: "sts/db", story: unreadySince(-60), want: "waiting:BlockedByOldPod"},
		{name: "a DaemonSet's pod of this generation", ask: "ds/x", story: agent("2"), want: "InvalidImage"},
		{name: "a DaemonSet's pod of the last", ask: "ds/x", story: agent("1"), want: "waiting:Progressing"},
		{
			name: "a webhook has altered the ReplicaSet", ask: "deploy/web", story: altered(counts(1, 1, 1, 0)),
			want: "InvalidImage",
		},
		{
			name: "the only ReplicaSet is old", ask: "deploy/web", story: altered(counts(1, 1, 0, 0)),
			want: "waiting:Progressing",
		},
		{
			name: "a config that lags behind its next controller", ask: "dc/web", want: "waiting:Progressing",
			story: story{0: {
				config(1, 1, 1, "app:1", onChange), controller(1, "app:1", "Complete", 1, 1), controller(2, "app:1", "New", 0, 0),
			}},
		},
		{
			name: "a finished Job of another image", ask: "job/x", with: images("app:2"),
			story: story{0: {job("x", "", "Complete")}}, want: "waiting:VersionMismatch",
		},
		{
			name: "a finished Job of this image", ask: "job/x", with: images("app:1"),
			story: story{0: {job("x", "", "Complete")}}, want: "ready",
		},
	})
}

func TestWhatWasSeenBefore(t *testing.T) {
	misconfigured := newPod(waiting("CreateContainerConfigError"))
	failedAgain := func(second float64) story {
		return rolling(waiting("CreateContainerConfigError")).then(story{10: newPod(up(0, 10)), second: misconfigured})
	}
	third := func(annotations string) story {
		return rolling(unready).then(story{
			10: {
				web(3, "app:3", counts(3, 2, 1, 1)),
				edited(set("web", 3, "app:3", 1), "annotations: {", "annotations: {"+annotations+"other: x, "),
			},
			20: {web(3, "app:3", counts(3, 1, 1, 1))},
		})
	}
	overdue := func(replicaSet string) story {
		return rolling(unready).then(story{5: {web(2, "app:2", counts(2, 2, 1, 1)+deadline(replicaSet))}})
	}
	run(t, []scenario{
		{name: "a fault that comes back soon", ask: "deploy/web", story: failedAgain(30), want: "ContainerConfig", at: 60},
		{name: "a fault after a recovery", ask: "deploy/web", story: failedAgain(100), want: "ContainerConfig", at: 160},
		{
			name: "an undo to a ReplicaSet that the wait never saw", ask: "deploy/web", want: "RolledBack", at: 10,
			story: third("deployment.kubernetes.io/revision-history: '1', "),
		},
		{name: "a new ReplicaSet is followed", ask: "deploy/web", story: third(""), want: "ready", at: 20},
		{name: "the deadline of a pruned ReplicaSet", ask: "deploy/web", story: overdue("web-0"), want: "waiting:NotReady"},
		{
			name: "that of the current one", ask: "deploy/web", story: overdue("web-2"), want: "ProgressDeadlineExceeded", at: 5,
		},
	})
}
