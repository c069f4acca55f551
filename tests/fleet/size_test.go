// These tests count bytes, and not time. They share the heap, so none is parallel.
package fleet_test

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/fleet"
	"settled.k8s/tests/replay"
)

var start = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func apps(count int) []fleet.App { return fleet.Apps("shop", count, start.Add(-time.Hour)) }

func newCluster() *replay.Cluster {
	cluster := &replay.Cluster{History: replay.History{Start: start}, Logs: map[string]string{"app": fleet.Log}}
	write(cluster, -time.Hour, fleet.Node())
	return cluster
}

func write(to *replay.Cluster, at time.Duration, changes ...fleet.Change) {
	for _, c := range changes {
		to.Changes = append(to.Changes, replay.Change{At: at, Type: c.Type, Kind: c.Resource.Kind, Object: c.Object})
	}
}

func heap() (live, allocated int) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what is in a sync.Pool
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc), int(stats.TotalAlloc)
}

// asking makes the goals for some apps from a target that has only options.
type asking func(base target.Target, all []fleet.App) []verdict.Goal

func bySelector(base target.Target, _ []fleet.App) []verdict.Goal {
	return []verdict.Goal{&target.Selection{Target: base, Selector: "team"}}
}

func byRelease(base target.Target, _ []fleet.App) []verdict.Goal {
	asked := release.Target{
		Storage: release.Storage{Driver: object.Secrets, Namespace: "shop", Name: "fleet"},
		Want:    release.WantDeployed, Workloads: true, Objects: target.Manifest{Target: base},
	}
	return []verdict.Goal{asked.Goal()}
}

func byManifest(base target.Target, all []fleet.App) []verdict.Goal {
	items, _ := manifest.ParseRendered(fleet.Manifest(all))
	return target.Manifest{Target: base}.Goals(items)
}

func byName(base target.Target, all []fleet.App) (goals []verdict.Goal) {
	for _, app := range all {
		base.Name = app.Name
		goals = append(goals, base.Goal())
	}
	return goals
}

func deployments(namespace string, secrets *redact.Secrets) target.Target {
	base := target.Target{Kind: object.Kind{Name: "Deployment"}, Namespace: namespace}
	base.Secrets, base.Grace = secrets, time.Minute
	return base
}

const timeout = 20 * time.Second

// timeOut waits with the console on. answered is called while the wait still holds all that it has read.
func timeOut(t *testing.T, cluster *replay.Cluster, ask asking, all []fleet.App, answered func()) (result report.Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		reporter, began := report.Reporter{Secrets: &redact.Secrets{}}, time.Now()
		cluster.Begin()
		result = reporter.Result(wait.Run(t.Context(), cluster, ask(deployments("shop", reporter.Secrets), all), wait.Options{
			Timeout: timeout, LogLines: 20, Secrets: reporter.Secrets, Answered: answered,
			Observe: reporter.Progress(func(string) {}), ObserveEvery: 5 * time.Second,
		}))
		if late := time.Since(began) - timeout; late > 5*time.Second {
			t.Errorf("it ended %s after its timeout", late)
		}
	})
	return result
}

func crashing(all []fleet.App) *replay.Cluster {
	cluster := newCluster()
	write(cluster, -1, fleet.Record(watch.Added, 1, "superseded", all), fleet.Record(watch.Added, 2, "deployed", all))
	for _, app := range all {
		write(cluster, -1, app.Crashing()...)
	}
	return cluster
}

func checkCause(t *testing.T, result report.Result, all []fleet.App) {
	t.Helper()
	for _, want := range []string{"cannot connect to the database", "log in with " + redact.Mask, "1.3.0 -> 1.4.0"} {
		if result.Reason != reason.CrashLoop || !strings.Contains(result.Msg, want) {
			t.Errorf("got %s without %q: %s", result.Reason, want, result.Msg)
		}
	}
	checkMasked(t, result, all)
}

func checkMasked(t *testing.T, result report.Result, all []fleet.App) {
	t.Helper()
	text, _ := json.Marshal(result)
	if slices.ContainsFunc(all, func(app fleet.App) bool { return strings.Contains(string(text), app.Password()) }) {
		t.Errorf("a password is in %s", result.Msg)
	}
}

func TestTheWorkOfATimeoutGrowsInProportion(t *testing.T) {
	for name, ask := range map[string]asking{
		"release": byRelease, "manifest": byManifest, "selector": bySelector, "names": byName,
	} {
		t.Run(name, func(t *testing.T) {
			work := func(count int) int {
				all := apps(count)
				cluster := crashing(all)
				_, before := heap()
				checkCause(t, timeOut(t, cluster, ask, all, nil), all)
				_, after := heap()
				return after - before
			}
			if few, many := work(12), work(48); many > 5*few {
				t.Errorf("12 Deployments allocate %d bytes, and 48 allocate %d", few, many)
			}
		})
	}
}

