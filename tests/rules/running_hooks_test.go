package rules_test

import (
	"testing"
	"time"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/verdict"
)

// besideHelm is the wait beside a Helm that makes revision 2. A hook that gets nowhere is given up after 200 s.
func besideHelm() []verdict.Goal {
	return []verdict.Goal{&release.Running{
		Tracker: release.NewTracker(releaseTarget(nil)), Ours: func(e release.Entry) bool { return e.Revision == 2 },
		Saw: func(object.Object) {}, HookTimeout: time.Hour, GiveUpAfter: 200 * time.Second,
	}}
}

// hookJob is the Job migrate, created at the second.
func hookJob(second float64, condition string) string {
	return edited(job("migrate", "", condition), "metadata: {name", "metadata: {creationTimestamp: '"+stamp(second)+"', name")
}

func hookPod(state string) []string {
	return []string{pod("migrate-a", "Job/migrate", "app: migrate", "app:1", state)}
}

func TestHooksBesideARunningHelm(t *testing.T) {
	const goesOn = "waiting:Progressing"
	upgrade := func(revision int, hook map[string]any) story {
		return installed.then(story{0: {record(revision, "pending-upgrade", "", 0, hooks(hook))}})
	}
	pre, post := ranHook("Job", "name: migrate", "Running"), ranHook("Job", "name: migrate", "Running")
	post["events"] = []string{"post-upgrade"}
	started := story{0: append(hookPod(waiting("ContainerCreating")), hookJob(0, "None"))}
	hooked, badImage := upgrade(2, pre).then(started), story{10: hookPod(waiting("ErrImagePull"))}
	noSecret := story{10: hookPod(waiting("CreateContainerConfigError"))}
	run(t, []scenario{
		{name: "a bad image", goals: besideHelm, story: hooked.then(badImage), want: "ImagePullFailed", at: 70, says: "pre-upgrade hook"},
		{name: "an image that comes", goals: besideHelm, story: hooked.then(badImage).then(story{60: hookPod(up(0, 60))}), want: goesOn},
		{name: "a missing Secret", goals: besideHelm, story: hooked.then(noSecret), want: "ContainerConfig", at: 70},
		{
			name: "one that a starting workload makes", goals: besideHelm, want: goesOn,
			story: upgrade(2, post).then(started).then(noSecret).
				then(story{0: {web(2, "app:2", counts(1, 1, 0, 0))}, 120: hookPod(up(0, 120))}),
		},
		{name: "slow work", goals: besideHelm, story: hooked.then(story{5: hookPod(up(0, 5))}), want: goesOn},
		{name: "tries that keep failing", goals: besideHelm, story: hooked.then(story{5: hookPod(crashed(1))}), want: "CrashLoop", at: 200},
		{
			name: "a late try that fails once", goals: besideHelm, want: goesOn,
			story: hooked.then(story{5: hookPod(up(0, 5)), 220: hookPod(crashed(0)), 230: hookPod(up(1, 230))}),
		},
		{name: "a failed Job is first left to Helm", goals: besideHelm, story: hooked.then(story{5: {hookJob(0, "Failed")}}), want: "JobFailed", at: 65},
		{
			name: "an earlier run's Job", goals: besideHelm, want: goesOn,
			story: upgrade(2, pre).then(story{0: append(hookPod(waiting("InvalidImageName")), hookJob(-60, "None"))}),
		},
		{name: "another Helm's hook", goals: besideHelm, story: upgrade(3, pre).then(started).then(badImage), want: goesOn},
		{name: "no right to read it", goals: besideHelm, story: hooked.then(badImage), forbidden: []string{"Job"}, want: goesOn},
	})
}

func TestAFailedRevisionIsExplainedOnlyByItsOwnHook(t *testing.T) {
	failed := installed.then(story{0: {record(2, "failed", "", 0, hooks(ranHook("Job", "name: migrate", "Failed")))}})
	run(t, []scenario{
		{name: "its own", goals: theRelease(nil), story: failed.then(story{0: {hookJob(0, "Failed")}}), want: "ReleaseFailed", says: "job/migrate"},
		{name: "a leftover", goals: theRelease(nil), story: failed.then(story{0: {hookJob(-60, "Failed")}}), want: "ReleaseFailed", never: "job/migrate"},
	})
}
