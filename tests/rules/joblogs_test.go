package rules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestTheLogsOfJobsAndHooks(t *testing.T) {
	ended := func(name, owner string) string {
		return edited(
			pod(name, owner, "app: migrate", "app:1", "state: {terminated: {exitCode: 0}}"),
			"image:", "envFrom: [{secretRef: {name: db}}], image:", "spec: {", "spec: {restartPolicy: Never, ", "Running", "Succeeded",
		)
	}
	done := story{0: {job("migrate", "", "Complete"), ended("migrate-a", "Job/migrate"), filledSecret("db", "plum-orchard-77")}}
	hooked := func(hook map[string]any) story {
		hook["last_run"], hook["events"] = map[string]any{"phase": "Succeeded"}, []string{"pre-upgrade"}
		return story{0: {record(1, "deployed", "", -4000, map[string]any{"hooks": []any{hook}}), installed[0][1]}}
	}
	generated := story{0: {edited(job("migrate", "", "Complete"), "metadata: {name", "metadata: {generateName: mig, name")}}
	var many story
	for _, name := range numbered(12, "migrate-%02d") {
		many = many.then(story{0: {ended(name, "Job/migrate")}})
	}
	ask := func(kind, name string) func() []verdict.Goal {
		return func() []verdict.Goal { return []verdict.Goal{named(kind, "shop", name).Goal()} }
	}
	const theJob = "Job/migrate migrate-a app: logged in with ********\ndone"
	for _, c := range []struct {
		name        string
		story       story
		goals       func() []verdict.Goal
		forbidden   []string
		count       int
		last, warns string
	}{
		{name: "a Job that is complete", story: done, count: 1, last: theJob},
		{name: "one that has failed", story: done.then(story{0: {job("migrate", "", "Failed")}}), count: 1, last: theJob},
		{name: "another Job's pod", story: done.then(story{0: {ended("migrate-b", "Job/other")}}), count: 1, last: theJob},
		{name: "a pod that runs once", story: done, goals: ask("pod", "migrate-a"), count: 1, last: "Pod/migrate-a"},
		{name: "a Deployment", story: done.then(installed), goals: ask("deploy", "web")},
		{name: "many pods", story: done.then(many), count: 10, last: theJob, warns: "3 older pods of job/migrate"},
		{name: "no right", story: done, forbidden: []string{"Pod"}, warns: "pods in shop cannot be read"},
		{
			name: "a hook", story: done.then(hooked(map[string]any{"name": "migrate", "kind": "Job"})),
			goals: theRelease(nil), count: 1, last: theJob,
		},
		{
			name: "a hook that is a pod", story: done.then(hooked(map[string]any{"name": "migrate-a", "kind": "Pod"})),
			goals: theRelease(nil), count: 1, last: "Pod/migrate-a",
		},
		{
			name: "a hook with a generated name", goals: theRelease(nil), count: 1, last: theJob,
			story: done.then(generated).then(hooked(map[string]any{
				"kind": "Job", "manifest": "{apiVersion: batch/v1, kind: Job, metadata: {generateName: mig}}",
			})),
		},
		{name: "a hook that is gone", story: hooked(map[string]any{"name": "migrate", "kind": "Job"}), goals: theRelease(nil)},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.goals == nil {
				c.goals = ask("job", "migrate")
			}
			cluster := &replay.Cluster{
				History: c.story.history(t), Forbidden: c.forbidden,
				Logs: map[string]string{"app": "starting\nlogged in with plum-orchard-77\ndone\n"},
			}
			options := wait.Options{
				Timeout: time.Minute, LogLines: 2, Secrets: &redact.Secrets{}, JobLogs: func(object.Ref) bool { return true },
			}
			a := play(t, cluster, options, c.goals()...)
			logs, last := report.Reporter{Secrets: options.Secrets}.JobLogs(a.outcome), ""
			for _, l := range logs {
				last = fmt.Sprintf("%s/%s %s %s: %s", l.Kind, l.Name, l.Pod, l.Container, l.Log)
			}
			warnings := strings.Join(a.Warnings, "\n")
			if logs == nil || len(logs) != c.count || !strings.HasPrefix(last, c.last) ||
				!strings.Contains(warnings, c.warns) || (c.warns == "" && warnings != "") {
				t.Errorf("%d logs, the last %q, and the warnings %q", len(logs), last, warnings)
			}
		})
	}
}
