package live_test

import (
	"fmt"
	"os"
	"testing"
)

// restlessChart renders differently each time.
const restlessChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  text: first
  random: {{ randAlpha 12 | quote }}
  revision: "{{ .Release.Revision }}"
  found: "{{ empty (lookup "v1" "ConfigMap" .Release.Namespace "app") }}"
  note: {{ .Values.note | default "none" | quote }}
`

func configMap(name, annotations, text string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, annotations: {%s}}\ndata:\n  text: %s\n  random: {{ randAlpha 12 | quote }}\n", name, annotations, text)
}

func (u upgrader) withSubchart() {
	write(u.t, u.chart+"/charts/part/Chart.yaml", "{apiVersion: v2, name: part, version: 1.0.0}")
	write(u.t, u.chart+"/charts/part/templates/all.yaml", configMap("part", "", "first"))
}

// deploys checks that check mode and a real run agree on whether there is a change, and that only the real one writes.
func (u upgrader) deploys(what string, want bool, helm args) {
	u.t.Helper()
	before := u.history()
	predicted := u.answer(u.begin(nil, helm, args{"_ansible_check_mode": true}), "")
	u.same(u.history(), before)
	done := u.answer(u.begin(nil, helm, nil), "ready")
	if predicted.Failed || predicted.Changed != want || done.Changed != want || (u.history() != before) != want {
		u.t.Errorf("%s: want a change: %t\n%s\n%s", what, want, predicted.Raw, done.Raw)
	}
}

func TestHelmUpgradeDeploysWhatHasChanged(t *testing.T) {
	withEachUpgrader(t, restlessChart, func(u upgrader) {
		u.withSubchart()
		checking := u
		checking.words = []string{"--check"}
		if !checking.play(nil, args{"helm_upgrade_namespace": "not-made-yet"}, "Progressing", "it is not installed").Changed {
			u.t.Error("check mode predicts no change")
		}
		u.run(nil, "ready")
		write(u.t, u.chart+"/templates/more.yaml", configMap("more", "", "second"))
		u.play(nil, nil, "ready", "revision 2")
		u.deploys("nothing", false, nil)
		for _, change := range [][2]string{
			{"charts/part/templates/all.yaml", configMap("part", "", "second")},
			{"templates/hook.yaml", configMap("hook", "helm.sh/hook: pre-upgrade", "first")},
			{"values.yaml", "note: default"},
		} {
			write(u.t, u.chart+"/"+change[0], change[1])
			u.deploys(change[0], true, nil)
		}
		dir := u.t.TempDir()
		command(u.t, nil, u.helm, "package", u.chart, "-d", dir)
		u.deploys("the same chart as an archive", false, args{"chart_ref": dir + "/shop-1.0.0.tgz"})

		fromFile := args{"set_values": []args{{"value": "note=" + write(u.t, dir+"/note", "one"), "value_type": "file"}}}
		u.answer(u.begin(nil, fromFile, nil), "ready")
		u.deploys("the same file", false, fromFile)
		write(u.t, dir+"/note", "two")
		u.deploys("another file", true, fromFile)
		u.same(u.kubectl("get", "configmap", "app", "-o=jsonpath={.data.note}"), "two")
		u.deploys("reused values", false, args{"reuse_values": true})
	})
}

// A revision that the role has not made has no digest of its subcharts, or has inherited that of another.
func TestHelmUpgradeAfterHelmByHand(t *testing.T) {
	withEachUpgrader(t, configMap("app", "", "first"), func(u upgrader) {
		u.withSubchart()
		byHand := func() { command(u.t, nil, u.helm, "upgrade", "--install", "shop", u.chart, "-n", u.Namespace) }
		byHand()
		u.deploys("nothing", false, nil)
		write(u.t, u.chart+"/charts/part/templates/all.yaml", configMap("part", "", "second"))
		u.deploys("a subchart", true, nil)
		write(u.t, u.chart+"/charts/part/templates/all.yaml", configMap("part", "", "third"))
		byHand()
		write(u.t, u.chart+"/charts/part/templates/all.yaml", configMap("part", "", "second"))
		u.deploys("back to the role's own", true, nil)
		if u.helm == helm4 { // whose post-renderers are plugins
			return
		}
		dir := u.t.TempDir()
		rendered := args{"post_renderer": write(u.t, dir+"/render", "#!/bin/sh\nsed -f "+write(u.t, dir+"/edits", "s/first/a/"))}
		check(u.t, os.Chmod(dir+"/render", 0o700))
		u.deploys("a post-renderer", true, rendered)
		u.deploys("the same post-renderer", false, rendered)
		write(u.t, dir+"/edits", "s/first/b/")
		u.deploys("what the post-renderer reads", true, rendered)
	})
}