func TestASlowLastLookKeepsTheAnswer(t *testing.T) {
	for name, ask := range map[string]asking{"release": byRelease, "selector": bySelector, "names": byName} {
		t.Run(name, func(t *testing.T) {
			all := apps(3)
			cluster := crashing(all)
			write(cluster, time.Second, all[0].Finish()...)
			cluster.Before = func(verb string, q object.Query, at time.Duration) (time.Duration, error) {
				if verb == "list" && at >= timeout && !q.Once {
					return time.Minute, nil
				}
				return 0, nil
			}
			checkCause(t, timeOut(t, cluster, ask, all, nil), all)
		})
	}
}

func TestWhatARollingDeploymentHolds(t *testing.T) {
	held := func(count int) (live int) {
		cluster := newCluster()
		for _, app := range apps(count) {
			write(cluster, -1, app.Rolling()...)
		}
		result := timeOut(t, cluster, bySelector, nil, func() { live, _ = heap() })
		if len(result.Targets) != count || !strings.Contains(result.Msg, "1.3.0 -> 1.4.0") {
			t.Errorf("got %d targets: %s", len(result.Targets), result.Msg)
		}
		result = report.Result{}
		after, _ := heap()
		runtime.KeepAlive(cluster)
		return live - after
	}
	// The replay's objects share their strings with its history, so a real server's take a little more.
	const count, most = 200, 36_000
	each := held(count) / count
	if t.Logf("each holds %d bytes", each); each > most {
		t.Errorf("that is more than %d", most)
	}
}

// follow watches for an hour, and fails if the heap has grown since the first 20 minutes.
func follow(t *testing.T, cluster *replay.Cluster, namespace string, ask asking, check func(report.Result)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		reporter := report.Reporter{Secrets: &redact.Secrets{}}
		base := deployments(namespace, reporter.Secrets)
		base.Endless, base.AwaitRecreation = true, true
		cluster.Begin()
		go wait.Run(ctx, cluster, ask(base, nil), wait.Options{
			Forever: true, LogLines: 20, Secrets: reporter.Secrets,
			Observe: func(o outcome.Outcome) { check(reporter.Result(o)) },
		})
		after := func(pause time.Duration) (live, goroutines int) {
			time.Sleep(pause)
			synctest.Wait()
			cluster.Forget()
			live, _ = heap()
			return live, runtime.NumGoroutine()
		}
		early, few := after(20 * time.Minute)
		late, many := after(40 * time.Minute)
		// The pools of package intern fill and begin again.
		const slack = 250_000
		if t.Logf("it has grown by %d bytes and %d goroutines", late-early, many-few); late-early > slack || many > few+4 {
			t.Error("that is not flat")
		}
		runtime.KeepAlive(cluster)
	})
}

func TestFollowingDeploymentsThatComeAndGo(t *testing.T) {
	const every, lifetime = 15 * time.Second, 2
	cluster, all := newCluster(), apps(1)
	for i := range int(time.Hour/every) + 1 {
		all = append(all, fleet.App{Namespace: "preview-" + time.Duration(i).String(), Name: "web", Born: all[0].Born})
		write(cluster, time.Duration(i)*every-time.Second, all[i+1].Crashing()...)
		if i >= lifetime {
			write(cluster, time.Duration(i)*every-time.Second, all[i+1-lifetime].Delete()...)
		}
	}
	var quoted int
	follow(t, cluster, "", bySelector, func(result report.Result) {
		if strings.Contains(result.Msg, "log in with") {
			quoted++
		}
		if strings.Contains(result.Msg, "log in with pw") {
			t.Errorf("a password is in %s", result.Msg)
		}
	})
	if quoted < len(all)/2 {
		t.Errorf("only %d results have a cause", quoted)
	}
}

func TestFollowingAReleaseThatIsUpgraded(t *testing.T) {
	const every, history = time.Minute, 3
	cluster, all := newCluster(), apps(4)
	for _, app := range all {
		write(cluster, -time.Second, app.Crashing()...)
	}
	for i := range int(time.Hour / every) {
		at := time.Duration(i)*every - time.Second
		write(cluster, at, fleet.Record(watch.Added, i+1, "deployed", all))
		if i > 0 {
			write(cluster, at, fleet.Record(watch.Modified, i, "superseded", all))
		}
		if i >= history {
			write(cluster, at, fleet.Record(watch.Deleted, i+1-history, "superseded", all))
		}
	}
	var last report.Result
	follow(t, cluster, "shop", byRelease, func(result report.Result) {
		last = result
		checkMasked(t, result, all)
	})
	if !strings.Contains(last.Msg, "log in with "+redact.Mask) || !strings.Contains(last.Msg, "revision 60") {
		t.Errorf("the last result is %s", last.Msg)
	}
}
