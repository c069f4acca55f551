// Command bench measures the product beside its peers, and prints the tables of docs/benchmarks.md.
// Its arguments choose among the parts speed, waits, latency, scale, growth, load, idle, truth, stalls and faults;
// truth includes stalls. The parts realistic, overtime, follow and refusals run against a mock.
// SETTLED_SHRINK=10 divides the largest sizes of growth and load by ten, for a quick look.
// "make bench" runs it.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"settled.k8s/tests/cluster"
	"settled.k8s/tests/faults"
	"settled.k8s/tests/kit"
	"settled.k8s/tests/load"
)

// bench is an API server without controllers, so that only the clients' work is measured.
type bench struct {
	*cluster.Cluster
	ctx context.Context
}

// A benchmark that cannot set itself up has nothing to report. Its clusters die with it.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func table(headings ...string) {
	fmt.Println()
	row(headings...)
	fmt.Println(strings.Repeat("|---", len(headings)) + "|")
}

func median(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func start(ctx context.Context, flags ...string) bench {
	return bench{must(cluster.Start(ctx, must(os.MkdirTemp("", "settled-bench-")), flags...)), ctx}
}

func (b bench) stop() {
	b.Stop()
	check(os.RemoveAll(b.Dir))
}

func (b bench) stage() kit.Stage { return must(kit.NewStage(b.ctx, b.Client)) }

func (b bench) site() load.Site { return must(load.NewSite(b.ctx, b.Cluster)) }

func shrunk(size int) int { return size / must(strconv.Atoi(cmp.Or(os.Getenv("SETTLED_SHRINK"), "1"))) }

func main() {
	ctx := context.Background()
	wanted := func(part string) bool { return len(os.Args) == 1 || slices.Contains(os.Args[1:], part) }
	if !againstMocks(wanted) {
		return
	}
	b := start(ctx, "--disable-admission-plugins=ServiceAccount")
	defer b.stop()
	check(os.Setenv("KUBECACHEDIR", b.Path("kubectl")))
	if wanted("idle") {
		defer b.idle()()
	}
	if wanted("speed") {
		b.speed()
	}
	if wanted("waits") {
		b.waits()
	}
	if wanted("latency") {
		b.latency()
	}
	if wanted("truth") {
		truth(ctx, nodeCluster(), b.Path("truth"))
	}
	if wanted("truth") || wanted("stalls") {
		causes(ctx, nodeCluster(), b.Path("stalls"))
	}
	if wanted("faults") {
		lateness(ctx)
	}
	if wanted("scale") {
		b.scale()
	}
	if wanted("growth") {
		b.growth()
	}
	if wanted("load") {
		b.load()
	}
}

// againstMocks runs the wanted parts that need no cluster, and reports whether others are left.
func againstMocks(wanted func(part string) bool) bool {
	parts := map[string]func(){"realistic": realisticRollout, "overtime": overtime, "follow": following, "refusals": refusals}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if wanted(name) {
			parts[name]()
		}
	}
	return len(os.Args) == 1 || slices.ContainsFunc(os.Args[1:], func(part string) bool { return parts[part] == nil })
}

func lateness(ctx context.Context) {
	b := start(ctx, faults.ServerFlags...)
	defer b.stop()
	table("Fault", "The slower module is late by")
	for _, fault := range faults.All {
		row(fault.Name, short(must(fault.Try(ctx, b.Cluster, b.Dir))))
	}
}

func volume(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
