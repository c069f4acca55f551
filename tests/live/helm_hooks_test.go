package live_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// hookedChart has one hook, a Job or a pod, and a temporary Secret for it.
const hookedChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {version: "{{ .Values.version }}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations:
    helm.sh/hook: {{ .Values.loginEvents | default .Values.events }}
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: {{ .Values.loginPolicy | default "hook-succeeded" }}
stringData: {password: {{ print "CANA" "RY-" (randAlphaNum 8) }}}
---
{{- define "pod" }}
{restartPolicy: Never, terminationGracePeriodSeconds: 0, containers: [{name: migrate, image: {{ .Values.image | quote }},
 command: [sh, -c, {{ .Values.script | default "true" | quote }}],
 envFrom: [{secretRef: {name: {{ .Values.secret | default "login" }}}}]}]}
{{- end }}
apiVersion: {{ if .Values.pod }}v1{{ else }}batch/v1{{ end }}
kind: {{ if .Values.pod }}Pod{{ else }}Job{{ end }}
metadata:
  name: migrate
  annotations:
    helm.sh/hook: {{ .Values.events }}
    helm.sh/hook-delete-policy: {{ .Values.policy | default "hook-succeeded,hook-failed" }}
{{- if .Values.pod }}
spec: {{ include "pod" . | replace "\n" " " }}
{{- else }}
spec: {backoffLimit: 0, template: {spec: {{ include "pod" . | replace "\n" " " }}}}
{{- end }}
`

const failingHook = `echo "FATAL: the database refused $password"; exit 3`

// upgrader runs the role helm_upgrade on the release shop.
type upgrader struct {
	space
	ansible, helm, chart string
	// words and env go to ansible-playbook.
	words, env []string
}

func newUpgrader(t *testing.T, ansible, helm, template string) upgrader {
	u := upgrader{space: newSpace(t), ansible: ansible, helm: helm, chart: t.TempDir()}
	write(t, u.chart+"/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	write(t, u.chart+"/values.yaml", "image: "+kit.Image(1))
	write(t, u.chart+"/templates/all.yaml", template)
	return u
}

// withEachUpgrader pairs each Helm with an ansible-core.
func withEachUpgrader(t *testing.T, template string, test func(upgrader)) {
	t.Parallel()
	for name, pair := range map[string][2]string{"Helm 3": {"ansible", helm3}, "Helm 4": {"ansible-2.16", helm4}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newUpgrader(t, pair[0], pair[1], template))
		})
	}
}

func (u upgrader) variables(values, more args) []string {
	text, err := json.Marshal(plus(args{
		"helm_upgrade_name": "shop", "helm_upgrade_namespace": u.Namespace, "helm_upgrade_chart_ref": u.chart,
		"helm_upgrade_binary_path": u.helm, "helm_upgrade_values": plus(args{}, values), "helm_upgrade_grace": 3, "helm_upgrade_timeout": "3m",
	}, more))
	check(u.t, err)
	return append([]string{"-e", "@" + write(u.t, u.t.TempDir()+"/variables.json", string(text))}, u.words...)
}

var handedResult = regexp.MustCompile(`result:([\w+/=]+)`)

// play runs the role by ansible-playbook. Raw has the console, and then the result.
func (u upgrader) play(values, more args, want string, words ...string) (result kit.Result) {
	u.t.Helper()
	output := u.playbook(u.ansible, "testdata/playbooks/helm_upgrade.yml", u.env, u.variables(values, more)...)
	handed := handedResult.FindStringSubmatch(output)
	text, err := base64.StdEncoding.DecodeString(handed[1])
	check(u.t, err)
	check(u.t, json.Unmarshal(text, &result.Result))
	result.Raw = strings.Replace(output, handed[0], "", 1) + string(text)
	if result.Word() != want {
		u.t.Fatalf("got %s, want %s: %s", result.Word(), want, result.Raw)
	}
	contains(u.t, result.Msg, words...)
	hidesCanaries(u.t, "the playbook", result.Raw)
	return result
}

// begin runs what the role's last task does, which is far quicker without Ansible.
func (u upgrader) begin(values, helm, more args) *kit.Run {
	return kit.StartUnder([]string{"sh", "-c", `exec "$0" _helm_upgrade -`, kit.Root("bin", "settled")}, "", plus(args{
		"name": "shop", "namespace": u.Namespace, "grace": 3, "timeout": "3m",
		"helm": plus(args{"chart_ref": u.chart, "binary_path": u.helm, "release_values": values}, helm),
	}, more))
}

func (u upgrader) run(values args, want string, words ...string) kit.Result {
	u.t.Helper()
	return u.answer(u.begin(values, nil, nil), want, words...)
}

// history reads "1:superseded 2:deployed".
func (u upgrader) history() string {
	const each = `{range .items[*]}{.metadata.labels.version}:{.metadata.labels.status} {end}`
	return strings.TrimSpace(u.kubectl("get", "secrets", "-l", "owner=helm", "--sort-by=.metadata.labels.version", "-o=jsonpath="+each))
}

func (u upgrader) hookRuns() bool {
	return strings.Contains(u.kubectl("get", "pods", "-o=jsonpath={.items[*].status.phase}"), "Running")
}

func (u upgrader) helmHasEnded() bool { return processesWith(u.t, "HELM_NAMESPACE="+u.Namespace) == 0 }

func TestHelmUpgradeQuotesADeletedHookAndTriesAgain(t *testing.T) {
	needContainers(t)
	withEachUpgrader(t, hookedChart, func(u upgrader) {
		values := args{"events": "pre-install", "script": failingHook, "pod": u.helm == helm4}
		const cause = "FATAL: the database refused ********"
		first := u.play(values, args{"helm_upgrade_artifacts_dir": u.t.TempDir()}, "ReleaseFailed", "revision 1", cause)
		contains(u.t, first.Raw, "/migrate has started")
		contains(u.t, strings.Join(first.Report, "\n"), cause)
		u.same(u.kubectl("get", "jobs", "-o=name"), "")
		contains(u.t, strings.Join(first.Commands.Next, "\n"), "get events")
		folder := regexp.MustCompile(`"artifacts": "([^"]+)"`).FindStringSubmatch(first.Raw)[1]
		replayed, _ := kit.Command("", nil, kit.Root("bin", "settled"), "explain", "-f", folder)
		contains(u.t, replayed, "ReleaseFailed", cause)
		hidesCanaries(u.t, "the evidence", command(u.t, nil, "grep", "-rh", "", folder))

		// An upgrade would skip the hook, and pass.
		u.play(values, nil, "ReleaseFailed", "revision 2", cause)
		// This policy leaves the failed hook in the way of the next.
		values["policy"] = "hook-succeeded"
		u.run(values, "ReleaseFailed", "revision 3", cause)
		values["script"] = `echo "migrated with $password"`
		mended := u.answer(u.begin(values, nil, nil), "ready", "revision 4")
		lacks(u.t, mended.Raw, "FATAL")
		if again := u.play(values, nil, "ready"); again.Changed || !mended.Changed {
			u.t.Error("only the run that deploys may report a change")
		}
		u.same(u.history(), "1:failed 2:failed 3:failed 4:deployed")
	})
}

