package live_test

import (
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
)

// asStranger mounts the collections read-only and the temporary folders empty, and then takes the id of a user who is
// not in /etc/passwd, as OpenShift gives one to a job's pod.
const asStranger = `
mount --bind -o ro "$0" "$0"
mount -t tmpfs tmpfs /var/tmp
exec unshare --map-user=1000650000 --map-group=0 env -u HOME -u USER -u LOGNAME -u XDG_CACHE_HOME -u SETTLED_CACHE -u KUBECONFIG "$@"
`

func TestAsAJobOfAWX(t *testing.T) {
	t.Parallel()
	needOwnNode(t)
	s, dir := newSpace(t), t.TempDir()
	s.apply(kit.Workload("Deployment", "held", good, "paused: true"))
	play := tasks(
		t, dir, "localhost", "settled.k8s."+serviceAccountTask,
		"{settled.k8s.helm_release_state: {name: shop, state: absent}}",
		"{settled.k8s.rollout_status: {name: deploy/held, namespace: "+s.Namespace+"}, ignore_errors: true}",
		"shell: test ! -w $ANSIBLE_COLLECTIONS_PATH/ansible_collections/settled/k8s && test -x /var/tmp/settled-k8s-1000650000/*[0-9a-f]",
	)
	ca := config.CAFile
	if ca == "" {
		ca = write(t, dir+"/ca.crt", string(config.CAData))
	}
	// These are what AWX's credential of the type "OpenShift or Kubernetes API Bearer Token" sets.
	credential := []string{
		"K8S_AUTH_HOST=" + config.Host, "K8S_AUTH_API_KEY=" + config.BearerToken, "K8S_AUTH_VERIFY_SSL=True",
		"K8S_AUTH_SSL_CA_CERT=" + ca,
	}
	asUser(t)
	collections := filepath.Join(scratch, "collections")
	for _, ansible := range ansibles {
		for _, home := range []string{"NO_HOME=1", "HOME=/proc/no-such-folder"} {
			output := command(
				t, append(credential, "ANSIBLE_COLLECTIONS_PATH="+collections), "unshare", "--mount", "sh", "-ec", asStranger,
				collections, home, cluster.Tool(ansible, "bin", "ansible-playbook"), play, "-i", "localhost,", "-c", "local",
				"-e", "test_namespace="+s.Namespace, "-e", "ansible_python_interpreter="+cluster.Tool(ansible, "bin", "python3"),
			)
			contains(t, output, "ok=4 ", "ignored=1", "(Paused): deployment/held")
			lacks(t, output, config.BearerToken)
		}
	}
}

func TestTheArchiveHasWhatAnsibleBuilderReads(t *testing.T) {
	t.Parallel()
	root := unpack(t, archive(t, kit.Root("dist"))).root
	var meta struct{ Dependencies map[string]string }
	check(t, yaml.Unmarshal([]byte(read(t, root+"meta/execution-environment.yml")), &meta))
	contains(t, read(t, root+meta.Dependencies["python"]), "\nkubernetes>=")
	_, err := os.Stat(root + "examples/execution-environment.yml")
	check(t, err)
}
