package live_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settled.k8s/tests/kit"
)

// stageManual makes what the manual's examples wait for. It returns the namespace shop, and the playbooks' folder.
func stageManual(t *testing.T) (space, string) {
	t.Helper()
	in := func(namespace string) shop {
		s := space{kit.Stage{Client: client, Namespace: namespace}, t}
		s.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + namespace + "}")
		return shop{s, helm3}
	}
	s, dir := in("shop"), t.TempDir()
	provider := func(name string) string {
		return strings.Replace(
			kit.Workload("Deployment", name, good, ""), "labels: {", "labels: {cluster.x-k8s.io/provider: "+name+", ", 1,
		)
	}
	in("default").apply(
		kit.Workload("DeploymentConfig", "router", good, ""), kit.Workload("DeploymentConfig", "docker-registry", good, ""),
		provider("cluster-api"), provider("infrastructure-aws"),
	)
	manifest := kit.Workload("StatefulSet", "db", good, "") + kit.Workload("Deployment", "web", good, "")
	write(t, dir+"/files/shop.yml", manifest)
	s.apply(manifest)
	s.upgrade("2.4.1", 1)
	command(t, nil, helm3, "install", "search", chart(t, "shop", "1.0.0"), "--set", "image="+kit.Image(1), "-n", "shop")
	source := t.TempDir()
	check(t, os.CopyFS(source, os.DirFS("testdata/shop")))
	write(t, source+"/values.yaml", strings.Replace(read(t, source+"/values.yaml"), `image: ""`, "image: "+kit.Image(1), 1))
	command(t, nil, helm3, "package", source, "--version", "2.4.1", "--app-version", "2.4.1", "-d", dir)
	stageRecipes(s.space, dir)
	in("cattle-system")
	chart(t, "rancher", "2.12.1")
	system := in("kube-system")
	const rancher = `{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: rancher}, spec: {repo: 'file://%s', chart: rancher,
  version: 2.12.0, targetNamespace: cattle-system, valuesContent: '{setting: server-version, image: "%s"}'}}`
	repository := filepath.Dir(chart(t, "rancher", "2.12.0"))
	system.apply(helmChart(t, "traefik", "1.0.0", "image: "+kit.Image(1)), fmt.Sprintf(rancher, repository, kit.Image(1)))
	system.rollout(args{"name": "helmchart/rancher"}, "ready")
	return s.space, dir
}

// stageRecipes makes what has no controller here, and writes the statuses that OpenShift's would.
func stageRecipes(s space, dir string) {
	s.t.Helper()
	const olm = "operators.coreos.com"
	s.defineKind("build.openshift.io", "Build", "v1")
	s.defineKind("shop.example.com", "Order", "v1")
	s.apply(
		plainObject("route.openshift.io/v1", "Route", "web", "", "spec: {host: shop.example.com}"),
		plainObject("v1", "Secret", "db-credentials", "", "stringData: {password: generated}"),
		plainObject("build.openshift.io/v1", "Build", "web-1", "", ""),
		plainObject(olm+"/v1alpha1", "Subscription", "postgres", "", "spec: {name: postgres}"),
		plainObject(olm+"/v1", "OperatorGroup", "shop", "", ""),
		plainObject("v1", "Service", "webhook", "", "spec: {selector: {app: web}, ports: [{port: 443, targetPort: 8080}]}"),
		kit.Workload("Deployment", "storefront", kit.PodSpec(1, serveHealth), ""),
		plainObject("v1", "Service", "storefront", "", "spec: {selector: {app: storefront}, ports: [{port: 80, targetPort: 8080}]}"),
		plainObject("v1", "Namespace", "old-shop", "", ""),
	)
	s.writeStatus("route/web", "{ingress: [{host: shop.example.com, conditions: [{type: Admitted, status: 'True'}]}]}")
	s.writeStatus("builds.build.openshift.io/web-1", "{phase: Complete}")
	s.kubectl("delete", "--wait=false", "ns/old-shop")
	write(s.t, dir+"/install/auth/kubeconfig", read(s.t, os.Getenv("KUBECONFIG")))
}
