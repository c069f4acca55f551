package rules_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/history"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	settled "settled.k8s/modules/command"
	"settled.k8s/modules/helmrelease"
	"settled.k8s/modules/options"
	"settled.k8s/modules/rollout"
	"settled.k8s/modules/saving"
	"settled.k8s/tests/replay"
)

// savedTask is a task that has run with artifacts_dir.
type savedTask struct {
	report.Result
	path string
	// text has all of its folder's files.
	text string
}

// runSaving runs a module, whose options are YAML, on a replayed cluster.
func runSaving(t *testing.T, judge saving.Judge, cluster *replay.Cluster, given string) (task savedTask) {
	t.Helper()
	arguments := must(ansible.ParseInvocation(must(yaml.YAMLToJSON([]byte(given))))).Arguments
	arguments["artifacts_dir"] = t.TempDir()
	judge.Run = saving.Around(judge.Module, func(ctx context.Context, call ansible.Call) (any, *history.History, error) {
		call.EndSteps()
		reporter := options.Reporter(call)
		how := options.Wait(call, reporter, nil)
		how.Namespace = "shop"
		waited := wait.Run(ctx, cluster, must(judge.Goals(call, "shop")), how)
		task.Result = reporter.Result(waited)
		return task.Result, waited.History, nil
	}, nil)
	synctest.Test(t, func(t *testing.T) {
		cluster.Begin()
		result := judge.Execute(t.Context(), arguments, ansible.Call{Secrets: &redact.Secrets{}})
		saved, _ := result.(saving.Result)
		if task.path = saved.Path; saved.Path == "" {
			t.Fatalf("nothing is saved: %+v", result)
		}
	})
	_ = filepath.WalkDir(task.path, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path) // a folder has none
		task.text += string(data)
		return nil
	})
	return task
}

// explained is the answer of settled explain for a folder.
type explained struct {
	report.Result
	Again *ansible.Answer `json:"judged_again"`
}

func explainFolder(t *testing.T, path string, flags ...string) (e explained) {
	t.Helper()
	var out strings.Builder
	settled.Run(t.Context(), append([]string{"explain", "-f", path, "-o", "json"}, flags...), &out, &out)
	if err := json.Unmarshal([]byte(out.String()), &e); err != nil {
		t.Fatal(err, out.String())
	}
	return e
}

func TestAFolderIsJudgedWithTheOptionsOfItsTask(t *testing.T) {
	widget := story{0: {"{kind: Widget, metadata: {name: w}, status: {shards: 2, conditions: [{type: Ready, status: 'True'}]}}"}}
	rules := filepath.Join(t.TempDir(), "rules.yaml")
	const rule = "- {apiVersion: example.test/v1, kind: Widget, current: status.shards == 3}"
	served := installed.then(story{0: {"{kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}"}})
	values := story{0: {record(1, "deployed", "", 0, map[string]any{"config": map[string]any{"size": 3, "tag": "a"}})}}
	for given, c := range map[string]struct {
		story story
		want  string
	}{
		"name: deploy/web":                                              {crashLoop().then(story{75: newPod(crashed(4))}), "CrashLoop"},
		"{name: deploy/web, grace: 5}":                                  {crashLoop(), "CrashLoop"},
		"{name: deploy/web, fail_fast: false, timeout: 1m}":             {crashLoop(), "CrashLoop"},
		"{name: deploy/web, log_lines: 0}":                              {crashLoop(), "CrashLoop"},
		"{name: deploy/web, stable_for: 1h}":                            {installed, "Progressing"},
		"{name: deploy/web, state: absent}":                             {installed, "StillExists"},
		"{name: deploy/web, images: {app: 'app:2'}}":                    {installed, "VersionMismatch"},
		"{name: deploy/web, min_replicas: 2}":                           {installed, "NotReady"},
		"{name: deploy/web, timeout: 30}":                               {crashLoop().then(story{15: {"-" + installed[0][1]}}), "Deleted"},
		"{kind: deploy, label_selectors: [tier=front], min_count: 2}":   {installed, "NotFound"},
		"{kind: deploy, min_count: 2}":                                  {installed, "NotFound"},
		"{targets: [deploy/web, {name: deploy/api, grace: 1}]}":         {installed, "NotFound"},
		"{name: widget/w, expect: [{path: .status.shards, equals: 3}]}": {widget, "ConditionNotMet"},
		"{name: widget/w, wait_condition: {type: Synced}}":              {widget, "ConditionNotMet"},
		"{name: widget/w, fail_when: status.shards < 3}":                {widget, "ConditionFailed"},
		"{name: widget/w, rules: " + rules + "}":                        {widget, "NotReady"},
		"{name: doodad.example.test/w}":                                 {widget, "UnknownKind"},
		"{name: svc/web, http: {path: /up, contains: version 2}}":       {served, "NotServing"},
		"{release_name: web, chart_version: '>1.0.0'}":                  {installed, "VersionMismatch"},
		"{release_name: web, values: {size: '3', tag: b}}":              {values, "VersionMismatch"},
		"{release_name: web, state: absent}":                            {installed, "Progressing"},
		"{release_name: web, stale_after: 90}":                          {story{0: {revision(1, "pending-install")}}, "ReleaseStuck"},
		"{releases: [web], grace: 5}":                                   {installed.then(crashLoop()), "CrashLoop"},
	} {
		t.Run(strings.Replace(given, rules, "FILE", 1), func(t *testing.T) {
			judge := rollout.Judge()
			if strings.Contains(given, "release") {
				judge = helmrelease.Judge()
			}
			cluster := &replay.Cluster{
				History: c.story.history(t), Kinds: extraKinds, Logs: map[string]string{"app": "FATAL: DB_URL is not set\n"},
				Application: func(object.ProxyRequest, time.Duration) (time.Duration, object.ProxyResponse) {
					return 0, object.ProxyResponse{Status: 200, Body: "version 1"}
				},
			}
			if err := os.WriteFile(rules, []byte(rule), 0o600); err != nil {
				t.Fatal(err)
			}
			task := runSaving(t, judge, cluster, given)
			_ = os.Remove(rules)
			e := explainFolder(t, task.path)
			if string(task.Reason) != c.want {
				t.Errorf("the task gave %s: %s", task.Reason, task.Msg)
			}
			if e.Again == nil || e.Again.Reason != task.Reason || e.Again.State != task.State || e.Again.Msg != task.Msg || e.Msg != task.Msg {
				t.Errorf("saved as %s: %s\nand judged again as %+v %s", task.Reason, task.Msg, e.Again, e.Warnings)
			}
		})
	}
}

