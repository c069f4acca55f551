package rules_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// console is all that a person sees of a wait.
type console struct {
	report.Result
	// progress has each line after the second in which it was shown.
	progress []string
	// signsOfLife are apart: one that falls due in the instant of the answer may or may not be shown.
	signsOfLife []string
	requests    []string
}

func (c console) report() string { return strings.Join(c.Report, "\n") }

// watchConsole plays a story in which the password is swordfish-42.
func watchConsole(t *testing.T, s story, log string, kubectl report.Kubectl, names ...string) console {
	t.Helper()
	var goals []verdict.Goal
	for _, each := range names {
		if kind, name, _ := strings.Cut(each, "/"); kind == "release" {
			goals = append(goals, theRelease(nil)()...)
		} else {
			goals = append(goals, named(kind, "shop", name).Goal())
		}
	}
	cluster := &replay.Cluster{History: s.history(t), Kinds: extraKinds, Logs: map[string]string{"app": log}}
	return consoleOf(t, cluster, kubectl, goals...)
}

func consoleOf(t *testing.T, cluster *replay.Cluster, kubectl report.Kubectl, goals ...verdict.Goal) (c console) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		const timeout = 150 * time.Second
		began, reporter := time.Now(), report.Reporter{Secrets: &redact.Secrets{}, Kubectl: kubectl}
		reporter.Secrets.Add("swordfish-42")
		show, stop := report.WithHeartbeat(func(line string) {
			lines := &c.progress
			if strings.HasPrefix(line, "still waiting") {
				lines = &c.signsOfLife
			}
			*lines = append(*lines, fmt.Sprintf("%d %s", time.Since(began)/time.Second, line))
		}, timeout)
		cluster.Trouble.Latency = tieBreaker
		cluster.Begin()
		c.Result = reporter.Result(wait.Run(t.Context(), cluster, goals, wait.Options{
			Timeout: timeout, LogLines: 5, Observe: reporter.Progress(show), ObserveEvery: report.ProgressEvery,
			Secrets: reporter.Secrets,
		}))
		stop()
	})
	c.requests = cluster.Requests()
	pin(t, answer{Result: c.Result, progress: c.progress})
	return c
}

