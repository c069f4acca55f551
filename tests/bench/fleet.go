package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/tests/fleet"
	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

// fleetOf returns a mock that has the apps in one state, and the arguments that lead to them.
func fleetOf(apps []fleet.App, state func(fleet.App) []fleet.Change) (*fleet.Server, args) {
	server := fleet.Start()
	server.Apply(fleet.Node())
	for _, app := range apps {
		server.Apply(state(app)...)
	}
	return server, args{"host": server.URL(), "api_key": "any-token", "validate_certs": false, "namespace": "shop"}
}

func apps(count int) []fleet.App { return fleet.Apps("shop", count, time.Now().Add(-time.Hour)) }

func cpuOf(result kit.Result) string {
	return short(result.Usage.UserTime() + result.Usage.SystemTime())
}

func realisticRollout() {
	table("Against a mock", "CPU", "Peak memory", "From the last write to the exit")
	rollOut(false)
	rollOut(true)
}

// rollOut lets the Deployments finish one after another, 500 a second.
func rollOut(large bool) {
	all := apps(shrunk(5000))
	for i := range all {
		all[i].Large = large
	}
	server, reach := fleetOf(all, fleet.App.Rolling)
	defer server.Stop()
	wrapper, bytes := peakMeter()
	which := args{"kind": "Deployment", "label_selectors": "team", "timeout": "1h"}
	run := kit.StartUnder(wrapper, "rollout_status", load.Merged(reach, which))
	<-run.Waiting
	pace := time.Tick(2 * time.Millisecond)
	for _, app := range all {
		server.Apply(app.Finish()...)
		<-pace
	}
	finished := time.Now()
	result := must(run.Wait("ready"))
	containers := map[bool]int{false: 2, true: 4}[large]
	work := fmt.Sprintf("%d rolling Deployments of %d containers, with 3 old ReplicaSets each", len(all), containers)
	row(work, cpuOf(result), volume(bytes()), short(max(0, result.Ended.Sub(finished))))
}

// overtime measures how long past its timeout a wait ends in which every Deployment crash-loops.
func overtime() {
	table("All crash-looping, against a mock", "Timeout", "Past the timeout", "Reason", "Quotes the log", "CPU", "Peak memory")
	measure := func(work, module string, count int, timeout time.Duration, which func([]fleet.App) args) {
		all := apps(count)
		server, reach := fleetOf(all, fleet.App.Crashing)
		defer server.Stop()
		if module == "helm_release_state" {
			server.Apply(fleet.Record(watch.Added, 1, "superseded", all), fleet.Record(watch.Added, 2, "deployed", all))
		}
		wrapper, bytes := peakMeter()
		arguments := load.Merged(reach, which(all), args{"timeout": timeout.String(), "fail_fast": false})
		began := time.Now()
		result := must(kit.StartUnder(wrapper, module, arguments).Wait(""))
		row(
			fmt.Sprintf(work, count), short(timeout), short(result.Ended.Sub(began)-timeout), result.Word(),
			fmt.Sprint(strings.Contains(result.Msg, "cannot connect to the database")), cpuOf(result), volume(bytes()),
		)
	}
	release := func([]fleet.App) args { return args{"name": "fleet"} }
	measure("A release of %d Deployments and their Secrets", "helm_release_state", shrunk(250), 5*time.Second, release)
	measure("A release of %d", "helm_release_state", shrunk(1000), 10*time.Second, release)
	measure("A manifest of %d", "rollout_status", shrunk(1000), 10*time.Second, func(all []fleet.App) args {
		return args{"definition": fleet.Manifest(all)}
	})
	measure("%d named targets", "rollout_status", shrunk(1000), 10*time.Second, func(all []fleet.App) args {
		var names []string
		for _, app := range all {
			names = append(names, app.Name)
		}
		return load.Deployments(names)
	})
	measure("%d by selector", "rollout_status", shrunk(5000), 20*time.Second, func([]fleet.App) args {
		return args{"kind": "Deployment", "label_selectors": "team"}
	})
}

// following compresses an hour in which a Deployment comes each second, in a namespace of its own, and goes 20 s later.
// Every other one crash-loops.
func following() {
	const lifetime = 20
	server, _ := fleetOf(nil, nil)
	defer server.Stop()
	command := exec.Command(
		kit.Root("bin", "settled"), "rollout", "--follow", "--kind=Deployment", "--all-namespaces",
		"--server", server.URL(), "--token=any-token", "--insecure-skip-tls-verify",
	)
	command.Stderr = os.Stderr
	check(command.Start())
	table("`--follow`, after this many Deployments have come and gone", "Memory")
	all, pace := apps(shrunk(3600)), time.Tick(10*time.Millisecond)
	for i := range all {
		all[i].Namespace = all[i].Name
		server.Apply([]func() []fleet.Change{all[i].Rolling, all[i].Crashing}[i%2]()...)
		if i >= lifetime {
			server.Apply(all[i-lifetime].Delete()...)
		}
		if <-pace; (i+1)%(len(all)/4) == 0 {
			row(fmt.Sprint(i+1), volume(residentBytes(command.Process)))
		}
	}
	check(command.Process.Signal(os.Interrupt))
	check(command.Wait())
}

// refusals gives each of 20,000 targets something large of its own to compile, with 1 GiB of address space for data.
func refusals() {
	table("20,000 targets, under a cap of 1 GiB, each with its own", "Names the limit", "Time", "CPU", "Peak memory")
	measure := func(what string, own func(i int) args) {
		targets := make([]args, 20_000)
		for i := range targets {
			targets[i] = load.Merged(own(i), args{"name": fmt.Sprint("deploy/app-", i)})
		}
		server, reach := fleetOf(nil, nil)
		defer server.Stop()
		wrapper, bytes := peakMeter()
		wrapper = append([]string{"prlimit", fmt.Sprint("--data=", 1<<30)}, wrapper...)
		began := time.Now()
		result, err := kit.StartUnder(wrapper, "rollout_status", load.Merged(reach, args{"targets": targets, "timeout": 30})).Wait("")
		named := err == nil && strings.Contains(result.Msg, "more than the limit")
		row(what, fmt.Sprint(named), short(result.Ended.Sub(began)), cpuOf(result), volume(bytes()))
	}
	measure("large pattern", func(i int) args {
		return args{"expect": []args{{"path": "status.phase", "matches": fmt.Sprint(strings.Repeat("[a-z]{1000}", 20), i)}}}
	})
	measure("large CEL expression", func(i int) args {
		return args{"ready_when": fmt.Sprint(strings.Repeat("status.a == 1 || ", 80), "status.b == ", i)}
	})
	measure("large JSONPath", func(i int) args {
		return args{"expect": []args{{"path": fmt.Sprint(strings.Repeat(".a", 700), i)}}}
	})
}
