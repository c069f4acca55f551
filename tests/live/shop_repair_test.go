package live_test

import (
	"fmt"
	"path/filepath"
	"strings"

	"settled.k8s/tests/kit"
)

// Manifests for charts that are made on the spot.
const (
	settings    = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: '1'}}"
	placeholder = "{apiVersion: v1, kind: ConfigMap, metadata: {name: placeholder}}"
	dataClaim   = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, " +
		"spec: {accessModes: [ReadWriteOnce], storageClassName: '', resources: {requests: {storage: 1Mi}}}}"
	// The server refuses this hook's key.
	brokenHook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-upgrade}}, data: {'a b': c}}"
)

// unreadyDeployment keeps helm --wait waiting.
func unreadyDeployment() string {
	return kit.Workload("Deployment", "shop", kit.PodSpec(0, kit.Serve), "")
}

func hookJob(name, annotations, script string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {%s, annotations: {%s}}, "+
		"spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, %s}}}}", name, annotations, kit.PodSpec(1, script))
}

// installing returns the arguments with which Helm installs or upgrades to a chart of the manifests.
func (s shop) installing(name string, manifests ...string) []string {
	dir := s.t.TempDir()
	write(s.t, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}")
	write(s.t, filepath.Join(dir, "templates", "all.yaml"), "# all\n"+strings.Join(manifests, "\n---\n# next\n"))
	return []string{"upgrade", "--install", name, dir, "--disable-openapi-validation"}
}

func (s shop) install(name string, manifests ...string) {
	s.t.Helper()
	_, err := s.helm(s.installing(name, manifests...)...)
	check(s.t, err)
}

func (s shop) failToInstall(manifests ...string) {
	s.t.Helper()
	if output, err := s.helm(s.installing("shop", manifests...)...); err == nil {
		s.t.Fatal("Helm did not fail: " + output)
	}
}

// killAfterApply leaves a pending revision of the manifests and of a Deployment that is never ready.
func (s shop) killAfterApply(manifests ...string) {
	s.t.Helper()
	words := append(s.installing("shop", append(manifests, unreadyDeployment())...), "--wait")
	s.killHelmWhen(func() bool { return s.runs(0) }, words...)
}

func (s shop) get(name, path string) string {
	s.t.Helper()
	return s.kubectl("get", name, "--ignore-not-found", "-o=jsonpath={"+path+"}")
}

func unlocking(more args) args {
	given := args{"state": "unlocked", "repair": "rollback", "stale_after": 0}
	for name, value := range more {
		given[name] = value
	}
	return given
}

// actions reads "delete configmap/extra, spare persistentvolumeclaim/data".
func actions(result kit.Result) string {
	var all []string
	for _, c := range result.Repair.Objects {
		all = append(all, c.Action+" "+strings.ToLower(c.Kind)+"/"+c.Name)
	}
	return strings.Join(all, ", ")
}
