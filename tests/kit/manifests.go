package kit

import (
	"fmt"
	"os"

	"settled.k8s/tests/cluster"
)

// What a container can do. Only Serve passes the readiness probe.
const (
	Serve = "exec httpd -f -p 8080"
	Hang  = "exec sleep 86400"
	Crash = "echo starting; echo FATAL: DB_URL is not set; exit 3"
)

// Image returns version 1, 2 or 3 of the test image. Any other cannot be pulled.
func Image(version int) string {
	tag := "no-such-tag"
	if version >= 1 && version <= len(cluster.Tags) {
		tag = cluster.Tags[version-1]
	}
	return os.Getenv("SETTLED_TEST_REGISTRY") + "busybox:" + tag
}

// PodSpec returns, as YAML on one line, the fields of a pod's spec.
func PodSpec(version int, script string) string {
	return fmt.Sprintf(
		"terminationGracePeriodSeconds: 0, containers: [{name: app, image: %q, command: [sh, -c, %q], readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}}]",
		Image(version), script,
	)
}

// Workload returns a manifest whose pods have the label app=NAME. more adds fields to its spec.
func Workload(kind, name, podSpec, more string) string {
	apiVersion, selector := "apps/v1", "selector: {matchLabels: {app: "+name+"}}"
	switch kind {
	case "DeploymentConfig":
		apiVersion, selector = "apps.openshift.io/v1", "selector: {app: "+name+"}, replicas: 1, triggers: [{type: ConfigChange}]"
	case "ReplicationController":
		apiVersion, selector = "v1", "selector: {app: "+name+"}"
	case "Job":
		apiVersion, selector, podSpec = "batch/v1", "backoffLimit: 0", "restartPolicy: Never, "+podSpec
	case "Pod":
		return fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec: {restartPolicy: Never, %s}\n", name, podSpec)
	}
	return fmt.Sprintf(
		"---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, labels: {app: %[3]s}}\nspec: {%s, template: {metadata: {labels: {app: %[3]s}}, spec: {%[5]s}}, %s}\n",
		apiVersion, kind, name, selector, podSpec, more,
	)
}
