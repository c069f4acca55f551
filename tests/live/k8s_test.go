package live_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

const k8sSecret = "only-in-the-file"

// k8sPlay is a folder with the playbooks for the module k8s, and the files that they name.
type k8sPlay struct {
	space
	dir, ansible string
}

func newK8sPlay(t *testing.T, ansible string) k8sPlay {
	t.Helper()
	p := k8sPlay{newSpace(t), t.TempDir(), ansible}
	check(t, os.CopyFS(p.dir, os.DirFS("testdata/k8s")))
	write(t, p.dir+"/password", "vault-password")
	write(t, p.dir+"/files/shop.yml", plainObject("v1", "ConfigMap", "config", "labels: {part: config}", "data: {mode: first}")+
		kit.Workload("Deployment", "web", good, "")+
		plainObject("v1", "Service", "web", "", "spec: {clusterIP: None, selector: {app: web}}")+
		plainObject("v1", "Secret", "first", "", "stringData: {password: "+k8sSecret+"}"))
	return p
}

func (p k8sPlay) vault(name, content string) {
	p.t.Helper()
	command(p.t, nil, "ansible-vault", "encrypt", write(p.t, p.dir+"/files/"+name, content), "--vault-password-file", p.dir+"/password")
}

// run lends kubernetes.core and its Python to either ansible-core.
func (p k8sPlay) run(name string, env []string, words ...string) string {
	p.t.Helper()
	python := cluster.Tool("ansible", "bin", "python3")
	packages := strings.TrimSpace(command(p.t, nil, python, "-c", "import site; print(site.getsitepackages()[0])"))
	env = append(env, "ANSIBLE_COLLECTIONS_PATH="+os.Getenv("ANSIBLE_COLLECTIONS_PATH")+":"+packages, "ANSIBLE_PIPELINING=true")
	return p.playbook(p.ansible, p.dir+"/"+name, env, append(words,
		"--vault-password-file", p.dir+"/password", "-e", "ansible_python_interpreter="+python,
		"-e", "test_image="+kit.Image(1), "-e", "test_bad_image="+kit.Image(0),
	)...)
}

// withoutChance drops from a result what two runs cannot share, and the keys that only this collection returns.
func withoutChance(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = withoutChance(value[i])
		}
	case map[string]any:
		if targets, waited := value["targets"].([]any); waited {
			for key := range strings.FieldsSeq("targets state reason timed_out elapsed report commands") {
				delete(value, key)
			}
			if len(targets) > 0 {
				delete(value, "msg")
			}
		}
		for key := range strings.FieldsSeq("invocation warnings deprecations exception failed_when_suppressed_exception") {
			delete(value, key)
		}
		for key := range value {
			value[key] = withoutChance(value[key])
			if strings.Contains(" uid resourceVersion creationTimestamp lastUpdateTime lastTransitionTime duration ", " "+key+" ") {
				value[key] = "any"
			}
		}
	}
	return value
}

func TestK8sReturnsWhatKubernetesCoreDoes(t *testing.T) {
	t.Parallel()
	needContainers(t)
	var results [2]string
	var runs sync.WaitGroup
	for i, module := range []string{"kubernetes.core.k8s", "settled.k8s.k8s"} {
		runs.Go(func() { t.Run(module, func(t *testing.T) { results[i] = portedResults(t, module) }) })
	}
	runs.Wait()
	contains(t, results[1], "hello {{ 6 * 7 }}", "availableReplicas: 1", "mode: dry", "label_selectors.", "method: replace")
	if results[0] != results[1] {
		dir := t.TempDir()
		difference, _ := kit.Command("", nil, "diff", "-U8", write(t, dir+"/theirs", results[0]), write(t, dir+"/ours", results[1]))
		t.Error(difference)
	}
}

func portedResults(t *testing.T, module string) string {
	t.Helper()
	p := newK8sPlay(t, "ansible")
	write(t, p.dir+"/ports.yml", strings.ReplaceAll(read(t, p.dir+"/ports.yml"), "settled.k8s.k8s:", module+":"))
	write(t, p.dir+"/files/more.yml", read(t, p.dir+"/files/shop.yml")+plainObject("v1", "Secret", "second", "", "")+
		plainObject("v1", "Secret", "third", "", ""))
	files := httptest.NewServer(http.FileServer(http.Dir(p.dir + "/files")))
	defer files.Close()
	p.run("ports.yml", nil, "-e", "test_url="+files.URL)
	var results any
	check(t, json.Unmarshal([]byte(read(t, p.dir+"/results.json")), &results))
	text, err := yaml.Marshal(withoutChance(results))
	check(t, err)
	generated := regexp.MustCompile(`generated-\w{5}`)
	return generated.ReplaceAllString(strings.ReplaceAll(string(text), p.Namespace, "here"), "generated")
}

func TestK8sWaitsForWhatItWrites(t *testing.T) {
	t.Parallel()
	needContainers(t)
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			newK8sPlay(t, ansible).checkWaits()
		})
	}
}

