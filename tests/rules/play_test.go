// Package rules_test plays recorded and written histories through the real wait loop, on a fake clock.
package rules_test

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/redact"
	"settled.k8s/module_utils/release"
	"settled.k8s/module_utils/report"
	"settled.k8s/module_utils/target"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	os.Exit(m.Run())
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
	outcome wait.Outcome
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
