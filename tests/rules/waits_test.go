package rules_test

import (
	"testing"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
)

func TestAbsenceIsPromptAndNeverFailsEarly(t *testing.T) {
	absent := func(t *target.Target) { t.State = rule.Absent }
	byLabel := selecting("pod", "app=web", func(s *target.Selection) { s.State = rule.Absent })
	member := func(name string) string { return pod(name, "ReplicaSet/web-1", "app: web", "app:1", crashed(9)) }
	a, b := member("a"), member("b")
	held := dying(edited(a, "metadata: {", "metadata: {finalizers: [a.test/x, b.test/y], "))
	run(t, []scenario{
		{
			name: "nobody deletes it", ask: "pod/a", with: absent, story: story{0: {a}},
			want: "waiting:StillExists", says: "it belongs to replicaset/web-1",
		},
		{
			name: "finalizers hold it", ask: "pod/a", with: absent, story: story{0: {a}, 5: {held}},
			want: "waiting:Terminating", says: "2 finalizers: a.test/x, b.test/y",
		},
		{
			name: "only finalizers hold it", ask: "pod/a", with: absent, want: "waiting:Terminating", says: "waits only for its finalizers",
			story: story{0: {edited(held, "metadata: {", "metadata: {deletionGracePeriodSeconds: 0, ")}},
		},
		{
			name: "its grace period holds it too", ask: "pod/a", with: absent, want: "waiting:Terminating", never: "waits only",
			story: story{0: {edited(held, "metadata: {", "metadata: {deletionGracePeriodSeconds: 600, ")}},
		},
		{
			name: "finalizers let go", ask: "pod/a", with: absent, story: story{0: {held}, 200: {"-" + held}},
			want: "ready", at: 200,
		},
		{
			name: "a member is replaced", goals: byLabel, story: story{0: {a}, 5: {b}, 6: {"-" + a}},
			want: "waiting:StillExists", says: "pod/b",
		},
		{
			name: "the replacement goes too", goals: byLabel, story: story{0: {a}, 5: {b}, 6: {"-" + a}, 90: {"-" + b}},
			want: "ready", at: 90,
		},
	})
}

func TestADeletedClaimNamesThePodsThatKeepIt(t *testing.T) {
	absent := func(t *target.Target) { t.State = rule.Absent }
	claim := "{kind: PersistentVolumeClaim, metadata: {finalizers: [kubernetes.io/pvc-protection], name: db-0-data}}"
	user := edited(
		pod("db-0", "StatefulSet/db", "app: db", "app:1", up(0, 0)),
		"spec: {", "spec: {nodeName: n1, volumes: [{name: data, persistentVolumeClaim: {claimName: db-0-data}}], ",
	)
	const deadNode = "{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}"
	stuck := func(name, says, never string, others ...string) scenario {
		return scenario{
			name: name, ask: "pvc/db-0-data", with: absent, story: story{0: append(others, dying(claim))},
			want: "waiting:Terminating", says: says, never: never,
		}
	}
	unread := stuck("pods may not be read", "pvc-protection (until the pods that use it are gone)", "Pod db-0", user)
	unread.forbidden = []string{"Pod"}
	run(t, []scenario{
		stuck("a pod runs", "Pod db-0: uses the claim, and nobody has deleted it; it belongs to statefulset/db", "", user),
		stuck("a pod has ended", "Pod db-0: has ended, but keeps the claim", "", edited(user, "phase: Running", "phase: Succeeded")),
		stuck("an ephemeral volume", "Pod db-0: uses", "", edited(user, "persistentVolumeClaim: {claimName: db-0-data}", "ephemeral: {}")),
		stuck("a pod on a dead node", "Pod db-0: is terminating, but its node n1 is not ready", "", dying(user), deadNode),
		stuck("a pod without a node", "", "Pod db-0", edited(user, "nodeName: n1, ", "")),
		stuck("another claim's pod", "", "Pod db-0", edited(user, "claimName: db-0-data", "claimName: logs")),
		unread,
		{
			name: "nobody has deleted the claim", ask: "pvc/db-0-data", with: absent, story: story{0: {claim, user}},
			want: "waiting:StillExists", never: "Pod db-0",
		},
		{
			name: "the pod goes", ask: "pvc/db-0-data", with: absent, want: "ready", at: 41,
			story: story{0: {dying(claim), user}, 40: {"-" + user}, 41: {"-" + dying(claim)}},
		},
	})
}

func TestRunningOutlastsAFirstCrash(t *testing.T) {
	running := func(t *target.Target) { t.State = rule.Running }
	vault := func(state string) string { return pod("vault", "StatefulSet/vault", "app: vault", "app:1", state) }
	started := vault("state: {running: {startedAt: '" + stamp(10) + "'}}")
	starts := story{0: {vault(waiting("ContainerCreating"))}, 10: {started}}
	run(t, []scenario{
		{name: "it stays up", ask: "pod/vault", with: running, story: starts, want: "ready", at: 25},
		{
			name: "it crashes at once", ask: "pod/vault", with: running, story: starts.then(story{11: {vault(crashed(3))}}),
			want: "CrashLoop", at: 71,
		},
	})
}
