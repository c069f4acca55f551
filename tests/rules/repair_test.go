package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func hooks(all ...map[string]any) map[string]any { return map[string]any{"hooks": all} }

// ranHook is a hook that Helm has started.
func ranHook(kind, metadata, phase string, more ...string) map[string]any {
	apiVersion := map[string]string{"Job": "batch/v1", "Deployment": "apps/v1"}[kind]
	name, _ := strings.CutPrefix(metadata, "name: ")
	if name == metadata {
		name = ""
	}
	return map[string]any{
		"name":            name,
		"kind":            kind,
		"events":          []string{"pre-upgrade"},
		"delete_policies": more,
		"last_run":        map[string]any{"phase": phase},
		"manifest":        fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}}", apiVersion, kind, metadata),
	}
}

func withManifest(documents ...string) map[string]any {
	return map[string]any{"manifest": "# objects\n" + strings.Join(documents, "\n---\n")}
}

func TestTheObjectsOfARelease(t *testing.T) {
	plain := theRelease(nil)
	deployed := func(more map[string]any, objects ...string) story {
		return story{0: append(objects, record(1, "deployed", "", 0, more))}
	}
	elsewhere := func(document string) string {
		return edited(document, "metadata: {name", "metadata: {namespace: b, name")
	}
	ready := installed[0][1]
	hookDeployment := func(policies ...string) map[string]any {
		more := hooks(ranHook("Deployment", "name: web", "Succeeded", policies...))
		more["manifest"] = ""
		return more
	}
	absent := theRelease(func(t *release.Target) { t.Want = release.WantAbsent })
	held := edited(dying(ready), "metadata: {deletion", "metadata: {finalizers: [example.test/hold], deletion")
	uninstall := installed.then(story{10: {held, "-" + revision(1, "uninstalling")}})
	run(t, []scenario{
		{
			name: "in the record's namespace, beside a namesake", goals: plain, want: "waiting:Progressing",
			says:  "deployment/web in b",
			story: deployed(map[string]any{"namespace": "b"}, ready, elsewhere(web(1, "app:1", counts(1, 1, 1, 0)))),
		},
		{
			name: "ready in the record's namespace", goals: plain,
			story: deployed(map[string]any{"namespace": "b"}, elsewhere(ready)), want: "ready",
		},
		{name: "a kind that Kubernetes has removed", goals: plain, want: "ready", says: "does not serve",
			story: deployed(withManifest("{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: web}}"))},
		{name: "a kind whose CRD is gone", goals: plain, want: "waiting:UnknownKind",
			story: deployed(withManifest("{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: web}}"))},
		{name: "an Ingress of the old group", goals: plain, want: "waiting:NotFound",
			story: deployed(withManifest("{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: web}}"))},
		{
			name:  "a generateName",
			goals: plain,
			want:  "ready",
			says:  "Job seed-* has only a generateName",
			story: deployed(withManifest("{kind: Job, metadata: {generateName: seed-}}", "{kind: Deployment, metadata: {name: web}}"), ready),
		},
		{
			name:  "a generateName beside a fault",
			goals: plain,
			want:  "InvalidImage",
			story: deployed(
				withManifest("{kind: Job, metadata: {generateName: seed-}}", "{kind: Deployment, metadata: {name: web}}"),
			).then(rolling(waiting("InvalidImageName"))),
		},
		{
			name: "a hook that is a broken Deployment", goals: plain,
			story: deployed(hookDeployment()).then(rolling(waiting("InvalidImageName"))), want: "InvalidImage",
		},
		{name: "that hook, deleted since", goals: plain, story: deployed(hookDeployment()), want: "ready"},
		{
			name: "that hook, which Helm deletes", goals: plain,
			story: deployed(hookDeployment("hook-succeeded")).then(rolling(unready)), want: "ready",
		},
		{
			name: "absent, but a finalizer holds an object", goals: absent, story: uninstall, want: "waiting:Terminating",
			says: "example.test/hold",
		},
		{
			name: "absent once that is gone", goals: absent, story: uninstall.then(story{40: {"-" + held}}), want: "ready",
			at: 40,
		},
		{
			name: "absent, and an object was kept", goals: absent,
			story: installed.then(story{10: {"-" + revision(1, "uninstalling")}}), want: "ready", at: 10,
		},
	})
}

func TestEveryRunningHookHoldsARelease(t *testing.T) {
	unlocked := theRelease(func(t *release.Target) { t.Want = release.WantUnlocked })
	generated := func(name, condition string) string {
		return edited(job(name, "", condition), "metadata: {name", "metadata: {generateName: migrate-, name")
	}
	killed := installed.then(story{0: {
		record(2, "pending-upgrade", "", 0, hooks(ranHook("Job", "generateName: migrate-", "Running"))),
		generated("migrate-a", "Complete"),
	}})
	outlived := installed.then(story{0: {
		record(2, "failed", "", 0, hooks(ranHook("Job", "name: migrate-2", "Failed"))),
		revision(3, "pending-upgrade"),
		job("migrate-2", "", "None"),
	}})
	try := func(state string) story {
		return story{0: {pod("p", "Job/migrate-2", "app: migrate-2", "app:1", state)}}
	}
	run(t, []scenario{
		{
			name: "a generated name", goals: unlocked, story: killed.then(story{0: {generated("migrate-b", "None")}}),
			want: "waiting:Progressing", says: "job/migrate-b is running",
		},
		{
			name: "a generated name, and another's Job", goals: unlocked,
			story: killed.then(story{0: {job("backup", "", "None")}}), want: "ReleaseStuck", at: 100,
		},
		{
			name: "a generated name, and no right to list", goals: unlocked, story: killed, forbidden: []string{"Job"},
			want: "Forbidden", at: 100,
		},
		{
			name: "of an earlier revision", goals: unlocked, story: outlived, want: "waiting:Progressing",
			says: "job/migrate-2 is running",
		},
		{
			name: "that is between two tries", goals: unlocked, story: outlived.then(try(crashed(1))),
			want: "waiting:Progressing",
		},
		{
			name: "that cannot start", goals: unlocked, story: outlived.then(try(waiting("ImagePullBackOff"))),
			want: "ReleaseStuck", at: 100,
		},
	})
}

