package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

// roundTrips counts the requests for what is ready already, and how many of them follow one another.
func (b bench) roundTrips() {
	s := b.site()
	check(s.DeployFinished(b.ctx, 1))
	b.readyWidget(s.Stage)
	b.readyService(s.Stage)
	b.readyConfigs(s.Stage)
	table("Already ready", "Requests", "Serial round trips")
	measure := func(work string, which args) {
		rounds := &load.Rounds{Hold: 300 * time.Millisecond}
		traffic := must(s.Ready("rollout_status", which, func(w http.ResponseWriter, r *http.Request) bool {
			// This server has no pods, so the proxy answers for the application.
			return rounds.Intercept(w, r) || strings.Contains(r.URL.Path, "/proxy/")
		}))
		row(work, strconv.Itoa(traffic.Requests), strconv.Itoa(rounds.Count()))
	}
	measure("A Deployment", args{"name": "deploy/app-0000"})
	measure("A Deployment and its Service", args{"targets": []string{"deploy/app-0000", "service/app-0000"}})
	measure("A Service, with `http`", args{"name": "service/app-0000", "http": args{"path": "/healthz"}})
	measure("A custom resource and the Deployment that it owns", args{"name": "widget/blue"})
	measure("The same, with `api_version` and `kind`", args{"api_version": widgetVersion, "kind": "Widget", "name": "blue"})
	measure("A DeploymentConfig", args{"name": "dc/plain"})
	measure("A DeploymentConfig with an image trigger", args{"name": "dc/triggered"})
}

func (b bench) kubectl(s kit.Stage, stdin string, words ...string) string {
	return must(kit.Command(stdin, nil, "kubectl", append(words, "-n", s.Namespace, "--kubeconfig", b.Kubeconfig)...))
}

// create returns the UID.
func (b bench) create(s kit.Stage, manifest string) string {
	return strings.TrimSpace(b.kubectl(s, "---\n"+manifest, "create", "-f", "-", "-o", "jsonpath={.metadata.uid}"))
}

func (b bench) setStatus(s kit.Stage, object, status string) {
	b.kubectl(s, "", "patch", object, "--subresource=status", "--type=merge", "-p", "status: {"+status+"}")
}

// define serves a namespaced kind, in v1 and without a schema.
func (b bench) define(s kit.Stage, group, kind string) {
	const definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
  spec: {group: %[2]s, scope: Namespaced, names: {kind: %[3]s, plural: %[1]s}, versions: [{name: v1,
    served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
	plural := strings.ToLower(kind) + "s"
	b.kubectl(s, "---\n"+fmt.Sprintf(definition, plural, group, kind), "apply", "-f", "-")
	b.kubectl(s, "", "wait", "--for=condition=Established", "crd/"+plural+"."+group)
}

const widgetVersion = "bench.test/v1"

// readyWidget makes a custom resource that owns the stage's Deployment. Its phase leaves it to the CRD whether it is done.
func (b bench) readyWidget(s kit.Stage) {
	b.define(s, "bench.test", "Widget")
	uid := b.create(s, "{apiVersion: "+widgetVersion+", kind: Widget, metadata: {name: blue}, status: {phase: Running}}")
	const owner = "metadata: {ownerReferences: [{apiVersion: %s, kind: Widget, name: blue, uid: %s}]}"
	b.kubectl(s, "", "patch", "deployment/app-0000", "--type=merge", "-p", fmt.Sprintf(owner, widgetVersion, uid))
}

const service = "{apiVersion: v1, kind: Service, metadata: {name: app-0000}, spec: {selector: {app: app-0000}, ports: [{port: 8080}]}}"

// readyService makes one for the stage's Deployment, with an endpoint at an address that is kept for examples.
func (b bench) readyService(s kit.Stage) {
	b.create(s, service)
	b.create(s, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, ports: [{port: 8080}],
  metadata: {name: app-0000, labels: {kubernetes.io/service-name: app-0000}}, endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]}`)
}

// readyConfigs makes the DeploymentConfigs plain and triggered. The second has the image of its tag.
func (b bench) readyConfigs(s kit.Stage) {
	const (
		digest = "sha256:0000000000000000000000000000000000000000000000000000000000000001"
		stream = `{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {name: app}, status: {tags: [{tag: latest,
  items: [{generation: 1, created: '2020-01-01T00:00:00Z', image: '` + digest + `', dockerImageReference: 'r.test/app@` + digest + `'}]}]}}`
		spec = `replicas: 1, selector: {app: %[1]s}, template: {metadata: {labels: {app: %[1]s}},
  spec: {containers: [{name: app, image: 'r.test/app@` + digest + `', readinessProbe: {tcpSocket: {port: 8080}}}]}}`
		controller = `{apiVersion: v1, kind: ReplicationController, spec: {` + spec + `}, metadata: {name: %[1]s-1,
  labels: {openshift.io/deployment-config.name: %[1]s}, annotations: {openshift.io/deployment.phase: Complete},
  ownerReferences: [{apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, name: %[1]s, uid: %[2]s, controller: true}]}}`
		config  = "{apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {name: %[1]s}, spec: {" + spec + ", triggers: [%[2]s]}}"
		onImage = "{type: ImageChange, imageChangeParams: {automatic: true, containerNames: [app], from: {kind: ImageStreamTag, name: 'app:latest'}}}"
		counts  = "observedGeneration: 1, replicas: 1, readyReplicas: 1, availableReplicas: 1"
	)
	b.define(s, "image.openshift.io", "ImageStream")
	b.define(s, "build.openshift.io", "Build")
	b.create(s, stream)
	for name, trigger := range map[string]string{"plain": "{type: ConfigChange}", "triggered": onImage} {
		b.create(s, fmt.Sprintf(controller, name, b.create(s, fmt.Sprintf(config, name, trigger))))
		b.setStatus(s, "replicationcontroller/"+name+"-1", counts)
		b.setStatus(s, "deploymentconfig/"+name, counts+", updatedReplicas: 1, latestVersion: 1")
	}
}
