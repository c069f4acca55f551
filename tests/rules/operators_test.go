package rules_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func operatorTraces(t *testing.T) map[string]replay.Trace {
	t.Helper()
	traces := map[string]replay.Trace{}
	files, _ := filepath.Glob("testdata/operators/*.jsonl.gz")
	for _, file := range files {
		trace, err := replay.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		trace.RestoreWrites()
		traces[strings.TrimSuffix(filepath.Base(file), ".jsonl.gz")] = trace
	}
	if len(traces) != 30 {
		t.Fatalf("found %d traces", len(traces))
	}
	return traces
}

func playOperator(t *testing.T, trace replay.Trace, cluster *replay.Cluster, with func(*target.Target)) answer {
	t.Helper()
	asked := named(trace.Kind, trace.Namespace, trace.Name)
	if with != nil {
		with(&asked)
	}
	cluster.History, cluster.Kinds = trace.History, trace.CustomKinds()
	return play(t, cluster, wait.Options{Timeout: trace.Ends.Sub(trace.Start)}, asked.Goal())
}

func TestOperatorTraces(t *testing.T) {
	for name, trace := range operatorTraces(t) {
		for _, late := range []string{"nothing", trace.Kind, "Pod", "Deployment StatefulSet ReplicaSet", "ClusterServiceVersion InstallPlan Job"} {
			t.Run(name+"/"+late+" late", func(t *testing.T) {
				cluster := &replay.Cluster{Lag: map[string]time.Duration{}}
				for kind := range strings.FieldsSeq(late) {
					cluster.Lag[kind] = 2 * time.Second
				}
				a := playOperator(t, trace, cluster, nil)
				// The label is rounded.
				early := a.Elapsed < trace.ReadyAfter-0.5
				if a.word() != trace.Want || early || !regexp.MustCompile("(?i)"+trace.Names).MatchString(a.Msg) || len(a.Targets) != 1 {
					t.Errorf("got %s after %.1f s, want %s after %.1f s, naming %q: %s", a.word(), a.Elapsed, trace.Want, trace.ReadyAfter, trace.Names, a.Msg)
				}
				if late == "nothing" {
					t.Logf("%.1f s: %s", a.Elapsed, a.Msg)
				}
			})
		}
	}
}

// Without the rights to its Deployments a resource is judged alone, so those are not taken away here.
func TestMissingRightsNeverMakeAnOperatorsVerdictBetter(t *testing.T) {
	for name, trace := range operatorTraces(t) {
		for _, forbidden := range []string{"Pod", "ReplicaSet Job", "ClusterServiceVersion", "InstallPlan CatalogSource OperatorGroup"} {
			a := playOperator(t, trace, &replay.Cluster{Forbidden: strings.Fields(forbidden)}, nil)
			if a.word() == "ready" && (trace.Want != "ready" || a.Elapsed < trace.ReadyAfter-0.5) {
				t.Errorf("%s without %s: ready after %.1f s", name, forbidden, a.Elapsed)
			}
		}
	}
}

func TestOptionsOnOperatorTraces(t *testing.T) {
	traces := operatorTraces(t)
	phase := func(word string) func(*target.Target) {
		return func(asked *target.Target) {
			e, _ := expect.New(".status.phase", word, "")
			asked.Expect = []expect.Expectation{e}
		}
	}
	for _, c := range []struct {
		trace      string
		with       func(*target.Target)
		want, says string
	}{
		{"argo-canary-paused", phase("Paused"), "ready", ""},
		{"argo-canary-crash", phase("Paused"), "waiting:ConditionNotMet", "exit 3"},
		{"argo-canary-completes", images("app:9"), "waiting:VersionMismatch", "not app:9"},
		{"prometheus-bad-image", func(asked *target.Target) { asked.Owned = false }, "waiting:", "Available"},
	} {
		a := playOperator(t, traces[c.trace], &replay.Cluster{}, c.with)
		if !strings.HasPrefix(a.word(), c.want) || !strings.Contains(a.Msg, c.says) {
			t.Errorf("%s: got %s: %s", c.trace, a.word(), a.Msg)
		}
	}
}