func TestARevisionWhosePodsNeverRanIsPassedOver(t *testing.T) {
	history := func(kind, spec string) story {
		manifest := func(image string) map[string]any { return withManifest(workload(kind, "web", 1, image, spec, "")) }
		return story{0: {
			record(1, "superseded", "Install complete", -500, manifest("app:1")),
			record(2, "deployed", "", -500, manifest("app:2")),
			record(3, "pending-upgrade", "", -500, manifest("app:3")),
		}}
	}
	serving := func(revision int) string {
		return strings.TrimSuffix(set("web", revision, image(revision), 1), "}") + ", status: {readyReplicas: 1}}"
	}
	past := func(number int) string {
		return fmt.Sprintf(
			"{kind: ControllerRevision, metadata: {name: r%d, labels: {app: web}, %s}, revision: %[1]d, data: {spec: {%[3]s}}}",
			number, ownedBy("StatefulSet/web"), template("web", image(number)),
		)
	}
	members := story{
		0: {
			past(1), past(2),
			pod("web-0", "StatefulSet/web", "app: web, controller-revision-hash: r1", "app:1", up(0, -900)),
		},
	}
	deployment := history("Deployment", "replicas: 1")
	for name, c := range map[string]struct {
		story story
		want  int
	}{
		"the first still serves":     {deployment.then(story{0: {serving(1), set("web", 2, "app:2", 1)}}), 1},
		"both serve":                 {deployment.then(story{0: {serving(1), serving(2)}}), 2},
		"a newer one has taken over": {deployment.then(story{0: {set("web", 1, "app:1", 0), set("web", 2, "app:2", 0), serving(3)}}), 2},
		"a StatefulSet":              {history("StatefulSet", "replicas: 2").then(members), 1},
		"one that updates OnDelete":  {history("StatefulSet", "updateStrategy: {type: OnDelete}").then(members), 2},
		"an earlier run undid it":    {deployment.then(story{0: {edited(deployment[0][1], "labels: {", "annotations: {"+release.FailedWith+": CrashLoop}, labels: {")}}), 1},
	} {
		if details, phase := look(t, c.story); details.LastGood(phase) != c.want || details.NeverDeployed {
			t.Errorf("%s: got %d", name, details.LastGood(phase))
		}
	}
}

func TestWhereARollbackGoes(t *testing.T) {
	annotated := func(document, annotations string) string {
		return edited(document, "labels: {", "annotations: {"+annotations+"}, labels: {")
	}
	const dead = release.Heartbeat + ": x"
	rollback := func(status string) string { return record(3, status, "Rollback to 1", -500, nil) }
	for name, c := range map[string]struct {
		latest string
		to     int
		// repair and undo are what the two options would do.
		repair, undo string
	}{
		"Helm's own rollback was killed": {rollback("pending-rollback"), 0, "to revision 2", "an operation holds it"},
		"a repair of that was killed":    {annotated(rollback("pending-rollback"), dead+", "+release.RepairTarget+": '2'"), 0, "to revision 2", "to revision 2"},
		"version 1.0.0 was killed":       {annotated(rollback("pending-rollback"), dead), 0, "to revision 1", "to revision 1"},
		"rollback_to":                    {record(3, "pending-upgrade", "", -500, nil), 1, "to revision 1", "an operation holds it"},
		"rollback_to the latest":         {record(3, "pending-upgrade", "", -500, nil), 3, "no such revision", "an operation holds it"},
		"a rollback is not undone":       {rollback("deployed"), 0, "", "itself a rollback"},
		"nor made again":                 {rollback("deployed"), 1, "", "itself a rollback"},
		"but it can be redirected":       {rollback("deployed"), 2, "", "to revision 2"},
	} {
		details, _ := look(
			t,
			story{0: {record(1, "superseded", "Install complete", -900, nil), record(2, "deployed", "", -900, nil), c.latest}},
		)
		allowed := release.Remedies{Repair: release.Rollback, RollbackTo: c.to}
		said := func(plan release.Plan, err error) string {
			if err != nil {
				return err.Error()
			}
			return plan.String()
		}
		repair, undo := said(details.PlanRepair(allowed)), said(details.PlanUndo(allowed, reason.CrashLoop))
		if !strings.Contains(repair, c.repair) || !strings.Contains(undo, c.undo) {
			t.Errorf("%s: got %q and %q", name, repair, undo)
		}
	}
}

func TestAHookThatOutlivesItsUpgradeHoldsARollbackBack(t *testing.T) {
	for condition, want := range map[string]string{"None": "job/migrate", "Failed": ""} {
		s := installed.then(
			story{
				0: {record(2, "failed", "", 0, hooks(ranHook("Job", "name: migrate", "Failed"))), job("migrate", "", condition)},
			},
		)
		goal := releaseTarget(func(t *release.Target) { t.WithHooks = true }).Goal()
		a := play(t, &replay.Cluster{History: s.history(t)}, wait.Options{Once: true}, goal)
		details := a.outcome.Results[0].Listing.Details.(*release.Details)
		if _, err := details.PlanUndo(release.Remedies{}, reason.ReleaseFailed); details.RunningHook != want ||
			(err == nil) != (want == "") {
			t.Errorf("%s: got %q, %v", condition, details.RunningHook, err)
		}
	}
}
