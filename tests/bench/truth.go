package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"settled.k8s/tests/kit"
)

const patience = 90 // seconds, for every tool

// scenario is a rollout on the real node whose outcome is known from how it is staged.
type scenario struct {
	name, kind string
	// steps are manifests to apply, and commands of kubectl.
	steps []string
	// during is a command of kubectl to run ten seconds into the wait.
	during string
	// cause is a word that names it, and is empty for a rollout that succeeds.
	cause string
}

func scenarios() []scenario {
	const deployment, config, rolledOut = "Deployment", "DeploymentConfig", "rollout status deploy/web"
	web := func(kind string, version int, script, more string) string {
		return kit.Workload(kind, "web", kit.PodSpec(version, script), more)
	}
	first, slow := web(deployment, 1, kit.Serve, ""), "sleep 15; "+kit.Serve
	update := func(second string) []string { return []string{first, rolledOut, second} }
	unprobed := strings.Replace(
		web(deployment, 2, "sleep 3; "+kit.Crash, ""), ", readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}",
		"", 1,
	)
	lateStart := strings.Replace(
		unprobed, "containers:",
		"initContainers: [{name: wait, image: '"+kit.Image(1)+"', command: [sleep, '10']}], containers:", 1,
	)
	flaky := strings.Replace(
		web(deployment, 2, "test -e /state/2 && "+kit.Serve+"; test -e /state/1 && touch /state/2; touch /state/1; exit 3", ""),
		"containers: [{",
		"volumes: [{name: state, emptyDir: {}}], containers: [{volumeMounts: [{name: state, mountPath: /state}], ",
		1,
	)
	configDone := "wait dc/web --for=jsonpath={.status.conditions[1].reason}=NewReplicationControllerAvailable --timeout=2m"
	return []scenario{
		{name: "A slow, good update", kind: deployment, steps: update(web(deployment, 2, slow, ""))},
		{name: "Crashes twice, then runs", kind: deployment, steps: update(flaky)},
		{
			name: "Recovers after its deadline",
			kind: deployment,
			steps: []string{
				web(deployment, 1, "sleep 25; "+kit.Serve, "progressDeadlineSeconds: 2"),
				"wait deploy/web --for=condition=Progressing=False",
			},
		},
		{
			name: "StatefulSet under OnDelete, done", kind: "StatefulSet",
			steps: []string{web("StatefulSet", 1, kit.Serve, "updateStrategy: {type: OnDelete}")},
		},
		{name: "A bad image", kind: deployment, steps: update(web(deployment, 0, kit.Serve, "")), cause: "failed to pull"},
		{
			name: "A crash loop", kind: deployment, steps: update(web(deployment, 2, "echo FATAL $((6*7)); exit 3", "")),
			cause: "FATAL 42",
		},
		{name: "Crashes after 3 s, with no probe", kind: deployment, steps: update(lateStart), cause: "exit 3,"},
		{
			name:  "A quota",
			kind:  deployment,
			cause: "exceeded quota",
			steps: []string{
				first, rolledOut, "create quota pods --hard=pods=1", "wait quota/pods --for=jsonpath={.status.used.pods}=1",
				web(deployment, 2, kit.Serve, ""),
			},
		},
		{
			name: "Paused, with a change", kind: deployment, steps: update(web(deployment, 2, kit.Serve, "paused: true")),
			cause: "is paused",
		},
		{
			name: "Undone during the wait", kind: deployment, steps: update(web(deployment, 2, kit.Hang, "")),
			during: "rollout undo deploy/web", cause: "rolled back",
		},
		{
			name: "DeploymentConfig, a good update", kind: config,
			steps: []string{web(config, 1, kit.Serve, ""), configDone, web(config, 2, slow, "")},
		},
		{
			name: "DeploymentConfig, paused with a change", kind: config,
			steps: []string{web(config, 1, kit.Serve, ""), configDone, web(config, 2, kit.Serve, "paused: true")},
			cause: "is paused",
		},
	}
}