func TestHelmUpgradeStopsAtAHookThatCannotSucceed(t *testing.T) {
	needContainers(t)
	withEachUpgrader(t, hookedChart, func(u upgrader) {
		u.run(args{"events": "post-install", "secret": "none", "pod": u.helm == helm3}, "ReleaseFailed",
			"Helm was stopped while it waited for the post-install hook", `"none" not found`)
		u.run(args{"events": "post-install", "version": 1}, "ready")

		failed := u.play(args{"events": "pre-upgrade", "image": kit.Image(9), "version": 2}, nil, "ReleaseFailed",
			"Helm was stopped while it waited for the pre-upgrade hook", "no-such-tag")
		contains(u.t, failed.Raw, "job/migrate: the pre-upgrade hook cannot pull its image", "(fails in")
		u.same(u.kubectl("get", "jobs,secrets", "-l=!owner", "-o=name"), "")
		u.same(u.kubectl("get", "configmap", "app", "-o=jsonpath={.data.version}"), "1")

		u.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {pods: 0}}}")
		u.until("the quota counts", func() bool { return u.kubectl("get", "quota", "none", "-o=jsonpath={.status.hard.pods}") == "0" })
		undone := u.begin(args{"events": "post-upgrade", "version": 3}, nil, args{"on_failure": "rollback"})
		u.answer(undone, "ReleaseFailed", "post-upgrade hook", "exceeded quota", "rolled back from revision 4 to revision 2")
		u.same(u.history(), "1:failed 2:superseded 3:failed 4:failed 5:deployed")
		if !u.helmHasEnded() {
			u.t.Error("Helm is still running")
		}
	})
}

func TestHelmUpgradeLeavesAHookThatWorks(t *testing.T) {
	t.Parallel()
	needContainers(t)
	u := newUpgrader(t, "ansible", helm3, hookedChart)
	// It outlasts the grace and the timeout.
	u.answer(u.begin(args{"events": "pre-install", "script": "sleep 6"}, nil, args{"grace": 1, "timeout": 3}), "ready")

	run := u.begin(args{"events": "pre-upgrade", "secret": "late"}, nil, args{"grace": "2m"})
	u.until("the hook lacks its Secret", func() bool { return strings.Contains(u.kubectl("get", "pods"), "CreateContainerConfigError") })
	u.kubectl("create", "secret", "generic", "late")
	u.answer(run, "ready", "revision 2")
}

