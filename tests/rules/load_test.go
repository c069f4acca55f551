package rules_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// playLoad plays a story for a minute at most, on a cluster that counts what is asked of it.
func playLoad(t *testing.T, s story, cluster *replay.Cluster, want string, goals ...verdict.Goal) answer {
	t.Helper()
	cluster.History = s.history(t)
	a := play(t, cluster, wait.Options{Timeout: time.Minute}, goals...)
	if a.word() != want {
		t.Fatalf("got %s, want %s: %s", a.word(), want, a.Msg)
	}
	return a
}

func countRequests(cluster *replay.Cluster, start string) int {
	return len(slices.DeleteFunc(cluster.Requests(), func(request string) bool { return !strings.HasPrefix(request, start) }))
}

func numbered(count int, format string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

// deployedRelease is a release of that name with the manifest, and the goal for it.
func deployedRelease(name string, manifest ...string) (string, verdict.Goal) {
	data, _ := json.Marshal(map[string]any{
		"name": name, "version": 1, "info": map[string]any{"status": "deployed"}, "manifest": withManifest(manifest...)["manifest"],
	})
	stored := fmt.Sprintf(
		"{kind: Secret, metadata: {name: sh.helm.release.v1.%s.v1, labels: {owner: helm, name: %[1]s, status: deployed}}, data: {release: %s}}",
		name, base64.StdEncoding.EncodeToString(release.Pack(data)),
	)
	return stored, releaseTarget(func(t *release.Target) { t.Name = name }).Goal()
}

const byHelm = "app.kubernetes.io/managed-by: Helm"

func helmApp(name string, available int) string {
	return edited(oneApp(name, available), "tier: front", byHelm)
}

// releaseOfApp is a release whose only object is helmApp.
func releaseOfApp(name string) (string, verdict.Goal) {
	return deployedRelease(name, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: "+name+"}}")
}

func inNamespace(namespace, document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
}

func TestAReleaseReadsNoNeighbours(t *testing.T) {
	const plain, labelled = "{apiVersion: v1, kind: ConfigMap, metadata: {name: own-%d}}", "{apiVersion: v1, kind: ConfigMap, metadata: {name: own-%d, labels: {chart: web}}}"
	for name, c := range map[string]struct {
		manifest, liveLabels, neighbours string
		requests, sent                   int
	}{
		"among kubectl's":               {plain, byHelm, "", 3, 22},
		"among another chart's":         {labelled, byHelm + ", chart: web", byHelm, 3, 22},
		"that no label tells apart":     {plain, byHelm, byHelm, 23, 22 + 81},
		"installed before Helm's label": {plain, "", "", 23, 22},
	} {
		t.Run(name, func(t *testing.T) {
			stored, goal := deployedRelease("web", numbered(20, c.manifest)...)
			cluster := &replay.Cluster{}
			playLoad(t, story{0: slices.Concat(
				[]string{stored}, numbered(20, "{kind: ConfigMap, metadata: {name: own-%d, labels: {"+c.liveLabels+"}}}"),
				numbered(300, "{kind: ConfigMap, metadata: {name: other-%d, labels: {"+c.neighbours+"}}}"),
			)}, cluster, "ready", goal)
			if requests := len(cluster.Requests()); requests != c.requests || cluster.Sent() != c.sent {
				t.Errorf("%d requests brought %d objects, want %d and %d", requests, cluster.Sent(), c.requests, c.sent)
			}
		})
	}
}

func TestALabelIsOnlyAHint(t *testing.T) {
	app := func(name, labels string, available int) string {
		return edited(oneApp(name, available), "tier: front", labels)
	}
	stored, _ := deployedRelease("web", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}}")
	begun := story{0: {stored, app("a", byHelm, 1), app("b", byHelm, 0)}}
	run(t, []scenario{
		{
			name: "an object that loses it", goals: theRelease(nil), want: "ready", at: 20,
			story: begun.then(story{10: {"-" + app("b", byHelm, 0), app("b", "a: b", 0)}, 20: {app("b", "a: b", 1)}}),
		},
		{name: "one that is deleted", goals: theRelease(nil), story: begun.then(story{10: {"-" + app("b", byHelm, 0)}}), want: "Deleted", at: 10},
	})
}

func TestReleasesShareTheirStreams(t *testing.T) {
	s := story{}
	var goals []verdict.Goal
	for _, name := range numbered(120, "app-%d") {
		stored, goal := releaseOfApp(name)
		s[0], s[20], goals = append(s[0], stored, helmApp(name, 0)), append(s[20], helmApp(name, 1)), append(goals, goal)
	}
	// The records take 4 s to arrive, in no order.
	cluster := &replay.Cluster{Before: func(verb string, q object.Query, _ time.Duration) (time.Duration, error) {
		if verb != "get" {
			return 0, nil
		}
		return time.Duration(crc32.ChecksumIEEE([]byte(q.Name))%4000) * time.Millisecond, nil
	}}
	playLoad(t, s, cluster, "ready", goals...)
	if watches, lists := countRequests(cluster, "watch"), countRequests(cluster, "list"); watches > 5 || lists > 8 {
		t.Errorf("%d watches and %d lists", watches, lists)
	}
}

