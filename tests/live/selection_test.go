package live_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

func TestAKindWithoutAName(t *testing.T) {
	t.Parallel()
	s, other := newSpace(t), newSpace(t)
	group, _ := s.ownKind("Lever", "v1")
	kind := "levers." + group
	given := args{"kind": kind, "wait_condition": args{"type": "Pulled"}, "wait_sleep": 3600}
	s.rollout(plus(given, args{"wait": false}), "NotFound", "none exists")
	s.rollout(plus(given, args{"min_count": 0}), "ready")
	run := s.pending(given)
	const pulled = "{conditions: [{type: Pulled, status: 'True'}]}"
	s.apply(plainObject(group+"/v1", "Lever", "here", "", ""))
	other.apply(plainObject(group+"/v1", "Lever", "there", "", ""))
	s.writeStatus(kind+"/here", pulled)
	s.listsTargets(s.answer(run, "ready"), "Lever/here")

	everywhere := kit.Start("rollout_status", given)
	<-everywhere.Waiting
	other.writeStatus(kind+"/there", pulled)
	s.listsTargets(s.answer(everywhere, "ready"), "Lever/here Lever/there")
	s.rollout(plus(given, args{"namespace": "", "wait": false}), "NotFound")
}

func TestKindAll(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s, all := newSpace(t), args{"kind": "all"}
	s.rollout(plus(all, args{"wait": false}), "NotFound")
	done := kit.PodSpec(1, "true")
	s.apply(
		kit.Workload("Deployment", "web", good, ""), kit.Workload("StatefulSet", "db", good, ""),
		kit.Workload("Job", "seed", done, ""), kit.Workload("Pod", "bare", badImage, ""),
		plainObject("batch/v1", "CronJob", "nightly", "", "spec: {schedule: '0 0 1 1 *', suspend: true, "+
			"jobTemplate: {spec: {template: {spec: {restartPolicy: Never, "+badImage+"}}}}}"),
	)
	s.kubectl("create", "job", "scheduled", "--from=cronjob/nightly")
	lacks(t, s.rollout(all, "ImagePullFailed", "pod/bare").Msg, "scheduled")
	const sound = "Deployment/web Job/seed StatefulSet/db"
	s.listsTargets(s.rollout(plus(all, args{"exclude": "pod/bare"}), "ready"), sound)
	labelled := plus(all, args{"label_selectors": "app in (web, db)"})
	s.listsTargets(s.rollout(labelled, "ready"), "Deployment/web StatefulSet/db")
	s.kubectl("delete", "pod/bare")
	s.same(s.included(s.rollout(withResources(all), "ready")).at("metadata.name"), "db seed web")
	few := s.userWith("few", "{apiGroups: [apps], resources: ['*'], verbs: [list, watch]}")
	s.rollout(plus(all, few), "Forbidden")
	viewer := s.userWith("viewer", "{apiGroups: ['', apps, batch, apps.openshift.io], resources: ['*'], verbs: [list]}")
	s.listsTargets(s.looksLike(plus(all, viewer), "ready"), sound)
}

