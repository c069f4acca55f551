package live_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/tests/kit"
)

func withResources(given args) args { return plus(given, args{"include": []string{"resources"}}) }

func TestPresentAndRunning(t *testing.T) {
	t.Parallel()
	needContainers(t)
	for _, kind := range []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig", "Job"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			needKind(t, kind)
			s := newSpace(t)
			sealed, broken := args{"name": kind + "/sealed"}, args{"name": kind + "/broken"}
			present, running := args{"state": "present"}, args{"state": "running"}
			early := s.pending(plus(broken, present))
			s.apply(kit.Workload(kind, "sealed", kit.PodSpec(1, kit.Hang), ""), kit.Workload(kind, "broken", badImage, ""))
			s.answer(early, "ready", "exists")
			s.rollout(plus(plus(broken, present), args{"images": args{"app": kit.Image(1)}, "wait": false}), "VersionMismatch")
			s.rollout(plus(broken, running), "ImagePullFailed")
			s.rollout(plus(sealed, running), "ready", "is running")
			if result := s.rollout(plus(sealed, args{"wait": false}), ""); result.State != "progressing" {
				t.Errorf("it is not ready, but got %s", result.Raw)
			}
		})
	}
}

func TestRunningIsOfTheCurrentRevision(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s, given := newSpace(t), args{"name": "deploy/vault", "state": "running"}
	s.apply(kit.Workload("Deployment", "vault", kit.PodSpec(1, kit.Hang), ""))
	s.rollout(plus(given, args{"stable_for": 0}), "ready")
	s.apply(kit.Workload("Deployment", "vault", kit.PodSpec(2, kit.Crash), ""))
	s.rollout(given, "CrashLoop", "exit 3")
	s.apply(kit.Workload("Deployment", "vault", kit.PodSpec(3, kit.Hang), ""))
	s.rollout(plus(given, args{"stable_for": 0}), "ready", "revision 3")
}

func TestAValueIsAwaitedAndReturned(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	given := withResources(args{"name": "route/shop", "state": "present", "expect": []args{{"path": ".spec.host"}}})
	run := s.pending(given)
	for spec, says := range map[string]string{"{}": "has no .spec.host", "{host: ''}": ".spec.host"} {
		s.apply(plainObject("route.openshift.io/v1", "Route", "shop", "", "spec: "+spec))
		s.rollout(plus(given, args{"wait": false}), "ConditionNotMet", says)
	}
	s.apply(plainObject("route.openshift.io/v1", "Route", "shop", "", "spec: {host: shop.test, notInTheGoType: 7}"))
	got := s.included(s.answer(run, "ready"))
	s.same(got.at("spec.host")+got.at("spec.notInTheGoType")+got.at("apiVersion"), "shop.test7route.openshift.io/v1")
	if !got.APIFound {
		t.Error("api_found is false")
	}
	lacks(t, s.rollout(args{"name": "route/shop", "state": "present"}, "ready").Raw, `"resources"`, "api_found")
	if s.included(s.rollout(withResources(args{"name": "x.no.test/x", "wait": false}), "UnknownKind")).APIFound {
		t.Error("api_found is true of a kind that is not served")
	}

	s.apply(plainObject("v1", "ConfigMap", "c", "", "data: {empty: '', zero: '0', no: 'false'}"))
	for path, want := range map[string]string{".data.empty": "ConditionNotMet", ".data.zero": "ready", ".data": "ready"} {
		s.rollout(args{"name": "cm/c", "expect": []args{{"path": path}}, "wait": false}, want)
	}
	blank := []args{{"path": ".data.zero", "equals": ""}}
	s.rollout(args{"name": "cm/c", "expect": blank}, "InvalidArguments", "is empty")
}

