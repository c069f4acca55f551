package rules_test

import (
	"encoding/base64"
	"testing"

	"settled.k8s/module_utils/judge/kinds/k3s"
)

func TestHelmChart(t *testing.T) {
	chart := func(spec string) string {
		return "{kind: HelmChart, metadata: {name: web}, spec: {chart: web, " + spec + "}}"
	}
	installer := func(uid, env, condition string) string {
		return edited(
			job("helm-install-web", "", condition), "metadata: {name", "metadata: {uid: "+uid+", name", "{name: app,",
			"{name: app, env: ["+env+"],",
		)
	}
	passed := func(key, values string) string {
		encoded := base64.StdEncoding.EncodeToString([]byte(values))
		return "{kind: Secret, metadata: {name: chart-values-web}, data: {" + key + ": " + encoded + "}}"
	}
	const one, two = "{name: VERSION, value: 1.0.0}", "{name: VERSION, value: 2.0.0}"
	settled := installed.then(story{0: {chart("version: 1.0.0"), installer("old", one, "Complete")}})
	upgrade := func(env, condition, status string) story {
		return installed.then(
			story{0: {chart("version: 2.0.0"), installer("Job/helm-install-web", two+env, condition), revision(2, status)}},
		)
	}
	content := map[string]any{"config": map[string]any{"size": 2}, "chart": map[string]any{"metadata": map[string]any{"version": "1.0.0"}}}
	withValues := edited(record(2, "deployed", "", 0, content), "labels: {", "labels: {a: b, ")
	helm := func(restarts int) []string {
		return []string{pod("helm-a", "Job/helm-install-web", "app: helm-install-web", "app:1", crashed(restarts))}
	}
	healed := []string{
		installer("new", two+", {name: CONFIG_HASH, value: h}", "Complete"),
		edited(revision(2, "deployed"), "labels: {", "labels: {"+k3s.ConfigHashLabel+": h, "),
	}
	const ask = "helmchart/web"
	run(t, []scenario{
		{name: "settled", ask: ask, story: settled, want: "ready"},
		{
			name: "a new version over the old Job", ask: ask, story: settled.then(story{0: {chart("version: 2.0.0")}}),
			want: "waiting:Progressing", says: "another version",
		},
		{
			name: "a new set over the old Job", ask: ask,
			story: settled.then(story{0: {chart("version: 1.0.0, set: {size: 2}")}}), want: "waiting:Progressing",
			says: "another set",
		},
		{
			name:  "new values over the old Job",
			ask:   ask,
			story: settled.then(story{0: {chart("version: 1.0.0, valuesContent: 'size: 2'"), passed("HelmChartValuesContent", "size: 2")}}),
			want:  "waiting:VersionMismatch",
		},
		{
			name: "a new HelmChartConfig, with an old controller's keys",
			ask:  ask,
			want: "ready",
			at:   30,
			story: settled.then(story{
				0: {
					"{kind: HelmChartConfig, metadata: {name: web}, spec: {valuesContent: 'size: 2'}}",
					passed("values-01_HelmChart.yaml", " "),
				},
				10: {passed("values-10_HelmChartConfig.yaml", "size: 2")},
				30: {installer("new", one, "Complete"), withValues},
			}),
		},
		{
			name: "a repoCA beside the values", ask: ask,
			story: settled.then(story{0: {chart("version: 1.0.0, repoCA: PEM"), passed("ca-file.pem", "PEM")}}),
			want:  "ready",
		},
		{
			name: "a Complete Job that did nothing", ask: ask,
			story: settled.then(story{0: {chart("version: 2.0.0"), installer("new", two, "Complete")}}),
			want:  "waiting:VersionMismatch",
		},
		{
			name: "a Complete Job over a failed release", ask: ask, story: upgrade("", "Complete", "failed"),
			want: "ReleaseFailed",
		},
		{
			name: "a failed release under abort", ask: ask,
			story: upgrade(", {name: FAILURE_POLICY, value: abort}", "None", "failed"), want: "ReleaseFailed",
		},
		{
			name: "a failed release that reinstall mends", ask: ask,
			story: upgrade("", "None", "failed").then(story{100: healed}), want: "ready", at: 100,
		},
		{
			name: "a failed release that a rerun mends", ask: ask,
			story: upgrade(", {name: CONFIG_HASH, value: h}", "Complete", "failed").then(story{40: healed}), want: "ready",
			at: 40,
		},
		{
			name: "a failed release that no rerun mends", ask: ask,
			story: upgrade(", {name: CONFIG_HASH, value: h}", "Complete", "failed"), want: "ReleaseFailed", at: 60,
		},
		{
			name: "a Job that restarts over a pending release", ask: ask,
			story: upgrade("", "None", "pending-upgrade").then(story{0: helm(2), 30: helm(3)}), want: "CrashLoop", at: 60,
			says: "is pending-upgrade. job/helm-install-web",
		},
		{
			name: "a finished upgrade with a bad image", ask: ask,
			story: upgrade("", "Complete", "deployed").then(rolling(waiting("InvalidImageName"))), want: "InvalidImage",
		},
	})
}
