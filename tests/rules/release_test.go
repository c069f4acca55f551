package rules_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// record is a revision of the release web, whose chart's version is REVISION.0.0, written at the second.
func record(revision int, status, description string, second float64, more map[string]any) string {
	body := map[string]any{
		"name":     "web",
		"version":  revision,
		"info":     map[string]any{"status": status, "description": description, "deleted": ""},
		"chart":    map[string]any{"metadata": map[string]any{"name": "web", "version": fmt.Sprint(revision, ".0.0")}},
		"manifest": "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n",
	}
	for key, value := range more {
		body[key] = value
	}
	data, _ := json.Marshal(body)
	return fmt.Sprintf(
		"{kind: Secret, metadata: {name: sh.helm.release.v1.web.v%d, creationTimestamp: '%s', labels: {owner: helm, name: web, status: %s}}, data: {release: %s}}",
		revision, stamp(second), status, base64.StdEncoding.EncodeToString(release.Pack(data)),
	)
}

func revision(number int, status string) string { return record(number, status, "", 0, nil) }

func releaseTarget(change func(*release.Target)) release.Target {
	t := release.Target{
		Storage: release.Storage{Driver: object.Secrets, Namespace: "shop", Name: "web"}, Want: release.WantDeployed,
		Workloads: true,
	}
	t.Objects.Policy = named("", "", "").Policy
	t.Objects.StaleAfter = 100 * time.Second
	if change != nil {
		change(&t)
	}
	return t
}

func theRelease(change func(*release.Target)) func() []verdict.Goal {
	return func() []verdict.Goal { return []verdict.Goal{releaseTarget(change).Goal()} }
}

var installed = story{0: {revision(1, "deployed"), web(1, "app:1", counts(1, 1, 1, 1))}}