func (p k8sPlay) checkWaits() {
	t := p.t
	t.Helper()
	group := p.Namespace + ".test"
	const definition = `spec: {group: %s, scope: Namespaced, names: {kind: Latch, plural: latches},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`
	p.vault("custom.yml",
		plainObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", "latches."+group, "", fmt.Sprintf(definition, group))+
			plainObject(group+"/v1", "Latch", "held", "finalizers: [example.test/hold]", "")+
			plainObject("v1", "Secret", "vaulted", "", "stringData: {password: "+k8sSecret+"}"))
	output := p.run("waits.yml", nil, "-vvvv")
	contains(t, output, "[localhost] failed (ImagePullFailed): deployment/web", "configmap/config")
	lacks(t, output, k8sSecret, base64.StdEncoding.EncodeToString([]byte(k8sSecret)), "hidden-name")
	saved, _ := filepath.Glob(p.dir + "/evidence/*")
	if len(saved) != 1 {
		t.Fatalf("want one folder of evidence, found %v", saved)
	}
	replayed, _ := kit.Command("", nil, kit.Root("bin", "settled"), "explain", "-f", saved[0]) // it exits with the verdict
	contains(t, replayed, "ImagePullFailed")
	contains(t, p.kubectl("get", "secrets", "-o=name"), "secret/vaulted")
	lacks(t, p.kubectl("get", "configmaps", "-o=name"), "never")
	p.kubectl("patch", "latches."+group+"/held", "--type=merge", "-p", "metadata: {finalizers: null}")
	p.kubectl("delete", "--wait=false", "crd/latches."+group)
}

func TestK8sBehindAStaleCache(t *testing.T) {
	t.Parallel()
	needContainers(t)
	p := newK8sPlay(t, "ansible")
	p.apply(kit.Workload("Deployment", "web", good, ""))
	p.rollout(args{"name": "deploy/web"}, "ready")
	before := p.kubectl("get", "deploy/web", "-o=jsonpath={.metadata.resourceVersion}")
	var stale atomic.Bool
	proxy, err := kit.NewProxy(config, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/deployments") && !r.URL.Query().Has("watch") && stale.CompareAndSwap(false, true) {
			r.URL.RawQuery += "&resourceVersionMatch=Exact&resourceVersion=" + before
		}
		return false
	})
	check(t, err)
	defer proxy.Stop()
	task, err := json.Marshal(plus(proxy.Args(), args{
		"namespace": p.Namespace, "definition": kit.Workload("Deployment", "web", kit.PodSpec(0, "echo any-token"), ""),
		"wait": true, "grace": 1,
	}))
	check(t, err)
	write(t, p.dir+"/stale.yml", fmt.Sprintf(`[{hosts: localhost, gather_facts: false, tasks: [{settled.k8s.k8s: %s,
  register: got, failed_when: got.reason != 'ImagePullFailed' or got.result.status.observedGeneration != 2}]}]`, task))
	lacks(t, p.run("stale.yml", nil, "-v"), "any-token")
	if !stale.Load() {
		t.Errorf("no list was answered from the past: %v", proxy.Requests())
	}
}

func TestK8sWaitsWhereItHasWritten(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			p := newK8sPlay(t, ansible)
			other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "not this cluster", http.StatusUnauthorized)
			}))
			defer other.Close()
			write(t, p.dir+"/files/here", read(t, os.Getenv("KUBECONFIG")))
			p.vault("here.vault", read(t, os.Getenv("KUBECONFIG")))
			check(t, clientcmd.WriteToFile(api.Config{
				CurrentContext: "elsewhere", Contexts: map[string]*api.Context{"elsewhere": {Cluster: "elsewhere"}},
				Clusters: map[string]*api.Cluster{"elsewhere": {Server: other.URL}},
			}, p.dir+"/files/elsewhere"))
			p.userWith("blind", "{apiGroups: [apps], resources: [deployments], verbs: [create]}")
			inventory, env := p.startSSH(p.dir, ansible)
			// One ansible-core tries the remote host, and the other the local one.
			host := map[string]string{"ansible": "remote", "ansible-2.16": "localhost"}[ansible]
			contains(t, p.run("connections.yml", env, "-i", inventory, "--limit", host), "failed=0")
		})
	}
}

func TestK8sSaysWhatToInstall(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	play := write(t, t.TempDir()+"/alone.yml", `- hosts: localhost
  gather_facts: false
  module_defaults: {group/settled.k8s.k8s: {namespace: "{{ test_namespace }}"}}
  tasks:
  - {settled.k8s.k8s: {kind: ConfigMap, name: a}, ignore_errors: true}
  - {settled.k8s.rollout_status: {name: sa/default}}
`)
	for _, ansible := range ansibles {
		contains(t, s.playbook(ansible, play, []string{"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH=false"}), "collection install kubernetes.core")
	}
}