func TestAFolderCanBeJudgedWithOtherOptions(t *testing.T) {
	cluster := &replay.Cluster{History: crashLoop().history(t)}
	task := runSaving(t, rollout.Judge(), cluster, "{name: deploy/web, grace: 5}")
	if e := explainFolder(t, task.path, "--grace", "10m"); task.State != "failed" || e.State != "progressing" || e.Reason != "CrashLoop" {
		t.Errorf("%s, and with more grace %s: %s", task.State, e.State, e.Msg)
	}
}

func TestAFolderHoldsNoSecret(t *testing.T) {
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	const container = `envFrom: [{secretRef: {name: db}}], env: [{name: DB_PASSWORD, value: leak-env}, {name: API_PIN, value: "731"},
		{name: URL, value: "postgres://app:leak-url@db/shop"}, {name: COPY, value: leak-data}, {name: MODE, value: kept-env}],
		args: [--password, leak-flag, --api-token=leak-pair, --verbose, kept-arg, "mysql --password leak-shell -h db", --set, a=leak-set],
		livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: Authorization, value: Bearer leak-header-0123456789}]}}, image:`
	const annotations = `annotations: {kubectl.kubernetes.io/last-applied-configuration: leak-applied, a.test/api-token: leak-note,
		a.test/copy: '{"env": [{"name": "TOKEN", "value": "leak-json"}]}', `
	said := "refused leak-data, leak-env and leak-flag for leak-values"
	deployment := edited(web(2, "app:2", counts(2, 2, 1, 1)), "image:", container, "annotations: {", annotations)
	crashing := story{0: {
		deployment, edited(set("web", 2, "app:2", 1), "image:", container),
		edited(webPod(2, "app:2", crashed(3)), "image:", container, "exitCode: 3", "exitCode: 3, message: '"+said+"'"),
		event(newWebPod+"/app", "Unhealthy!", 0, "Liveness probe failed: "+said),
		"{kind: Secret, metadata: {name: db, annotations: {copy: leak-other}}, data: {password: " + encoded("leak-data") +
			", user: " + encoded("leak-user") + "}}",
		`{kind: ConfigMap, metadata: {name: conf}, binaryData: {key: ` + encoded("leak-binary") + `},
			data: {mode: kept-data, db-password: leak-map, app.ini: "port = 1\npassword = leak-ini\n", c.yaml: "auth:\n  tokens:\n  - leak-yaml\n"}}`,
		`{kind: Widget, metadata: {name: w}, spec: {auth: {password: leak-spec, pin: 918273}, clientSecret: leak-client, of: {stringData: {a: leak-inner}}},
			status: {phase: Pending, adminPassword: leak-status}}`,
	}}
	stored := map[string]any{
		"config": map[string]any{"db": map[string]any{"password": "leak-values", "anything": "leak-plain"}},
		"info":   map[string]any{"status": "deployed", "notes": "log in with leak-notes"},
		"chart": map[string]any{
			"metadata": map[string]any{"name": "web", "version": "1"}, "values": map[string]any{"x": "leak-default"},
			"templates": []any{map[string]any{"name": "a", "data": encoded("leak-template")}},
		},
		"manifest": "---\n" + edited(deployment, "{kind: Deployment", "{apiVersion: apps/v1, kind: Deployment") +
			"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {host: leak-manifest}}",
	}
	const targets = `{timeout: 20, api_key: leak-connection, targets: [deploy/web, widget/w,
		{name: secret/db, expect: [{path: .data.password, equals: leak-expected}]}, {name: cm/conf, expect: [{path: .data.mode}]}]}`
	for name, c := range map[string]struct {
		judge saving.Judge
		given string
		story story
	}{
		"objects":   {rollout.Judge(), targets, crashing.then(story{0: {edited(crashing[0][2], " for leak-values", "")}})},
		"a release": {helmrelease.Judge(), "{name: web, timeout: 20}", crashing.then(story{0: {record(1, "deployed", "", 0, stored)}})},
	} {
		t.Run(name, func(t *testing.T) {
			task := runSaving(t, c.judge, &replay.Cluster{History: c.story.history(t), Kinds: extraKinds, Logs: map[string]string{"app": said}}, c.given)
			text := task.text
			if name == "objects" {
				text = strings.ReplaceAll(text, "leak-values", "") // only a release knows that one
			}
			for _, secret := range []string{"leak-", encoded("leak-a")[:6], "918273", `"731"`, "H4sI"} {
				if at := strings.Index(text, secret); at >= 0 {
					t.Errorf("the folder has: %s", text[max(0, at-150):min(len(text), at+50)])
				}
			}
			for _, kept := range []string{"kept-env", "kept-arg", "DB_PASSWORD", "refused ********"} {
				if !strings.Contains(text, kept) {
					t.Errorf("the folder lacks %s", kept)
				}
			}
			if e := explainFolder(t, task.path); e.Again == nil || e.Again.Reason != "CrashLoop" {
				t.Errorf("judged again: %+v %s", e.Again, e.Warnings)
			}
		})
	}
}

