// Package live_test runs the product against real parts. "make live" starts the cluster for it.
package live_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"settled.k8s/tests/kit"
)

type args = kit.Args

var (
	// clusterKind is real, simulated or foreign.
	clusterKind = os.Getenv("SETTLED_TEST_CLUSTER")
	config      *rest.Config
	client      kubernetes.Interface
	// scratch lasts as long as all the tests.
	scratch string
)

func TestMain(m *testing.M) {
	if clusterKind == "" {
		fmt.Fprintln(os.Stderr, "These tests write to the cluster in KUBECONFIG, so they run only through: make live")
		os.Exit(1)
	}
	var err error
	config, err = clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		panic(err)
	}
	config.QPS = -1
	client = kubernetes.NewForConfigOrDie(config)
	scratch, err = os.MkdirTemp("", "settled-live-")
	if err != nil {
		panic(err)
	}
	for _, variable := range []string{"KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "SETTLED_CACHE", "ANSIBLE_HOME", "ANSIBLE_REMOTE_TMP", "ANSIBLE_ASYNC_DIR"} {
		if err := os.Setenv(variable, filepath.Join(scratch, variable)); err != nil {
			panic(err)
		}
	}
	// From the bare library, a module would take a developer's own login for Ansible's.
	_ = os.Unsetenv("SSH_CONNECTION")
	code := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(code)
}

// need skips the test, and says why, unless it can run. CI must be able to run them all.
func need(t *testing.T, can bool, what string) {
	t.Helper()
	if !can && os.Getenv("SETTLED_NO_SKIP") != "" {
		t.Fatal("needs " + what)
	}
	if !can {
		t.Skip("needs " + what)
	}
}

func needContainers(t *testing.T) {
	t.Helper()
	need(t, clusterKind != "simulated", "real containers, and so root")
}

// nodeHealth keeps a test that adds a dead node apart from those that wait for every node.
var nodeHealth sync.RWMutex

func needHealthyNodes(t *testing.T) {
	nodeHealth.RLock()
	t.Cleanup(nodeHealth.RUnlock)
}

func needOwnNode(t *testing.T) {
	t.Helper()
	need(t, clusterKind == "real", "the project's own node, and so root")
}

func needKind(t *testing.T, kind string) {
	t.Helper()
	if kind == "DeploymentConfig" {
		_, err := client.Discovery().ServerResourcesForGroupVersion("apps.openshift.io/v1")
		need(t, err == nil, "a cluster with DeploymentConfigs")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func lacks(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, unwanted := range words {
		if strings.Contains(got, unwanted) {
			t.Errorf("%q is in:\n%s", unwanted, got)
		}
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func command(t *testing.T, env []string, program string, words ...string) string {
	t.Helper()
	output, err := kit.Command("", env, program, words...)
	check(t, err)
	return output
}

// space is a namespace of one test.
type space struct {
	kit.Stage
	t *testing.T
}

func newSpace(t *testing.T) space {
	t.Helper()
	stage, err := kit.NewStage(t.Context(), client)
	check(t, err)
	t.Cleanup(func() {
		_ = client.CoreV1().Namespaces().Delete(context.Background(), stage.Namespace, metav1.DeleteOptions{})
	})
	s := space{stage, t}
	s.until("pods can be created", func() bool {
		_, err := client.CoreV1().ServiceAccounts(s.Namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	return s
}

func (s space) until(what string, done func() bool) {
	s.t.Helper()
	check(s.t, kit.Eventually(what, done))
}

func (s space) kubectl(words ...string) string {
	s.t.Helper()
	return command(s.t, nil, "kubectl", append([]string{"-n", s.Namespace}, words...)...)
}

func (s space) apply(manifests ...string) {
	s.t.Helper()
	_, err := kit.Command(
		strings.Join(manifests, "\n---\n"), nil, "kubectl", "-n", s.Namespace, "apply", "--server-side",
		"--force-conflicts", "--validate=false", "-f-",
	)
	check(s.t, err)
}

// start runs a module in the namespace, with a short grace.
func (s space) start(module string, given args) *kit.Run {
	all := args{"namespace": s.Namespace, "grace": 2, "timeout": "4m"}
	for name, value := range given {
		all[name] = value
	}
	return kit.Start(module, all)
}

func (s space) answer(run *kit.Run, want string, words ...string) kit.Result {
	s.t.Helper()
	result, err := run.Wait(want)
	check(s.t, err)
	contains(s.t, result.Msg, words...)
	return result
}

// rollout runs rollout_status, which must answer want and say the words.
func (s space) rollout(given args, want string, words ...string) kit.Result {
	s.t.Helper()
	return s.answer(s.start("rollout_status", given), want, words...)
}

// timesOutWith waits until one look gives the reason, and then checks that a wait ends with it only by its timeout.
func (s space) timesOutWith(name, want string, words ...string) {
	s.t.Helper()
	s.until(name+" is "+want, func() bool { return s.rollout(args{"name": name, "wait": false}, "").Word() == want })
	if result := s.rollout(
		args{"name": name, "timeout": 3, "grace": 0},
		want,
		words...); !result.TimedOut || !result.Failed ||
		result.State != "progressing" {
		s.t.Errorf("not a timeout: %s", result.Raw)
	}
}

// background starts a program that ends with the test.
func background(t *testing.T, program string, words ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, words...)
	cmd.Stderr = t.Output()
	cmd.WaitDelay = time.Second
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}