func TestConditionsMustHoldTogether(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	group, _ := s.ownKind("Valve", "v1")
	name := "valves." + group + "/x"
	s.apply(plainObject(group+"/v1", "Valve", "x", "", ""))
	given := args{"name": name, "wait_condition": []args{{"type": "Open"}, {"type": "Leaking", "status": false}}}
	run := s.pending(given)
	for _, status := range [][3]string{{"True", "True", "Leaking=False"}, {"False", "False", "Open=True"}} {
		s.writeStatus(name, fmt.Sprintf(
			"{conditions: [{type: Open, status: '%s'}, {type: Leaking, status: '%s'}]}", status[0], status[1]))
		s.rollout(plus(given, args{"wait": false}), "ConditionNotMet", status[2])
	}
	if !run.Running() {
		t.Errorf("each has held, but never both: %s", s.answer(run, "").Raw)
	}
	s.writeStatus(name, "{conditions: [{type: Open, status: 'True'}, {type: Leaking, status: 'False'}]}")
	s.answer(run, "ready")
}

func TestResourcesAreWhole(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	_, err := kit.Command(
		kit.Workload("Deployment", "web", good+", hostname: marker", "replicas: 2"), nil,
		"kubectl", "-n", s.Namespace, "apply", "--validate=false", "-f-",
	)
	check(t, err)
	deployment := s.included(s.rollout(withResources(args{"name": "deploy/web"}), "ready"))
	s.same(deployment.at("kind")+" "+deployment.at("status.readyReplicas"), "Deployment 2")
	contains(t, deployment.at("metadata"), corev1.LastAppliedConfigAnnotation, "fieldsV1", "kubectl-client-side-apply")

	pods := withResources(args{"kind": "Pod", "label_selectors": "app=web"})
	got := s.included(s.rollout(pods, "ready"))
	s.same(got.at("spec.hostname")+" "+got.at("apiVersion"), "marker marker v1 v1")
	contains(t, got.at("spec.containers"), "httpd", "volumeMounts")
	watcher := s.userWith("watcher", "{apiGroups: [''], resources: [pods], verbs: [list, watch]}")
	s.same(s.included(s.looksLike(plus(pods, watcher), "ready")).at("spec.hostname"), "marker marker")

	hidden := s.included(s.rollout(withResources(args{
		"targets": []string{"sa/default", "deploy/web"},
		"hidden_fields": []string{
			"metadata.managedFields", "metadata.annotations[" + corev1.LastAppliedConfigAnnotation + "]",
			"spec.template.spec.containers[0].command[2]", "no.such[4].field",
		},
	}), "ready"))
	s.same(hidden.at("kind"), "ServiceAccount Deployment")
	lacks(t, fmt.Sprint(hidden), "fieldsV1", corev1.LastAppliedConfigAnnotation, "httpd")
	contains(t, fmt.Sprint(hidden), "deployment.kubernetes.io/revision", "command:[sh -c]")
}

func TestResourcesOfWhatFailedOrHasGone(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	expiring := s.pending(withResources(args{"name": "job/seed"}))
	s.apply(
		kit.Workload("Job", "seed", kit.PodSpec(1, "true"), "ttlSecondsAfterFinished: 0"),
		kit.Workload("Deployment", "bad", badImage, ""),
	)
	job := s.included(s.answer(expiring, "ready"))
	s.same(job.at("apiVersion")+" "+job.at("status.succeeded"), "batch/v1 1")
	failed := s.rollout(withResources(args{"targets": []string{"deploy/bad", "cm/none"}}), "ImagePullFailed")
	s.same(s.included(failed).at("metadata.name"), "bad")
}