func TestRelease(t *testing.T) {
	plain, unlocked := theRelease(nil), theRelease(func(t *release.Target) { t.Want = release.WantUnlocked })
	version := func(v release.Version) func() []verdict.Goal {
		return theRelease(func(t *release.Target) { t.Version = v })
	}
	pending := installed.then(story{0: {revision(2, "pending-upgrade")}})
	upgraded := []string{web(2, "app:2", counts(1, 1, 1, 1)), revision(1, "superseded"), revision(2, "deployed")}
	hooked := installed.then(story{0: {
		record(
			2,
			"pending-upgrade",
			"",
			0,
			map[string]any{
				"hooks": []any{map[string]any{"name": "migrate", "kind": "Job", "last_run": map[string]any{"phase": "Running"}}},
			},
		),
		job("migrate", "", "None"),
	}})
	moved := edited(
		web(1, "app:1", counts(1, 1, 1, 1)), "metadata: {name",
		"metadata: {managedFields: [{time: '"+stamp(90)+"', subresource: status}], name",
	)
	values := story{
		0: {
			record(1, "deployed", "", 0, map[string]any{"config": map[string]any{"db": map[string]any{"port": 5432, "tls": true}}}),
			installed[0][1],
		},
	}
	expiring := story{
		0: {
			record(1, "deployed", "", 0, map[string]any{"manifest": "{kind: Job, metadata: {name: seed}, spec: {ttlSecondsAfterFinished: 0}}"}),
		},
	}
	run(t, []scenario{
		{name: "deployed and ready", goals: plain, story: installed, want: "ready"},
		{
			name: "deployed, with a bad image", goals: plain, story: installed.then(rolling(waiting("InvalidImageName"))),
			want: "InvalidImage", says: "is deployed, but deployment/web",
		},
		{
			name: "deployed, without workloads", goals: theRelease(func(t *release.Target) { t.Workloads = false }),
			story: installed.then(rolling(unready)), want: "ready",
		},
		{
			name: "deployed, with no objects", goals: plain,
			story: story{0: {record(1, "deployed", "", 0, map[string]any{"manifest": ""})}}, want: "ready",
			says: "has no objects",
		},
		{name: "deployed, and its Job has expired", goals: plain, story: expiring, want: "ready", says: "TTL"},
		{name: "deployed, in an API version that is gone", goals: plain, want: "ready", story: story{0: {
			record(
				1, "deployed", "", 0,
				map[string]any{"manifest": "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}}"},
			),
			"{kind: PodDisruptionBudget, metadata: {name: web}}",
		}}},
		{
			name: "the old release during an upgrade", goals: plain, story: pending.then(story{20: upgraded, 30: rolledOut}),
			want: "ready", at: 30,
		},
		{
			name: "the old release before an upgrade", goals: version(release.Version{Chart: ">=2"}),
			story: installed.then(story{20: upgraded, 30: rolledOut}), want: "ready", at: 30,
		},
		{
			name: "the old failure before an upgrade", goals: version(release.Version{NewerThan: 1}),
			story: story{0: {revision(1, "failed")}, 20: upgraded, 30: rolledOut}, want: "ready", at: 30,
		},
		{
			name: "revision 10 comes after revision 9", goals: plain,
			story: installed.then(story{0: {revision(9, "deployed"), revision(10, "failed")}}), want: "ReleaseFailed",
		},
		{
			name: "a pinned revision that was replaced", goals: version(release.Version{Revision: 1}),
			story: story{0: upgraded}, want: "Superseded",
		},
		{
			name:  "values that are there",
			goals: version(release.Version{Values: map[string]any{"db": map[string]any{"port": "5432"}}}), story: values,
			want: "ready",
		},
		{
			name:  "values that are not",
			goals: version(release.Version{Values: map[string]any{"db": map[string]any{"tls": false}}}), story: values,
			want: "waiting:VersionMismatch", says: "db.tls",
		},
		{
			name: "failed, and nothing has changed", goals: plain,
			story: installed.then(story{0: {record(2, "failed", "Upgrade failed: boom", 0, nil)}}), want: "ReleaseFailed",
			says: "boom",
		},
		{name: "failed is unlocked", goals: unlocked, story: story{0: {revision(1, "failed")}}, want: "ready"},
		{name: "absent is unlocked", goals: unlocked, want: "ready"},
		{
			name: "absent is not deployed", goals: plain, story: story{0: {revision(1, "uninstalled")}},
			want: "waiting:NotFound",
		},
		{
			name:  "a first install is not absent",
			goals: theRelease(func(t *release.Target) { t.Want = release.WantAbsent }),
			story: story{0: {revision(1, "pending-install")}}, want: "ReleaseStuck", at: 100,
		},
		{
			name:  "undone by --atomic",
			goals: plain,
			story: pending.then(story{9: {record(2, "failed", "timed out", 0, nil), record(3, "deployed", "Rollback to 1", 9, nil)}}),
			want:  "RolledBack",
			at:    9,
			says:  "timed out",
		},
		{
			name: "a stuck record under a later rollback", goals: plain,
			story: pending.then(story{0: {record(3, "deployed", "Rollback to 1", 0, nil)}}), want: "ready",
		},
		{name: "killed in an upgrade", goals: unlocked, story: pending, want: "ReleaseStuck", at: 100},
		{
			name: "its workloads still move", goals: unlocked, story: pending.then(story{90: {moved}}), want: "ReleaseStuck",
			at: 190,
		},
		{
			name: "its hook still runs", goals: unlocked, story: hooked, want: "waiting:Progressing",
			says: "hook job/migrate is running",
		},
		{
			name: "its hook has ended", goals: unlocked, story: hooked.then(story{150: {job("migrate", "", "Complete")}}),
			want: "ReleaseStuck", at: 150,
		},
		{
			name:  "a repair that was killed",
			goals: unlocked,
			story: story{
				0: {edited(revision(3, "pending-rollback"), "labels: {", "annotations: {"+release.Heartbeat+": x}, labels: {")},
			},
			want: "ReleaseStuck",
			at:   10,
		},
		{
			name:  "a record that cannot be read",
			goals: plain,
			once:  true,
			story: installed.then(
				story{
					0: {
						"{kind: Secret, metadata: {name: sh.helm.release.v1.web.v2, labels: {owner: helm, name: web}}, data: {release: eA==}}",
					},
				},
			),
			want: "ReleaseUnreadable",
			says: "sh.helm.release.v1.web.v2",
		},
	})
}

