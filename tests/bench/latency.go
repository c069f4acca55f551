package main

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

// latency times the main works as Ansible tasks, from 100 ms away. The peers' caches of discovery are warm.
func (b bench) latency() {
	b.roundTrips()
	deployments, operator, shop, crashing := b.stage(), b.stage(), b.site(), b.stage()
	check(deployments.DeployFinished(b.ctx, shrunk(20)))
	check(operator.DeployFinished(b.ctx, 1))
	b.readyWidget(operator)
	check(shop.Install(b.ctx, load.Shop(1), load.UsualLabels))
	b.crash(crashing, "web")

	listener := relay(strings.TrimPrefix(b.Config.Host, "https://"), 100*time.Millisecond)
	defer func() { check(listener.Close()) }()
	far := b.at("https://" + listener.Addr().String())
	ask := deploymentTasks{deployments.Namespace}
	table("With 100 ms of latency", "settled.k8s", "`k8s_info` with `wait`", "`kubectl rollout status`")
	compare("One task, already ready", far.tasks(3, ask.one()...))
	compare(ask.manyWork(), far.withSlowPeers(ask.many()...))

	command := func(line, namespace string) args { return args{"ansible.builtin.command": line + " -n " + namespace} }
	widget := args{"api_version": widgetVersion, "kind": "Widget", "name": "blue", "namespace": operator.Namespace}
	compare("A ready custom resource, with `api_version` (`kubectl wait`; the peers do not look at what it owns)", far.tasks(3,
		args{"settled.k8s.rollout_status": widget}, args{"kubernetes.core.k8s_info": widget},
		command("kubectl wait widget/blue --for=jsonpath={.status.phase}=Running", operator.Namespace),
	))

	release := args{"name": load.Release, "release_namespace": shop.Namespace}
	table("With 100 ms of latency", "settled.k8s", "`helm_info`, which reads only the record", "`helm status --show-resources`")
	compare("A release of 60 objects of 12 kinds", far.withSlowPeers(
		args{"settled.k8s.helm_release_state": release}, args{"kubernetes.core.helm_info": release},
		command("helm status --show-resources "+load.Release, shop.Namespace),
	))

	const byHand = "kubectl rollout status deploy/web -n %[1]s; kubectl describe pods -l app=web -n %[1]s; kubectl logs -l app=web -n %[1]s"
	table("With 100 ms of latency", "settled.k8s", "`kubectl rollout status`, `describe` and `logs`")
	compare("The report of a crash loop, with `grace: 0`; the log is empty", far.tasks(3,
		args{
			"settled.k8s.rollout_status": args{"name": "deploy/web", "namespace": crashing.Namespace, "grace": 0, "timeout": 20},
			"register":                   "report", "failed_when": "'exit 3' not in report.msg or report.timed_out",
		},
		args{
			"ansible.builtin.shell": fmt.Sprintf(byHand, crashing.Namespace),
			"register":              "report", "failed_when": "'CrashLoopBackOff' not in report.stdout",
		},
	))
}

// at returns a bench whose tasks reach the same server at another address.
func (b bench) at(address string) bench {
	config := must(clientcmd.LoadFromFile(b.Kubeconfig))
	for _, each := range config.Clusters {
		each.Server = address
	}
	moved := *b.Cluster
	moved.Kubeconfig = b.Path("kubeconfig-far")
	check(clientcmd.WriteToFile(*config, moved.Kubeconfig))
	return bench{&moved, b.ctx}
}

// crash stages a crash loop that has outlasted its Deployment's deadline, so that kubectl gives up at once too.
func (b bench) crash(s kit.Stage, name string) {
	const (
		pod = `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}], "containerStatuses": [{"name": "app",
			"restartCount": 6, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 3, "reason": "Error"}}}]}}`
		deployment = `{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "unavailableReplicas": 1,
			"conditions": [{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]}}`
	)
	check(b.roll(s, name))
	options := metav1.PatchOptions{}
	must(b.Client.CoreV1().Pods(s.Namespace).Patch(b.ctx, name, types.MergePatchType, []byte(pod), options, "status"))
	must(b.Client.AppsV1().Deployments(s.Namespace).Patch(b.ctx, name, types.MergePatchType, []byte(deployment), options, "status"))
}
