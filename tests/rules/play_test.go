// Package rules_test plays recorded and written histories through the real wait loop, on a fake clock.
package rules_test

import (
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	code := m.Run()
	if *update {
		if err := writeGoldenFiles(); err != nil {
			panic(err)
		}
	}
	os.Exit(code)
}

// named returns a target with the modules' default options.
func named(kind, namespace, name string) target.Target {
	t := target.Target{Kind: object.Kind{Name: kind}, Namespace: namespace, Name: name}
	t.FailFast, t.Grace, t.StaleAfter, t.Secrets = true, time.Minute, release.DefaultStaleAfter, &redact.Secrets{}
	t.Owned = true
	return t
}

type answer struct {
	report.Result
	outcome outcome.Outcome
	// progress has each line of the console after the second in which it was shown.
	progress []string
}

// word is the answer as the traces spell it.
func (a answer) word() string {
	switch a.State {
	case "ready":
		return "ready"
	case "progressing":
		return "waiting:" + string(a.Reason)
	}
	return string(a.Reason)
}

func play(t *testing.T, cluster *replay.Cluster, options wait.Options, goals ...verdict.Goal) (a answer) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cluster.Begin()
		a.outcome = wait.Run(t.Context(), cluster, goals, options)
		a.Result = report.Reporter{Secrets: &redact.Secrets{}, Once: options.Once}.Result(a.outcome)
	})
	return a
}

// playPinned is play with the console on, as it is in a playbook. All that is shown and returned must be as in the
// test's golden file, and the evidence of a failure must replay.
func playPinned(t *testing.T, cluster *replay.Cluster, options wait.Options, goals ...verdict.Goal) (a answer) {
	t.Helper()
	options.Record = true
	sameGoals := unused(goals)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		reporter := report.Reporter{Secrets: &redact.Secrets{}, Once: options.Once}
		options.Secrets, options.ObserveEvery = reporter.Secrets, report.ProgressEvery
		options.Observe = reporter.Progress(func(line string) {
			a.progress = append(a.progress, fmt.Sprintf("%d %s", time.Since(began)/time.Second, line))
		})
		cluster.Trouble.Latency = tieBreaker
		cluster.Begin()
		a.outcome = wait.Run(t.Context(), cluster, goals, options)
		a.Result = reporter.Result(a.outcome)
	})
	pin(t, a)
	judgeAgain(t, a, options, sameGoals)
	return a
}
