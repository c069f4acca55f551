package live_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

const serviceAccountTask = "rollout_status: {name: sa/default, namespace: '{{ test_namespace }}'}"

func tasks(t *testing.T, dir, hosts string, lines ...string) string {
	t.Helper()
	return write(t, dir+"/play.yml", "- hosts: "+hosts+"\n  gather_facts: false\n  tasks:\n    - "+strings.Join(lines, "\n    - ")+"\n")
}

func TestDistIsReproducibleAndWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	binaries, _ := filepath.Glob(kit.Root(".build", "bin", "settled-*-arm64"))
	command(
		t,
		nil,
		"python3",
		append([]string{kit.Root("tools", "dist.py"), dir, kit.Root(".build", "bin", "settled-linux-amd64")}, binaries...)...)
	if read(t, archive(t, dir)) != read(t, archive(t, kit.Root("dist"))) {
		t.Error("a second build has other bytes")
	}
	listing := command(t, nil, "tar", "tzf", archive(t, dir))
	contains(t, listing, "go.sum\n", "modules/main.go\n", "prebuilt/amd64.xz\n", "roles/helm_upgrade/tasks/main.yml\n")
	lacks(t, listing, "_test.go", "library/", ".build", "__pycache__")
	env := asUser(t)[:1]
	command(t, env, "ansible-galaxy", "collection", "verify", "--offline", "settled.k8s")
	contains(
		t, command(t, env, "ansible-doc", "settled.k8s.rollout_status", "settled.k8s.helm_release_state"),
		"max_unavailable", "K8S_AUTH_HOST", "stale_after", "last_good_revision",
	)

	const unpack = "from ansible_collections.settled.k8s.plugins.plugin_utils.binary import find; import sys; print(find(sys.argv[1]).path())"
	for _, binary := range binaries {
		platform := strings.TrimPrefix(filepath.Base(binary), "settled-")
		path := command(
			t, []string{"PYTHONPATH=" + filepath.Join(scratch, "collections"), "SETTLED_CACHE=" + dir + "/cache"}, "python3",
			"-c", unpack, platform,
		)
		if read(t, strings.TrimSpace(path)) != read(t, binary) {
			t.Errorf("the binary for %s is not the one that was packed", platform)
		}
	}
}

func TestBundle(t *testing.T) {
	t.Parallel()
	// A fourth platform would cost minutes of compiling, and goes through the same rule.
	dir := t.TempDir()
	command(
		t, nil, "make", "-C", kit.Root(), "bundle", "BUNDLE="+dir,
		"BUNDLE_PLATFORMS=linux-amd64 linux-arm64 darwin-arm64", "-o", "tools", "-o", "FORCE",
	)
	contains(t, command(t, nil, "env", "-C", dir, "sha256sum", "-c", "SHA256SUMS"), ".tar.gz: OK", "settled-darwin-arm64: OK")
	contains(t, command(t, nil, filepath.Join(dir, "settled-"+runtime.GOOS+"-"+runtime.GOARCH), "--version"), "settled ")
}

// runDemo runs the copy of the demo that was installed with the collection.
func (s space) runDemo(collections string, env []string) {
	s.t.Helper()
	demo := collections + "/ansible_collections/settled/k8s/examples/demo/demo.yml"
	output := s.playbook("ansible", demo, env, "-e", "demo_namespace="+s.Namespace)
	contains(s.t, output, "router-internal in "+s.Namespace+": version 1 is ready", "reason: ImagePullFailed", "failed=0")
}

func TestTheDemoFromTheArchive(t *testing.T) {
	t.Parallel()
	needKind(t, "DeploymentConfig")
	newSpace(t).runDemo(filepath.Join(scratch, "collections"), asUser(t))
}

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	needKind(t, "DeploymentConfig")
	s, dir := newSpace(t), t.TempDir()
	command(t, []string{"DIR=" + dir}, "sh", "-ec", `cd "$0"; mkdir "$DIR/repo"
		tar c --exclude-from=.gitignore --exclude=./.git --exclude=./.build --exclude=./bin --exclude=./library --exclude=./dist . | tar x -C "$DIR/repo"
		cd "$DIR/repo"; git init -q; git add .; git -c user.name=test -c user.email=test@localhost commit -qm test`, kit.Root())
	env := []string{"ANSIBLE_COLLECTIONS_PATH=" + dir + "/collections", "SETTLED_CACHE=" + dir + "/cache"}
	command(t, env, "ansible-galaxy", "collection", "install", "git+file://"+dir+"/repo")

	refused := tasks(t, dir, "localhost", "{settled.k8s."+serviceAccountTask+", ignore_errors: true}")
	contains(t, s.playbook("ansible", refused, append(env, asUser(t)[1])), "Go is not on the PATH", "Install a release")
	twice := tasks(t, dir, "localhost", "settled.k8s."+serviceAccountTask, "settled.k8s."+serviceAccountTask)
	if output := s.playbook("ansible", twice, env); strings.Count(output, "building its binary") != 1 {
		t.Errorf("it did not build exactly once:\n%s", output)
	}
	s.runDemo(dir+"/collections", env)
	// With Go off the PATH, the attempt to build shows without its cost.
	rules := strings.Fields(command(t, nil, "find", dir+"/collections", "-path", "*/module_utils/*/rules/*.yaml"))[0]
	write(t, rules, read(t, rules)+"# changed\n")
	withoutGo := append(env, asUser(t)[1])
	refused = tasks(t, dir, "localhost", "{settled.k8s."+serviceAccountTask+", ignore_errors: true}")
	contains(t, s.playbook("ansible", refused, withoutGo), "Go is not on the PATH")
}

