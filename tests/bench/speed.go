package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

type args = kit.Args

func (b bench) speed() {
	s, count := b.stage(), shrunk(200)
	check(s.DeployFinished(b.ctx, count))
	ask, tasks := deploymentTasks{s.Namespace}, shrunk(60)
	table("Work", "settled.k8s", "`k8s_info` with `wait`", "`kubectl rollout status`")
	compare(fmt.Sprintf("One task, already ready, over %d in one play", tasks), b.perTask(tasks, ask.one()...))
	empty := b.perTask(tasks, args{"ansible.builtin.assert": args{"that": true}})
	row("Ansible's own part of that: an empty task", short(empty[0]), notTried, notTried)
	compare(fmt.Sprintf("%d ready Deployments by selector, as a task", count), b.withSlowPeers(ask.bySelector()...))
	compare(ask.manyWork(), b.withSlowPeers(ask.many()...))
	b.promptness()
	b.bigRelease()
}

// deploymentTasks makes the tasks of settled.k8s, k8s_info and kubectl that wait for a namespace's Deployments.
type deploymentTasks struct{ namespace string }

func (d deploymentTasks) each(ours, info args, kubectl string) []args {
	where := args{"kind": "Deployment", "namespace": d.namespace}
	return []args{
		{"settled.k8s.rollout_status": load.Merged(where, ours)},
		{"kubernetes.core.k8s_info": load.Merged(where, info, args{"api_version": "apps/v1", "wait": true})},
		{"ansible.builtin.command": "kubectl rollout status -n " + d.namespace + " deployment " + kubectl},
	}
}

func (d deploymentTasks) one() []args {
	name := kit.Names(1)[0]
	return d.each(args{"name": name}, args{"name": name}, name)
}

func (d deploymentTasks) bySelector() []args {
	selector := args{"label_selectors": []string{"app"}}
	return d.each(selector, selector, "-l app")
}

func (deploymentTasks) manyWork() string {
	return fmt.Sprintf("%d named Deployments: one task, or a loop", shrunk(20))
}

func (d deploymentTasks) many() []args {
	names := kit.Names(shrunk(20))
	tasks := d.each(args{"targets": names}, args{"name": "{{ item }}"}, "{{ item }}")
	tasks[1]["loop"], tasks[2]["loop"] = names, names
	return tasks
}

func compare(work string, times []time.Duration) {
	cells := []string{work, short(times[0])}
	for _, peer := range times[1:] {
		cells = append(cells, fmt.Sprintf("%s (%.0fx)", short(peer), float64(peer)/float64(times[0])))
	}
	row(cells...)
}

// span is when a task ran, as Ansible reports it.
type span struct{ Start, End time.Time }

// perTask gives each task a play that repeats it, and returns the mean time of one, with all that lies between them.
func (b bench) perTask(count int, tasks ...args) (means []time.Duration) {
	for _, task := range tasks {
		spans := b.play(slices.Repeat([]args{task}, count))
		means = append(means, spans[count-1].End.Sub(spans[0].Start)/time.Duration(count))
	}
	return means
}

// tasks runs the tasks in turn, round after round, and returns the median time of each.
func (b bench) tasks(rounds int, tasks ...args) (medians []time.Duration) {
	samples := make([][]time.Duration, len(tasks))
	for i, each := range b.play(slices.Repeat(tasks, rounds)) {
		samples[i%len(tasks)] = append(samples[i%len(tasks)], each.End.Sub(each.Start))
	}
	for _, each := range samples {
		medians = append(medians, median(each))
	}
	return medians
}

// withSlowPeers returns the median of 5 for the first task, and times the others once.
func (b bench) withSlowPeers(tasks ...args) []time.Duration {
	return append(b.tasks(5, tasks[0]), b.tasks(1, tasks[1:]...)...)
}