func goalsFor(names []string) (goals []verdict.Goal) {
	for _, name := range names {
		goals = append(goals, named("deploy", "shop", strings.TrimPrefix(name, "deploy/")).Goal())
	}
	return goals
}

func TestSeveralWorkloadsReadOnlyTheirOwnPods(t *testing.T) {
	s, names := fleet(slices.Repeat([]string{unready}, 12)...)
	cluster := &replay.Cluster{}
	playLoad(t, s.then(story{0: numbered(600, "{kind: Pod, metadata: {name: other-%d}}")}), cluster, "waiting:Progressing", goalsFor(names)...)
	// The first read and the last, and an audit every 20 s.
	if lists := countRequests(cluster, "list pods"); lists > 2+3 || cluster.Sent() > 200 {
		t.Errorf("%d lists of pods, and %d objects in all", lists, cluster.Sent())
	}
}

func TestPodsTooManyForOneListAreReadByTheHundred(t *testing.T) {
	s, names := fleet(slices.Repeat([]string{unready}, 101)...)
	for i := range names {
		s[0] = append(s[0], numbered(21, fmt.Sprintf("{kind: Pod, metadata: {name: p-%d-%%d, labels: {app: app-%[1]d}}}", i))...)
	}
	cluster := &replay.Cluster{}
	playLoad(t, s, cluster, "waiting:Progressing", goalsFor(names)...)
	// A large watch that is quiet is tried and opened again every 20 s.
	if watches := countRequests(cluster, "watch pods"); watches > 5+2*3 {
		t.Errorf("%d watches of pods", watches)
	}
}

func TestReleasesThatFinishInTurnReadNoOtherNamespace(t *testing.T) {
	s := story{0: numbered(100, inNamespace("elsewhere", oneApp("other-%d", 1)))}
	var goals []verdict.Goal
	for i, name := range numbered(60, "app-%d") {
		stored, goal := releaseOfApp(name)
		s[1+float64(i)/10], s[40], goals = []string{helmApp(name, 0), stored}, append(s[40], helmApp(name, 1)), append(goals, goal)
	}
	cluster := &replay.Cluster{}
	playLoad(t, s, cluster, "ready", goals...)
	if cluster.Sent() > 4*len(goals) {
		t.Errorf("%d objects were read", cluster.Sent())
	}
}

func TestASharedSelectorKeepsEachLabelThatDiffers(t *testing.T) {
	s := story{0: numbered(500, "{kind: Pod, metadata: {name: other-%d, labels: {instance: other, component: web}}}")}
	var goals []verdict.Goal
	for name, component := range map[string]string{"a": "web", "b": "worker"} {
		stored, goal := releaseOfApp(name)
		app := edited(helmApp(name, 0), "matchLabels: {app: "+name+"}", "matchLabels: {instance: "+name+", component: "+component+"}")
		s[0], goals = append(s[0], stored, app), append(goals, goal)
	}
	cluster := &replay.Cluster{}
	playLoad(t, s, cluster, "waiting:Progressing", goals...)
	if cluster.Sent() > 30 {
		t.Errorf("%d objects were read", cluster.Sent())
	}
}

func TestASharedListThatFails(t *testing.T) {
	undecodable := apierrors.NewInternalError(errors.New("a neighbour cannot be decoded"))
	for name, c := range map[string]struct {
		err error
		// Until then, every read fails. If it is zero, only the shared list does, and for good.
		outage  time.Duration
		atLeast int
		atMost  int
	}{
		"for a neighbour":       {undecodable, 0, 20, 25},
		"for its selector":      {apierrors.NewBadRequest("selectors are not supported"), 0, 20, 25},
		"as all do for a while": {undecodable, time.Second, 2, 15},
	} {
		t.Run(name, func(t *testing.T) {
			stored, goal := deployedRelease("web", numbered(20, "{apiVersion: v1, kind: ConfigMap, metadata: {name: own-%d}}")...)
			cluster := &replay.Cluster{Before: func(_ string, q object.Query, at time.Duration) (time.Duration, error) {
				if q.Kind == "ConfigMap" && (at < c.outage || (c.outage == 0 && q.Name == "")) {
					return 0, c.err
				}
				return 0, nil
			}}
			live := numbered(20, "{kind: ConfigMap, metadata: {name: own-%d, labels: {"+byHelm+"}}}")
			playLoad(t, story{0: append(live, stored)}, cluster, "ready", goal)
			if lists := countRequests(cluster, "list configmaps"); lists < c.atLeast || lists > c.atMost {
				t.Errorf("%d lists", lists)
			}
		})
	}
}
