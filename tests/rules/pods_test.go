package rules_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

func TestPodFaults(t *testing.T) {
	loop := rolling(crashed(0)).then(story{1: newPod(crashed(1)), 11: newPod(crashed(2)), 31: newPod(crashed(3))})
	pulling := rolling(waiting("ImagePullBackOff"))
	db := func(available int) string {
		return workload("Deployment", "db", 1, "db:1", "replicas: 1", counts(1, 1, 1, available))
	}
	both := func() []verdict.Goal {
		return []verdict.Goal{named("deploy", "shop", "web").Goal(), named("deploy", "shop", "db").Goal()}
	}
	run(t, []scenario{
		{name: "a crash loop", ask: "deploy/web", story: loop, want: "CrashLoop", at: 60, says: "exit 3, 3 restarts"},
		{
			name: "a crash loop that recovers", ask: "deploy/web",
			story: loop.then(story{55: newPod("restartCount: 4, " + unready), 90: rolledOut}), want: "ready", at: 90,
		},
		{
			name: "two restarts are no loop", ask: "deploy/web",
			story: rolling(crashed(0)).then(story{11: newPod(crashed(2))}), want: "waiting:CrashLoop",
		},
		{
			name: "a loop from before, mended during its back-off", ask: "deploy/web",
			story: rolling(crashed(9)).then(story{250: rolledOut}), want: "ready", at: 250,
		},
		{
			name: "a loop from before that fails again", ask: "deploy/web",
			story: rolling(crashed(9)).then(story{250: newPod(crashed(10))}), want: "CrashLoop", at: 250,
		},
		{
			name: "a loop without fail_fast", ask: "deploy/web", with: func(t *target.Target) { t.FailFast = false },
			story: loop, want: "waiting:CrashLoop",
		},
		{
			name: "a loop that waits for another target", goals: both,
			story: loop.then(story{0: {db(0)}, 120: {db(1)}, 200: rolledOut}), want: "ready", at: 200,
		},
		{
			name: "a loop that outlasts the other target", goals: both,
			story: loop.then(story{0: {db(0)}, 120: {db(1)}, 130: newPod(crashed(4))}), want: "CrashLoop", at: 180,
		},
		{
			name: "the old revision's loop", ask: "deploy/web",
			story: rolling(unready).then(story{5: {webPod(1, "app:1", crashed(7))}, 100: rolledOut}), want: "ready", at: 100,
		},
		{
			name: "another owner's pod",
			ask:  "deploy/web",
			story: rolling(unready).then(story{
				5: {pod("x", "ReplicaSet/other", "app: web", "app:2", waiting("InvalidImageName"))}, 100: rolledOut,
			}),
			want: "ready",
			at:   100,
		},
		{
			name: "a terminating pod's fault", ask: "deploy/web",
			story: rolling(unready).then(story{5: {dying(webPod(2, "app:2", waiting("InvalidImageName")))}, 100: rolledOut}),
			want:  "ready", at: 100,
		},

		{name: "an invalid image", ask: "deploy/web", story: rolling(waiting("InvalidImageName")), want: "InvalidImage"},
		{
			name: "a pull that fails again", ask: "deploy/web",
			story: pulling.then(story{20: newPod(waiting("ErrImagePull")), 30: newPod(waiting("ImagePullBackOff"))}),
			want:  "ImagePullFailed", at: 60,
		},
		{
			name: "a pull from before, mended during its back-off", ask: "deploy/web",
			story: pulling.then(story{250: rolledOut}), want: "ready", at: 250,
		},
		{
			name: "a missing Secret", ask: "deploy/web", story: rolling(waiting("CreateContainerConfigError")),
			want: "ContainerConfig", at: 60,
		},
		{
			name: "a volume that is never mounted",
			ask:  "deploy/web",
			want: "waiting:VolumePending",
			says: `secret "tls" not found`,
			story: rolling("").then(story{0: {
				edited(webPod(2, "app:2", waiting("ContainerCreating")), "phase: Running", "phase: Pending"),
				`{kind: Event, metadata: {name: e}, involvedObject: {kind: Pod, name: web-2-a}, type: Warning, reason: FailedMount, message: 'secret "tls" not found'}`,
			}}),
		},
	})
}