func TestSecretDataIsOptIn(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	given := args{"name": "secret/db", "expect": []args{{"path": ".data.password"}}}
	run := s.pending(withResources(given))
	_, err := kit.Command(plainObject("v1", "Secret", "db",
		fmt.Sprintf("annotations: {plain: 'it is %s', packed: '%s', pin: q7z, owner: shop-team}", canary, encoded(canary)),
		"stringData: {password: "+canary+", pin: q7z}",
	), nil, "kubectl", "-n", s.Namespace, "apply", "--validate=false", "-f-")
	check(t, err)
	without := s.answer(run, "ready")
	lacks(t, without.Raw, canary, encoded(canary), "q7z", corev1.LastAppliedConfigAnnotation+`":"`)
	s.same(s.included(without).at("metadata.annotations")+s.included(without).at("data"), "map[owner:shop-team]<nil>")
	lacks(t, s.rollout(withResources(args{"kind": "Secret"}), "ready").Raw, canary, encoded(canary))

	with := s.included(s.rollout(plus(given, args{"include": []string{"resources", "secret_data"}}), "ready"))
	s.same(with.at("data.password"), encoded(canary))
	contains(t, with.at("metadata.annotations"), corev1.LastAppliedConfigAnnotation)

	var runs []*kit.Run
	for _, test := range []args{
		{"expect": []args{{"path": ".data.password", "equals": "other"}}},
		{"expect": []args{{"path": ".data", "matches": "^other"}}},
		{"expect": []args{{"path": ".metadata.annotations.plain", "equals": "other"}}},
		{"ready_when": "data.password == 'other'"}, {"ready_when": "data[data.password] == 'other'"},
		{"ready_when": "int(data.password) > 0"}, {"ready_when": "timestamp(data.password) > timestamp(0)"},
		{"ready_when": "data.password"}, {"fail_when": "data.password != 'other'"}, {"state": "absent"},
	} {
		runs = append(runs, s.start("rollout_status", plus(withResources(test), args{"name": "secret/db", "timeout": 3})))
	}
	for _, run := range runs {
		result := s.answer(run, "")
		if !result.Failed {
			t.Errorf("not failed: %s", result.Raw)
		}
		lacks(t, result.Raw, canary, encoded(canary))
	}
}

func TestTheLimitOnResources(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	ballast := map[string]string{"ballast": strings.Repeat("x", 1_000_000)}
	check(t, kit.Each(17, func(name string) error {
		_, err := client.CoreV1().ConfigMaps(s.Namespace).Create(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"big": name}}, Data: ballast,
		}, metav1.CreateOptions{})
		return err
	}))
	all := withResources(args{"kind": "cm", "label_selectors": "big"})
	if result := s.rollout(all, "InvalidArguments", "limit of 16 MiB", "hidden_fields"); !result.Failed {
		t.Errorf("not failed: %s", result.Raw)
	}
	for count, fewer := range map[int]args{16: {"label_selectors": "big,big!=app-0000"}, 17: {"hidden_fields": "data"}} {
		if got := len(s.included(s.rollout(plus(all, fewer), "ready")).Resources); got != count {
			t.Errorf("%v gave %d resources", fewer, got)
		}
	}
}

func TestMinEndpoints(t *testing.T) {
	t.Parallel()
	needContainers(t)
	s := newSpace(t)
	s.apply(plainObject("v1", "Service", "hook", "", "spec: {selector: {app: hook}, ports: [{port: 8080}]}"))
	given := args{"name": "svc/hook", "min_endpoints": 2}
	s.rollout(args{"name": "svc/hook"}, "ready")
	s.looksLike(given, "NotReady", "0 ready endpoints, not 2", "no pod matches")
	run := s.pending(given)
	s.apply(kit.Workload("Deployment", "hook", kit.PodSpec(1, kit.Hang), "replicas: 2"))
	s.rollout(args{"name": "deploy/hook", "state": "running"}, "ready")
	s.looksLike(given, "NotReady", "0 ready endpoints", "Pod hook-")
	s.apply(kit.Workload("Deployment", "hook", good, "replicas: 2"))
	s.answer(run, "ready", "2 ready endpoints")
	old := s.userWith("old", "{apiGroups: [''], resources: [services, endpoints], verbs: [list, watch]}")
	s.looksLike(plus(given, old), "ready", "2 ready endpoints")
	s.rollout(args{"targets": []string{"svc/hook", "deploy/hook"}, "min_endpoints": 1}, "ready")
	s.rollout(args{"name": "endpoints/hook", "min_endpoints": 9}, "InvalidArguments", "no target is a Service")
}
