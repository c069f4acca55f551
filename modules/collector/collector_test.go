package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheLimitFollowsTheLiveHeap(t *testing.T) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		t.Skip("the environment sets the pace")
	}
	reaches := func(wanted func(limit int64) bool) bool {
		for range 1000 {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
			if wanted(debug.SetMemoryLimit(-1)) {
				return true
			}
		}
		return false
	}
	held := make([]byte, 2*budget)
	if !reaches(func(limit int64) bool { return limit >= 5*budget/2 && limit < 3*budget }) {
		t.Errorf("the limit is %d beside a large heap", debug.SetMemoryLimit(-1))
	}
	runtime.KeepAlive(held)
	if !reaches(func(limit int64) bool { return limit == budget }) {
		t.Errorf("the limit is %d beside a small heap", debug.SetMemoryLimit(-1))
	}
}
