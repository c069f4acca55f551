package rules_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/tests/replay"
)

func oneApp(name string, available int) string {
	return workload("Deployment", name, 1, "app:1", "replicas: 1", counts(1, 1, 1, available))
}

func apps(names []string, available int) (all []string) {
	for _, name := range names {
		all = append(all, oneApp(name, available))
	}
	return all
}

func onlyGet() *replay.Cluster { return &replay.Cluster{Forbidden: []string{"list", "watch"}} }

func TestManyTargetsWithOnlyGet(t *testing.T) {
	names := numbered(300, "app-%d")
	cluster := onlyGet()
	playLoad(t, story{0: apps(names, 0)}, cluster, "waiting:Progressing", goalsFor(names)...)
	// How many streams begin before the first refusal is known depends on the order of the answers.
	// At most 9 of each of the 3 resources do, and each asks twice.
	if refused := countRequests(cluster, "list"); len(cluster.Requests()) >= 50*60 || refused > 60 {
		t.Errorf("%d requests in a minute, of which %d were refused", len(cluster.Requests()), refused)
	}

	lastOne := story{0: append(apps(names[1:], 1), oneApp(names[0], 0)), 20: {oneApp(names[0], 1)}}
	if a := playLoad(t, lastOne, onlyGet(), "ready", goalsFor(names)...); a.Elapsed > 21.5 {
		t.Errorf("the last one was seen after %v s", a.Elapsed)
	}
	// The ready ones are not polled meanwhile, and must not pass on an old read.
	playLoad(t, lastOne.then(story{10: {oneApp(names[7], 0)}}), onlyGet(), "waiting:Progressing", goalsFor(names)...)
}

func TestAProxyThatSwallowsWatches(t *testing.T) {
	for proxy, watches := range map[string]replay.Watches{
		"no answer": replay.Unanswered, "no events": replay.Swallowed, "cut short": replay.CutShort,
	} {
		for what, before := range map[string]story{"a rollout": rolling(unready), "an object to appear": {}} {
			for _, second := range []float64{1, 7, 40} {
				t.Run(fmt.Sprint(proxy, "/", what, "/", second), func(t *testing.T) {
					a := playLoad(t, before.then(story{second: rolledOut}), &replay.Cluster{Watches: watches}, "ready", goalsFor([]string{"web"})...)
					if a.Elapsed > second+11 {
						t.Errorf("ready after %v s", a.Elapsed)
					}
				})
			}
		}
	}
}

func TestAQuietWatchIsNotTakenForADeadOne(t *testing.T) {
	cluster := &replay.Cluster{}
	a := playLoad(t, rolling(unready).then(story{50: rolledOut}), cluster, "ready", goalsFor([]string{"web"})...)
	if lists := countRequests(cluster, "list"); a.Elapsed != 50 || lists > 3*(1+2) || len(a.Warnings) > 0 {
		t.Errorf("after %v s and %d lists, with %q", a.Elapsed, lists, a.Warnings)
	}
}

func TestWhatMustBePolledAmongMany(t *testing.T) {
	names := numbered(40, "app-%d")
	t.Run("a target that must stay ready", func(t *testing.T) {
		s := story{0: append(apps(names[1:], 1), oneApp(names[0], 0)), 20: {oneApp(names[0], 1)}}
		for second := 14.0; second < 80; second += 10 {
			s[second], s[second+5] = []string{oneApp(names[7], 0)}, []string{oneApp(names[7], 1)}
		}
		var goals []verdict.Goal
		for _, name := range names {
			asked := named("deploy", "shop", name)
			asked.StableFor = new(10 * time.Second)
			goals = append(goals, asked.Goal())
		}
		playLoad(t, s, onlyGet(), "waiting:Progressing", goals...)
	})
	t.Run("the record of a release whose object waits", func(t *testing.T) {
		s := story{0: append(apps(names, 1), revision(1, "deployed"), oneApp("web", 0)), 10: {revision(2, "failed")}}
		if a := playLoad(t, s, onlyGet(), "ReleaseFailed", append(goalsFor(names), theRelease(nil)()...)...); a.Elapsed > 15 {
			t.Errorf("seen after %v s", a.Elapsed)
		}
	})
	t.Run("Jobs that delete themselves", func(t *testing.T) {
		s := story{}
		var goals []verdict.Goal
		for _, name := range numbered(200, "job-%d") {
			running, done := job(name, "ttlSecondsAfterFinished: 5", "Other"), job(name, "ttlSecondsAfterFinished: 5", "Complete")
			s[0], s[10], s[15] = append(s[0], running), append(s[10], done), append(s[15], "-"+done)
			goals = append(goals, named("job", "shop", name).Goal())
		}
		playLoad(t, s, onlyGet(), "ready", goals...)
	})
}

