package main

import (
	"fmt"
	"maps"

	"settled.k8s/tests/kit"
)

// waits measures what is not a Deployment's rollout.
func (b bench) waits() {
	s := b.stage()
	check(s.DeployFinished(b.ctx, 1))
	b.readyWidget(s)
	b.create(s, "{apiVersion: v1, kind: ConfigMap, metadata: {name: value}, data: {host: shop.test}}")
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
	compare("A custom resource is ready", b.tasks(shrunk(5), ours(operator, args{}), until(operator, available)))
	compare("An object is gone", b.tasks(shrunk(5), ours(gone, args{"state": "absent"}), until(gone, "found.resources | length == 0")))
	compare("A value is set, and returned", b.tasks(shrunk(5),
		ours(value, args{"expect": []args{{"path": ".data.host"}}, "include": "resources"}),
		until(value, "found.resources[0].data.host is defined"),
	))
	b.writes()
}

// writes measures a write and its wait, where the objects are so already.
func (b bench) writes() {
	s := b.stage()
	check(s.DeployFinished(b.ctx, 1))
	b.readyService(s)
	web := kit.Workload("Deployment", "app-0000", kit.PodSpec(1, kit.Serve), "")
	const config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {host: shop.test}}\n"
	measure := func(work, definition string) {
		task := args{"definition": definition, "namespace": s.Namespace, "wait": true, "wait_timeout": 20}
		times := b.tasks(shrunk(15), args{"settled.k8s.k8s": task}, args{"kubernetes.core.k8s": task})
		row(work, fmt.Sprintf("%.2f s", times[0].Seconds()), fmt.Sprintf("%.2f s", times[1].Seconds()))
	}
	table("A write and its wait, already so", "settled.k8s", "`kubernetes.core.k8s` with `wait`")
	measure("A Deployment", web)
	measure("A ConfigMap, a Deployment and a Service", config+web+"---\n"+service)
}
