package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// rolling is web on its way from revision 1, which serves, to revision 2, whose pod is in the state.
func rolling(state string) story {
	return story{
		0: {
			web(2, "app:2", counts(2, 2, 1, 1)), set("web", 1, "app:1", 1), set("web", 2, "app:2", 1),
			webPod(1, "app:1", up(0, -900)), webPod(2, "app:2", state),
		},
	}
}

func newPod(state string) []string { return []string{webPod(2, "app:2", state)} }

var rolledOut = []string{
	webPod(2, "app:2", up(0, 0)),
	"-" + webPod(1, "app:1", ""),
	web(2, "app:2", counts(2, 1, 1, 1)),
}

func deadline(set string) string {
	return `, conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded, message: 'ReplicaSet "` + set + `" has timed out progressing.'}]`
}

func TestDeployment(t *testing.T) {
	quota := web(2, "app:2", counts(2, 1, 0, 1)+
		", conditions: [{type: Available, status: 'True'}, {type: ReplicaFailure, status: 'True', reason: FailedCreate, message: exceeded quota}]")
	rejected := story{0: {quota, set("web", 1, "app:1", 1), set("web", 2, "app:2", 1)}}
	paused := func(status string) story {
		return story{
			0: {workload("Deployment", "web", 2, "app:2", "replicas: 1, paused: true", status), set("web", 1, "app:1", 1)},
		}
	}
	undo := story{10: {web(3, "app:1", counts(2, 2, 1, 1))}, 11: {web(3, "app:1", counts(3, 1, 1, 1))}}
	old := story{0: {web(1, "app:1", counts(1, 1, 1, 1)), set("web", 1, "app:1", 1)}}
	run(t, []scenario{
		{name: "the only available pod is old", ask: "deploy/web", story: rolling(unready), want: "waiting:NotReady"},
		{
			name: "and then the new one is", ask: "deploy/web", story: rolling(unready).then(story{9: rolledOut}),
			want: "ready", at: 9,
		},
		{
			name: "a change not yet observed", ask: "deploy/web", story: story{0: {web(2, "app:2", counts(1, 1, 1, 1))}},
			want: "waiting:Progressing",
		},
		{
			name: "zero replicas and no counts", ask: "deploy/web",
			story: story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 0", "observedGeneration: 1")}},
			want:  "ready",
		},
		{
			name: "zero replicas under min_replicas", ask: "deploy/web", with: func(t *target.Target) { t.MinReplicas = 1 },
			story: story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 0", "observedGeneration: 1")}},
			want:  "waiting:NotReady",
		},
		{
			name: "a scale-down in progress", ask: "deploy/web", story: story{0: {web(1, "app:1", counts(1, 3, 3, 3))}},
			want: "waiting:Progressing", says: "scaling down",
		},

		{
			name: "a quota, while Available", ask: "deploy/web", story: rejected, want: "CreateRejected", at: 60,
			says: "exceeded quota",
		},
		{
			name: "a quota that is raised", ask: "deploy/web", story: rejected.then(story{50: rolledOut}), want: "ready",
			at: 50,
		},
		{
			name: "a quota that old pods hold", ask: "deploy/web",
			story: rejected.then(story{0: {dying(webPod(1, "app:1", unready))}, 100: rolledOut}), want: "ready", at: 100,
		},

		{name: "paused with a change", ask: "deploy/web", story: paused(counts(2, 1, 0, 1)), want: "Paused"},
		{name: "paused and rolled out", ask: "deploy/web", story: paused(counts(2, 1, 1, 1)), want: "ready"},
		{
			name:  "paused and scaling",
			ask:   "deploy/web",
			story: paused(counts(2, 1, 1, 0)).then(story{0: {set("web", 1, "app:1", 0), set("web", 2, "app:2", 1)}, 5: rolledOut}),
			want:  "ready",
			at:    5,
		},

		{
			name: "the deadline passes", ask: "deploy/web",
			story: rolling(unready).then(story{30: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}),
			want:  "ProgressDeadlineExceeded", at: 30,
		},
		{
			name: "the deadline passes over a fault", ask: "deploy/web",
			story: rolling(waiting("ImagePullBackOff")).then(story{30: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}),
			want:  "ImagePullFailed", at: 30,
		},
		{
			name: "the deadline had passed", ask: "deploy/web",
			story: rolling(unready).then(story{0: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}),
			want:  "ProgressDeadlineExceeded", at: 60,
		},
		{
			name: "the deadline is another revision's", ask: "deploy/web",
			story: rolling(unready).then(story{0: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-1"))}, 200: rolledOut}),
			want:  "ready", at: 200,
		},

		{name: "an undo during the wait", ask: "deploy/web", story: rolling(unready).then(undo), want: "RolledBack", at: 10},
		{
			name: "an undo that images asks for", ask: "deploy/web", with: images("app:1"),
			story: rolling(unready).then(undo), want: "ready", at: 11,
		},
		{
			name: "an undo away from images", ask: "deploy/web", with: images("app:2"), story: rolling(unready).then(undo),
			want: "RolledBack", at: 10,
		},
		{
			name: "a newer revision", ask: "deploy/web",
			story: rolling(unready).then(story{10: {set("web", 3, "app:3", 1), web(3, "app:3", counts(3, 1, 1, 1))}}),
			want:  "ready", at: 10, says: "revision 3 replaced revision 2",
		},
		{
			name: "a newer revision than the pinned", ask: "deploy/web", with: func(t *target.Target) { t.Revision = 2 },
			story: rolling(unready).then(story{10: {web(3, "app:3", counts(3, 1, 1, 1))}}), want: "Superseded", at: 10,
		},
		{
			name: "a pinned revision still to come", ask: "deploy/web", with: func(t *target.Target) { t.Revision = 2 },
			story: old.then(story{10: rolledOut}), want: "ready", at: 10,
		},

		{
			name: "images ignores the old rollout", ask: "deploy/web", with: images("docker.io/library/app:2"),
			story: old.then(story{20: rolledOut}), want: "ready", at: 20,
		},
		{
			name: "images ignores the old failure", ask: "deploy/web", with: images("app:3"),
			story: rolling(waiting("InvalidImageName")), want: "waiting:VersionMismatch",
		},
		{name: "it does not exist yet", ask: "deploy/web", story: story{20: rolledOut}, want: "ready", at: 20},
		{name: "it never exists", ask: "deploy/web", want: "waiting:NotFound"},
		{
			name: "it is deleted", ask: "deploy/web", story: rolling(unready).then(story{7: {"-" + web(2, "app:2", "")}}),
			want: "Deleted", at: 7,
		},
		{
			name: "it is deleted and expected back", ask: "deploy/web",
			with:  func(t *target.Target) { t.AwaitRecreation = true },
			story: rolling(unready).then(story{7: {"-" + web(2, "app:2", "")}, 20: rolledOut}), want: "ready", at: 20,
		},
		{
			name: "it is ready but being deleted", ask: "deploy/web",
			story: story{0: {dying(web(1, "app:1", counts(1, 1, 1, 1)))}}, want: "waiting:NotFound",
		},
		{name: "it may not be read", ask: "deploy/web", forbidden: []string{"Deployment"}, want: "Forbidden"},
		{
			name: "its pods may not be read", ask: "deploy/web", forbidden: []string{"Pod"},
			story: rolling(unready).then(story{9: rolledOut}), want: "ready", at: 9, says: "no right to list pods",
		},
	})
}

func TestReadyAlreadyCostsOneRequest(t *testing.T) {
	cluster := &replay.Cluster{History: story{0: rolledOut}.history(t)}
	a := play(t, cluster, wait.Options{Timeout: time.Minute}, named("deploy", "shop", "web").Goal())
	if got := cluster.Requests(); a.word() != "ready" || !slices.Equal(got, []string{"list deployments"}) {
		t.Errorf("got %s by %v", a.word(), got)
	}
}

func TestAnIdleWaitDoesNotPoll(t *testing.T) {
	requests := func(timeout time.Duration) int {
		cluster := &replay.Cluster{History: rolling(unready).history(t)}
		play(t, cluster, wait.Options{Timeout: timeout}, named("deploy", "shop", "web").Goal())
		return len(slices.DeleteFunc(cluster.Requests(), func(r string) bool { return strings.HasPrefix(r, "watch") }))
	}
	// Each of its three watches is audited three times a minute.
	if short, long := requests(time.Second), requests(10*time.Minute); long > short+10*3*3 {
		t.Errorf("%d reads in a second, but %d in ten minutes", short, long)
	}
}
