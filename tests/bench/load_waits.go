package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

// longWaits measures the waits that cannot rely on a watch. They are idle most of the time, and run side by side.
func (b bench) longWaits() {
	rows := make([][]string, 1+len(load.DeadWatches))
	var group sync.WaitGroup
	polled := b.startPolling()
	group.Go(func() { rows[0] = polled() })
	for i, dead := range load.DeadWatches {
		group.Go(func() { rows[1+i] = b.deadWatch(dead) })
	}
	group.Wait()
	for _, cells := range rows {
		row(cells...)
	}
}

// startPolling starts a wait that may not list. The function that it returns counts its first minute.
func (b bench) startPolling() func() []string {
	s, names := b.site(), kit.Names(shrunk(300))
	check(kit.EachOf(names, func(name string) error { return b.roll(s.Stage, name) }))
	wait := must(s.Start("rollout_status", load.Merged(load.Deployments(names), must(s.UserWhoMayOnlyGet(b.ctx))), nil))
	minute := time.After(time.Minute)
	return func() []string {
		defer wait.Stop()
		<-minute
		t := wait.Traffic()
		check(wait.StillWaiting())
		return []string{
			fmt.Sprintf("%d waiting targets, with only `get`: the first minute", len(names)),
			fmt.Sprintf("%.0f requests a second, %d in the busiest; %d refused", float64(t.Requests)/60, t.BusiestSecond, t.Refused),
			notTried, notTried,
		}
	}
}

// deadWatch finishes a rollout once every tool has begun to wait for it.
func (b bench) deadWatch(dead load.DeadWatch) []string {
	const timeout = 30 // seconds
	s := b.site()
	check(b.roll(s.Stage, "web"))
	// The peers are slow to start, and the product is the one whose wait must not have run down.
	peers := []peer{
		{"kubectl", "rollout", "status", "deploy/web", "-n", s.Namespace, fmt.Sprintf("--timeout=%ds", timeout)},
		module("kubernetes.core.k8s_info", args{
			"api_version": "apps/v1", "kind": "Deployment", "name": "web", "namespace": s.Namespace, "wait": true,
			"wait_timeout": timeout,
		}),
	}
	ended, failures := make([]time.Time, len(peers)), make([]error, len(peers))
	var group sync.WaitGroup
	for i, p := range slices.Backward(peers) {
		proxy := must(kit.NewProxy(b.Config, dead.Intercept))
		defer proxy.Stop()
		group.Go(func() {
			failures[i] = b.runPeer(proxy, append(peer{"timeout", fmt.Sprint(2 * timeout)}, p...))
			ended[i] = time.Now()
		})
		check(kit.Eventually(p[0]+" waits", func() bool {
			return strings.Contains(strings.Join(proxy.Requests(), " "), "/deployments")
		}))
	}
	wait := must(s.Start("rollout_status", args{"name": "deploy/web", "timeout": timeout}, dead.Intercept))
	defer wait.Stop()
	check(wait.UntilWatching())
	check(b.finish(s.Stage, "web"))
	finished := time.Now()
	cell := func(at time.Time, err error) string {
		if at.Sub(finished) > (timeout+15)*time.Second {
			return "hangs past its timeout"
		}
		if err != nil {
			return "fails after " + short(at.Sub(finished))
		}
		return short(max(0, at.Sub(finished))) + " late"
	}
	result, err := wait.Run.Wait("ready")
	group.Wait()
	return []string{
		fmt.Sprintf("%s; the timeout is %d s", dead.Name, timeout),
		cell(result.Ended, err), cell(ended[0], failures[0]), cell(ended[1], failures[1]),
	}
}