func TestAFolderQuotesNoContainerThatMayNotBeQuoted(t *testing.T) {
	const said = "refused plum-orchard-77"
	talking := rolling(unready).then(story{0: {edited(
		webPod(2, "app:2", crashed(3)), "image:", "envFrom: [{secretRef: {name: db}}], image:", "exitCode: 3", "exitCode: 3, message: "+said,
	)}})
	for given, secretsFail := range map[string]bool{"{name: deploy/web, log_lines: 0}": false, "name: deploy/web": true} {
		cluster := &replay.Cluster{History: talking.history(t), Logs: map[string]string{"app": said}}
		cluster.Before = func(_ string, q object.Query, _ time.Duration) (time.Duration, error) {
			if secretsFail && q.Resource == object.Secrets {
				return 0, errors.New("connection reset")
			}
			return 0, nil
		}
		if task := runSaving(t, rollout.Judge(), cluster, given); strings.Contains(task.text, "plum") || !strings.Contains(task.text, "(left out)") {
			t.Errorf("%s: %s", given, task.text)
		}
	}
}

func TestAFolderIsBounded(t *testing.T) {
	large := crashLoop()
	for _, name := range numbered(40, "conf-%d") {
		text := strings.Repeat("x", 250_000)
		large[0] = append(large[0], fmt.Sprintf("{kind: ConfigMap, metadata: {name: %s}, data: {a: b, text: %s}}", name, text))
	}
	task := runSaving(t, rollout.Judge(), &replay.Cluster{History: large.history(t)}, "targets: [{kind: cm, expect: [{path: .data.a}]}, deploy/web]")
	report := string(must(os.ReadFile(filepath.Join(task.path, "report.txt"))))
	if len(task.text) > 3<<20 || !strings.Contains(task.text, "name: web-2-a") || strings.Count(report, "Left out of this folder") != 2 {
		t.Errorf("%d bytes: %s", len(task.text), report)
	}
	e := explainFolder(t, task.path)
	if e.Again != nil || e.Reason != "CrashLoop" || e.Msg != task.Msg || !strings.Contains(fmt.Sprint(e.Warnings), "too large") {
		t.Errorf("%s: %s %s", e.Reason, e.Msg, e.Warnings)
	}
}
