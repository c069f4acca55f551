package rules_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func operatorTraces(t *testing.T) map[string]replay.Trace {
	t.Helper()
	traces := map[string]replay.Trace{}
	files, _ := filepath.Glob("testdata/ope*/*.jsonl.gz") // those of operators, and of OpenShift
	for _, file := range files {
		trace, err := replay.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		trace.RestoreWrites()
		traces[strings.TrimSuffix(filepath.Base(file), ".jsonl.gz")] = trace
	}
	// This recording stops in the back-off before the third restart, which is what makes a crash loop fail early.
	cutShort := traces["otel-crash-after-2s"]
	cutShort.Want = "waiting:CrashLoop"
	traces["otel-crash-after-2s"] = cutShort
	if len(traces) != 96 {
		t.Fatalf("found %d traces", len(traces))
	}
	return traces
}

func playOperator(t *testing.T, trace replay.Trace, cluster *replay.Cluster, with func(*target.Target)) answer {
	t.Helper()
	cluster.History, cluster.Kinds = trace.History, trace.CustomKinds()
	// Nodes and logs were not recorded.
	cluster.Forbidden = append(cluster.Forbidden, "Node")
	cluster.Logs = map[string]string{"otc-container": "Error: " + trace.Names}
	return play(t, cluster, wait.Options{Timeout: trace.Ends.Sub(trace.Start), LogLines: 20}, goalOf(trace, with))
}

func goalOf(trace replay.Trace, with func(*target.Target)) verdict.Goal {
	asked := named(trace.Kind, trace.Namespace, trace.Name)
	if with != nil {
		with(&asked)
	}
	if trace.Name == "" {
		return &target.Selection{Target: asked, MinCount: 1}
	}
	return asked.Goal()
}

func TestOperatorTraces(t *testing.T) {
	for name, trace := range operatorTraces(t) {
		lates := []string{"nothing", "Deployment StatefulSet ReplicaSet ReplicationController"}
		for _, change := range trace.Changes {
			if !slices.Contains(lates, change.Kind) && change.At >= 0 && !slices.Contains([]string{"Event", "Service"}, change.Kind) {
				lates = append(lates, change.Kind)
			}
		}
		for _, late := range lates {
			t.Run(name+"/"+late+" late", func(t *testing.T) {
				cluster := &replay.Cluster{Lag: map[string]time.Duration{}}
				for kind := range strings.FieldsSeq(late) {
					cluster.Lag[kind] = 2 * time.Second
				}
				a := playOperator(t, trace, cluster, nil)
				// The label is rounded.
				early := a.Elapsed < trace.ReadyAfter-0.5
				named := regexp.MustCompile("(?i)" + trace.Names).MatchString(a.Msg)
				if a.word() != trace.Want || early || !named || (len(a.Targets) != 1 && trace.Name != "") {
					t.Errorf("got %s after %.1f s, want %s after %.1f s, naming %q: %s", a.word(), a.Elapsed, trace.Want, trace.ReadyAfter, trace.Names, a.Msg)
				}
			})
		}
	}
}

// Without the rights to its Deployments a resource is judged alone, so those are not taken away here.
func TestMissingRightsNeverMakeAnOperatorsVerdictBetter(t *testing.T) {
	for name, trace := range operatorTraces(t) {
		if family, _, _ := strings.Cut(name, "-"); !slices.Contains([]string{"argo", "olm", "prometheus"}, family) {
			continue
		}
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