func TestBareInARolesLibrary(t *testing.T) {
	t.Parallel()
	s, dir := newSpace(t), t.TempDir()
	for _, module := range []string{"rollout_status", "helm_release_state"} {
		write(t, dir+"/roles/lib_settled/library/"+module, read(t, kit.Root("library", module)))
	}
	write(
		t, dir+"/roles/lib_settled/tasks/main.yml",
		"- "+serviceAccountTask+"\n- {helm_release_state: {name: shop, state: absent}, register: shop, failed_when: shop.phase != 'absent'}\n",
	)
	path := tasks(t, dir, "localhost", "import_role: {name: lib_settled}")
	for _, ansible := range ansibles {
		contains(t, s.playbook(ansible, path, []string{"ANSIBLE_COLLECTIONS_PATH=" + dir}), "ok=2")
	}
	contains(
		t,
		s.playbook("ansible", tasks(t, t.TempDir(), "localhost", serviceAccountTask), []string{"ANSIBLE_LIBRARY=" + kit.Root("library")}),
		"ok=1",
	)
}

func TestFiftyForksOnAColdCache(t *testing.T) {
	t.Parallel()
	s, dir := newSpace(t), t.TempDir()
	inventory := write(t, dir+"/hosts", "[forks]\nhost[01:50] ansible_connection=local\n")
	output := s.playbook(
		"ansible", tasks(t, dir, "forks", "settled.k8s."+serviceAccountTask),
		append(asUser(t), "SETTLED_CACHE="+dir+"/cache"), "-i", inventory, "-f", "50",
	)
	if cached, _ := filepath.Glob(dir + "/cache/*[0-9a-f]"); strings.Count(output, "ok=1 ") != 50 || len(cached) != 1 {
		t.Errorf("the cache has %v after:\n%s", cached, output)
	}
}

func TestACacheThatOthersCanWriteIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o777))
	path := tasks(t, t.TempDir(), "localhost", "{settled.k8s."+serviceAccountTask+", ignore_errors: true}")
	contains(t, newSpace(t).playbook("ansible", path, append(asUser(t), "SETTLED_CACHE="+dir)), "can be written by other users")
}

func TestAnsibleLintChecksArguments(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := tasks(
		t, dir, "localhost", "name: Wait\n      settled.k8s.helm_release_state: {name: shop, repair: always}",
		"name: Write\n      settled.k8s.k8s: {src: shop.yml, apply: true, wait: true, graze: 30}",
	)
	output, _ := kit.Command("", asUser(t)[:1], "env", "-C", dir, "ansible-lint", "--offline", "--nocolor", "--project-dir", dir, path)
	contains(t, output, "args[module]", "value of repair must be one of", "module: graze.")
}

func TestDemoWithoutRoot(t *testing.T) {
	t.Parallel()
	// In a user namespace of its own, the demo has an ordinary user's id and no privileges.
	unprivileged := []string{"unshare", "--map-user=1000", "--map-group=1000"}
	if os.Geteuid() != 0 {
		unprivileged = nil
	}
	words := append(unprivileged, "make", "-C", kit.Root(), "demo", "-o", "cluster")
	output := command(t, []string{"SETTLED_CLUSTER=", "ANSIBLE_REMOTE_TMP=" + t.TempDir()}, words[0], words[1:]...)
	contains(
		t, output, "with a simulated node", "router-internal in settled-demo: version 1 is ready",
		"reason: ImagePullFailed", "failed=0",
	)
}

// The other sanity checks install their own tools with pip.
const offlineSanity = "action-plugin-docs changelog compile empty-init ignores line-endings no-assert no-get-exception no-illegal-filenames " +
	"no-smart-quotes replace-urlopen shebang symlinks use-argspec-type-path use-compat-six"

func TestAnsibleSanity(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	collection := dir + "/ansible_collections/settled/k8s"
	write(t, collection+"/tests/sanity/ignore-2.20.txt", read(t, kit.Root("tests", "sanity", "ignore-2.20.txt")))
	command(t, nil, "tar", "xzf", archive(t, kit.Root("dist")), "-C", collection)
	python := strings.TrimSpace(command(t, nil, "python3", "-c", "import sysconfig; print(sysconfig.get_python_version())"))
	words := []string{"-C", collection, "HOME=" + dir, "ansible-test", "sanity", "--python", python}
	for name := range strings.FieldsSeq(offlineSanity) {
		words = append(words, "--test", name)
	}
	contains(t, command(t, nil, "env", words...), `Running sanity test "symlinks"`)
}
