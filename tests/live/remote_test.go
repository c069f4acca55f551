package live_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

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

// startSSH returns an inventory of the hosts localhost and remote, and the environment that Ansible needs for it.
func (s space) startSSH(dir, ansible string) (inventory string, env []string) {
	t := s.t
	t.Helper()
	port, err := cluster.FreePort()
	check(t, err)
	command(t, nil, cluster.Tool("ssh", "bin", "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key")
	background(t, "unshare", "--mount", "sh", "-ec", sshHost, dir, cluster.Tool("ssh", "bin", "sshd"), fmt.Sprint(port))
	s.until("sshd listens", func() bool {
		connection, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && connection.Close() == nil
	})
	const hosts = "localhost ansible_connection=local\nremote ansible_host=127.0.0.1 ansible_port=%d ansible_user=root " +
		"ansible_ssh_private_key_file=%s/key ansible_python_interpreter=%s\n"
	inventory = write(t, dir+"/hosts", fmt.Sprintf(hosts, port, dir, cluster.Tool(ansible, "bin", "python3")))
	return inventory, []string{
		"ANSIBLE_REMOTE_TMP=/mnt/noexec/ansible", "ANSIBLE_TIMEOUT=120",
		"ANSIBLE_SSH_CONTROL_PATH=" + scratch + "/ssh-" + fmt.Sprint(port),
		"ANSIBLE_SSH_COMMON_ARGS=-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null",
	}
}

func TestOverSSH(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	s := newSpace(t)
	s.apply(kit.Workload("Deployment", "good", good, ""))
	for version, ansible := range ansibles {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s, dir := space{s.Stage, t}, t.TempDir()
			inventory, env := s.startSSH(dir, ansible)
			env = append(asUser(t), env...)
			output := s.playbook(ansible, write(t, dir+"/remote.yml", read(t, "testdata/playbooks/remote.yml")), env, "-i", inventory, "-vvvv")
			contains(
				t, output, "[remote] deployment/shown-name: does not exist", "[remote] not ready (NotFound): Timed out", "\n  Next:    kubectl ",
				"/var/tmp/settled-k8s-4242",
			)
			lacks(t, output, config.BearerToken, "secret-in-the-environment")
			if sent := strings.Count(output, "> PUT "+os.Getenv("SETTLED_CACHE")); sent != 2 {
				t.Errorf("the binary was sent %d times to two users", sent)
			}
		})
	}
}
