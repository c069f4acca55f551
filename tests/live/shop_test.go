package live_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/release"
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
	return append(
		[]string{"upgrade", "--install", "shop", chart(s.t, "shop", version), "--set", "image=" + kit.Image(image)},
		more...)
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
	secret, err := client.CoreV1().Secrets(s.Namespace).
		Get(s.t.Context(), "sh.helm.release.v1.shop.v"+strconv.Itoa(revision), metav1.GetOptions{})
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
