package rules_test

import (
	"slices"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestVersionsThatTheServerLacks(t *testing.T) {
	const cronJob = "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: x, labels: {a: b}}}"
	history := story{0: {record(1, "deployed", "", 0, withManifest(cronJob))}, 2: {cronJob}}.history(t)
	byName := func(kind string) verdict.Goal { return named(kind, "shop", "x").Goal() }
	bySelector := func(selector string) verdict.Goal {
		return &target.Selection{Target: named("cronjob", "shop", ""), Selector: selector, MinCount: 1}
	}
	old, none := []string{"batch/v1"}, []string{"batch/v1", "batch/v1beta1"}
	for name, c := range map[string]struct {
		goal          verdict.Goal
		unserved      []string
		want, version string
	}{
		"a current server":           {byName("cronjob"), nil, "ready", "batch/v1"},
		"an old server":              {byName("cronjob"), old, "ready", "batch/v1beta1"},
		"a selector":                 {bySelector("a=b"), old, "ready", "batch/v1beta1"},
		"a selector without a match": {bySelector("a=c"), old, "waiting:NotFound", "batch/v1beta1"},
		"a release":                  {releaseTarget(nil).Goal(), old, "ready", "batch/v1beta1"},
		"no version":                 {byName("cronjob"), none, "UnknownKind", "batch/v1"},
		"no version, with a group":   {byName("cronjobs.batch"), none, "waiting:UnknownKind", "batch/v1"},
		"no version, for a selector": {bySelector("a=b"), none, "UnknownKind", "batch/v1"},
		"no version, in a release":   {releaseTarget(nil).Goal(), none, "ready", "batch/v1"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &replay.Cluster{History: history, Unserved: c.unserved}
			a := play(t, cluster, wait.Options{Timeout: time.Minute}, c.goal)
			if a.word() != c.want || a.Targets[len(a.Targets)-1].APIVersion != c.version {
				t.Errorf("got %s, want %s in %s: %+v", a.word(), c.want, c.version, a.Targets)
			}
			if got := slices.Sorted(slices.Values(cluster.Requests())); c.unserved == nil && !slices.Equal(got, []string{"get cronjobs", "list cronjobs", "watch cronjobs"}) {
				t.Errorf("it took %q", got)
			}
		})
	}
}
