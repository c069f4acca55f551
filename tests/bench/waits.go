package main

import (
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/tests/kit"
)

// waits measures what is not a Deployment's rollout.
func (b bench) waits() {
	s := b.stage()
	check(s.DeployFinished(b.ctx, 1))
	b.readyWidget(s)
	b.roundTrips(s)
	b.configMap(s, "value")
	operator := args{"api_version": widgetVersion, "kind": "Widget", "name": "blue", "namespace": s.Namespace}
	value := args{"kind": "ConfigMap", "name": "value", "namespace": s.Namespace}
	gone := args{"kind": "ConfigMap", "name": "gone", "namespace": s.Namespace}
	ours := func(which, more args) args {
		maps.Copy(more, which)
		return args{"settled.k8s.rollout_status": more}
	}
	until := func(which args, test string) args {
		return args{"kubernetes.core.k8s_info": which, "register": "found", "until": test, "retries": 10, "delay": 5}
	}
	const available = "found.resources[0].status.phase == 'Running'"
	table("One task, already so", "settled.k8s", "`k8s_info` with `until`")
	compare("A custom resource is ready", b.tasks(9, ours(operator, args{}), until(operator, available)))
	compare("An object is gone", b.tasks(9, ours(gone, args{"state": "absent"}), until(gone, "found.resources | length == 0")))
	compare("A value is set, and returned", b.tasks(9,
		ours(value, args{"expect": []args{{"path": ".data.host"}}, "include": "resources"}),
		until(value, "found.resources[0].data.host is defined"),
	))
	b.promptWaits(s)
	b.writes()
}

// writes measures a write and its wait, where the objects are so already.
func (b bench) writes() {
	s := b.stage()
	web := kit.Workload("Deployment", "web", kit.PodSpec(1, kit.Serve), "")
	const config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {host: shop.test}}\n"
	const service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 8080}]}}"
	measure := func(work, definition string) {
		task := args{"definition": definition, "namespace": s.Namespace, "wait": true}
		compare(work, b.tasks(15, args{"settled.k8s.k8s": task}, args{"kubernetes.core.k8s": task}))
	}
	table("A write and its wait, already so", "settled.k8s", "`kubernetes.core.k8s` with `wait`")
	measure("A Deployment", web)
	measure("A ConfigMap, a Deployment and a Service", config+web+service)
}

const (
	widgetVersion    = "bench.test/v1"
	widgetDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.bench.test},
  spec: {group: bench.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1,
    served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
)

// readyWidget makes a custom resource that owns the stage's Deployment.
func (b bench) readyWidget(s kit.Stage) {
	kubectl := func(stdin string, words ...string) string {
		return must(kit.Command(stdin, nil, "kubectl", append(words, "-n", s.Namespace, "--kubeconfig", b.Kubeconfig)...))
	}
	kubectl(widgetDefinition, "apply", "-f", "-")
	kubectl("", "wait", "--for=condition=Established", "crd/widgets.bench.test")
	const widget = "{apiVersion: " + widgetVersion + ", kind: Widget, metadata: {name: blue}, status: {phase: Running}}"
	uid := strings.TrimSpace(kubectl(widget, "create", "-f", "-", "-o", "jsonpath={.metadata.uid}"))
	const owner = `{"metadata": {"ownerReferences": [{"apiVersion": %q, "kind": "Widget", "name": "blue", "uid": %q}]}}`
	kubectl("", "patch", "deployment/app-0000", "--type=merge", "-p", fmt.Sprintf(owner, widgetVersion, uid))
}

func (b bench) configMap(s kit.Stage, name string) {
	o := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"host": "shop.test"}}
	must(b.Client.CoreV1().ConfigMaps(s.Namespace).Create(b.ctx, o, metav1.CreateOptions{}))
}

// roundTrips delays each request by so much that the time of a wait counts those that follow one another.
func (b bench) roundTrips(s kit.Stage) {
	const delay = 500 * time.Millisecond
	table("Already ready", "Requests", "Serial round trips")
	measure := func(work string, which args) {
		proxy := must(kit.NewProxy(b.Config, func(http.ResponseWriter, *http.Request) bool {
			time.Sleep(delay)
			return false
		}))
		defer proxy.Stop()
		maps.Copy(which, proxy.Args())
		result := must(kit.Start("rollout_status", which).Wait("ready"))
		row(work, strconv.Itoa(len(proxy.Requests())), strconv.Itoa(int(result.Elapsed/delay.Seconds())))
	}
	operator := func(owned bool) args {
		return args{"api_version": widgetVersion, "name": "widget/blue", "namespace": s.Namespace, "owned": owned}
	}
	measure("A Deployment", args{"name": "deploy/app-0000", "namespace": s.Namespace})
	measure("A custom resource, with `owned: false`", operator(false))
	measure("A custom resource and the Deployment that it owns", operator(true))
}

// promptWaits times from just before a write to the exit of the program that waits for it.
func (b bench) promptWaits(s kit.Stage) {
	measure := func(work string, before, write func(name string), flags ...string) {
		var samples []time.Duration
		for round := range 21 {
			name := fmt.Sprint("map-", round)
			before(name)
			words := append([]string{"rollout", "configmap/" + name, "-n", s.Namespace, "--kubeconfig", b.Kubeconfig}, flags...)
			cmd := exec.Command(kit.Root("bin", "settled"), words...)
			check(cmd.Start())
			time.Sleep(300 * time.Millisecond)
			began := time.Now()
			write(name)
			check(cmd.Wait())
			samples = append(samples, time.Since(began))
		}
		row(work, short(median(samples)), "polls every `delay`")
	}
	create := func(name string) { b.configMap(s, name) }
	remove := func(name string) {
		check(b.Client.CoreV1().ConfigMaps(s.Namespace).Delete(b.ctx, name, metav1.DeleteOptions{}))
	}
	measure("From a deletion to the program's exit", create, remove, "--state", "absent")
	measure("From a value to the program's exit", func(string) {}, create, "--expect", "path=.data.host", "--include", "resources")
}
