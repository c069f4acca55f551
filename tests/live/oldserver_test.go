package live_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// oldKinds have each been served in a version that is gone now. The specs fit every version that is used here.
var oldKinds = []struct{ kind, plural, on117, on111, spec string }{
	{"CronJob", "cronjobs", "batch/v1beta1", "batch/v1beta1", `{schedule: '0 0 1 1 *',
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}}`},
	{
		"PodDisruptionBudget", "poddisruptionbudgets", "policy/v1beta1", "policy/v1beta1",
		"{maxUnavailable: 1, selector: {matchLabels: {app: none}}}",
	},
	{
		"HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling/v2beta2", "autoscaling/v2beta1",
		"{maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: scaled}}",
	},
	{"Ingress", "ingresses", "networking.k8s.io/v1beta1", "extensions/v1beta1", "{rules: [{host: shop.example.test}]}"},
	{
		"CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io/v1",
		"apiextensions.k8s.io/v1beta1", "",
	},
}

// oldSite is a namespace on Kubernetes 1.17, which the modules may see through a proxy that plays an older server.
type oldSite struct {
	space
	server *cluster.Cluster
	// before115 is set behind the proxy.
	before115 bool
	// admin and getter are the connection options of one who may do all, and of one who may only get.
	admin, getter args
}

func TestOldServers(t *testing.T) {
	t.Parallel()
	server, err := cluster.StartOld(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(server.Stop)
	for name, intercept := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"1.17": nil, "1.11 that refuses metadata": playOldServer(true), "1.11 that sends whole objects": playOldServer(false),
	} {
		for test, run := range map[string]func(oldSite){
			"a Deployment": oldSite.rollsOut, "older versions": oldSite.findsOlderVersions, "a release": oldSite.repairs,
		} {
			t.Run(name+"/"+test, func(t *testing.T) {
				t.Parallel()
				run(newOldSite(t, server, intercept))
			})
		}
	}
}

var after111 = regexp.MustCompile(
	`^/apis/(apiextensions.k8s.io/v1|autoscaling/v2beta2|networking.k8s.io/v1beta1)(/|$)|^/readyz`)

// playOldServer takes from 1.17 what OpenShift 3.11 lacks. Neither has aggregated discovery.
func playOldServer(refuses bool) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		query := r.URL.Query()
		query.Del("allowWatchBookmarks")
		r.URL.RawQuery = query.Encode()
		metadata := strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
		switch {
		case r.URL.Path == "/readyz" && r.Header.Get("Impersonate-User") != "":
			http.Error(w, "no role allows it", http.StatusForbidden)
		case after111.MatchString(r.URL.Path) && r.Header.Get("Impersonate-User") == "":
			http.NotFound(w, r)
		case after111.MatchString(r.URL.Path):
			// The server checks a user's rights before it finds that it has no such path.
			r.URL.Path = regexp.MustCompile(`/v\d\w*`).ReplaceAllString(r.URL.Path, "/v0")
			return false
		case metadata && refuses:
			http.Error(w, "only whole objects", http.StatusNotAcceptable)
		case metadata:
			r.Header.Set("Accept", "application/json")
			return false
		default:
			return false
		}
		return true
	}
}

func newOldSite(t *testing.T, server *cluster.Cluster, intercept func(http.ResponseWriter, *http.Request) bool) oldSite {
	stage, err := kit.NewStage(t.Context(), server.Client)
	check(t, err)
	s := oldSite{space: space{stage, t}, server: server, admin: args{"kubeconfig": server.Kubeconfig}}
	if intercept != nil {
		proxy, err := kit.NewProxy(server.Config, intercept)
		check(t, err)
		t.Cleanup(proxy.Stop)
		s.admin, s.before115 = proxy.Args(), true
	}
	s.getter = merged(s.admin, args{"impersonate_user": s.Namespace})
	s.create(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s},
  rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, s.Namespace))
	s.create(kit.Workload("Deployment", "scaled", good, "replicas: 0"))
	return s
}