func TestFieldSelectorsAndTheCommand(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	running := args{"kind": "Pod", "field_selectors": []string{"status.phase=Running"}}
	run := s.pending(running)
	s.apply(kit.Workload("Pod", "up", good, ""), kit.Workload("Pod", "stuck", badImage, ""))
	s.listsTargets(s.answer(run, "ready"), "Pod/up")
	s.kubectl("label", "pods", "--all", "tier=front")
	s.listsTargets(s.rollout(plus(running, args{"label_selectors": "tier=front"}), "ready"), "Pod/up")
	s.rollout(plus(running, args{"label_selectors": "tier=back", "wait": false}), "NotFound", "status.phase=Running")
	s.rollout(args{"kind": "Pod", "field_selectors": "status.phase=Pending"}, "ImagePullFailed", "pod/stuck")
	s.rollout(gone(args{"kind": "Pod", "field_selectors": "spec.colour=red"}), "InvalidArguments", "spec.colour")
	s.rollout(args{"kind": "Pod", "field_selectors": "no sign"}, "InvalidArguments", "field_selectors")

	for _, c := range []struct {
		line string
		code int
		says string
	}{
		{"pods -l tier=front --field-selector status.phase=Running", 0, "pod/up"},
		{"pods -l tier=front --grace 0", 1, "pod/stuck"},
		{"pods --state present", 0, "All 2"},
		{"all --exclude pod/stuck", 0, "pod/up"},
		{"pods -l tier=back --state absent", 0, "none matches"},
		{"pod/up --state absent --wait=false", 3, "StillExists"},
		{"pod/up --wait-condition type=Ready --wait-condition type=Initialized,status=False --wait=false", 3, "Initialized"},
		{"pod/up --expect path=.status.podIP --include resources -o json", 0, `"podIP"`},
		{"pods --selector=", 2, "empty"},
		{"pods -l tier=front --field-selector=", 2, "empty"},
		{"web", 2, "web"},
	} {
		words := append(strings.Fields("rollout "+c.line), "-n", s.Namespace)
		output, err := kit.Command("", nil, kit.Root("bin", "settled"), words...)
		code := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code = exit.ExitCode()
		}
		if code != c.code || !strings.Contains(output, c.says) {
			t.Errorf("%s: exit %d, want %d and %q: %s", c.line, code, c.code, c.says, output)
		}
	}
}

func TestBlankVariablesNeverWidenAWait(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(plainObject("v1", "ConfigMap", "c", "labels: {a: b}", ""))
	cm, byField := args{"kind": "cm"}, "metadata.name=c"
	for _, blank := range []any{"", " ", nil} {
		for _, given := range []args{
			{"name": blank}, {"label_selectors": blank}, {"label_selectors": []any{blank}}, {"field_selectors": blank},
			{"definition": blank}, {"src": blank}, {"targets": blank}, {"targets": []any{blank}},
			{"targets": []args{{"name": blank}}}, {"name": blank, "field_selectors": byField},
			{"label_selectors": blank, "field_selectors": byField}, {"label_selectors": "a", "field_selectors": []any{blank}},
			{"name": "c", "namespace": blank, "state": "absent"}, {"namespace": blank, "state": "absent"},
		} {
			s.rollout(plus(cm, given), "InvalidArguments")
		}
	}
	for _, given := range []args{
		{"name": "c", "label_selectors": []any{}, "field_selectors": []any{}}, {"name": "", "label_selectors": "a"},
		{"name": "", "targets": []args{{"field_selectors": byField}}}, {"targets": []args{{"name": "c", "namespace": ""}}},
	} {
		s.listsTargets(s.rollout(plus(cm, given), "ready"), "ConfigMap/c")
	}
	s.rollout(gone(args{"name": "ns/never-there", "namespace": ""}), "ready")
}

// RBAC refuses a list of DeploymentConfigs even where the server has none, which needs a cluster of its own.
func TestKindAllWithoutOpenShift(t *testing.T) {
	t.Parallel()
	c, err := cluster.Start(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(c.Stop)
	for _, line := range []string{
		"create clusterrole viewer --verb=list,watch " +
			"--resource=pods,replicationcontrollers,jobs,deployments,replicasets,statefulsets,daemonsets",
		"create clusterrolebinding viewer --clusterrole=viewer --user=viewer",
	} {
		command(t, nil, "kubectl", append(strings.Fields(line), "--kubeconfig", c.Kubeconfig)...)
	}
	s := space{kit.Stage{Client: c.Client, Namespace: "default"}, t}
	given := gone(args{"kind": "all", "kubeconfig": c.Kubeconfig, "impersonate_user": "viewer"})
	s.looksLike(given, "Forbidden", "deploymentconfigs")
	command(t, nil, "kubectl", "--kubeconfig", c.Kubeconfig, "delete", "crd/deploymentconfigs.apps.openshift.io")
	s.looksLike(given, "ready", "none exists")
	s.rollout(given, "ready")
}
