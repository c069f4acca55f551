package rules_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	"settled.k8s/module_utils/judge/kinds/k3s"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/verdict"
)

func helmChart(spec string) string {
	return "{kind: HelmChart, metadata: {name: web}, spec: {chart: web, version: 1.0.0, " + spec + "}}"
}

// installerJob has the fields in its container, beside the version 1.0.0.
func installerJob(condition, env, fields string) string {
	return edited(job("helm-install-web", "", condition), "tier: front", "helmcharts.helm.cattle.io/chart: web",
		"{name: app,", "{name: app, "+fields+" env: [{name: VERSION, value: 1.0.0}, "+env+"],")
}

func withConfig(config string) story {
	return installed.then(story{0: {record(1, "deployed", "", 0, map[string]any{"config": json.RawMessage(config)})}})
}

func TestWhatAHelmChartAsksFor(t *testing.T) {
	set := func(config string) story {
		return withConfig(config).then(story{0: {
			helmChart("set: {size: 2, tag: v1}"), installerJob("Complete", "", "args: [--set, size=2, --set-string, tag=v1],"),
		}})
	}
	secret := func(name, key, values string) string {
		return fmt.Sprintf("{kind: Secret, metadata: {name: %s}, data: {%s: %s}}",
			name, key, base64.StdEncoding.EncodeToString([]byte(values)))
	}
	fromSecret := func(values string) story {
		return withConfig(`{"db": {"port": 1, "tls": true}}`).then(story{0: {
			helmChart("valuesContent: 'db: {port: 1}', valuesSecrets: [{name: more, keys: [values]}]"),
			secret("chart-values-web", "HelmChartValuesContent", "db: {port: 1}"), secret("more", "values", values),
			installerJob("Complete", "", ""),
		}})
	}
	failedTry := func(name string, failures int) []string {
		return []string{
			edited(installerJob("None", "", ""), "active: 1", fmt.Sprint("active: 1, failed: ", failures)),
			edited(pod(name, "Job/helm-install-web", "app: helm-install-web", "app:1", crashed(0)), "phase: Running",
				"phase: Failed"),
		}
	}
	retrying := story{0: append(failedTry("a", 3), helmChart("")), 30: failedTry("b", 4)}
	chartGoal := func(want func(*release.Target)) func() []verdict.Goal {
		return func() []verdict.Goal { return []verdict.Goal{k3s.Goal(releaseTarget(want))} }
	}
	absent := chartGoal(func(t *release.Target) { t.Want = release.WantAbsent })
	unlocked := chartGoal(func(t *release.Target) { t.Want = release.WantUnlocked })
	unmanaged := edited(helmChart(""), "name: web",
		"name: web, annotations: {helmcharts.helm.cattle.io/unmanaged: 'true'}")
	const ask, mismatch = "helmchart/web", "waiting:VersionMismatch"
	run(t, []scenario{
		{name: "set, in effect", ask: ask, story: set(`{"size": 2, "tag": "v1"}`), want: "ready"},
		{name: "set, not in effect", ask: ask, story: set(`{"size": 1, "tag": "v1"}`), want: mismatch},
		{name: "a Secret's values, in effect", ask: ask, story: fromSecret("db: {tls: true}"), want: "ready"},
		{name: "a Secret's values, not in effect", ask: ask, story: fromSecret("db: {tls: false}"), want: mismatch},
		{
			name: "a Job for another chart", ask: ask, want: "waiting:Progressing", says: "another chart",
			story: installed.then(story{0: {helmChart(""), installerJob("Complete", "{name: CHART, value: other}", "")}}),
		},
		{name: "Helm 2", ask: ask, story: story{0: {helmChart("helmVersion: v2")}}, want: "Stalled"},
		{name: "unmanaged", ask: ask, story: installed.then(story{0: {unmanaged}}), want: "ready", says: "unmanaged"},
		{name: "a Job whose pods keep failing", ask: ask, story: retrying, want: "CrashLoop", at: 60},
		{
			name: "one whose next pod succeeds", ask: ask, want: "ready", at: 50,
			story: retrying.then(story{50: append([]string{installerJob("Complete", "", "")}, installed[0]...)}),
		},
		{name: "absent, but for the HelmChart", goals: absent, story: story{0: {helmChart("")}}, want: "waiting:Progressing"},
		{name: "absent", goals: absent, story: story{0: {helmChart("")}, 9: {"-" + helmChart("")}}, want: "ready", at: 9},
		{
			name: "unlocked", goals: unlocked, want: "ready", at: 9,
			story: story{0: {helmChart(""), revision(1, "pending-install")}, 9: {revision(1, "failed")}},
		},
	})
}

func TestReleasesLessOftenSeen(t *testing.T) {
	plain := theRelease(nil)
	pending := installed.then(story{0: {revision(2, "pending-upgrade")}})
	installer := func(namespace string) story {
		return pending.then(story{0: {installerJob("None", "{name: TARGET_NAMESPACE, value: "+namespace+"}", "")}})
	}
	starting := story{0: {revision(1, "deployed"), web(1, "app:1", counts(1, 1, 1, 0))}}
	hook := ranHook("Pod", "name: check", "Running")
	hook["manifest"] = "{apiVersion: v1, kind: Pod, metadata: {name: check}}"
	hooked := func(phase string) story {
		return installed.then(story{0: {
			record(2, "pending-upgrade", "", 0, hooks(hook)),
			edited(pod("check", "Job/none", "", "app:1", up(0, 0)),
				"Running", phase, "metadata: {", "metadata: {creationTimestamp: '"+stamp(0)+"', "),
		}})
	}
	const withSecret = "{apiVersion: v1, kind: Secret, metadata: {name: db}}"
	written := edited(revision(2, "pending-upgrade"), "metadata: {",
		"metadata: {managedFields: [{time: '"+stamp(50)+"'}], ")
	run(t, []scenario{
		{
			name: "k3s's Job is at work", goals: plain, story: installer("shop"), want: "waiting:Progressing", says: "installer",
		},
		{name: "that of a namesake is", goals: plain, story: installer("other"), want: "ReleaseStuck", at: 100},
		{name: "a later write", goals: plain, story: pending.then(story{50: {written}}), want: "ReleaseStuck", at: 150},
		{name: "a hook's Pod is ready", goals: plain, story: hooked("Running"), want: "waiting:Progressing", says: "check"},
		{name: "a hook's Pod has ended", goals: plain, story: hooked("Succeeded"), want: "ReleaseStuck", at: 100},
		{
			name: "uninstalled during the wait", goals: plain, want: "Deleted", at: 9,
			story: starting.then(story{9: {"-" + revision(1, "deployed")}}),
		},
		{
			name: "only a superseded revision", goals: plain, story: story{0: {revision(1, "superseded")}},
			want: "ReleaseFailed",
		},
		{
			name: "a manifest that is no YAML", goals: plain, want: "ReleaseUnreadable",
			story: story{0: {record(1, "deployed", "", 0, withManifest(withSecret, "{kind: ["))}},
		},
		{
			name: "an inert object that may not be read", goals: plain, forbidden: []string{"ConfigMap"}, want: "ready",
			story: story{0: {record(1, "deployed", "", 0, withManifest(edited(withSecret, "Secret", "ConfigMap")))}},
		},
		{
			name: "another app version", story: installed, want: "waiting:VersionMismatch", says: "app version",
			goals: theRelease(func(t *release.Target) { t.Version.App = "9" }),
		},
	})
}
