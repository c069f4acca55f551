package live_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"

	"settled.k8s/tests/cluster"
)

// chartServer serves one chart as a repository and as an OCI registry.
func chartServer(t *testing.T, packed string) http.Handler {
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	const metadata, manifestType = `{"name": "part", "version": "1.0.0"}`, "application/vnd.oci.image.manifest.v1+json"
	manifest, err := json.Marshal(args{
		"schemaVersion": 2, "mediaType": manifestType,
		"config": args{"mediaType": "application/vnd.cncf.helm.config.v1+json", "digest": digest(metadata), "size": len(metadata)},
		"layers": []args{{"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": digest(packed), "size": len(packed)}},
	})
	check(t, err)
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/part.tgz": packed, "/v2/part/manifests/": string(manifest),
		"/v2/part/blobs/" + digest(packed): packed, "/v2/part/blobs/" + digest(metadata): metadata,
		"/index.yaml": "{apiVersion: v1, entries: {part: [{apiVersion: v2, name: part, version: 1.0.0, urls: [part.tgz]}]}}",
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", manifestType)
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			w.Header().Set("Docker-Content-Digest", digest(body))
			_, _ = w.Write([]byte(body)) // Helm reports a short answer
		})
	}
	return mux
}

// optionsPlaybook runs a playbook of the role helm_upgrade, with a copy of the charts that Helm may write to.
func (s space) optionsPlaybook(ansible, name string) string {
	t, dir := s.t, s.t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/knobs")))
	check(t, os.Chmod(write(t, dir+"/render", "#!/bin/sh\nsed s/unrendered/rendered/\n"), 0o755))
	write(t, dir+"/note", "CANARY from a file")
	// Each test needs a CRD of its own.
	write(t, dir+"/whole/crds/knob.yaml", strings.ReplaceAll(read(t, dir+"/whole/crds/knob.yaml"), "GROUP", s.Namespace+".test"))
	command(t, nil, helm3, "package", dir+"/part", "-d", dir)
	charts := chartServer(t, read(t, dir+"/part-1.0.0.tgz"))
	plain, private := httptest.NewServer(charts), httptest.NewTLSServer(charts)
	defer plain.Close()
	defer private.Close()
	// The repository is known, but its index is not cached.
	write(t, dir+"/repositories.yaml", "repositories: [{name: own, url: '"+plain.URL+"'}]")

	python := cluster.Tool("ansible", "bin", "python3")
	packages := strings.TrimSpace(command(t, nil, python, "-c", "import site; print(site.getsitepackages()[0])"))
	env := []string{
		"ANSIBLE_COLLECTIONS_PATH=" + os.Getenv("ANSIBLE_COLLECTIONS_PATH") + ":" + packages,
		"HELM_REPOSITORY_CONFIG=" + dir + "/repositories.yaml", "HELM_REPOSITORY_CACHE=" + dir + "/cache",
		"HELM_PLUGINS=" + dir + "/plugins",
	}
	return s.playbook(
		ansible, "testdata/playbooks/"+name, env, "-vvv", "-e", "ansible_python_interpreter="+python, "-e", "test_dir="+dir,
		"-e", "test_registry="+plain.Listener.Addr().String(), "-e", "test_private="+private.URL,
	)
}

func TestHelmUpgradePassesOnOptions(t *testing.T) {
	t.Parallel()
	t.Run("each takes effect", func(t *testing.T) {
		t.Parallel()
		s := newSpace(t)
		s.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: adopted}")
		hidesCanaries(t, "the playbook", s.optionsPlaybook("ansible", "helm_options.yml"))
		data := func(name string) string { return s.kubectl("get", "configmap", name, "-o=jsonpath={.data}") }
		contains(t, data("whole"),
			`"raw":"1"`, `"text":"string"`, `"list":"[1,2]"`, `"note":"CANARY from a file"`, `"stage":"rendered"`,
			`"second":"2"`, `"third":"3"`,
		)
		contains(t, data("adopted"), `"by":"whole"`)
		for _, release := range []string{"whole", "cached", "private", "registry"} {
			contains(t, data(release+"-part"), "1.0.0")
		}
		lacks(t, s.kubectl("get", "crds,jobs", "-o=name"), s.Namespace, "job.batch/whole")
		revisions := s.kubectl("get", "secrets", "-l", "name=whole", "-o=jsonpath={.items[*].metadata.labels.version}")
		if revisions != "2 3" {
			t.Errorf("history_max has left the revisions %s", revisions)
		}
	})
	for version, ansible := range ansibles {
		t.Run("set_values with "+version, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			output := s.optionsPlaybook(ansible, "helm_set_values.yml")
			hidesCanaries(t, "the playbook", output)
			contains(t, output, "rescued=3")
			s.same(s.kubectl("get", "configmap", "part-part", "-o=jsonpath={.data.build}"), "20240101")
		})
	}
}
