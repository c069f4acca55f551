package live_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/tests/kit"
)

func TestRepairLeavesAnotherReleasesClaim(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.install("shop", placeholder)
		s.failToInstall(placeholder, dataClaim, settings, brokenHook)
		s.install("db", dataClaim, settings)
		s.killAfterApply(placeholder)
		result := s.state(unlocking(nil), "ready")
		if got := actions(result); got != "delete deployment/shop" || s.get("pvc/data", ".metadata.deletionTimestamp") != "" {
			t.Errorf("got %s", got)
		}
		contains(t, s.get("pvc/data", ".metadata.name")+s.get("cm/settings", ".data.a"), "data1")
	})
}

func TestRepairKeepsWhatTheApplicationWrote(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.install("shop", settings)
		s.kubectl("patch", "cm/settings", "-p", `{"data": {"written": "by the application"}}`)
		s.failToInstall(placeholder, brokenHook)
		s.killAfterApply(strings.Replace(settings, "a: '1'", "a: '2', b: '2'", 1))
		s.state(unlocking(nil), "ready")
		if got := s.get("cm/settings", ".data"); got != `{"a":"1","written":"by the application"}` {
			t.Errorf("got %s", got)
		}
	})
}

func TestRepairNamesWhatItSpares(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		secret := "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}"
		kept := "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}"
		s.install("shop", placeholder, fmt.Sprintf(secret, "first-password"))
		s.killAfterApply(dataClaim, kept, settings, fmt.Sprintf(secret, "second-password"))
		s.kubectl("delete", "cm/placeholder", "--ignore-not-found") // Helm may have been killed just before it did
		s.kubectl("annotate", "--overwrite", "cm/settings", "meta.helm.sh/release-name=other")
		const want = "change secret/login, create configmap/placeholder, delete deployment/shop, " +
			"spare persistentvolumeclaim/data, spare configmap/settings, spare configmap/kept"
		plan := s.state(
			unlocking(args{"_ansible_check_mode": true, "_ansible_diff": true}), "ReleaseStuck",
			"Would create: configmap/placeholder", "Would delete: deployment/shop",
			"configmap/settings (it belongs to the release other",
		)
		contains(t, plan.Diff[0].After, "change secret/login: data.password\n", "spare persistentvolumeclaim/data (it may hold data)\n")
		lacks(t, plan.Raw, "-password", "Zmlyc3Q", "c2Vjb25k")
		result := s.state(unlocking(nil), "ready", "Spared: persistentvolumeclaim/data")
		if actions(plan) != want || actions(result) != want {
			t.Errorf("planned %s\ndid %s", actions(plan), actions(result))
		}
		contains(t, s.kubectl("get", "pvc,cm", "-o=name"), "/data", "/kept", "/settings", "/placeholder")
		contains(t, strings.Join(result.Warnings, "\n"), "persistentvolumeclaim/data")
	})
}

func TestUninstallLeavesWhatAnotherReleaseTook(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.killAfterApply(dataClaim, settings, placeholder)
	_, err := s.helm(append(s.installing("db", dataClaim, settings), "--take-ownership")...)
	check(t, err)
	result := s.state(unlocking(args{"allow_uninstall": true}), "ready", "persistentvolumeclaim/data (it belongs to the release db")
	const want = "delete deployment/shop, spare persistentvolumeclaim/data, delete configmap/placeholder, spare configmap/settings"
	if actions(result) != want || s.get("pvc/data", ".metadata.name")+s.get("cm/settings", ".data.a") != "data1" ||
		s.statusOf(1) != "" {
		t.Errorf("got %s", actions(result))
	}
}

func TestRepairUndoesHelm3OverHelm4(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm4}
	s.upgrade("1.0.0", 1)
	s.program = helm3
	s.killHelmWhen(func() bool { return s.runs(0) }, s.upgrading("2.0.0", 0, "--wait", "--set", "extra=true")...)
	s.repair(args{"repair": "rollback"}, "rollback")
	lacks(t, s.kubectl("get", "configmaps,deploy", "-o=jsonpath={.items[*].metadata.name} {..env}"), "extra", "EXTRA")
	s.program = helm4
	s.helmCanGoOn()
}

func TestAHookWithAGeneratedNameHoldsARepairBack(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := shop{newSpace(t), helm3}
	hook := func(script string) string {
		return hookJob("generateName: migrate-", "helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: hook-failed", script)
	}
	s.install("shop", placeholder, hook("true"))
	jobs := func() []string { return strings.Fields(s.kubectl("get", "jobs", "-o=name")) }
	finished := jobs()[0]
	s.killHelmWhen(func() bool { return len(jobs()) == 2 }, s.installing("shop", placeholder, hook(kit.Hang))...)
	if s.state(unlocking(args{"timeout": 2}), "Progressing", "its hook job/migrate-").Changed {
		t.Error("it wrote while the hook ran")
	}
	s.kubectl("delete", slices.DeleteFunc(jobs(), func(name string) bool { return name == finished })[0])
	s.state(unlocking(nil), "ready", "rolled back")
}

func TestARepairKilledInItsHookIsFinished(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := shop{newSpace(t), helm3}
	s.install(
		"shop", settings,
		hookJob("name: migrate", "helm.sh/hook: pre-rollback, helm.sh/hook-delete-policy: hook-succeeded", "sleep 3"),
	)
	s.killAfterApply(placeholder)
	first := s.start("helm_release_state", unlocking(args{"name": "shop"}))
	s.until("the rollback's hook runs", s.hookExists)
	check(t, first.Cmd.Process.Kill())
	result := s.state(unlocking(args{"stale_after": "24h"}), "ready")
	if !strings.HasPrefix(actions(result), "run job/migrate") || s.hookExists() || s.runs(0) ||
		s.statusOf(4) != "deployed" {
		t.Errorf("got %s", result.Raw)
	}
}

