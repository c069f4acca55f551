package rules_test

import (
	"fmt"
	"testing"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

// asWritten waits for what a task has written. In a story, the resource version of an object is its place, from 1.
func asWritten(kind, metadata, spec string, with func(*target.Target)) func() []verdict.Goal {
	return func() []verdict.Goal {
		m := target.Manifest{Target: named("", "shop", ""), AsWritten: true}
		if with != nil {
			with(&m.Target)
		}
		return m.Goals(must(manifest.Parse(fmt.Appendf(nil, "{kind: %s, metadata: {%s}, spec: {%s}}", kind, metadata, spec))))
	}
}

func TestOnlyWhatWasWrittenCounts(t *testing.T) {
	const second = "name: web, uid: Deployment/web, generation: 2"
	up := counts(1, 1, 1, 1)
	config := func(uid string) string { return "{kind: ConfigMap, metadata: {name: c, uid: " + uid + "}}" }
	written := func(version string, with func(*target.Target)) func() []verdict.Goal {
		return asWritten("ConfigMap", "name: c, uid: mine, resourceVersion: '"+version+"'", "", with)
	}
	absent := func(t *target.Target) { t.State = rule.Absent }
	recreated := func(t *target.Target) { t.AwaitRecreation = true }
	succeeded := story{0: {config("mine"), "-" + config("mine"), config("later")}}
	const stale = "waiting:VersionMismatch"
	seed := asWritten("Job", "name: seed, uid: b", "ttlSecondsAfterFinished: 0", nil)
	run(t, []scenario{
		{name: "an older generation", goals: asWritten("Deployment", second, "", nil), story: story{0: {web(1, "app:1", up)}}, want: stale},
		{
			name: "an older generation, and then the written one", goals: asWritten("Deployment", second, "", nil), want: "ready", at: 7,
			story: story{0: {web(1, "app:1", up)}, 7: {web(2, "app:1", counts(2, 1, 1, 1))}},
		},
		{name: "an older version", goals: written("2", nil), story: story{0: {config("mine")}, 4: {config("mine")}}, want: "ready", at: 4},
		{name: "a later version", goals: written("1", nil), story: story{0: {config("mine"), config("mine")}}, want: "ready"},
		{name: "versions without an order", goals: written("x9", nil), story: story{0: {config("mine")}}, want: "ready"},
		{name: "its predecessor", goals: written("3", nil), story: story{0: {config("earlier")}}, want: stale, says: "had its name"},
		{
			name: "its predecessor, and then itself", goals: written("3", nil), want: "ready", at: 5,
			story: story{0: {config("earlier")}, 4: {"-" + config("earlier")}, 5: {config("mine")}},
		},
		{name: "its successor", goals: written("1", nil), story: succeeded, want: "Deleted", says: "taken its name"},
		{name: "its successor, which is awaited", goals: written("1", recreated), story: succeeded, want: "ready"},
		{name: "deleted, with a successor", goals: written("1", absent), story: succeeded, want: "ready", says: "is gone"},
		{name: "deleted, and still there", goals: written("1", absent), story: story{0: {config("mine")}}, want: "waiting:StillExists"},
		{name: "deleted, behind its predecessor", goals: written("3", absent), story: story{0: {config("earlier")}}, want: "waiting:StillExists"},
		{name: "the end of an earlier Job", goals: seed, story: story{0: {seedEvent("a", "Completed", -20)}}, want: "waiting:NotFound"},
		{name: "the end of the written Job", goals: seed, story: story{0: {seedEvent("b", "Completed", -20)}}, want: "ready"},
	})
}