func (s oldSite) create(manifest string) {
	s.t.Helper()
	_, err := kit.Command("---\n"+manifest, nil,
		"kubectl", "--kubeconfig", s.server.Kubeconfig, "-n", s.Namespace, "create", "--validate=false", "-f-")
	check(s.t, err)
}

// objects returns a manifest with one of each of oldKinds, and by kind their names and served versions.
func (s oldSite) objects() (manifest string, names, versions map[string]string) {
	names, versions = map[string]string{}, map[string]string{}
	for _, k := range oldKinds {
		name, written, spec := "shop", k.on117, k.spec
		if spec == "" {
			group := s.Namespace + ".example.test"
			name, written = "gizmos."+group, k.on111
			spec = "{group: " + group + ", version: v1, scope: Namespaced, names: {kind: Gizmo, plural: gizmos}}"
		}
		names[k.kind], versions[k.kind] = name, k.on117
		if s.before115 {
			versions[k.kind], written = k.on111, k.on111
		}
		manifest += fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, labels: {of: %s}}\nspec: %s\n",
			written, k.kind, name, s.Namespace, spec)
	}
	return manifest, names, versions
}

// startPod does a kubelet's part for the namespace's first pod.
func (s oldSite) startPod() {
	s.t.Helper()
	pods := s.Client.CoreV1().Pods(s.Namespace)
	s.until("there is a pod", func() bool {
		all, err := pods.List(s.t.Context(), metav1.ListOptions{})
		if err != nil || len(all.Items) == 0 {
			return false
		}
		const ready = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`
		name := all.Items[0].Name
		_, err = pods.Patch(s.t.Context(), name, types.MergePatchType, []byte(ready), metav1.PatchOptions{}, "status")
		return err == nil
	})
}

// served checks that the result has each kind, in the version that the server has.
func (s oldSite) served(result kit.Result, versions map[string]string) {
	s.t.Helper()
	got := map[string]string{}
	for _, target := range result.Targets {
		got[target.Kind] = target.APIVersion
	}
	for kind, want := range versions {
		if got[kind] != want {
			s.t.Errorf("%s is in %q, want %s: %s", kind, got[kind], want, result.Raw)
		}
	}
	lacks(s.t, result.Raw, "not checked")
}

func (s oldSite) rollsOut() {
	s.create(kit.Workload("Deployment", "web", good, ""))
	s.rollout(merged(s.admin, args{"name": "deploy/web", "wait": false}), "Progressing")
	watching := s.start("rollout_status", merged(s.admin, args{"name": "deploy/web"}))
	polling := s.start("rollout_status", merged(s.getter, args{"name": "deploy/web"}))
	<-watching.Waiting
	<-polling.Waiting
	s.startPod()
	s.answer(watching, "ready", "1 of 1 ready")
	contains(s.t, s.answer(polling, "ready").Raw, "polled")
}

func (s oldSite) findsOlderVersions() {
	manifest, names, versions := s.objects()
	var byName, bySelector []args
	for kind, name := range names {
		byName = append(byName, args{"kind": kind, "name": name})
		bySelector = append(bySelector, args{"kind": kind, "label_selectors": []string{"of=" + s.Namespace}})
	}
	asks := []args{
		merged(s.admin, args{"targets": byName}), merged(s.admin, args{"targets": bySelector}),
		merged(s.getter, args{"targets": byName}),
	}
	var early []*kit.Run
	for _, ask := range asks {
		s.served(s.rollout(merged(ask, args{"wait": false}), "NotFound"), versions)
		early = append(early, s.start("rollout_status", ask))
	}
	for _, run := range early {
		<-run.Waiting
	}
	s.create(manifest)
	for i, ask := range asks {
		s.served(s.answer(early[i], "ready"), versions)
		s.served(s.rollout(ask, "ready"), versions)
	}
	// A kind without an entry takes discovery.
	s.rollout(merged(s.admin, args{"name": "gizmos." + s.Namespace + ".example.test/x", "wait": false}), "NotFound")
}

func (s oldSite) repairs() {
	manifest, _, versions := s.objects()
	upgrading := func(more string) []string {
		dir := s.t.TempDir()
		write(s.t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}")
		write(s.t, filepath.Join(dir, "templates", "all.yaml"), more)
		return []string{"upgrade", "--install", "shop", dir, "-n", s.Namespace, "--kubeconfig", s.server.Kubeconfig}
	}
	state := func(who, given args, want string, words ...string) kit.Result {
		s.t.Helper()
		return s.answer(s.start("helm_release_state", merged(who, given, args{"name": "shop"})), want, words...)
	}
	first := manifest + kit.Workload("Deployment", "shop", good, "")
	command(s.t, nil, helm3, upgrading(first)...)
	run := s.start("helm_release_state", merged(s.admin, args{"name": "shop"}))
	<-run.Waiting
	s.startPod()
	s.served(s.answer(run, "ready"), versions)
	s.served(state(s.getter, args{}, "ready"), versions)

	// With a revision to go back to, a CronJob that could not be found would be a ground for a rollback.
	command(s.t, nil, helm3, upgrading(first)...)
	if result := state(s.admin, args{"on_failure": "rollback"}, "ready"); result.Changed || result.Failed {
		s.t.Errorf("a healthy release was touched: %s", result.Raw)
	}

	broken := strings.Replace(manifest, "0 0 1 1 *", "0 0 2 2 *", 1) +
		"---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\n" +
		kit.Workload("Deployment", "shop", kit.PodSpec(0, kit.Serve), "")
	live := func() string {
		return command(s.t, nil, "kubectl", "--kubeconfig", s.server.Kubeconfig, "-n", s.Namespace,
			"get", "cronjobs,configmaps,deployments", "--show-managed-fields", "-o=json")
	}
	helm := background(s.t, helm3, append(upgrading(broken), "--wait")...)
	s.until("Helm has applied all", func() bool {
		now := live()
		return strings.Contains(now, "0 0 2 2 *") && strings.Contains(now, kit.Image(0))
	})
	check(s.t, helm.Process.Kill())
	_ = helm.Wait()
	lacks(s.t, live(), "managedFields")
	state(s.admin, args{"stale_after": 1}, "ReleaseStuck", "pending-upgrade")
	result := state(s.admin, args{"stale_after": 1, "repair": "rollback"}, "ready")
	if !result.Changed || result.Repair.Action != "rollback" || *result.Repair.ToRevision != 2 {
		s.t.Errorf("not rolled back: %s", result.Raw)
	}
	lacks(s.t, live(), "0 0 2 2 *", kit.Image(0), `"extra"`)
	command(s.t, nil, helm3, upgrading(first)...)
}

func TestACurrentServerIsAskedOnceForAKindWithOlderVersions(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply("apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: shop}\nspec: " + oldKinds[0].spec)
	for _, k := range oldKinds {
		proxy, err := kit.NewProxy(config, nil)
		check(t, err)
		want := "NotFound"
		if k.kind == "CronJob" {
			want = "ready"
		}
		s.rollout(merged(proxy.Args(), args{"name": k.kind + "/shop", "wait": false}), want)
		proxy.Stop()
		// A missing object is read by name too, and so may its events and its namespace be.
		requests := slices.DeleteFunc(proxy.Requests(), func(request string) bool {
			return want != "ready" && (strings.HasPrefix(request, "GET /api/v1/") || strings.HasSuffix(request, "/shop"))
		})
		if len(requests) != 1 || strings.Contains(requests[0], "beta") || !strings.Contains(requests[0], "/"+k.plural+"?") {
			t.Errorf("%s took %q", k.kind, requests)
		}
	}
}
