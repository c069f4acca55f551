// Package collector paces the garbage collector: a small heap grows freely, and a large one stays close to what is in
// use. It imports so little that it is initialised before Kubernetes' packages, whose tables would start a collection.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// A task that has nothing to wait for ends before a collection at this pace.
	firstPercent = 200
	usualPercent = 100
	// The collector works harder to keep the runtime's memory within this size.
	budget = 112 << 20
	// The limit counts the runtime's own tables and stacks too.
	overhead = 12 << 20
)

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(firstPercent)
		afterCollection(adjust)
	}
}

// afterCollection calls do once the collector has found an object that nothing points to.
func afterCollection(do func()) {
	runtime.AddCleanup(new(*byte), func(do func()) { do() }, do)
}

func adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(usualPercent)
	debug.SetMemoryLimit(limitFor(int64(live[0].Value.Uint64())))
	afterCollection(adjust)
}

// limitFor rises with the live heap. Under a fixed limit, the collector would run without pause once the objects had
// outgrown it.
func limitFor(live int64) int64 { return max(budget, live+live/3+overhead) }