func TestADipDuringStableForIsSeenAmongMany(t *testing.T) {
	names := numbered(120, "app-%d")
	var goals []verdict.Goal
	for _, name := range names {
		asked := named("deploy", "shop", name)
		asked.StableFor = new(10 * time.Second)
		goals = append(goals, asked.Goal())
	}
	steady := story{0: apps(names, 1)}
	if a := playLoad(t, steady, onlyGet(), "ready", goals...); a.Elapsed > 11 {
		t.Errorf("without a dip, ready after %v s", a.Elapsed)
	}
	dip := story{4.5: apps(names[60:61], 0), 6.5: apps(names[60:61], 1)}
	if a := playLoad(t, steady.then(dip), onlyGet(), "ready", goals...); a.Elapsed < 16.5 {
		t.Errorf("with a dip until 6.5 s, ready after %v s", a.Elapsed)
	}
}

// requestsPerSecond plays a wait with only get, and measures it between its first reads and its last.
func requestsPerSecond(t *testing.T, s story, goals []verdict.Goal) int32 {
	t.Helper()
	var asked atomic.Int32
	cluster := onlyGet()
	cluster.Before = func(_ string, _ object.Query, at time.Duration) (time.Duration, error) {
		if at >= 15*time.Second && at < 55*time.Second {
			asked.Add(1)
		}
		return 0, nil
	}
	playLoad(t, s, cluster, "waiting:Progressing", goals...)
	return asked.Load() / 40
}

func TestEverySortOfPollIsPaced(t *testing.T) {
	for name, c := range map[string]struct {
		count  int
		target func(name string) ([]string, verdict.Goal)
	}{
		"releases": {20, func(name string) ([]string, verdict.Goal) {
			stored, goal := releaseOfApp(name)
			return []string{stored, helmApp(name, 0)}, goal
		}},
		"Jobs with a TTL": {150, func(name string) ([]string, verdict.Goal) {
			return []string{job(name, "ttlSecondsAfterFinished: 100", "Other")}, named("job", "shop", name).Goal()
		}},
		"a namespace each": {150, func(name string) ([]string, verdict.Goal) {
			return []string{inNamespace(name, oneApp("web", 0))}, named("deploy", name, "web").Goal()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := story{}
			var goals []verdict.Goal
			for _, name := range numbered(c.count, "app-%d") {
				objects, goal := c.target(name)
				s[0], goals = append(s[0], objects...), append(goals, goal)
			}
			if rate := requestsPerSecond(t, s, goals); rate < 15 || rate > 40 {
				t.Errorf("%d requests a second", rate)
			}
		})
	}
}

func TestAReleasesRecordsAreSearchedForOnce(t *testing.T) {
	s, cluster := story{}, onlyGet()
	var goals []verdict.Goal
	for _, name := range numbered(10, "app-%d") {
		stored, goal := releaseOfApp(name)
		s[0], s[5], goals = append(s[0], stored, helmApp(name, 0)), append(s[5], helmApp(name, 1)), append(goals, goal)
	}
	playLoad(t, s, cluster, "ready", goals...)
	if gets := countRequests(cluster, "get secrets"); gets > len(goals)*450 {
		t.Errorf("%d requests, where one search takes 300", gets)
	}
}

func TestABusyServerIsNotAskedMoreOften(t *testing.T) {
	names, cluster := numbered(200, "app-%d"), onlyGet()
	var asked atomic.Int32
	cluster.Before = func(_ string, _ object.Query, at time.Duration) (time.Duration, error) {
		if at < 5*time.Second || at > 35*time.Second {
			return 0, nil
		}
		asked.Add(1)
		return 0, apierrors.NewTooManyRequests("busy", 1)
	}
	playLoad(t, story{0: apps(names, 0), 30: apps(names, 1)}, cluster, "ready", goalsFor(names)...)
	if asked.Load() > 50*30 {
		t.Errorf("%d requests in 30 s", asked.Load())
	}
}

func TestAWatchThatFailsIsPolledAlone(t *testing.T) {
	for name, c := range map[string]struct {
		delay time.Duration
		err   error
	}{"an error": {0, apierrors.NewServiceUnavailable("bad gateway")}, "no answer": {time.Hour, nil}} {
		t.Run(name, func(t *testing.T) {
			cluster := &replay.Cluster{Before: func(verb string, q object.Query, _ time.Duration) (time.Duration, error) {
				if verb == "watch" && q.Resource == object.Pods {
					return c.delay, c.err
				}
				return 0, nil
			}}
			s := rolling(unready).then(story{20: newPod(waiting("InvalidImageName"))})
			a := playLoad(t, s, cluster, "InvalidImage", goalsFor([]string{"web"})...)
			if lists := countRequests(cluster, "list deployments"); a.Elapsed > 22 || lists > 3 {
				t.Errorf("after %v s, and %d lists of Deployments", a.Elapsed, lists)
			}
		})
	}
}