func TestHelmUpgradeDoesNotInstallOverData(t *testing.T) {
	t.Parallel()
	needContainers(t)
	u := newUpgrader(t, "ansible", helm3, hookedChart)
	values := args{"events": "post-install", "script": "false", "loginEvents": "pre-install", "loginPolicy": "before-hook-creation"}
	u.run(values, "ReleaseFailed", "revision 1")
	password := u.kubectl("get", "secret", "login", "-o=jsonpath={.data}")
	u.run(values, "ReleaseFailed", "would skip the install hook job/migrate", "replace the hook secret/login")
	u.same(u.kubectl("get", "secret", "login", "-o=jsonpath={.data}")+u.history(), password+"1:failed")

	const generated = `---
apiVersion: v1
kind: Secret
metadata: {name: key}
data:
  key: {{ if .Release.IsInstall }}{{ randAlpha 8 | b64enc }}{{ else }}{{ (lookup "v1" "Secret" .Release.Namespace "key").data.key }}{{ end }}`
	u = newUpgrader(t, "ansible", helm3, hookedChart+generated)
	values = args{"events": "post-install", "script": "false"}
	u.run(values, "ReleaseFailed", "revision 1")
	u.run(values, "ReleaseFailed", "would replace secret/key")
}

func TestHelmUpgradeIsInterrupted(t *testing.T) {
	needContainers(t)
	withEachUpgrader(t, hookedChart, func(u upgrader) {
		values := args{"events": "pre-install,pre-upgrade", "script": kit.Hang}
		ended := func(history string) {
			u.until("Helm has ended", u.helmHasEnded)
			u.same(u.history(), history)
		}
		playbook := exec.Command(cluster.Tool(u.ansible, "bin", "ansible-playbook"),
			append([]string{"testdata/playbooks/helm_upgrade.yml", "-i", "localhost,", "-c", "local"}, u.variables(values, nil)...)...)
		playbook.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		check(u.t, playbook.Start())
		u.until("the hook runs", u.hookRuns)
		check(u.t, syscall.Kill(-playbook.Process.Pid, syscall.SIGINT)) // as a terminal does
		_ = playbook.Wait()                                             // it was interrupted
		ended("1:failed")

		// Helm would delete the hook in the middle of its work.
		u.answer(u.begin(values, nil, args{"timeout": 2}), "Progressing", "job/migrate of revision 1 is still running")
		u.kubectl("delete", "job", "migrate", "--cascade=foreground")

		killed := u.begin(values, nil, nil)
		u.until("the hook runs", u.hookRuns)
		killed.Stop()
		ended("1:failed 2:failed")
		u.kubectl("delete", "job", "migrate", "--cascade=foreground")

		// A Helm that is killed cannot unlock the release itself.
		dir := u.t.TempDir()
		script := write(u.t, dir+"/helm", fmt.Sprintf("#!/bin/sh\necho $$ >%s/pid\nexec %s \"$@\"\n", dir, u.helm))
		check(u.t, os.Chmod(script, 0o700))
		orphaned := u.begin(values, args{"binary_path": script}, nil)
		u.until("the hook runs", u.hookRuns)
		command(u.t, nil, "sh", "-c", "kill -9 "+read(u.t, dir+"/pid"))
		u.answer(orphaned, "ReleaseFailed", "marked revision 3 failed")
		ended("1:failed 2:failed 3:failed")
	})
}

func TestHelmUpgradeOverSSH(t *testing.T) {
	needOwnNode(t)
	withEachUpgrader(t, hookedChart, func(u upgrader) {
		inventory, env := u.startSSH(u.t.TempDir(), u.ansible)
		u.words, u.env = []string{"-i", inventory, "--limit", "remote", "--diff", "-vvvv"}, env
		remote := args{"helm_upgrade_kubeconfig": "/mnt/kubeconfig", "helm_upgrade_include": []string{"logs"}, "helm_upgrade_no_log": false}
		values := args{"events": "pre-install,pre-upgrade", "script": `sleep 2; echo "migrated with $password"`, "token": "CANARY-token", "version": 7}
		done := u.play(values, remote, "ready")
		contains(u.t, done.Raw, "[remote] release/shop: the hook job/migrate has started", `"log": "migrated with ********"`, `+data: {version: "7"}`)
		u.same(u.kubectl("get", "jobs", "-o=name"), "")

		values["script"], remote["test_timeout"] = kit.Hang, 20
		output, _ := kit.Command("", u.env, cluster.Tool(u.ansible, "bin", "ansible-playbook"),
			append([]string{"testdata/playbooks/helm_upgrade.yml"}, u.variables(values, remote)...)...)
		contains(u.t, output, "making revision 2")
		u.until("Helm has ended", u.helmHasEnded)
		u.same(u.history(), "1:deployed 2:failed")
	})
}
