package rules_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// rolling is web on its way from revision 1, which serves, to revision 2, whose pod is in the state.
func rolling(state string) story {
	return story{0: {web(2, "app:2", counts(2, 2, 1, 1)), set("web", 1, "app:1", 1), set("web", 2, "app:2", 1), webPod(1, "app:1", up(0, -900)), webPod(2, "app:2", state)}}
}

func newPod(state string) []string { return []string{webPod(2, "app:2", state)} }

var rolledOut = []string{webPod(2, "app:2", up(0, 0)), "-" + webPod(1, "app:1", ""), web(2, "app:2", counts(2, 1, 1, 1))}

func deadline(set string) string {
	return `, conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded, message: 'ReplicaSet "` + set + `" has timed out progressing.'}]`
}

func TestDeployment(t *testing.T) {
	quota := web(2, "app:2", counts(2, 1, 0, 1)+", conditions: [{type: Available, status: 'True'}, {type: ReplicaFailure, status: 'True', reason: FailedCreate, message: exceeded quota}]")
	rejected := story{0: {quota, set("web", 1, "app:1", 1), set("web", 2, "app:2", 1)}}
	paused := func(status string) story {
		return story{0: {workload("Deployment", "web", 2, "app:2", "replicas: 1, paused: true", status), set("web", 1, "app:1", 1)}}
	}
	undo := story{10: {web(3, "app:1", counts(2, 2, 1, 1))}, 11: {web(3, "app:1", counts(3, 1, 1, 1))}}
	old := story{0: {web(1, "app:1", counts(1, 1, 1, 1)), set("web", 1, "app:1", 1)}}
	run(t, []scenario{
		{name: "the only available pod is old", ask: "deploy/web", story: rolling(unready), want: "waiting:NotReady"},
		{name: "and then the new one is", ask: "deploy/web", story: rolling(unready).then(story{9: rolledOut}), want: "ready", at: 9},
		{name: "a change not yet observed", ask: "deploy/web", story: story{0: {web(2, "app:2", counts(1, 1, 1, 1))}}, want: "waiting:Progressing"},
		{name: "zero replicas and no counts", ask: "deploy/web", story: story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 0", "observedGeneration: 1")}}, want: "ready"},
		{name: "zero replicas under min_replicas", ask: "deploy/web", with: func(t *verdict.Target) { t.MinReplicas = 1 }, story: story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 0", "observedGeneration: 1")}}, want: "waiting:NotReady"},
		{name: "a scale-down in progress", ask: "deploy/web", story: story{0: {web(1, "app:1", counts(1, 3, 3, 3))}}, want: "waiting:Progressing", says: "scaling down"},

		{name: "a quota, while Available", ask: "deploy/web", story: rejected, want: "CreateRejected", at: 60, says: "exceeded quota"},
		{name: "a quota that is raised", ask: "deploy/web", story: rejected.then(story{50: rolledOut}), want: "ready", at: 50},
		{name: "a quota that old pods hold", ask: "deploy/web", story: rejected.then(story{0: {dying(webPod(1, "app:1", unready))}, 100: rolledOut}), want: "ready", at: 100},

		{name: "paused with a change", ask: "deploy/web", story: paused(counts(2, 1, 0, 1)), want: "Paused"},
		{name: "paused and rolled out", ask: "deploy/web", story: paused(counts(2, 1, 1, 1)), want: "ready"},
		{name: "paused and scaling", ask: "deploy/web", story: paused(counts(2, 1, 1, 0)).then(story{0: {set("web", 1, "app:1", 0), set("web", 2, "app:2", 1)}, 5: rolledOut}), want: "ready", at: 5},

		{name: "the deadline passes", ask: "deploy/web", story: rolling(unready).then(story{30: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}), want: "ProgressDeadlineExceeded", at: 30},
		{name: "the deadline passes over a fault", ask: "deploy/web", story: rolling(waiting("ImagePullBackOff")).then(story{30: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}), want: "ImagePullFailed", at: 30},
		{name: "the deadline had passed", ask: "deploy/web", story: rolling(unready).then(story{0: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-2"))}}), want: "ProgressDeadlineExceeded", at: 60},
		{name: "the deadline is another revision's", ask: "deploy/web", story: rolling(unready).then(story{0: {web(2, "app:2", counts(2, 2, 1, 1)+deadline("web-1"))}, 200: rolledOut}), want: "ready", at: 200},

		{name: "an undo during the wait", ask: "deploy/web", story: rolling(unready).then(undo), want: "RolledBack", at: 10},
		{name: "an undo that images asks for", ask: "deploy/web", with: images("app:1"), story: rolling(unready).then(undo), want: "ready", at: 11},
		{name: "an undo away from images", ask: "deploy/web", with: images("app:2"), story: rolling(unready).then(undo), want: "RolledBack", at: 10},
		{name: "a newer revision", ask: "deploy/web", story: rolling(unready).then(story{10: {set("web", 3, "app:3", 1), web(3, "app:3", counts(3, 1, 1, 1))}}), want: "ready", at: 10, says: "revision 3 replaced revision 2"},
		{name: "a newer revision than the pinned", ask: "deploy/web", with: func(t *verdict.Target) { t.Revision = 2 }, story: rolling(unready).then(story{10: {web(3, "app:3", counts(3, 1, 1, 1))}}), want: "Superseded", at: 10},
		{name: "a pinned revision still to come", ask: "deploy/web", with: func(t *verdict.Target) { t.Revision = 2 }, story: old.then(story{10: rolledOut}), want: "ready", at: 10},

		{name: "images ignores the old rollout", ask: "deploy/web", with: images("docker.io/library/app:2"), story: old.then(story{20: rolledOut}), want: "ready", at: 20},
		{name: "images ignores the old failure", ask: "deploy/web", with: images("app:3"), story: rolling(waiting("InvalidImageName")), want: "waiting:VersionMismatch"},
		{name: "it does not exist yet", ask: "deploy/web", story: story{20: rolledOut}, want: "ready", at: 20},
		{name: "it never exists", ask: "deploy/web", want: "waiting:NotFound"},
		{name: "it is deleted", ask: "deploy/web", story: rolling(unready).then(story{7: {"-" + web(2, "app:2", "")}}), want: "Deleted", at: 7},
		{name: "it is deleted and expected back", ask: "deploy/web", with: func(t *verdict.Target) { t.AwaitRecreation = true }, story: rolling(unready).then(story{7: {"-" + web(2, "app:2", "")}, 20: rolledOut}), want: "ready", at: 20},
		{name: "it is ready but being deleted", ask: "deploy/web", story: story{0: {dying(web(1, "app:1", counts(1, 1, 1, 1)))}}, want: "waiting:NotFound"},
		{name: "it may not be read", ask: "deploy/web", forbidden: []string{"Deployment"}, want: "Forbidden"},
		{name: "its pods may not be read", ask: "deploy/web", forbidden: []string{"Pod"}, story: rolling(unready).then(story{9: rolledOut}), want: "ready", at: 9, says: "no right to list pods"},
	})
}

func TestPodFaults(t *testing.T) {
	loop := rolling(crashed(0)).then(story{1: newPod(crashed(1)), 11: newPod(crashed(2)), 31: newPod(crashed(3))})
	pulling := rolling(waiting("ImagePullBackOff"))
	db := func(available int) string {
		return workload("Deployment", "db", 1, "db:1", "replicas: 1", counts(1, 1, 1, available))
	}
	both := func() []verdict.Goal {
		return []verdict.Goal{target("deploy", "shop", "web").Goal(), target("deploy", "shop", "db").Goal()}
	}
	run(t, []scenario{
		{name: "a crash loop", ask: "deploy/web", story: loop, want: "CrashLoop", at: 60, says: "exit 3, 3 restarts"},
		{name: "a crash loop that recovers", ask: "deploy/web", story: loop.then(story{55: newPod("restartCount: 4, " + unready), 90: rolledOut}), want: "ready", at: 90},
		{name: "two restarts are no loop", ask: "deploy/web", story: rolling(crashed(0)).then(story{11: newPod(crashed(2))}), want: "waiting:CrashLoop"},
		{name: "a loop from before, mended during its back-off", ask: "deploy/web", story: rolling(crashed(9)).then(story{250: rolledOut}), want: "ready", at: 250},
		{name: "a loop from before that fails again", ask: "deploy/web", story: rolling(crashed(9)).then(story{250: newPod(crashed(10))}), want: "CrashLoop", at: 250},
		{name: "a loop without fail_fast", ask: "deploy/web", with: func(t *verdict.Target) { t.FailFast = false }, story: loop, want: "waiting:CrashLoop"},
		{name: "a loop that waits for another target", goals: both, story: loop.then(story{0: {db(0)}, 120: {db(1)}, 200: rolledOut}), want: "ready", at: 200},
		{name: "a loop that outlasts the other target", goals: both, story: loop.then(story{0: {db(0)}, 120: {db(1)}, 130: newPod(crashed(4))}), want: "CrashLoop", at: 180},
		{name: "the old revision's loop", ask: "deploy/web", story: rolling(unready).then(story{5: {webPod(1, "app:1", crashed(7))}, 100: rolledOut}), want: "ready", at: 100},
		{name: "another owner's pod", ask: "deploy/web", story: rolling(unready).then(story{5: {pod("x", "ReplicaSet/other", "app: web", "app:2", waiting("InvalidImageName"))}, 100: rolledOut}), want: "ready", at: 100},
		{name: "a terminating pod's fault", ask: "deploy/web", story: rolling(unready).then(story{5: {dying(webPod(2, "app:2", waiting("InvalidImageName")))}, 100: rolledOut}), want: "ready", at: 100},

		{name: "an invalid image", ask: "deploy/web", story: rolling(waiting("InvalidImageName")), want: "InvalidImage"},
		{name: "a pull that fails again", ask: "deploy/web", story: pulling.then(story{20: newPod(waiting("ErrImagePull")), 30: newPod(waiting("ImagePullBackOff"))}), want: "ImagePullFailed", at: 60},
		{name: "a pull from before, mended during its back-off", ask: "deploy/web", story: pulling.then(story{250: rolledOut}), want: "ready", at: 250},
		{name: "a missing Secret", ask: "deploy/web", story: rolling(waiting("CreateContainerConfigError")), want: "ContainerConfig", at: 60},
		{name: "a volume that is never mounted", ask: "deploy/web", want: "waiting:VolumePending", says: `secret "tls" not found`, story: rolling("").then(story{0: {
			edited(webPod(2, "app:2", waiting("ContainerCreating")), "phase: Running", "phase: Pending"),
			`{kind: Event, metadata: {name: e}, involvedObject: {kind: Pod, name: web-2-a}, type: Warning, reason: FailedMount, message: 'secret "tls" not found'}`,
		}})},
	})
}

func TestStability(t *testing.T) {
	const image = "unprobed:1"
	state := func(available int, container string) []string {
		return []string{set("web", 1, image, 1), webPod(1, image, container), web(1, image, counts(1, 1, 1, available))}
	}
	starting := story{0: state(0, waiting("ContainerCreating")), 2: state(1, up(0, 2))}
	stableFor := func(d time.Duration) func(*verdict.Target) { return func(t *verdict.Target) { t.StableFor = &d } }
	tolerate := func(n string) func(*verdict.Target) {
		return func(t *verdict.Target) { t.MaxUnavailable = intstr.Parse(n) }
	}
	four := func(status string) story {
		return story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 4", status)}}
	}
	digest := "sha256:" + strings.Repeat("a", 64)
	pulled := func(digest string) story {
		return story{0: {web(1, "app:1", counts(1, 1, 1, 1)), set("web", 1, "app:1", 1), webPod(1, "app:1", "imageID: app@"+digest+", "+up(0, -900))}}
	}
	run(t, []scenario{
		{name: "no probe, and it stays up", ask: "deploy/web", story: starting, want: "ready", at: 7},
		{name: "no probe, and it crashes", ask: "deploy/web", story: starting.then(story{5: state(0, crashed(0))}), want: "waiting:CrashLoop"},
		{name: "no probe, and stable_for 0", ask: "deploy/web", with: stableFor(0), story: starting, want: "ready", at: 2},
		{name: "no probe, and long up", ask: "deploy/web", story: story{0: state(1, up(2, -900))}, want: "ready"},
		{name: "a crash loop's moment up, at the first look", ask: "deploy/web", story: story{0: state(1, up(4, -1)), 1: state(0, crashed(4))}, want: "CrashLoop", at: 61},
		{name: "stable_for starts again at a restart", ask: "deploy/web", with: stableFor(30 * time.Second), story: starting.then(story{20: state(1, up(1, 20))}), want: "ready", at: 50},
		{name: "wait_for_old_pods", ask: "deploy/web", with: func(t *verdict.Target) { t.WaitForOldPods = true }, want: "ready", at: 25, story: rolling(up(0, 0)).then(story{
			5: {dying(webPod(1, "app:1", unready)), web(2, "app:2", counts(2, 1, 1, 1))}, 25: rolledOut,
		})},
		{name: "max_unavailable covers one", ask: "deploy/web", with: tolerate("25%"), story: four(counts(1, 4, 4, 3)), want: "ready", says: "within max_unavailable"},
		{name: "max_unavailable does not cover two", ask: "deploy/web", with: tolerate("1"), story: four(counts(1, 4, 4, 2)), want: "waiting:Progressing"},
		{name: "max_unavailable does not cover all", ask: "deploy/web", with: tolerate("100%"), story: four(counts(1, 4, 4, 0)), want: "waiting:Progressing"},
		{name: "max_unavailable does not count old pods", ask: "deploy/web", with: tolerate("1"), story: four(counts(1, 5, 1, 4)), want: "waiting:Progressing"},
		{name: "a digest behind a tag", ask: "deploy/web", with: images(digest), story: pulled(digest), want: "ready"},
		{name: "another digest behind the tag", ask: "deploy/web", with: images(digest), story: pulled("sha256:" + strings.Repeat("b", 64)), want: "waiting:VersionMismatch"},
	})
}

func TestManyTargets(t *testing.T) {
	front := func(name string, available int) string {
		return workload("Deployment", name, 1, "app:1", "replicas: 1", counts(1, 1, 1, available))
	}
	selection := func(change func(*verdict.Selection)) func() []verdict.Goal {
		return func() []verdict.Goal {
			s := &verdict.Selection{Target: target("deploy", "shop", ""), Selector: "tier=front", MinCount: 1}
			change(s)
			return []verdict.Goal{s}
		}
	}
	plain := selection(func(*verdict.Selection) {})
	replaced := story{0: {front("a", 1), front("b", 0)}, 5: {"-" + front("b", 0)}, 40: {front("b", 1)}}
	run(t, []scenario{
		{name: "a selector that matches nothing", goals: plain, want: "waiting:NotFound"},
		{name: "too few", goals: selection(func(s *verdict.Selection) { s.MinCount = 2 }), story: story{0: {front("a", 1)}}, want: "waiting:NotFound", says: "only 1 of the 2"},
		{name: "one joins", goals: plain, story: story{0: {front("a", 0)}, 5: {front("b", 0)}, 10: {front("a", 1)}, 20: {front("b", 1)}}, want: "ready", at: 20},
		{name: "one stops being ready", goals: plain, story: story{0: {front("a", 1), front("b", 0)}, 5: {front("a", 0)}, 10: {front("b", 1)}, 20: {front("a", 1)}}, want: "ready", at: 20},
		{name: "one is deleted", goals: plain, story: replaced, want: "ready", at: 5},
		{name: "one is deleted and expected back", goals: selection(func(s *verdict.Selection) { s.AwaitRecreation = true }), story: replaced, want: "ready", at: 40},
		{name: "one is excluded", goals: selection(func(s *verdict.Selection) { s.Exclude = verdict.Exclusions{{Kind: s.Kind, Name: "b"}} }), story: replaced, want: "ready"},
	})
}

func TestReadyAlreadyCostsOneRequest(t *testing.T) {
	cluster := &replay.Cluster{History: story{0: rolledOut}.history(t)}
	a := play(t, cluster, wait.Options{Timeout: time.Minute}, target("deploy", "shop", "web").Goal())
	if got := cluster.Requests(); a.word() != "ready" || !slices.Equal(got, []string{"list deployments"}) {
		t.Errorf("got %s by %v", a.word(), got)
	}
}

func TestAnIdleWaitDoesNotPoll(t *testing.T) {
	requests := func(timeout time.Duration) int {
		cluster := &replay.Cluster{History: rolling(unready).history(t)}
		play(t, cluster, wait.Options{Timeout: timeout}, target("deploy", "shop", "web").Goal())
		return len(slices.DeleteFunc(cluster.Requests(), func(r string) bool { return strings.HasPrefix(r, "watch") }))
	}
	if short, long := requests(time.Second), requests(10*time.Minute); short != long {
		t.Errorf("%d reads in a second, but %d in ten minutes", short, long)
	}
}
