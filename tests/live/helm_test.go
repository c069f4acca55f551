package live_test

import (
	"encoding/base64"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/release"
	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

var (
	helm3, helm4 = cluster.Tool("k8s", "bin", "helm"), cluster.Tool("helm4", "bin", "helm")
	packing      sync.Mutex
)

// chart returns the test chart, packed under a name and a version.
func chart(t *testing.T, name, version string) string {
	t.Helper()
	packing.Lock()
	defer packing.Unlock()
	path := filepath.Join(scratch, "charts", name+"-"+version+".tgz")
	if found, _ := filepath.Glob(path); found == nil {
		source := t.TempDir()
		for _, file := range []string{"Chart.yaml", "values.yaml", "templates/all.yaml"} {
			write(t, filepath.Join(source, file), strings.Replace(read(t, "testdata/shop/"+file), "name: shop", "name: "+name, 1))
		}
		command(t, nil, helm3, "package", source, "--version", version, "--app-version", version, "-d", filepath.Dir(path))
	}
	return path
}

// shop is the release shop, and the Helm that works on it.
type shop struct {
	space
	program string
}

func withEachHelm(t *testing.T, test func(*testing.T, shop)) {
	t.Parallel()
	for name, program := range map[string]string{"Helm 3": helm3, "Helm 4": helm4} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, shop{newSpace(t), program})
		})
	}
}

func (s shop) upgrading(version string, image int, more ...string) []string {
	return append([]string{"upgrade", "--install", "shop", chart(s.t, "shop", version), "--set", "image=" + kit.Image(image)}, more...)
}

func (s shop) helm(words ...string) (string, error) {
	return kit.Command("", nil, s.program, append(words, "-n", s.Namespace)...)
}

func (s shop) upgrade(version string, image int, more ...string) {
	s.t.Helper()
	_, err := s.helm(s.upgrading(version, image, more...)...)
	check(s.t, err)
}

func (s shop) state(given args, want string, words ...string) kit.Result {
	s.t.Helper()
	given["name"] = "shop"
	return s.answer(s.start("helm_release_state", given), want, words...)
}

func (s shop) record(revision int) (*corev1.Secret, args) {
	secret, err := client.CoreV1().Secrets(s.Namespace).Get(s.t.Context(), "sh.helm.release.v1.shop.v"+strconv.Itoa(revision), metav1.GetOptions{})
	if err != nil {
		return &corev1.Secret{}, nil
	}
	data, err := release.Unpack(secret.Data["release"])
	check(s.t, err)
	var body args
	check(s.t, json.Unmarshal(data, &body))
	return secret, body
}

func (s shop) statusOf(revision int) string {
	secret, _ := s.record(revision)
	return secret.Labels["status"]
}

func (s shop) runs(image int) bool {
	d, err := client.AppsV1().Deployments(s.Namespace).Get(s.t.Context(), "shop", metav1.GetOptions{})
	return err == nil && d.Spec.Template.Spec.Containers[0].Image == kit.Image(image)
}

func (s shop) hookExists() bool {
	_, err := client.BatchV1().Jobs(s.Namespace).Get(s.t.Context(), "migrate", metav1.GetOptions{})
	return err == nil
}

func (s shop) background(words ...string) *exec.Cmd {
	return background(s.t, s.program, append(words, "-n", s.Namespace)...)
}

func (s shop) killHelmWhen(reached func() bool, words ...string) {
	s.t.Helper()
	cmd := s.background(words...)
	s.until("Helm is under way", reached)
	check(s.t, cmd.Process.Kill())
	_ = cmd.Wait()
}

// killInUpgrade leaves revision 2 pending, with a bad image and a ConfigMap, over a good revision 1.
func (s shop) killInUpgrade(first ...string) {
	s.t.Helper()
	s.upgrade("1.0.0", 1, first...)
	s.killHelmWhen(func() bool { return s.runs(0) }, s.upgrading("2.0.0", 0, "--wait", "--set", "extra=true")...)
}

// repair must take the action. Then a second run changes nothing, and Helm can go on.
func (s shop) repair(given args, action string) kit.Result {
	s.t.Helper()
	given["stale_after"] = 1
	result := s.state(given, "ready")
	if !result.Changed || result.Repair.Action != action {
		s.t.Fatalf("want %s, got %s", action, result.Raw)
	}
	if again := s.state(given, "ready"); again.Changed || again.Repair.Action != "none" {
		s.t.Errorf("a second run acted: %s", again.Raw)
	}
	return result
}

