package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/explain/change"
)

type updateCase struct {
	name  string
	story story
	want  string
}

func checkUpdates(t *testing.T, ask string, cases []updateCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := scenario{ask: ask, story: c.story}.play(t)
			got := "none"
			switch u := a.outcome.Results[0].Rollout.Update; {
			case u != nil:
				got = fmt.Sprintf("%s, worked %t: %s", u.Since, u.Worked, strings.Join(change.Between(u.From(), u.To), "; "))
			case a.word() == "ready":
				got = "ready"
			}
			if got != c.want {
				t.Errorf("got %q, want %q: %s", got, c.want, a.Msg)
			}
		})
	}
}

func withAvailablePod(set string) string {
	return strings.TrimSuffix(set, "}") + ", status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}}"
}

func TestUpdateOfADeployment(t *testing.T) {
	const ended = ", conditions: [{type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]"
	good, gone := withAvailablePod(set("web", 1, "app:1", 1)), set("web", 1, "app:1", 0)
	bad := []string{set("web", 2, "app:2", 1), webPod(2, "app:2", crashed(1))}
	rolling := story{0: {web(2, "app:2", counts(2, 2, 1, 1)), good}}.then(story{0: bad})
	const sinceFirst = "revision 1, worked true: image app:1 -> 2"
	checkUpdates(t, "deploy/web", []updateCase{
		{"a bad update", rolling, sinceFirst},
		{"it recovers", rolling.then(story{9: {web(2, "app:2", counts(2, 1, 1, 1)), gone, webPod(2, "app:2", up(1, 9))}}), "ready"},
		{"a first rollout", story{0: {web(1, "app:1", counts(1, 1, 1, 0)), set("web", 1, "app:1", 1)}}, "none"},
		{
			"two bad updates", story{0: {web(3, "app:3", counts(3, 2, 1, 1)), good, set("web", 2, "app:2", 0), set("web", 3, "app:3", 1)}},
			"revision 1, worked true: image app:1 -> 3",
		},
		{"the old pods go during the wait", rolling.then(story{9: {web(2, "app:2", counts(2, 1, 1, 0)), gone}}), sinceFirst},
		{"recreated", story{0: {web(2, "app:2", counts(2, 1, 1, 0)), gone}}.then(story{0: bad}), sinceFirst},
		{"pods lost after the rollout", story{0: {web(2, "app:2", counts(2, 1, 1, 0)+ended), gone}}.then(story{0: bad}), "none"},
		{"ended by a moment up", rolling.then(story{9: {web(2, "app:2", counts(2, 1, 1, 0)+ended), gone}}), sinceFirst},
		{"the reason is the last rollout's", story{0: {web(2, "app:2", counts(1, 1, 1, 1)+ended), good}}, sinceFirst},
		{"only scaled", story{0: {web(2, "app:2", counts(1, 1, 1, 1)+ended), gone, withAvailablePod(bad[0])}}, "none"},
	})
}

// dbRevision is the ControllerRevision "rNUMBER", with the image db:NUMBER.
func dbRevision(kind string, number int) string {
	return fmt.Sprintf(
		"{kind: ControllerRevision, metadata: {name: r%d, creationTimestamp: '%s', labels: {app: db, controller-revision-hash: r%[1]d}, %[3]s}, revision: %[1]d, data: {spec: {%[4]s}}}",
		number, stamp(float64(number-900)), ownedBy(kind+"/db"), template("db", fmt.Sprint("db:", number)),
	)
}

// thirdRevision has a workload at db:3, and a ready pod of each revision in serving.
func thirdRevision(kind, spec, status string, serving ...int) story {
	documents := []string{workload(kind, "db", 3, "db:3", spec, status), dbRevision(kind, 1), dbRevision(kind, 2), dbRevision(kind, 3)}
	for i, number := range serving {
		labels := fmt.Sprint("app: db, controller-revision-hash: r", number)
		documents = append(documents, pod(fmt.Sprint("db-", i), kind+"/db", labels, fmt.Sprint("db:", number), up(0, -99)))
	}
	return story{0: documents}
}