// contenders returns a module and its arguments for each tool. All run through ansible, so all pay for its start.
func (s scenario) contenders(namespace string) [][2]string {
	info := args{
		"kind": s.kind, "api_version": "apps/v1", "name": "web", "namespace": namespace, "wait": true, "wait_sleep": 1,
		"wait_timeout": patience,
	}
	program := "kubectl"
	if s.kind == "DeploymentConfig" {
		program, info["api_version"] = "oc", "apps.openshift.io/v1"
		info["wait_condition"] = args{"type": "Progressing", "status": "True", "reason": "NewReplicationControllerAvailable"}
	}
	return [][2]string{
		{"settled.k8s.rollout_status", fmt.Sprintf("name=%s/web namespace=%s timeout=%d", s.kind, namespace, patience)},
		{
			"ansible.builtin.command",
			fmt.Sprintf("%s rollout status %s/web -n %s --timeout=%ds", program, s.kind, namespace, patience),
		},
		{"kubernetes.core.k8s_info", string(must(json.Marshal(info)))},
	}
}

type answer struct {
	succeeded, named bool
	took             time.Duration
}

func (s scenario) play(ctx context.Context, client kubernetes.Interface, env []string) []answer {
	namespace := must(kit.NewStage(ctx, client)).Namespace
	kubectl := func(stdin, line string) {
		must(kit.Command(stdin, nil, "kubectl", append(strings.Fields(line), "-n", namespace)...))
	}
	defer kubectl("", "delete namespace --wait=false "+namespace)
	for _, step := range s.steps {
		if strings.HasPrefix(step, "---") {
			kubectl(step, "apply -f-")
		} else {
			kubectl("", step)
		}
	}
	contenders := s.contenders(namespace)
	answers, began := make([]answer, len(contenders)), time.Now()
	var group sync.WaitGroup
	for i, c := range contenders {
		group.Go(func() {
			output, err := kit.Command("", env, "ansible", "localhost", "-m", c[0], "-a", c[1])
			answers[i] = answer{err == nil, err != nil && s.cause != "" && strings.Contains(output, s.cause), time.Since(began)}
		})
	}
	if s.during != "" {
		time.Sleep(10 * time.Second)
		kubectl("", s.during)
	}
	group.Wait()
	return answers
}

// nodeCluster returns a client of the cluster in KUBECONFIG, which has controllers and a node.
func nodeCluster() kubernetes.Interface {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.QPS = -1
	return kubernetes.NewForConfigOrDie(config)
}

func truth(ctx context.Context, client kubernetes.Interface, tmp string) {
	all := scenarios()
	all = all[:shrunk(len(all))]
	answers := make([][]answer, len(all))
	var group errgroup.Group
	group.SetLimit(3)
	for i, s := range all {
		group.Go(func() error {
			answers[i] = s.play(ctx, client, []string{"ANSIBLE_REMOTE_TMP=" + tmp})
			return nil
		})
	}
	check(group.Wait())
	table("Rollout", "Truth", "settled.k8s", "`kubectl` or `oc rollout status`", "`k8s_info`")
	var falseSuccesses, falseFailures, named [3]int
	for i, s := range all {
		cells := []string{s.name, map[bool]string{true: "succeeds", false: "fails"}[s.cause == ""]}
		for tool, a := range answers[i] {
			word := "right"
			switch {
			case a.succeeded && s.cause != "":
				word, falseSuccesses[tool] = "**false success**", falseSuccesses[tool]+1
			case !a.succeeded && s.cause == "":
				word, falseFailures[tool] = "**false failure**", falseFailures[tool]+1
			case a.named:
				word, named[tool] = "right, with the cause", named[tool]+1
			}
			cells = append(cells, fmt.Sprintf("%s, %.0f s", word, a.took.Seconds()))
		}
		row(cells...)
	}
	for i, counts := range [][3]int{falseSuccesses, falseFailures, named} {
		row(
			[]string{"False successes", "False failures", "Causes named"}[i], "", fmt.Sprint(counts[0]),
			fmt.Sprint(counts[1]), fmt.Sprint(counts[2]),
		)
	}
}
