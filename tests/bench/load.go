package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

const notTried = "-"

// load counts what each tool asks of the server. Bytes are all that the tool was sent, headers and TLS included.
func (b bench) load() {
	table("Work", "settled.k8s", "`helm status --show-resources`, or `kubectl`", "`helm_info`, which reads only the record, or `k8s_info`")
	b.wideRelease()
	b.manyReleases()
	b.longWaits()
	b.amongNeighbours()
}

// peer is a command line. It finds its server in KUBECONFIG.
type peer []string

func helmStatus(s load.Site, name string) peer {
	return peer{"helm", "status", "--show-resources", name, "-n", s.Namespace}
}

func helmInfo(s load.Site, name string) peer {
	return module("kubernetes.core.helm_info", args{"name": name, "release_namespace": s.Namespace})
}

func module(name string, given args) peer {
	return peer{"ansible", "localhost", "-m", name, "-a", string(must(json.Marshal(given)))}
}

func (b bench) runPeer(proxy *kit.Proxy, p peer) error {
	kubeconfig := b.Path("kubeconfig-" + rand.Text())
	check(proxy.WriteKubeconfig(kubeconfig))
	_, err := kit.Command("", []string{"KUBECONFIG=" + kubeconfig, "ANSIBLE_REMOTE_TMP=" + b.Path("ansible")}, p[0], p[1:]...)
	return err
}

// peerTraffic counts a second run, which finds the peer's cache of discovery warm.
func (b bench) peerTraffic(p peer, rounds *load.Rounds) kit.Traffic {
	proxy := must(kit.NewProxy(b.Config, rounds.Intercept))
	defer proxy.Stop()
	check(b.runPeer(proxy, p))
	proxy.Reset()
	rounds.Reset()
	check(b.runPeer(proxy, p))
	return proxy.Traffic()
}

func (b bench) wideRelease() {
	s := b.site()
	check(s.Install(b.ctx, load.Shop(1), load.UsualLabels))
	cell := func(t kit.Traffic, rounds *load.Rounds) string {
		return fmt.Sprintf("%d requests, %d in series", t.Requests, rounds.Count())
	}
	rounds := &load.Rounds{Hold: 500 * time.Millisecond}
	ours := must(s.Ready("helm_release_state", args{"name": load.Release}, rounds.Intercept))
	cells := []string{"A release of 60 objects of 12 kinds", cell(ours, rounds)}
	for _, p := range []peer{helmStatus(s, load.Release), helmInfo(s, load.Release)} {
		rounds = &load.Rounds{Hold: 20 * time.Millisecond} // a long hold for each of their many rounds would add minutes
		cells = append(cells, cell(b.peerTraffic(p, rounds), rounds))
	}
	row(cells...)
}

func (b bench) manyReleases() {
	s, names := b.site(), kit.Names(shrunk(200))
	check(kit.EachOf(names, func(name string) error {
		check(b.addChildren(s.Stage, must(s.DeployAsHelm(b.ctx, name))))
		return s.Record(b.ctx, name, 1, "deployed", nil)
	}))
	cell := func(t kit.Traffic) string {
		return fmt.Sprintf("%s, %d watches, %d requests", phrase.Count(t.Connections, "connection"), t.Watches, t.Requests)
	}
	wait := must(s.Start("helm_release_state", args{"releases": names}, nil))
	defer wait.Stop()
	check(wait.UntilWatching())
	check(kit.EachOf(names, func(name string) error { return b.finish(s.Stage, name) }))
	must(wait.Run.Wait("ready"))
	work := fmt.Sprint(len(names), " releases in a namespace, ")
	row(work+"rolling", cell(wait.Traffic()), "does not wait", "does not wait")
	each := func(p peer) string { return "for each release: " + cell(b.peerTraffic(p, &load.Rounds{})) }
	row(
		work+"ready", cell(must(s.Ready("helm_release_state", args{"releases": names}, nil))),
		each(helmStatus(s, names[0])), each(helmInfo(s, names[0])),
	)
}

func (b bench) amongNeighbours() {
	s, count := b.site(), shrunk(2000)
	check(s.Install(b.ctx, load.Settings(), load.UsualLabels))
	check(s.AddNeighbours(b.ctx, count))
	theirs := func(p peer) string { return volume(b.peerTraffic(p, &load.Rounds{}).Sent) }
	row(
		fmt.Sprintf("A release of 20 ConfigMaps and Secrets, among %d large neighbours", count),
		volume(must(s.Ready("helm_release_state", args{"name": load.Release}, nil)).Sent),
		theirs(helmStatus(s, load.Release)), theirs(helmInfo(s, load.Release)),
	)
}