func (s shop) helmCanGoOn() {
	s.t.Helper()
	s.upgrade("3.0.0", 3)
	s.state(args{"chart_version": "3.0.0"}, "ready")
}

func TestHelmWaitStartsBeforeTheUpgrade(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 1)
		early := s.start("helm_release_state", args{"name": "shop", "chart_version": "^2", "include": "values,history,manifest"})
		<-early.Waiting
		s.upgrade("2.0.0", 2)
		result := s.answer(early, "ready")
		status := result.Status
		if result.Phase != "ready" || status["revision"] != "2" || status["chart"] != "shop-2.0.0" || *result.LastGoodRevision != 2 || *result.Targets[0].Revision != 2 ||
			len(status["history"].([]any)) != 2 || len(status["manifest"].([]any)) != 1 || status["release_values"].(args)["image"] != kit.Image(2) {
			t.Errorf("got %s", result.Raw)
		}
	})
}

func TestHelmLiveUpgradeIsLeftAlone(t *testing.T) {
	needContainers(t)
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 1)
		live := s.background(s.upgrading("2.0.0", 2, "--set", "hook=pre-upgrade,hookScript=until test -e /tmp/go; do sleep 1; done")...)
		s.until("the hook runs", s.hookExists)
		s.state(args{"wait": false, "repair": "rollback", "stale_after": 0}, "Progressing", "hook job/migrate is running")
		patient := s.start("helm_release_state", args{"name": "shop", "repair": "rollback", "stale_after": "2m"})
		<-patient.Waiting
		s.until("the hook is told to end", func() bool {
			_, err := kit.Command("", nil, "kubectl", "exec", "job/migrate", "-n", s.Namespace, "--", "touch", "/tmp/go")
			return err == nil || s.runs(2)
		})
		result := s.answer(patient, "ready")
		if err := live.Wait(); err != nil || result.Changed || result.Status["revision"] != "2" {
			t.Errorf("Helm: %v; the module: %s", err, result.Raw)
		}
	})
}

func TestHelmKilledInAnUpgrade(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.killInUpgrade()
		if result := s.state(args{"wait": false}, "Progressing"); result.Phase != "upgrading" || result.Failed {
			t.Errorf("while fresh: %s", result.Raw)
		}
		if result := s.state(args{"stale_after": 1}, "ReleaseStuck", "pending-upgrade"); result.Phase != "stuck" || *result.LastGoodRevision != 1 {
			t.Errorf("once stale: %s", result.Raw)
		}
		s.kubectl("annotate", "secret/sh.helm.release.v1.shop.v2", "theirs=kept")
		original, originalBody := s.record(2)
		plan := s.state(args{"stale_after": 1, "repair": "rollback", "_ansible_check_mode": true, "_ansible_diff": true}, "ReleaseStuck", "would roll back from revision 2 to revision 1")
		if untouched, _ := s.record(2); plan.Failed || !plan.Changed || len(plan.Diff) != 1 || untouched.ResourceVersion != original.ResourceVersion {
			t.Errorf("check mode: %s", plan.Raw)
		}

		result := s.repair(args{"repair": "rollback"}, "rollback")
		if *result.Repair.FromRevision != 2 || *result.Repair.ToRevision != 1 || !s.runs(1) || s.statusOf(1) != "superseded" || s.statusOf(3) != "deployed" {
			t.Errorf("not rolled back: %s", result.Raw)
		}
		lacks(t, s.kubectl("get", "configmaps,deploy", "-o=jsonpath={.items[*].metadata.name} {..env}"), "extra", "EXTRA")

		repaired, repairedBody := s.record(2)
		info := originalBody["info"].(args)
		info["status"], info["description"], original.Labels["status"] = "failed", repairedBody["info"].(args)["description"], "failed"
		if !reflect.DeepEqual(repairedBody, originalBody) || !reflect.DeepEqual(repaired.Labels, original.Labels) || !reflect.DeepEqual(repaired.Annotations, original.Annotations) {
			t.Errorf("more than the status and the description has changed:\n%v %v\n%v %v", original.ObjectMeta, originalBody, repaired.ObjectMeta, repairedBody)
		}
		_, first := s.record(1)
		_, third := s.record(3)
		if third["apply_method"] != first["apply_method"] || !reflect.DeepEqual(third["chart"], first["chart"]) || (s.program == helm4) != (third["apply_method"] == "ssa") {
			t.Errorf("the rollback's record has lost fields: %v", third)
		}
		s.helmCanGoOn()
	})
}