func TestUpdateOfAStatefulSet(t *testing.T) {
	db := func(spec, current string, serving ...int) story {
		status := counts(3, 2, 1, len(serving)) + ", updateRevision: r3, currentRevision: " + current
		return thirdRevision("StatefulSet", "replicas: 2, "+spec, status, serving...)
	}
	checkUpdates(t, "sts/db", []updateCase{
		{"two bad updates", db("", "r1", 1), "revision 1, worked true: image db:1 -> 3"},
		{"none has worked", db("", "r1"), "revision 2, worked false: image db:2 -> 3"},
		{"the current revision was promoted", db("", "r2"), "revision 2, worked true: image db:2 -> 3"},
		{"pods lost after the rollout", db("", "r3", 3), "none"},
		{"OnDelete", db("updateStrategy: {type: OnDelete}", "r1", 2), "revision 2, worked true: image db:2 -> 3"},
		{
			"only scaled", thirdRevision("StatefulSet", "replicas: 2", counts(2, 1, 1, 1)+", updateRevision: r3, currentRevision: r3", 3),
			"none",
		},
	})
}

func TestUpdateOfADaemonSet(t *testing.T) {
	db := func(updated int, serving ...int) story {
		const status = "observedGeneration: 3, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: %d, numberReady: %d, numberAvailable: %[2]d"
		return thirdRevision("DaemonSet", "minReadySeconds: 0", fmt.Sprintf(status, updated, len(serving)), serving...)
	}
	checkUpdates(t, "ds/db", []updateCase{
		{"two bad updates", db(1, 1), "revision 1, worked true: image db:1 -> 3"},
		{"no old pod is left", db(2), "revision 2, worked false: image db:2 -> 3"},
		{"a pod lost after the rollout", db(2, 3), "none"},
		{"complete", db(2, 3, 3), "ready"},
	})
}

func TestUpdateOfADeploymentConfig(t *testing.T) {
	third := func(phases ...string) story {
		documents := []string{config(3, 3, len(phases), "app:3", onChange)}
		for i, phase := range phases {
			documents = append(documents, controller(i+1, fmt.Sprint("app:", i+1), phase, 0, 0))
		}
		return story{0: documents}
	}
	checkUpdates(t, "dc/web", []updateCase{
		{"two bad updates", third("Complete", "Failed", "Failed"), "version 1, worked true: image app:1 -> 3"},
		{"none has worked", third("Failed", "Failed", "Running"), "version 2, worked false: image app:2 -> 3"},
		{"the version has yet to start", third("Complete", "Complete"), "version 2, worked true: image app:2 -> 3"},
		{"pods lost after the rollout", third("Complete", "Complete", "Complete"), "none"},
	})
}

func TestUpdateOfAnArgoRollout(t *testing.T) {
	argoSet := func(number int) string {
		return fmt.Sprintf(
			"{kind: ReplicaSet, metadata: {name: web-%d, labels: {app: web, rollouts-pod-template-hash: h%[1]d}, annotations: {rollout.argoproj.io/revision: '%[1]d'}, %s}, spec: {%s}}",
			number, ownedBy("Rollout/web"), template("web", fmt.Sprint("app:", number)),
		)
	}
	canary := edited(
		argoSet(3), "annotations: {", `annotations: {rollout.argoproj.io/ephemeral-metadata: '{"labels":{"role":"canary"}}', `,
		"labels: {app: web}", "labels: {app: web, role: canary}",
		"containers:", "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchExpressions: [{key: rollouts-pod-template-hash}]}}]}}, containers:",
	)
	third := func(status string) story {
		rollout := workload("Rollout", "web", 3, "app:3", "replicas: 1", "observedGeneration: '3', currentPodHash: h3, "+status)
		rollout = edited(rollout, "deployment.kubernetes.io", "rollout.argoproj.io")
		return story{0: {rollout, withAvailablePod(argoSet(1)), argoSet(2), canary}}
	}
	checkUpdates(t, "Rollout/web", []updateCase{
		{"aborted", third("stableRS: h1, phase: Degraded, abort: true"), "revision 1, worked true: image app:1 -> 3"},
		{"pods lost after the promotion", third("stableRS: h3, phase: Progressing"), "none"},
	})
}
