package rules_test

import (
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/verdict"
)

// A fault's grace is 60 s, and other targets can hold it for 210 s more.
func TestHolds(t *testing.T) {
	beside := func(other string, grace time.Duration) func() []verdict.Goal {
		return func() []verdict.Goal {
			kind, name, _ := strings.Cut(other, "/")
			faulty := named("deploy", "shop", "web")
			faulty.Grace = grace
			return []verdict.Goal{faulty.Goal(), named(kind, "shop", name).Goal()}
		}
	}
	withJob := beside("job/seed", time.Minute)
	seeding, seeded := story{0: {job("seed", "", "None")}}, []string{job("seed", "", "Complete")}
	loop := rolling(crashed(0)).then(story{11: newPod(crashed(2)), 31: newPod(crashed(3))})
	noSecret := rolling(waiting("CreateContainerConfigError"))
	pull := func(message string) story {
		return rolling(unready).then(story{1: newPod("state: {waiting: {reason: ErrImagePull, message: " + message + "}}")})
	}
	refused := story{0: {
		web(2, "app:2", counts(2, 1, 0, 1)+", conditions: [{type: ReplicaFailure, status: 'True', message: failed calling webhook}]"),
		set("web", 1, "app:1", 1),
		set("web", 2, "app:2", 1),
	}}
	inRelease := story{0: {record(1, "deployed", "", 0,
		withManifest("{kind: Deployment, metadata: {name: web}}", "{kind: Job, metadata: {name: seed}}"))}}
	shortGrace := theRelease(func(t *release.Target) { t.Objects.Grace = 5 * time.Second })
	other := strings.NewReplacer("web", "api")
	twin := story{}
	for second, documents := range loop {
		for _, document := range documents {
			twin[second] = append(twin[second], other.Replace(document))
		}
	}
	run(t, []scenario{
		{name: "a loop beside a long Job", goals: withJob, story: loop.then(seeding), want: "CrashLoop", at: 270},
		{
			name:  "the cap grows with grace",
			goals: beside("job/seed", 10*time.Second),
			story: loop.then(seeding),
			want:  "CrashLoop",
			at:    70,
		},
		{
			name: "a loop beside a custom resource that is not ready", goals: beside("widget/x", time.Minute),
			want: "CrashLoop", at: 270,
			story: loop.then(thing("Widget", "", "conditions: [{type: Ready, status: 'False'}]")),
		},
		{name: "a loop beside a finished Job", goals: withJob, story: loop.then(story{0: seeded}), want: "CrashLoop", at: 60},
		{name: "a loop beside a target that does not exist", goals: withJob, story: loop, want: "CrashLoop", at: 60},
		{
			name: "two loops do not hold each other", goals: beside("deploy/api", time.Minute), story: loop.then(twin),
			want: "CrashLoop", at: 60,
		},
		{
			name: "a loop is tried again after its hold", goals: withJob,
			story: loop.then(seeding).then(story{100: seeded, 250: rolledOut}), want: "ready", at: 250,
		},
		{
			name: "a hold that begins late", goals: withJob, story: noSecret.then(story{50: seeding[0], 80: seeded}),
			want: "ContainerConfig", at: 100,
		},

		{
			name: "a Secret that the release's Job makes", goals: shortGrace,
			story: inRelease.then(noSecret).then(seeding).then(story{30: seeded, 44: rolledOut}), want: "ready", at: 44,
		},
		{
			name: "a Secret that the Job does not make", goals: shortGrace,
			story: inRelease.then(noSecret).then(seeding).then(story{30: seeded}), want: "ContainerConfig", at: 50,
		},
		{
			name: "a webhook that is starting", goals: withJob,
			story: refused.then(seeding).then(story{100: seeded, 190: rolledOut}), want: "ready", at: 190,
		},
		{
			name: "a webhook that goes on refusing", goals: withJob, story: refused.then(seeding).then(story{100: seeded}),
			want: "CreateRejected", at: 200,
		},

		{
			name: "an image that the registry lacks", goals: withJob, story: pull("not found").then(seeding),
			want: "ImagePullFailed", at: 61,
		},
		{
			name: "containerd's words for missing credentials", goals: withJob, want: "ready", at: 200,
			story: pull("pull access denied").then(seeding).then(story{100: seeded, 200: rolledOut}),
		},
		{
			name: "CRI-O's", goals: withJob, want: "ready", at: 200,
			story: pull("authentication required").then(seeding).then(story{100: seeded, 200: rolledOut}),
		},
		{
			name: "a registry that is starting", goals: withJob,
			story: pull("connection refused").then(seeding).then(story{100: seeded, 200: rolledOut}), want: "ready", at: 200,
		},
	})
}