func (b bench) play(tasks []args) (spans []span) {
	play := must(json.Marshal([]args{{"hosts": "localhost", "gather_facts": false, "tasks": tasks}}))
	check(os.WriteFile(b.Path("play.json"), play, 0o600))
	cmd := exec.Command("ansible-playbook", b.Path("play.json"))
	cmd.Env = append(os.Environ(), "KUBECONFIG="+b.Kubeconfig, "ANSIBLE_STDOUT_CALLBACK=ansible.posix.json", "ANSIBLE_PIPELINING=true")
	var report struct {
		Plays []struct {
			Tasks []struct{ Task struct{ Duration span } }
		}
	}
	output, err := cmd.Output()
	if err != nil {
		log.Fatalf("ansible-playbook: %v\n%s", err, output[max(0, len(output)-4000):])
	}
	check(json.Unmarshal(output, &report))
	for _, each := range report.Plays[0].Tasks {
		spans = append(spans, each.Task.Duration)
	}
	return spans
}

// promptness times from just before the write that completes a rollout to the exit of each waiting program.
func (b bench) promptness() {
	s := b.stage()
	commands := [][]string{{kit.Root("bin", "settled"), "rollout"}, {"kubectl", "rollout", "status"}}
	samples := make([][]time.Duration, len(commands))
	for round := range 11 {
		for i, command := range commands {
			name := fmt.Sprintf("app-%d-%d", round, i)
			must(s.Deploy(b.ctx, name))
			cmd := exec.Command(
				command[0],
				append(command[1:], "deployment/"+name, "-n", s.Namespace, "--kubeconfig", b.Kubeconfig)...)
			check(cmd.Start())
			time.Sleep(500 * time.Millisecond)
			began := time.Now()
			check(s.Finish(b.ctx, name))
			check(cmd.Wait())
			samples[i] = append(samples[i], time.Since(began))
		}
	}
	row("From the ready write to the program's exit", short(median(samples[0])), "polls every 5 s", short(median(samples[1])))
}

// peak is a wrapper that writes a program's peak memory to a file. A child of this
// process would report this process's memory as its own.
func (b bench) peak() (wrapper []string, megabytes func() string) {
	wrapper, bytes := b.peakBytes()
	return wrapper, func() string { return fmt.Sprintf("%.0f MB", float64(bytes())/1e6) }
}

func (b bench) peakBytes() (wrapper []string, bytes func() int) {
	file := b.Path("peak-" + rand.Text())
	return []string{cluster.Tool("debian", "usr", "bin", "time"), "-f", "%M", "-o", file}, func() int {
		return 1024 * must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(file))))))
	}
}

func (b bench) bigRelease() {
	s := b.stage()
	must(s.DeployAsHelm(b.ctx, "app-0000"))
	check(s.Finish(b.ctx, "app-0000"))
	ballast := make([]byte, 220_000) // 300 KB once packed and encoded
	must(rand.Read(ballast))
	for revision := 1; revision <= 100; revision++ {
		status := map[bool]string{true: "deployed", false: "superseded"}[revision == 100]
		check(s.Record(b.ctx, "app-0000", revision, status, ballast))
	}
	commands := [][]string{{kit.Root("bin", "settled"), "helm"}, {"helm", "status"}}
	samples, memory := make([][]time.Duration, len(commands)), make([]string, len(commands))
	for range 5 {
		for i, command := range commands {
			wrapper, megabytes := b.peak()
			began := time.Now()
			words := slices.Concat(wrapper, command, []string{"app-0000", "-n", s.Namespace, "--kubeconfig", b.Kubeconfig})
			must(kit.Command("", nil, words[0], words[1:]...))
			samples[i], memory[i] = append(samples[i], time.Since(began)), megabytes()
		}
	}
	ours, theirs := median(samples[0]), median(samples[1])
	table("Work", "settled.k8s", "`helm status`")
	row(
		"A release with 100 revisions of 300 KB", short(ours)+", "+memory[0],
		fmt.Sprintf("%s (%.0fx), %s", short(theirs), float64(theirs)/float64(ours), memory[1]),
	)
}
