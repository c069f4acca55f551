package live_test

import (
	"reflect"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

func TestHelmWaitStartsBeforeTheUpgrade(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 1)
		early := s.start("helm_release_state", args{"name": "shop", "chart_version": "^2", "include": "values,history,manifest"})
		<-early.Waiting
		s.upgrade("2.0.0", 2)
		result := s.answer(early, "ready")
		status := result.Status
		if result.Phase != "ready" || status["revision"] != "2" || status["chart"] != "shop-2.0.0" ||
			*result.LastGoodRevision != 2 ||
			*result.Targets[0].Revision != 2 ||
			len(status["history"].([]any)) != 2 ||
			len(status["manifest"].([]any)) != 1 ||
			status["release_values"].(args)["image"] != kit.Image(2) {
			t.Errorf("got %s", result.Raw)
		}
	})
}

func TestHelmLiveUpgradeIsLeftAlone(t *testing.T) {
	needContainers(t)
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 1)
		live := s.background(
			s.upgrading("2.0.0", 2, "--set", "hook=pre-upgrade,hookScript=until test -e /tmp/go; do sleep 1; done")...)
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
		if result := s.state(args{"stale_after": 1}, "ReleaseStuck", "pending-upgrade"); result.Phase != "stuck" ||
			*result.LastGoodRevision != 1 {
			t.Errorf("once stale: %s", result.Raw)
		}
		s.kubectl("annotate", "secret/sh.helm.release.v1.shop.v2", "theirs=kept")
		original, originalBody := s.record(2)
		plan := s.state(
			args{"stale_after": 0, "repair": "rollback", "_ansible_check_mode": true, "_ansible_diff": true}, "ReleaseStuck",
			"would roll back from revision 2 to revision 1",
		)
		if untouched, _ := s.record(2); plan.Failed || !plan.Changed || len(plan.Diff) != 1 ||
			untouched.ResourceVersion != original.ResourceVersion {
			t.Errorf("check mode: %s", plan.Raw)
		}

		result := s.repair(args{"repair": "rollback"}, "rollback")
		if *result.Repair.FromRevision != 2 || *result.Repair.ToRevision != 1 || !s.runs(1) ||
			s.statusOf(1) != "superseded" ||
			s.statusOf(3) != "deployed" {
			t.Errorf("not rolled back: %s", result.Raw)
		}
		lacks(t, s.kubectl("get", "configmaps,deploy", "-o=jsonpath={.items[*].metadata.name} {..env}"), "extra", "EXTRA")

		repaired, repairedBody := s.record(2)
		info := originalBody["info"].(args)
		info["status"], info["description"], original.Labels["status"] = "failed", repairedBody["info"].(args)["description"], "failed"
		if !reflect.DeepEqual(repairedBody, originalBody) || !reflect.DeepEqual(repaired.Labels, original.Labels) ||
			!reflect.DeepEqual(repaired.Annotations, original.Annotations) {
			t.Errorf(
				"more than the status and the description has changed:\n%v %v\n%v %v", original.ObjectMeta, originalBody,
				repaired.ObjectMeta, repairedBody,
			)
		}
		_, first := s.record(1)
		_, third := s.record(3)
		if third["apply_method"] != first["apply_method"] || !reflect.DeepEqual(third["chart"], first["chart"]) ||
			(s.program == helm4) != (third["apply_method"] == "ssa") {
			t.Errorf("the rollback's record has lost fields: %v", third)
		}
		s.helmCanGoOn()
	})
}

func TestHelmKilledInAnInstall(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		kill := func() { s.killHelmWhen(func() bool { return s.runs(0) }, s.upgrading("1.0.0", 0, "--wait")...) }
		kill()
		if result := s.state(args{"wait": false}, "Progressing"); result.Phase != "installing" || result.Status == nil ||
			result.LastGoodRevision != nil {
			t.Errorf("got %s", result.Raw)
		}
		if result := s.repair(args{"state": "unlocked", "repair": "rollback", "allow_uninstall": true}, "uninstall"); result.Status != nil ||
			s.runs(0) {
			t.Errorf("not uninstalled: %s", result.Raw)
		}
		kill()
		contains(
			t, strings.Join(s.repair(args{"state": "unlocked", "repair": "rollback"}, "mark_failed").Warnings, ""),
			"skip install hooks",
		)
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
		s.repair(args{"state": "absent", "repair": "rollback", "allow_uninstall": true}, "uninstall")
		if s.runs(1) || s.statusOf(1) != "" {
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
		if _, err := s.helm(
			s.upgrading("2.0.0", 2, "--set", "hook=pre-upgrade,hookScript=echo no table $((6*7)); false")...); err == nil {
			t.Fatal("the hook did not fail")
		}
		s.state(args{}, "ReleaseFailed", "pre-upgrade hooks failed", "job/migrate", "Log: no table 42")

		s.upgrade("2.0.0", 2, "--set", "password="+password+",script=echo FATAL: $PASSWORD is refused; false")
		result := s.state(args{}, "CrashLoop", "deployment/shop", "FATAL: ******** is refused")
		lacks(t, result.Raw, password)
		if result.Phase != "degraded" {
			t.Errorf("the phase is %s", result.Phase)
		}
		result = s.state(
			args{"on_failure": "rollback"}, "CrashLoop", "is refused", "rolled back from revision 3 to revision 1",
			"ready again",
		)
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
	newSpace(t).apply("{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: shop}, spec: {targetNamespace: " + s.Namespace + "}}")
	s.state(repair, "ReleaseStuck", "helm-controller owns it")
}

func TestConfigMapsAndSeveralReleases(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.upgrade("1.0.0", 1)
	command(
		t, []string{"HELM_DRIVER=configmap"}, helm4, "install", "search", chart(t, "shop", "1.0.0"), "--set",
		"image="+kit.Image(1), "-n", s.Namespace,
	)
	both := args{"releases": []any{"shop", args{"name": "search", "driver": "configmap"}}}
	if result := s.answer(s.start("helm_release_state", both), "ready"); len(result.Releases) != 2 ||
		len(result.Targets) != 2 {
		t.Errorf("got %s", result.Raw)
	}
	s.kubectl("patch", "cm/sh.helm.release.v1.search.v1", "-p", `{"data": {"release": "H4sIAAAA"}}`)
	both["wait"] = false
	if !s.answer(s.start("helm_release_state", both), "ReleaseUnreadable", "sh.helm.release.v1.search.v1").Failed {
		t.Error("a single look did not fail")
	}
}