func TestHelmKilledInAnInstall(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		kill := func() { s.killHelmWhen(func() bool { return s.runs(0) }, s.upgrading("1.0.0", 0, "--wait")...) }
		kill()
		if result := s.state(args{"wait": false}, "Progressing"); result.Phase != "installing" || result.Status == nil || result.LastGoodRevision != nil {
			t.Errorf("got %s", result.Raw)
		}
		if result := s.repair(args{"state": "unlocked", "repair": "rollback", "allow_uninstall": true}, "uninstall"); result.Status != nil || s.runs(0) {
			t.Errorf("not uninstalled: %s", result.Raw)
		}
		kill()
		contains(t, strings.Join(s.repair(args{"state": "unlocked", "repair": "rollback"}, "mark_failed").Warnings, ""), "skip install hooks")
		s.helmCanGoOn()
	})
}

func TestHelmKilledInARollback(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 0)
		s.upgrade("2.0.0", 2)
		s.killHelmWhen(func() bool { return s.runs(0) }, "rollback", "shop", "1", "--wait")
		if result := s.repair(args{"repair": "rollback"}, "rollback"); *result.Repair.ToRevision != 2 || !s.runs(2) {
			t.Errorf("got %s", result.Raw)
		}
		s.helmCanGoOn()
	})
}

func TestHelmKilledInHooks(t *testing.T) {
	needContainers(t)
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 1, "--set", "hook=pre-delete,hookScript=sleep 2")
		s.killHelmWhen(s.hookExists, s.upgrading("2.0.0", 2, "--set", "hook=pre-upgrade,hookScript=sleep 5")...)
		s.repair(args{"repair": "rollback"}, "rollback")
		contains(t, s.kubectl("get", "job/migrate", "-o=jsonpath={.status.conditions[*].type}"), "Complete")

		s.killHelmWhen(func() bool { return s.statusOf(3) == "uninstalling" }, "uninstall", "shop")
		s.state(args{"repair": "rollback", "stale_after": 1}, "ReleaseStuck", "needs allow_uninstall")
		if s.repair(args{"state": "absent", "repair": "rollback", "allow_uninstall": true}, "uninstall"); s.runs(1) || s.statusOf(1) != "" {
			t.Error("the uninstall was not finished")
		}
		s.helmCanGoOn()
	})
}

func TestHelmFailures(t *testing.T) {
	needContainers(t)
	withEachHelm(t, func(t *testing.T, s shop) {
		const password = "correct-horse-battery"
		s.upgrade("1.0.0", 1)
		if _, err := s.helm(s.upgrading("2.0.0", 2, "--set", "hook=pre-upgrade,hookScript=echo no table $((6*7)); false")...); err == nil {
			t.Fatal("the hook did not fail")
		}
		s.state(args{}, "ReleaseFailed", "pre-upgrade hooks failed", "job/migrate", "Last log line: no table 42")

		s.upgrade("2.0.0", 2, "--set", "password="+password+",script=echo FATAL: $PASSWORD is refused; false")
		result := s.state(args{}, "CrashLoop", "deployment/shop", "FATAL: ******** is refused")
		if lacks(t, result.Raw, password); result.Phase != "degraded" {
			t.Errorf("the phase is %s", result.Phase)
		}
		result = s.state(args{"on_failure": "rollback"}, "CrashLoop", "is refused", "rolled back from revision 3 to revision 1", "ready again")
		if !result.Failed || !result.Changed || result.Phase != "ready" || !s.runs(1) {
			t.Errorf("got %s", result.Raw)
		}
		s.helmCanGoOn()
	})
}

