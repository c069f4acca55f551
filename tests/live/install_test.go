package live_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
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
	command(t, nil, "python3", append([]string{kit.Root("tools", "dist.py"), dir, kit.Root(".build", "bin", "settled-linux-amd64")}, binaries...)...)
	if read(t, archive(t, dir)) != read(t, archive(t, kit.Root("dist"))) {
		t.Error("a second build has other bytes")
	}
	listing := command(t, nil, "tar", "tzf", archive(t, dir))
	contains(t, listing, "go.sum\n", "modules/main.go\n", "prebuilt/amd64.xz\n", "roles/helm_upgrade/tasks/main.yml\n")
	lacks(t, listing, "_test.go", "library/", ".build", "__pycache__")
	env := asUser(t)[:1]
	command(t, env, "ansible-galaxy", "collection", "verify", "--offline", "settled.k8s")
	contains(t, command(t, env, "ansible-doc", "settled.k8s.rollout_status", "settled.k8s.helm_release_state"), "max_unavailable", "K8S_AUTH_HOST", "stale_after", "last_good_revision")

	const unpack = "from ansible_collections.settled.k8s.plugins.plugin_utils.binary import find; import sys; print(find(sys.argv[1]).path())"
	for _, binary := range binaries {
		platform := strings.TrimPrefix(filepath.Base(binary), "settled-")
		path := command(t, []string{"PYTHONPATH=" + filepath.Join(scratch, "collections"), "SETTLED_CACHE=" + dir + "/cache"}, "python3", "-c", unpack, platform)
		if read(t, strings.TrimSpace(path)) != read(t, binary) {
			t.Errorf("the binary for %s is not the one that was packed", platform)
		}
	}
}

func TestBundle(t *testing.T) {
	t.Parallel()
	// A fourth platform would cost minutes of compiling, and goes through the same rule.
	dir := t.TempDir()
	command(t, nil, "make", "-C", kit.Root(), "bundle", "BUNDLE="+dir, "BUNDLE_PLATFORMS=linux-amd64 linux-arm64 darwin-arm64", "-o", "tools", "-o", "FORCE")
	contains(t, command(t, nil, "env", "-C", dir, "sha256sum", "-c", "SHA256SUMS"), ".tar.gz: OK", "settled-darwin-arm64: OK")
	contains(t, command(t, nil, filepath.Join(dir, "settled-"+runtime.GOOS+"-"+runtime.GOARCH), "--version"), "settled ")
}

func TestInstallFromGit(t *testing.T) {
	t.Parallel()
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
}

func TestBareInARolesLibrary(t *testing.T) {
	t.Parallel()
	s, dir := newSpace(t), t.TempDir()
	for _, module := range []string{"rollout_status", "helm_release_state"} {
		write(t, dir+"/roles/lib_settled/library/"+module, read(t, kit.Root("library", module)))
	}
	write(t, dir+"/roles/lib_settled/tasks/main.yml", "- "+serviceAccountTask+"\n- {helm_release_state: {name: shop, state: absent}, register: shop, failed_when: shop.phase != 'absent'}\n")
	path := tasks(t, dir, "localhost", "import_role: {name: lib_settled}")
	for _, ansible := range ansibles {
		contains(t, s.playbook(ansible, path, []string{"ANSIBLE_COLLECTIONS_PATH=" + dir}), "ok=2")
	}
	contains(t, s.playbook("ansible", tasks(t, t.TempDir(), "localhost", serviceAccountTask), []string{"ANSIBLE_LIBRARY=" + kit.Root("library")}), "ok=1")
}

func TestFiftyForksOnAColdCache(t *testing.T) {
	t.Parallel()
	s, dir := newSpace(t), t.TempDir()
	inventory := write(t, dir+"/hosts", "[forks]\nhost[01:50] ansible_connection=local\n")
	output := s.playbook("ansible", tasks(t, dir, "forks", "settled.k8s."+serviceAccountTask), append(asUser(t), "SETTLED_CACHE="+dir+"/cache"), "-i", inventory, "-f", "50")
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
	path := tasks(t, dir, "localhost", "name: Wait\n      settled.k8s.helm_release_state: {name: shop, repair: always}")
	output, _ := kit.Command("", asUser(t)[:1], "env", "-C", dir, "ansible-lint", "--offline", "--nocolor", "--project-dir", dir, path)
	contains(t, output, "args[module]", "value of repair must be one of")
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
	contains(t, output, "with a simulated node", "router-internal in settled-demo: version 1 is ready", "reason: ImagePullFailed", "failed=0")
}

// sshHost gives sshd users, homes and temporary folders that exist only in its own mount namespace.
const sshHost = `
mount -t tmpfs tmpfs /mnt
mkdir -m 755 /mnt/root /mnt/guest /mnt/noexec /mnt/etc
mount -t tmpfs -o noexec,mode=1777 tmpfs /mnt/noexec
cp "$KUBECONFIG" /mnt/kubeconfig
mount -t tmpfs -o mode=755 tmpfs /var
mkdir -m 755 /var/empty /var/log
mkdir -m 1777 /var/tmp
printf 'root::0:0::/mnt/root:/bin/sh\nguest::4242:4242::/mnt/guest:/bin/sh\nsshd::4243:4243::/:/bin/false\n' >/mnt/etc/passwd
mount --bind /mnt/etc/passwd /etc/passwd
cd "$0"
exec "$1" -D -e -f /dev/null -h "$0/key" -o "AuthorizedKeysFile=$0/key.pub" -o StrictModes=no -o PidFile=none -o LogLevel=ERROR \
  -o "ListenAddress=127.0.0.1:$2" -o "Subsystem=sftp internal-sftp"
`

func TestOverSSH(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	s := newSpace(t)
	s.apply(kit.Workload("Deployment", "good", good, ""))
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s, dir := space{s.Stage, t}, t.TempDir()
			port, err := cluster.FreePort()
			check(t, err)
			command(t, nil, cluster.Tool("ssh", "bin", "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key")
			background(t, "unshare", "--mount", "sh", "-ec", sshHost, dir, cluster.Tool("ssh", "bin", "sshd"), fmt.Sprint(port))
			s.until("sshd listens", func() bool {
				connection, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
				return err == nil && connection.Close() == nil
			})
			inventory := write(t, dir+"/hosts", fmt.Sprintf("localhost ansible_connection=local\nremote ansible_host=127.0.0.1 ansible_port=%d ansible_user=root ansible_ssh_private_key_file=%s/key ansible_python_interpreter=%s\n",
				port, dir, cluster.Tool(ansible, "bin", "python3")))
			env := append(asUser(t), "ANSIBLE_REMOTE_TMP=/mnt/noexec/ansible", "ANSIBLE_TIMEOUT=120", "ANSIBLE_SSH_CONTROL_PATH="+scratch+"/ssh-"+fmt.Sprint(port),
				"ANSIBLE_SSH_COMMON_ARGS=-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null")
			output := s.playbook(ansible, write(t, dir+"/remote.yml", read(t, "testdata/playbooks/remote.yml")), env, "-i", inventory, "-vvvv")
			contains(t, output, "[remote] deployment/shown-name: does not exist", "/var/tmp/settled-k8s-4242")
			lacks(t, output, config.BearerToken, "secret-in-the-environment")
			if sent := strings.Count(output, "> PUT "+os.Getenv("SETTLED_CACHE")); sent != 2 {
				t.Errorf("the binary was sent %d times to two users", sent)
			}
		})
	}
}
