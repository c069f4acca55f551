package live_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

func TestEvidenceAndLogsInAPlaybook(t *testing.T) {
	t.Parallel()
	needContainers(t)
	const password = "plum-orchard-77"
	withSecret := func(script string) string {
		return strings.Replace(kit.PodSpec(1, script), "name: app,", "name: app, envFrom: [{secretRef: {name: db}}],", 1)
	}
	s := shop{newSpace(t), helm3}
	secret := "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + password + "}}\n"
	manifest := secret + kit.Workload("Job", "bad", withSecret("echo FATAL: refused $password; exit 3"), "")
	s.apply(manifest, kit.Workload("Job", "good", withSecret("echo one; echo logged in with $password"), ""))
	hook := []string{"--set", "hook=pre-install,password=" + password + ",hookScript=echo no table; exit 1"}
	if _, err := s.helm(s.upgrading("1.0.0", 1, hook...)...); err == nil {
		t.Fatal("the hook has not failed")
	}
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s, dir := space{s.Stage, t}, t.TempDir()
			write(t, dir+"/files/bad.yml", manifest)
			path := write(t, dir+"/evidence.yml", read(t, "testdata/playbooks/evidence.yml"))
			python := "ansible_python_interpreter=" + cluster.Tool(ansible, "bin", "python3")
			output := s.playbook(ansible, path, []string{"SETTLED_ARTIFACTS_DIR=" + dir + "/default"}, "-e", python, "-v")
			contains(t, output, "\n  Saved:   "+dir+"/evidence/", "the evidence was not saved: ")
			lacks(t, output, "artifacts_folder", password)
			check(t, os.Remove(dir+"/files/bad.yml"))

			folders, _ := filepath.Glob(dir + "/*/2*Z-*")
			if len(folders) != 6 {
				t.Errorf("the folders are %v", folders)
			}
			for _, folder := range folders {
				all := command(t, nil, "sh", "-c", `find "$0" -type f -exec cat {} +`, folder)
				lacks(t, all, password, "cGx1bS1vcmNoYXJk", config.BearerToken)
				replayed, _ := kit.Command("", []string{"KUBECONFIG=/nonexistent"}, kit.Root("bin", "settled"), "explain", "-f", folder)
				lacks(t, replayed, "Warning")
				_, again, _ := strings.Cut(replayed, "Judged again")
				cause := map[string]string{"jobfailed": "refused ********", "releasefailed": "no table", "notfound": "(NotFound)"}
				words := strings.Split(folder, "-")
				contains(t, again, cause[words[len(words)-2]], "Message:")
			}
		})
	}
}