func TestOfTwoRepairsOneActs(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.killInUpgrade()
	s.state(args{"stale_after": 1}, "ReleaseStuck")
	var runs []*kit.Run
	for range 4 {
		runs = append(runs, s.start("helm_release_state", args{"name": "shop", "repair": "rollback", "stale_after": 1}))
	}
	acted := 0
	for _, run := range runs {
		if s.answer(run, "ready").Changed {
			acted++
		}
	}
	if acted != 1 || s.statusOf(3) != "deployed" || s.statusOf(4) != "" {
		t.Errorf("%d acted; revision 3 is %q and 4 is %q", acted, s.statusOf(3), s.statusOf(4))
	}
}

func TestAKilledRepairIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := shop{newSpace(t), helm3}
	s.killInUpgrade("--set", "hook=pre-rollback,hookScript=sleep 3")
	first := s.start("helm_release_state", args{"name": "shop", "repair": "rollback", "stale_after": 1})
	s.until("the rollback's hook runs", s.hookExists)
	check(t, first.Cmd.Process.Kill())
	result := s.state(args{"repair": "rollback", "stale_after": "24h"}, "ready")
	if !result.Changed || !s.runs(1) || s.statusOf(2)+s.statusOf(3)+s.statusOf(4) != "failedfaileddeployed" {
		t.Errorf("got %s", result.Raw)
	}
	lacks(t, s.kubectl("get", "configmaps"), "extra")
	s.helmCanGoOn()
}

func TestAnOwnedReleaseIsNotRepaired(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.killInUpgrade()
	repair := args{"repair": "rollback", "stale_after": 1}
	s.kubectl("label", "deploy/shop", "helm.toolkit.fluxcd.io/name=shop")
	if s.state(repair, "ReleaseStuck", "Flux owns it").Changed || s.statusOf(2) != "pending-upgrade" {
		t.Error("it was written to")
	}
	need(t, clusterKind != "foreign", "a cluster whose HelmCharts no real controller acts on")
	newSpace(t).apply("apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: shop}\nspec: {targetNamespace: " + s.Namespace + "}")
	s.state(repair, "ReleaseStuck", "helm-controller owns it")
}

func TestConfigMapsAndSeveralReleases(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.upgrade("1.0.0", 1)
	command(t, []string{"HELM_DRIVER=configmap"}, helm4, "install", "search", chart(t, "shop", "1.0.0"), "--set", "image="+kit.Image(1), "-n", s.Namespace)
	both := args{"releases": []any{"shop", args{"name": "search", "driver": "configmap"}}}
	if result := s.answer(s.start("helm_release_state", both), "ready"); len(result.Releases) != 2 || len(result.Targets) != 2 {
		t.Errorf("got %s", result.Raw)
	}
	s.kubectl("patch", "cm/sh.helm.release.v1.search.v1", "-p", `{"data": {"release": "H4sIAAAA"}}`)
	if both["wait"] = false; !s.answer(s.start("helm_release_state", both), "ReleaseUnreadable", "sh.helm.release.v1.search.v1").Failed {
		t.Error("a single look did not fail")
	}
}

func helmChart(t *testing.T, name, version, values string) string {
	t.Helper()
	content := base64.StdEncoding.EncodeToString([]byte(read(t, chart(t, name, version))))
	return "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: " + name + "}\nspec: {chartContent: " + content + ", valuesContent: " + strconv.Quote(values) + "}"
}

func TestHelmChart(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	s := shop{newSpace(t), helm3}
	s.apply(helmChart(t, "shop", "1.0.0", "image: "+kit.Image(1)))
	s.state(args{"source": "helmchart"}, "ready", "revision 1")

	s.apply("apiVersion: helm.cattle.io/v1\nkind: HelmChartConfig\nmetadata: {name: shop}\nspec: {valuesContent: 'image: " + kit.Image(2) + "'}")
	if s.rollout(args{"name": "helmchart/shop"}, "ready", "revision 2"); !s.runs(2) {
		t.Error("ready before the HelmChartConfig was applied")
	}
	newer := helmChart(t, "shop", "2.0.0", "image: "+kit.Image(1))
	s.apply(newer)
	s.rollout(args{"definition": newer}, "ready", "revision 3 (shop-2.0.0)")

	s.apply(helmChart(t, "broken", "1.0.0", ""))
	result := s.answer(s.start("helm_release_state", args{"source": "helmchart", "name": "broken"}), "CrashLoop", "job/helm-install-broken", "an image is required")
	if result.Phase != "failed" {
		t.Errorf("the phase is %s", result.Phase)
	}
}