func TestARevisionThatNeverRanIsNotGood(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.upgrade("1.0.0", 1, "--wait")
	s.upgrade("2.0.0", 0)
	s.until("revision 2 has a pod", func() bool { return len(strings.Fields(s.kubectl("get", "pods", "-o=name"))) == 2 })
	if result := s.state(args{"state": "unlocked"}, "ready"); result.Phase == "ready" || *result.LastGoodRevision != 1 {
		t.Errorf("while it is deployed: %s", result.Raw)
	}
	kill := func(revision int) {
		s.killHelmWhen(func() bool { return s.statusOf(revision) != "" }, s.upgrading("3.0.0", 0, "--wait")...)
	}
	kill(3)
	result := s.state(unlocking(args{"rollback_to": 2}), "ready", "from revision 3 to revision 2")
	if result.Phase == "ready" || *result.LastGoodRevision != 1 {
		t.Errorf("after a rollback to it: %s", result.Raw)
	}
	kill(5)
	s.state(unlocking(args{"rollback_to": 9}), "ReleaseStuck", "has no such revision")
	if result := s.state(unlocking(args{"state": "deployed"}), "ready", "from revision 5 to revision 1"); *result.LastGoodRevision != 6 {
		t.Errorf("got %s", result.Raw)
	}
}

func TestOnlyTheStuckOneOfTwoIsRepaired(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.install("stuck", settings)
	s.install("shop", placeholder)
	check(t, s.Record(t.Context(), "stuck", 2, "pending-upgrade", nil))
	s.background(append(s.installing("shop", unreadyDeployment()), "--wait")...)
	s.until("Helm waits", func() bool { return s.runs(0) })
	s.until("both records are old", func() bool {
		secret, _ := s.record(2)
		return time.Since(secret.CreationTimestamp.Time) > 22*time.Second
	})
	slow, err := kit.NewProxy(config, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.RawQuery, "name%3Dshop") && strings.HasSuffix(r.URL.Path, "/deployments") {
			moved := fmt.Sprintf(`{"metadata": {"annotations": {"moved": "%d"}}}`, time.Now().UnixNano())
			_, _ = client.AppsV1().Deployments(s.Namespace).
				Patch(r.Context(), "shop", types.MergePatchType, []byte(moved), metav1.PatchOptions{})
			time.Sleep(3 * time.Second)
		}
		return false
	})
	check(t, err)
	defer slow.Stop()
	given := unlocking(slow.Args())
	given["releases"], given["stale_after"], given["timeout"] = []string{"stuck", "shop"}, 20, 15
	result := s.answer(s.start("helm_release_state", given), "")
	if result.Releases[0].Repair.Action != "rollback" || s.statusOf(2) != "pending-upgrade" {
		t.Errorf("got %s", result.Raw)
	}
}

func TestAFailedRollbackIsTheWorstPhase(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.install("fine", placeholder)
	s.install("shop", settings, strings.Replace(brokenHook, "pre-upgrade", "pre-rollback", 1))
	s.killAfterApply()
	result := s.answer(
		s.start("helm_release_state", unlocking(args{"releases": []string{"fine", "shop"}})), "ReleaseFailed",
		"pre-rollback hooks failed",
	)
	if result.Phase != "failed" || result.Releases[0].Phase != "ready" || s.statusOf(3) != "failed" {
		t.Errorf("got %s", result.Raw)
	}
}

func TestRepairChecksItsRightsFirst(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.install("shop", settings)
	s.killAfterApply(strings.Replace(settings, "'1'", "'2'", 1))
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: repair}, rules: [" +
		"{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}, {apiGroups: ['*'], resources: [%s], verbs: ['*']}]}"
	s.kubectl("create", "rolebinding", "repair", "--role=repair", "--user=mender")
	before, _ := s.record(2)
	for i, c := range [][2]string{
		{"configmaps, deployments", "create secrets"}, {"secrets, deployments", "patch configmaps"}, {"secrets, configmaps", "delete deployments.apps"},
		{"secrets, configmaps, deployments", ""},
	} {
		marker := "marker" + strconv.Itoa(i)
		s.apply(fmt.Sprintf(role, c[0]+", "+marker))
		s.until("the role is in force", func() bool {
			_, err := kit.Command("", nil, "kubectl", "-n", s.Namespace, "auth", "can-i", "update", marker, "--as=mender")
			return err == nil
		})
		given := unlocking(args{"impersonate_user": "mender"})
		if c[1] == "" {
			s.state(given, "ready", "rolled back")
			return
		}
		result := s.state(given, "Forbidden", "wrote nothing", c[1])
		if after, _ := s.record(2); result.Changed || after.ResourceVersion != before.ResourceVersion {
			t.Errorf("it wrote: %s", result.Raw)
		}
	}
}

func TestAbsentWaitsForTheReleasesObjects(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.install("shop", placeholder, strings.Replace(settings, "name: settings", "name: settings, finalizers: [example.test/hold]", 1))
	absent := s.start("helm_release_state", args{"name": "shop", "state": "absent"})
	<-absent.Waiting
	_, err := s.helm("uninstall", "shop", "--keep-history")
	check(t, err)
	s.state(args{"state": "absent", "timeout": 1}, "Terminating", "configmap/settings", "example.test/hold")
	if !absent.Running() {
		t.Error("it did not wait for the ConfigMap")
	}
	s.kubectl("patch", "cm/settings", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	s.answer(absent, "ready", "is not installed")
}
