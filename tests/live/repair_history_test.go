package live_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/tests/cluster"
)

func TestAnUninstalledRevisionIsNotGood(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.install("shop", settings)
		_, err := s.helm("uninstall", "shop", "--keep-history")
		check(t, err)
		s.killAfterApply()
		result := s.state(unlocking(args{"allow_uninstall": true}), "ready", "marked revision 2 failed")
		if result.LastGoodRevision != nil || s.statusOf(1) == "" {
			t.Errorf("got %s", result.Raw)
		}
		s.state(args{"on_failure": "rollback"}, "ReleaseFailed", "no earlier revision")
	})
}

func TestARollbackThatTimedOutIsNotUndone(t *testing.T) {
	withEachHelm(t, func(t *testing.T, s shop) {
		s.upgrade("1.0.0", 0)
		s.upgrade("2.0.0", 2)
		if output, err := s.helm("rollback", "shop", "1", "--wait", "--timeout=2s"); err == nil {
			t.Fatal("Helm did not fail: " + output)
		}
		if s.state(args{"on_failure": "rollback"}, "ReleaseFailed", "itself a rollback").Changed {
			t.Error("it wrote")
		}
	})
}

func TestARevisionThatHasServedIsNotUndone(t *testing.T) {
	t.Parallel()
	s := shop{newSpace(t), helm3}
	s.upgrade("1.0.0", 1)
	s.upgrade("2.0.0", 2, "--wait")
	s.state(args{}, "ready")
	record, body := s.record(2)
	body["info"].(args)["last_deployed"] = time.Now().AddDate(0, 0, -90)
	data, err := json.Marshal(body)
	check(t, err)
	record.Data["release"] = release.Pack(data)
	_, err = client.CoreV1().Secrets(s.Namespace).Update(t.Context(), record, metav1.UpdateOptions{})
	check(t, err)
	s.kubectl("patch", "deploy/shop", "--type=json", "-p",
		`[{"op": "add", "path": "/spec/template/spec/containers/0/envFrom", "value": [{"secretRef": {"name": "gone"}}]}]`)
	given := args{"on_failure": "rollback", "grace": 0}
	if s.state(given, "ContainerConfig", "may have served; rollback_to: 1").Changed || s.statusOf(3) != "" {
		t.Error("it wrote")
	}
	s.state(merged(given, args{"rollback_to": 1, "_ansible_check_mode": true}), "ContainerConfig", "would roll back")
}

func TestResumeFinishesOnlyARepair(t *testing.T) {
	t.Parallel()
	s := newSite(t, sceneKinds...)
	s.killedUpgrade(helm3)
	resume := unlocking(args{"repair": "resume"})
	if refused := s.attempt(nil, resume); refused.Word() != "ReleaseStuck" || refused.writes != nil {
		t.Errorf("it wrote %q: %s", refused.writes, refused.Raw)
	}
	s.attempt(atWrite(3), rollbackRepair)
	s.state(resume, "ready", "rolled back")
	s.mustHold(map[item]string{settingsItem: "v1", loginItem: "v1"})
}

// The chart makes a password once, and finds it again with lookup.
const generatedSecret = `{{- if .Values.database }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" .Release.Namespace "login") }}
{{- end }}`

func TestHelmUpgradeKeepsAGeneratedSecret(t *testing.T) {
	t.Parallel()
	s, dir := newSite(t), t.TempDir()
	write(t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}")
	write(t, filepath.Join(dir, "templates", "all.yaml"), generatedSecret)
	check(t, s.run(helm3, "install", "shop", dir))
	s.killHelm(helm3, atRecordUpdate(1), "upgrade", "shop", dir, "--set", "database=true")
	password := s.get("secret/login", ".data.password")

	python := cluster.Tool("ansible", "bin", "python3")
	packages := strings.TrimSpace(command(t, nil, python, "-c", "import site; print(site.getsitepackages()[0])"))
	env := []string{"ANSIBLE_COLLECTIONS_PATH=" + os.Getenv("ANSIBLE_COLLECTIONS_PATH") + ":" + packages}
	s.playbook("ansible", "testdata/playbooks/helm_repair.yml", env, "-e", "ansible_python_interpreter="+python, "-e", "test_chart="+dir)
	if got := s.get("secret/login", ".data.password"); got != password || got == "" || s.statusOf(4) != "deployed" {
		t.Errorf("the password was %q, and is %q in a revision 4 that is %q", password, got, s.statusOf(4))
	}
}
