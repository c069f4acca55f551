// Command bench measures the product beside its peers, and prints the tables of docs/benchmarks.md.
// Its arguments choose among the sections. SETTLED_SHRINK=10 divides the largest sizes by ten, for a quick look.
// "make bench" runs it.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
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

func shrunk(size int) int {
	return max(1, size/must(strconv.Atoi(cmp.Or(os.Getenv("SETTLED_SHRINK"), "1"))))
}

// section prints some of the tables.
type section struct {
	name string
	run  func()
}

// sections are in the order in which they run. Those that leave many objects on the server come after the timed ones.
func sections(ctx context.Context, server func() bench) []section {
	var reportIdle func()
	return []section{
		{"idle", func() { reportIdle = server().idle() }},
		{"speed", func() { server().speed() }},
		{"waits", func() { server().waits() }},
		{"latency", func() { server().latency() }},
		{"truth", func() { truth(ctx, nodeCluster(), server().Path("truth")) }},
		{"stalls", func() { causes(ctx, nodeCluster(), server().Path("stalls")) }},
		{"faults", func() { lateness(ctx) }},
		{"realistic", realisticRollout},
		{"overtime", overtime},
		{"follow", following},
		{"refusals", refusals},
		{"load", func() { server().load() }},
		{"growth", func() { server().growth() }},
		{"scale", func() { server().scale() }},
		{"idle", func() { reportIdle() }}, // it has waited beside the others
	}
}

func main() {
	ctx, wanted := context.Background(), os.Args[1:]
	var b bench
	all := sections(ctx, func() bench {
		if b.Cluster == nil {
			b = start(ctx, "--disable-admission-plugins=ServiceAccount")
			check(os.Setenv("KUBECACHEDIR", b.Path("kubectl")))
		}
		return b
	})
	for _, name := range wanted {
		if !slices.ContainsFunc(all, func(s section) bool { return s.name == name }) {
			log.Fatalf("there is no section %q; see tests/bench/main.go", name)
		}
	}
	for _, s := range all {
		if began := time.Now(); len(wanted) == 0 || slices.Contains(wanted, s.name) {
			s.run()
			log.Printf("%s took %s", s.name, time.Since(began).Round(time.Second))
		}
	}
	if b.Cluster != nil {
		b.stop()
	}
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