func look(t *testing.T, s story) (*release.Details, string) {
	t.Helper()
	result := scenario{story: s, goals: theRelease(nil), once: true}.play(t).outcome.Results[0]
	details := result.Listing.Details.(*release.Details)
	return details, details.Phase(outcome.Worst(result).Verdict)
}

func TestPhases(t *testing.T) {
	for want, s := range map[string]story{
		"absent": {}, "ready": installed, "failed": {0: {revision(1, "failed")}},
		"installing": {0: {revision(1, "pending-install")}}, "stuck": {0: {record(1, "pending-install", "", -101, nil)}},
		"upgrading": installed.then(story{0: {revision(2, "pending-upgrade")}}), "rolling_back": {0: {revision(3, "pending-rollback")}},
		"uninstalling": {0: {revision(1, "uninstalling")}}, "starting": installed.then(rolling(unready)), "degraded": installed.then(rolling(crashed(3))),
	} {
		if _, got := look(t, s); got != want || !slices.Contains(release.Phases, got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPlans(t *testing.T) {
	for _, c := range []struct {
		history        string // status:description, oldest first
		mode           string
		allowUninstall bool
		want           string
	}{
		{"deployed, failed, pending-upgrade", "rollback", true, "roll back from revision 3 to revision 1"},
		{"deployed, pending-upgrade", "mark_failed", true, "mark revision 2 failed"},
		{"superseded:Install complete, superseded:Upgrade complete, pending-upgrade", "rollback", false, "roll back from revision 3 to revision 2"},
		{`superseded:Install complete, superseded:Upgrade "web" failed, pending-upgrade`, "rollback", false, "roll back from revision 3 to revision 1"},
		{`superseded:Install complete, superseded:Rollback to 1, failed:Rollback "web" failed, pending-upgrade`, "rollback", false, "roll back from revision 4 to revision 1"},
		{"superseded:Install complete, superseded:Uninstallation complete, pending-install", "rollback", false, "mark revision 3 failed"},
		{"pending-install", "rollback", false, "mark revision 1 failed"},
		{"failed, pending-upgrade", "rollback", true, "uninstall it"},
		{"superseded:Install complete, uninstalling", "rollback", true, "uninstall it"},
		{"superseded:Install complete, uninstalling", "rollback", false, "needs allow_uninstall"},
	} {
		s := story{}
		for i, entry := range strings.Split(c.history, ", ") {
			status, description, _ := strings.Cut(entry, ":")
			s[0] = append(s[0], record(i+1, status, description, -500, nil))
		}
		details, _ := look(t, s)
		plan, err := details.PlanRepair(release.Remedies{Repair: c.mode, AllowUninstall: c.allowUninstall})
		if got := fmt.Sprint(err); (err == nil && plan.String() != c.want) || (err != nil && !strings.Contains(got, c.want)) {
			t.Errorf("%s: got %v, %v; want %s", c.history, plan.Action, err, c.want)
		}
	}
}

func TestReadsDoNotGrowWithTheHistory(t *testing.T) {
	requests := func(revisions int) int {
		s := story{0: {installed[0][1]}}
		for i := 1; i < revisions; i++ {
			s[0] = append(s[0], record(i, "superseded", "Upgrade complete", 0, nil))
		}
		cluster := &replay.Cluster{History: s.then(story{0: {revision(revisions, "pending-upgrade")}}).history(t)}
		play(t, cluster, wait.Options{Timeout: time.Minute, Once: true}, releaseTarget(nil).Goal())
		return len(cluster.Requests())
	}
	if few, many := requests(3), requests(100); few != many {
		t.Errorf("%d requests for 3 revisions, but %d for 100", few, many)
	}
}