func same(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

var javaTrace = "java.lang.IllegalStateException: no pool\n" + strings.Repeat("\tat shop.Main.run(Main.java:7)\n", 40) +
	"Caused by: java.sql.SQLException: password swordfish-42 refused\n\tat shop.Db.open(Db.java:3)\n\t... 23 more\n"

func crashLoop() story {
	return rolling(unready).then(story{
		0: {withAvailablePod(set("web", 1, "app:1", 1))}, 10: newPod(crashed(0)), 20: newPod(crashed(1)), 40: newPod(crashed(3)),
	})
}

func TestTheReportOfACrash(t *testing.T) {
	c := watchConsole(t, crashLoop(), javaTrace, report.Kubectl{Context: "prod; rm x"}, "deploy/web")
	same(
		t, c.report(),
		"failed (CrashLoop): deployment/web in shop: revision 2 is crash-looping",
		"  Where:   pod web-2-a, container app",
		"  Cause:   exit 3, 3 restarts",
		"  Log:     java.lang.IllegalStateException: no pool",
		"           Caused by: java.sql.SQLException: password ******** refused",
		"  Changed: since revision 1: image app:1 -> 2",
		"  Pods:    0 of 1 new pods ready; revision 1 still serves, with 1 pod",
		"  Next:    kubectl --context 'prod; rm x' -n shop logs web-2-a -c app",
		"  Undo:    kubectl --context 'prod; rm x' -n shop rollout undo deployment/web --to-revision=1",
	)
	if log := c.Targets[0].Findings[0].Log; strings.Count(log, "\n") != 4 {
		t.Errorf("log_lines is 5, but the log is:\n%s", log)
	}
	same(
		t, strings.Join(c.progress, "\n"),
		"0 deployment/web: revision 2 is not ready; 0 of 1 new pods ready (times out in 2 min)",
		"10 deployment/web: revision 2 is crash-looping; pod web-2-a, container app: exit 3. Log: java.lang.IllegalStateException: no pool | "+
			"Caused by: java.sql.SQLException: password ******** refused (fails in 60 s)",
	)
}

func TestProgressPromisesNoTimeThatTheKubeletDecides(t *testing.T) {
	const atTheNextTry = "(fails in 60 s, or at the kubelet's next try if that is later)"
	for name, c := range map[string]struct {
		story story
		want  string
	}{
		"an old pull":          {rolling(waiting("ImagePullBackOff")), atTheNextTry},
		"an old crash":         {rolling(crashed(5)), atTheNextTry},
		"a pull in the wait":   {rolling(unready).then(story{10: newPod(waiting("ErrImagePull"))}), "(fails in 60 s)"},
		"a pull never retried": {rolling(waiting("ErrImageNeverPull")), "(fails in 60 s)"},
	} {
		t.Run(name, func(t *testing.T) {
			seen := watchConsole(t, c.story, "boom", report.Kubectl{}, "deploy/web")
			shows(t, strings.Join(seen.progress, "\n"), c.want)
			if seen.TimedOut != (c.want == atTheNextTry) {
				t.Errorf("timed_out is %t: %s", seen.TimedOut, seen.Msg)
			}
		})
	}
}

func TestNoUndoIsSuggestedForAnotherCluster(t *testing.T) {
	for caveat, kubectl := range map[string]report.Kubectl{"(point it at": {Elsewhere: true}, "(on the host": {Remote: true}} {
		c := watchConsole(t, crashLoop(), "", kubectl, "deploy/web")
		shows(t, c.report(), "Next:    kubectl -n shop logs web-2-a -c app\n           "+caveat)
		hides(t, c.report(), "undo")
		c.Layout = c.Layout.WithNotes("Repair", []string{"rolled back"})
		c.LayOut()
		hides(t, c.report(), "kubectl", caveat)
	}
}

func TestNextLeadsToSomethingThatExists(t *testing.T) {
	for want, s := range map[string]story{
		"get node":             placed("nodeName: n1", "phase: Pending"),
		"describe pod/web-2-a": rolling("restartCount: 3, state: {terminated: {exitCode: 128, reason: StartError, message: no such file}}"),
	} {
		shows(t, watchConsole(t, s, "", report.Kubectl{}, "deploy/web").report()+"\n", "Next:    kubectl -n shop "+want+"\n")
	}
}

func TestTheUndoOfAStatefulSetDeletesItsBrokenPod(t *testing.T) {
	revision := func(n int) string {
		return fmt.Sprintf(
			"{kind: ControllerRevision, metadata: {name: db-%d, labels: {app: db}, %s}, revision: %[1]d, data: {spec: {%[3]s}}}",
			n, ownedBy("StatefulSet/db"), template("db", fmt.Sprint("app:", n)),
		)
	}
	const status = "observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 1, currentRevision: db-1, updateRevision: db-2"
	s := story{0: {
		workload("StatefulSet", "db", 2, "app:2", "replicas: 2", status), revision(1), revision(2),
		pod("db-0", "StatefulSet/db", "app: db, controller-revision-hash: db-1", "app:1", up(0, -100)),
		pod("db-1", "StatefulSet/db", "app: db, controller-revision-hash: db-2", "app:2", waiting("ImagePullBackOff")),
	}}
	_, undo, _ := strings.Cut(watchConsole(t, s, "", report.Kubectl{}, "sts/db").report(), "Undo:    ")
	same(t, undo, "kubectl -n shop rollout undo statefulset/db --to-revision=1 && kubectl -n shop delete pod db-1")
}

func TestACauseIsShownAtOnceAndThenASignOfLife(t *testing.T) {
	s := placed("", creating).then(story{20.2: {event(newWebPod, "FailedMount!", 20, `secret "tls" not found`)}})
	c := watchConsole(t, s, "", report.Kubectl{}, "deploy/web")
	same(
		t, strings.Join(slices.Concat(c.progress[1:], c.signsOfLife), "\n"),
		`20 deployment/web: revision 2 cannot mount a volume; pod web-2-a: secret "tls" not found (times out in 2 min)`,
		"80 still waiting after 80 s (times out in 70 s)", "140 still waiting after 2 min (times out in 10 s)",
	)
}

// fleet has a Deployment app-N for each state, whose only pod is in that state.
func fleet(states ...string) (s story, names []string) {
	s = story{}
	for i, state := range states {
		app := fmt.Sprint("app-", i)
		s[0] = append(
			s[0], workload("Deployment", app, 1, "app:1", "replicas: 1", counts(1, 1, 1, 0)), set(app, 1, "app:1", 1),
			edited(pod(app+"-x", "ReplicaSet/"+app+"-1", "app: "+app, "app:1", state), "Running", "Pending"),
		)
		names = append(names, "deploy/"+app)
	}
	return s, names
}

func TestManyTargetsAreGroupedByCause(t *testing.T) {
	missing := func(secret string) string {
		return "state: {waiting: {reason: CreateContainerConfigError, message: secret " + secret + " not found}}"
	}
	states := slices.Repeat([]string{missing("db"), missing("tls")}, 10)
	s, names := fleet(append(states, missing("a"), missing("b"), missing("c"), missing("d"), missing("e"))...)
	c := watchConsole(t, s, "", report.Kubectl{}, names...)
	same(
		t, c.report(),
		"failed (ContainerConfig): deployment/app-0 in shop: revision 1 cannot set up its container",
		"  Where:   pod app-0-x, container app",
		"  Cause:   secret db not found",
		"  Pods:    0 of 1 ready",
		"  Same:    9 more targets: deployment/app-2, deployment/app-4, deployment/app-6, deployment/app-8, deployment/app-10 and 4 more",
		"  Also:    deployment/app-1, deployment/app-3 and 8 more: cannot set up its container: secret tls not found",
		"           deployment/app-20: cannot set up its container: secret a not found",
		"           deployment/app-21: cannot set up its container: secret b not found",
		"           deployment/app-22: cannot set up its container: secret c not found",
		"           deployment/app-23, deployment/app-24: 2 other causes",
		"  Next:    kubectl -n shop describe pod/app-0-x",
	)
	if strings.Count(c.Msg, "secret db") != 1 || strings.Count(strings.Join(c.progress, ""), "secret db") != 1 {
		t.Errorf("a cause is told twice:\n%s\n%s", c.Msg, strings.Join(c.progress, "\n"))
	}
}

func TestRefusalsThatNameTheirOwnPodsAreOneCause(t *testing.T) {
	s, names := story{}, []string{"rs/a", "rs/b"}
	for _, name := range []string{"a", "b"} {
		refusal := `observedGeneration: 1, conditions: [{type: ReplicaFailure, status: 'True', message: 'pods "` + name + `-x1" is forbidden: no account'}]`
		s[0] = append(s[0], workload("ReplicaSet", name, 1, "app:1", "replicas: 1", refusal))
	}
	if got := watchConsole(t, s, "", report.Kubectl{}, names...).report(); !strings.Contains(got, "Same:    1 more target: replicaset/b") {
		t.Errorf("got:\n%s", got)
	}
}

func TestCausesCostTheSameForAnyNumberOfTargets(t *testing.T) {
	requests := func(targets int) int {
		s, names := fleet(slices.Repeat([]string{waiting("ContainerCreating")}, targets)...)
		last := fmt.Sprintf("Pod/app-%d-x", targets-1)
		c := watchConsole(t, s.then(story{30: {event(last, "FailedMount!", 30, "no such share")}}), "", report.Kubectl{}, names...)
		if line := c.progress[1]; !strings.HasPrefix(line, "30 ") || !strings.Contains(line, "no such share") || !strings.Contains(c.Msg, "no such share") {
			t.Errorf("the last target's cause is not told: %s\n%s", line, c.Msg)
		}
		return len(c.requests)
	}
	if few, many := requests(120), requests(400); many > few {
		t.Errorf("%d requests for 120 targets, and %d for 400", few, many)
	}
}

func TestPodsThatComeAndGoGetNoStreamEach(t *testing.T) {
	s, names := fleet(slices.Repeat([]string{waiting("ContainerCreating")}, 60)...)
	for i := range names {
		s[float64(i+1)/2] = []string{oneApp(fmt.Sprint("app-", i), 1), "-" + s[0][3*i+2]}
	}
	c := watchConsole(t, s, "", report.Kubectl{}, names...)
	if watches := strings.Count(strings.Join(c.requests, " "), "watch events"); c.State != "ready" || watches > 8 {
		t.Errorf("%s, with %d watches of events", c.State, watches)
	}
}

func TestAWarningThatHasPassedIsNoCause(t *testing.T) {
	s, names := fleet(slices.Repeat([]string{waiting("ContainerCreating")}, 40)...)
	for i := range names {
		pod := fmt.Sprintf("Pod/app-%d-x", i)
		s[0] = append(s[0], event(pod, "FailedMount!", -9, "cache is not synced"), event(pod+"/app", "Pulling", -5, "Pulling image"))
	}
	c := watchConsole(t, s, "", report.Kubectl{}, names...)
	if all := c.Msg + strings.Join(c.progress, "\n"); strings.Contains(all, "synced") || !strings.Contains(c.Msg, "Pulling image") {
		t.Errorf("got: %s", all)
	}
}

func TestTheReportLeadsFromAResourceToItsPod(t *testing.T) {
	s := crashLoop().then(thing("Widget", "size: 1", "observedGeneration: 2, conditions: [{type: Ready, status: 'False'}]")).
		then(story{0: {under("Widget/x", web(2, "app:2", counts(2, 2, 1, 1)))}})
	got := watchConsole(t, s, "boom\n", report.Kubectl{}, "widget/x").report()
	if !strings.Contains(got, "Where:   widget/x > deployment/web > pod web-2-a, container app\n") || strings.Contains(got, "Undo") {
		t.Errorf("got:\n%s", got)
	}
}

func TestAPullErrorIsNotRepeatedByItsEvents(t *testing.T) {
	const words = `failed to pull and unpack image "app:2": failed to resolve reference "app:2": app:2: not found`
	s := rolling(waiting("ImagePullBackOff")).then(story{5: {
		webPod(2, "app:2", "state: {waiting: {reason: ErrImagePull, message: '"+words+"'}}"),
		event(newWebPod, "Scheduled", 0, "Assigned"), event(newWebPod+"/app", "Failed!", 4, "Error: ErrImagePull"),
		event(newWebPod+"/app", "Failed!", 5, `Failed to pull image "app:2": `+words),
	}})
	c := watchConsole(t, s, "", report.Kubectl{}, "deploy/web")
	events, _ := json.Marshal(c.Targets[0].Events)
	if finding := c.Targets[0].Findings[0].Msg; finding != "failed to pull app:2: not found" ||
		len(c.Targets[0].Events) != 1 || strings.Contains(string(events), "not found") {
		t.Errorf("the finding is %q, and the events are %s", finding, events)
	}
}
