package live_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

var ansibles = map[string]string{"ansible-core 2.20": "ansible", "ansible-core 2.16": "ansible-2.16"}

func archive(t *testing.T, folder string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(folder, "settled-k8s-*.tar.gz"))
	if len(found) != 1 {
		t.Fatalf("want one archive in %s, found %v", folder, found)
	}
	return found[0]
}

var installRelease sync.Once

// asUser returns the environment of someone who has installed the release, and has no Go, oc or helm.
func asUser(t *testing.T) []string {
	t.Helper()
	path := filepath.Join(scratch, "collections")
	env := []string{"ANSIBLE_COLLECTIONS_PATH=" + path, "PATH=" + filepath.Join(scratch, "bin")}
	installRelease.Do(func() {
		check(t, os.Mkdir(filepath.Join(scratch, "bin"), 0o755))
		for _, program := range strings.Fields("sh cat chmod cp find id ls mkdir mv rm sleep touch uname ssh scp sftp") {
			found := command(t, []string{"PATH=" + cluster.Tool("ssh", "bin") + ":/usr/bin:/bin"}, "sh", "-c", "command -v "+program)
			check(t, os.Symlink(strings.TrimSpace(found), filepath.Join(scratch, "bin", program)))
		}
		command(t, env[:1], "ansible-galaxy", "collection", "install", "--offline", archive(t, kit.Root("dist")), "-p", path)
	})
	return env
}

// playbook runs one, from a folder of its own, with the variable test_namespace.
func (s space) playbook(ansible, path string, env []string, words ...string) string {
	s.t.Helper()
	all := []string{path, "-i", "localhost,", "-e", "test_namespace=" + s.Namespace}
	if !slices.Contains(words, "-i") {
		all = append(all, "-c", "local")
	}
	output, err := kit.Command("", env, cluster.Tool(ansible, "bin", "ansible-playbook"), append(all, words...)...)
	if err != nil {
		// The whole of the last task, in which any item of a loop may be the one that failed.
		s.t.Fatalf("%s", output[max(0, min(strings.LastIndex(output, "\nTASK ["), len(output)-6000)):])
	}
	return output
}

func processesWith(t *testing.T, variable string) (count int) {
	t.Helper()
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environ, _ := os.ReadFile(file); strings.Contains(string(environ), variable) {
			count++
		}
	}
	return count
}

func TestPlaybookWithTheInstalledRelease(t *testing.T) {
	t.Parallel()
	needContainers(t)
	needKind(t, "DeploymentConfig")
	dir, kinds := t.TempDir(), []string{"DeploymentConfig", "Deployment"}
	password, token := write(t, dir+"/password", "vault-password"), config.BearerToken
	vault := func(words ...string) string {
		return command(t, nil, "ansible-vault", append(words, "--vault-password-file", password)...)
	}
	vault("encrypt", write(t, dir+"/files/kubeconfig.vault", read(t, os.Getenv("KUBECONFIG"))))
	write(t, dir+"/files/good.yml", kit.Workload("Deployment", "good", good, ""))
	listed, _ := json.Marshal(kinds)
	inline := vault("encrypt_string", token+" ", "--name", "test_token")
	variables := write(
		t, dir+"/vars.yml",
		"test_day: 2030-01-01\ntest_kinds: "+string(listed)+"\n"+inline[strings.Index(inline, "test_token"):],
	)
	path := write(t, dir+"/e2e.yml", read(t, "testdata/playbooks/e2e.yml"))
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			// Not in the parent: while a subtest waits minutes for its turn, back-offs grow and deployers give up.
			s := shop{newSpace(t), helm3}
			s.upgrade("1.0.0", 1)
			crash := kit.PodSpec(1, `printf '{{ 6 * 7 }} is \033[31mred\033[0m\n'; exit 3`)
			for _, kind := range kinds {
				s.apply(
					kit.Workload(kind, "good", good, ""), kit.Workload(kind, "bad", badImage, ""),
					kit.Workload(kind, "crash", crash, ""),
				)
			}
			mark := s.Namespace + "."
			output := s.playbook(
				ansible, path, append(asUser(t), "KUBECONFIG=/nonexistent"), "-vvvv", "--vault-password-file", password, "-e",
				"@"+variables, "-e", "test_mark="+mark,
			)
			contains(t, output, "[localhost] deployment/shown-name: does not exist")
			contains(t, output, "[localhost] not ready (CrashLoop): deployment/crash", "\n  Cause:   exit 3, ")
			lacks(t, output, "[localhost] failed (NotFound)", "[localhost] not ready (NotFound)")
			lacks(t, output, "hidden-name", "] deployment/quiet-name", "DEPRECATION", "\x1b[31m")
			if token != "" {
				lacks(t, output, token)
			}
			s.until(
				"the task that timed out has left no process", func() bool { return processesWith(t, "TEST_MARK="+mark) == 0 },
			)
		})
	}
}

func TestMolecule(t *testing.T) {
	t.Parallel()
	roles, _ := filepath.Glob(kit.Root("roles", "*"))
	for _, role := range roles {
		role = filepath.Base(role)
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			switch role {
			case "helm_chart_upgrade":
				needOwnNode(t)
			case "helm_upgrade":
				needContainers(t)
			case "openshift_hosted_wait":
				needKind(t, "DeploymentConfig")
			case "openshift_cluster_wait", "olm_operator":
				need(t, clusterKind != "foreign", "the project's stand-ins for OpenShift 4 and OLM")
			}
			if role == "openshift_cluster_wait" {
				needHealthyNodes(t)
			}
			chart(t, "shop", "1.0.0")
			env := []string{
				"TEST_NAMESPACE=" + newSpace(t).Namespace,
				"TEST_CHARTS=" + filepath.Dir(chart(t, "shop", "2.0.0")),
				"MOLECULE_GLOB=" + kit.Root("tests", "molecule", role, "molecule.yml"),
				"MOLECULE_EPHEMERAL_DIRECTORY=" + t.TempDir(),
			}
			output, err := kit.Command(
				"", env, "env", "-C", t.TempDir(), "molecule", "--base-config", kit.Root("tests", "molecule", "base.yml"),
				"test", "-s", role,
			)
			if err != nil {
				t.Fatal(output[max(0, len(output)-5000):])
			}
			contains(t, output, "idempotence", "verify")
		})
	}
}