func TestStability(t *testing.T) {
	const image = "unprobed:1"
	state := func(available int, container string) []string {
		return []string{set("web", 1, image, 1), webPod(1, image, container), web(1, image, counts(1, 1, 1, available))}
	}
	starting := story{0: state(0, waiting("ContainerCreating")), 2: state(1, up(0, 2))}
	stableFor := func(d time.Duration) func(*target.Target) { return func(t *target.Target) { t.StableFor = &d } }
	tolerate := func(n string) func(*target.Target) {
		return func(t *target.Target) { t.MaxUnavailable = intstr.Parse(n) }
	}
	four := func(status string) story {
		return story{0: {workload("Deployment", "web", 1, "app:1", "replicas: 4", status)}}
	}
	scaledToZero := story{
		0: {
			workload("Deployment", "web", 1, "app:1", "replicas: 0", "observedGeneration: 1"), set("web", 1, "app:1", 0),
			dying(webPod(1, "app:1", unready)),
		},
		25: {"-" + webPod(1, "app:1", "")},
	}
	digest := "sha256:" + strings.Repeat("a", 64)
	pulled := func(digest string) story {
		return story{
			0: {
				web(1, "app:1", counts(1, 1, 1, 1)), set("web", 1, "app:1", 1),
				webPod(1, "app:1", "imageID: app@"+digest+", "+up(0, -900)),
			},
		}
	}
	run(t, []scenario{
		{name: "no probe, and it stays up", ask: "deploy/web", story: starting, want: "ready", at: 17},
		{
			name: "no probe, and it crashes", ask: "deploy/web", story: starting.then(story{5: state(0, crashed(0))}),
			want: "waiting:CrashLoop",
		},
		{name: "no probe, and stable_for 0", ask: "deploy/web", with: stableFor(0), story: starting, want: "ready", at: 2},
		{name: "no probe, and long up", ask: "deploy/web", story: story{0: state(1, up(2, -900))}, want: "ready"},
		{
			name: "a crash loop's moment up, at the first look", ask: "deploy/web",
			story: story{0: state(1, up(4, -1)), 1: state(0, crashed(4))}, want: "CrashLoop", at: 61,
		},
		{
			name: "stable_for starts again at a restart", ask: "deploy/web", with: stableFor(30 * time.Second),
			story: starting.then(story{20: state(1, up(1, 20))}), want: "ready", at: 50,
		},
		{
			name: "wait_for_old_pods",
			ask:  "deploy/web",
			with: func(t *target.Target) { t.WaitForOldPods = true },
			want: "ready",
			at:   25,
			story: rolling(up(0, 0)).then(story{
				5: {dying(webPod(1, "app:1", unready)), web(2, "app:2", counts(2, 1, 1, 1))}, 25: rolledOut,
			}),
		},
		{
			name: "wait_for_old_pods after a scale to zero", ask: "deploy/web",
			with: func(t *target.Target) { t.WaitForOldPods = true }, story: scaledToZero, want: "ready", at: 25,
		},
		{name: "a scale to zero without it", ask: "deploy/web", story: scaledToZero, want: "ready"},
		{
			name: "max_unavailable covers one", ask: "deploy/web", with: tolerate("25%"), story: four(counts(1, 4, 4, 3)),
			want: "ready", says: "within max_unavailable",
		},
		{
			name: "max_unavailable does not cover two", ask: "deploy/web", with: tolerate("1"),
			story: four(counts(1, 4, 4, 2)), want: "waiting:Progressing",
		},
		{
			name: "max_unavailable does not cover all", ask: "deploy/web", with: tolerate("100%"),
			story: four(counts(1, 4, 4, 0)), want: "waiting:Progressing",
		},
		{
			name: "max_unavailable does not count old pods", ask: "deploy/web", with: tolerate("1"),
			story: four(counts(1, 5, 1, 4)), want: "waiting:Progressing",
		},
		{name: "a digest behind a tag", ask: "deploy/web", with: images(digest), story: pulled(digest), want: "ready"},
		{
			name: "another digest behind the tag", ask: "deploy/web", with: images(digest),
			story: pulled("sha256:" + strings.Repeat("b", 64)), want: "waiting:VersionMismatch",
		},
	})
}
