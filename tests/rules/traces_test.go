package rules_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// due has the second of each trace at which its answer can first be known: the write that decides it,
// plus the grace of 60 s or the probation of 15 s where one applies. The others end by their timeout.
var due = map[string]float64{
	"daemonset-update":               12.0,
	"dc-bad-image":                   52.6,
	"dc-cancelled":                   6.3,
	"dc-complete-then-crash":         60,
	"dc-first-rollout":               13.1,
	"dc-hook-fails":                  6.5,
	"dc-paused":                      0,
	"dc-second-rollout":              18.5,
	"dc-zero-replicas":               3.0,
	"deployment-bad-image":           1.9 + 60,
	"deployment-crash-loop":          2.1 + 60,
	"deployment-crash-then-recover":  18.3,
	"deployment-deadline":            15.0,
	"deployment-fixes-crash-loop":    7.1,
	"deployment-late-secret":         14.4 + 15,
	"deployment-missing-secret":      1.5 + 60,
	"deployment-paused":              0,
	"deployment-quota":               60,
	"deployment-rolled-back":         10.1,
	"deployment-undo-after-deadline": 5.8,
	"deployment-update":              11.3,
	"helmchart-0.16-broken-chart":    2.7 + 60,
	"helmchart-0.16-hook-fails":      6.3,
	"helmchart-0.16-upgrade":         10.0,
	"helmchart-0.17-bad-image":       6.4 + 60,
	"helmchart-0.17-hook-fails":      7.2,
	"helmchart-0.17-upgrade":         11.1,
	"helmchart-0.17-values":          9.0,
	"job-fails":                      9.6,
	"job-ttl-zero":                   11.9,
	"statefulset-on-delete":          9.4 + 15,
	"statefulset-partition":          6.1,
}

func load(t *testing.T, name string) replay.Trace {
	t.Helper()
	trace, err := replay.Load("testdata/traces/" + name + ".jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestTraces(t *testing.T) {
	const lag, pause = 2 * time.Second, 3 * time.Second
	files, _ := filepath.Glob("testdata/traces/*.jsonl.gz")
	if len(files) != 36 {
		t.Fatalf("found %d traces", len(files))
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl.gz")
		trace := load(t, name)
		timeout := trace.Ends.Sub(trace.Start)
		second, decided := due[name]
		if !decided {
			second = timeout.Seconds()
		}
		check := func(variant string, cluster *replay.Cluster, early, late time.Duration) {
			t.Run(name+"/"+variant, func(t *testing.T) {
				a := play(t, cluster, wait.Options{Timeout: timeout + max(0, early)}, named(trace.Kind, trace.Namespace, trace.Name).Goal())
				if from, to := second+early.Seconds()-0.1, second+late.Seconds()+0.1; a.word() != trace.Want || a.Elapsed < from ||
					a.Elapsed > to {
					t.Errorf("got %s after %.2f s, want %s from %.2f to %.2f s: %s", a.word(), a.Elapsed, trace.Want, from, to, a.Msg)
				}
			})
		}
		check("as recorded", &replay.Cluster{History: trace.History}, 0, 0)
		for _, kind := range []string{trace.Kind, "Pod", "ReplicaSet", "ReplicationController", "ControllerRevision", "Job", "Secret"} {
			check(fmt.Sprintf("%s late", kind), &replay.Cluster{History: trace.History, Lag: map[string]time.Duration{kind: lag}}, 0, lag)
		}
		if held, shift := trace.HeldBack(pause); shift > 0 && trace.Want != "Paused" {
			check("held back", &replay.Cluster{History: held}, shift, shift)
		} else {
			check("held back", &replay.Cluster{History: held}, 0, shift)
		}
	}
}

func TestTraceWithPinnedRevisionIsSuperseded(t *testing.T) {
	trace := load(t, "dc-superseded")
	pinned := named(trace.Kind, trace.Namespace, trace.Name)
	pinned.Revision = 2
	if a := play(
		t, &replay.Cluster{History: trace.History}, wait.Options{Timeout: time.Minute}, pinned.Goal(),
	); a.word() != "Superseded" {
		t.Errorf("got %s: %s", a.word(), a.Msg)
	}
}

func TestTracesExplainThemselves(t *testing.T) {
	for name, words := range map[string][]string{
		"deployment-crash-loop":       {"deployment/web in deployment-crash-loop: revision 2 is crash-looping (0 of 2 new pods ready; revision 1 still serves, with 2 pods). Pod web-75f48859bd-g6nhg, container app: exit 3, 3 restarts. Log: FATAL: DB_URL is not set. Changed since revision 1: image "},
		"deployment-quota":            {"exceeded quota: pods"},
		"deployment-missing-secret":   {`secret "db" not found`},
		"dc-bad-image":                {"version 1 still serves", "app:nope"},
		"dc-hook-fails":               {"Pod web-1-hook-pre, container lifecycle: exit 1"},
		"dc-no-node":                  {"Timed out", "Pod web-1-deploy", "didn't match Pod's node affinity"},
		"helmchart-0.16-broken-chart": {"job/helm-install-web", "Error: UPGRADE FAILED: parse error"},
		"helmchart-0.16-hook-fails":   {"pre-upgrade hooks failed", "job/migrate", "FATAL"},
	} {
		trace := load(t, name)
		logs := map[string]string{
			"app": "starting\nFATAL: DB_URL is not set\n", "helm": "Error: UPGRADE FAILED: parse error\n+ exit\n",
		}
		a := play(
			t, &replay.Cluster{History: trace.History, Logs: logs},
			wait.Options{Timeout: trace.Ends.Sub(trace.Start), LogLines: 20},
			named(trace.Kind, trace.Namespace, trace.Name).Goal(),
		)
		for _, want := range words {
			if !strings.Contains(a.Msg, want) {
				t.Errorf("%s: %q is not in %q", name, want, a.Msg)
			}
		}
	}
}
