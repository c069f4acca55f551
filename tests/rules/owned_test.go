package rules_test

import (
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
)

// under gives an object an owner.
func under(owner, document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {"+ownedBy(owner)+", ", 1)
}

func TestOwnedWorkloads(t *testing.T) {
	widget := func(ready string) story {
		return thing("Widget", "size: 1", "observedGeneration: 2, conditions: [{type: Ready, status: '"+ready+"'}]")
	}
	deployment := func(owner, status string) string { return under(owner, web(2, "web:2", status)) }
	rolling, done := counts(2, 2, 1, 1), counts(2, 1, 1, 1)
	pulling := func(owner string) story {
		return story{
			0:  {deployment(owner, rolling), set("web", 2, "web:2", 1), webPod(2, "web:2", waiting("ImagePullBackOff"))},
			10: {webPod(2, "web:2", waiting("ErrImagePull"))},
		}
	}
	mended := story{30: {deployment("Widget/x", done), webPod(2, "web:2", up(0, 30))}}
	between := story{0: {under("Widget/x", "{kind: Gadget, metadata: {name: g}}")}}
	cycle := story{0: {under("Gadget/h", "{kind: Gadget, metadata: {name: g}}"), under("Gadget/g", "{kind: Gadget, metadata: {name: h}}")}}
	ofThree := func(available int) story {
		return story{0: {under("Widget/x", workload("Deployment", "web", 2, "web:2", "replicas: 3", counts(2, 3, 3, available)+
			", conditions: [{type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]"))}}
	}
	failedJob := story{0: {under("Widget/x",
		"{kind: Job, metadata: {name: setup}, status: {conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}}")}}
	const complete, failed = "conditions: [{type: Complete, status: 'True'}]", "conditions: [{type: Failed, status: 'True'}]"
	mute := story{0: {"{kind: Gadget, metadata: {name: g}}"}}
	job := func(name string, created float64, status string) story {
		return story{0: {under("Gadget/g", "{kind: Job, metadata: {name: "+name+", creationTimestamp: '"+stamp(created)+"'}, status: {"+status+"}}")}}
	}
	run(t, []scenario{
		{
			name: "a fault below one that is not ready", ask: "widget/x", story: widget("False").then(pulling("Widget/x")),
			want: "ImagePullFailed", at: 60, says: "widget/x in shop",
		},
		{
			name: "that fault mended", ask: "widget/x", want: "ready", at: 31,
			story: widget("False").then(pulling("Widget/x")).then(mended).then(story{31: widget("True")[0]}),
		},
		{
			name: "a stale Ready", ask: "widget/x", story: widget("True").then(pulling("Widget/x")),
			want: "ImagePullFailed", at: 60, says: "deployment/web",
		},
		{name: "a stale Ready that comes true", ask: "widget/x", story: widget("True").then(pulling("Widget/x")).then(mended), want: "ready", at: 30},
		{
			name: "through another resource", ask: "widget/x", story: widget("True").then(between).then(pulling("Gadget/g")),
			want: "ImagePullFailed", at: 60,
		},
		{name: "another resource's workload", ask: "widget/x", story: widget("True").then(pulling("Widget/other")), want: "ready"},
		{name: "owners in a cycle", ask: "widget/x", story: widget("True").then(cycle).then(pulling("Gadget/g")), want: "ready"},
		{name: "a few pods lacking", ask: "widget/x", story: widget("True").then(ofThree(2)), want: "waiting:Progressing", says: "2 of 3 ready"},
		{name: "no pod available", ask: "widget/x", story: widget("True").then(ofThree(0)), want: "waiting:Progressing"},
		{name: "a failed Job below one that is ready", ask: "widget/x", story: widget("True").then(failedJob), want: "ready"},
		{
			name: "a failed Job only explains", ask: "widget/x", story: widget("False").then(failedJob),
			want: "waiting:NotReady", says: "BackoffLimitExceeded",
		},
		{name: "a Job below one that has no word", ask: "gadget/g", story: mute.then(job("a", -9, "active: 1")).then(story{30: job("a", -9, complete)[0]}), want: "ready", at: 30},
		{name: "that Job has failed", ask: "gadget/g", story: mute.then(job("a", -9, failed)), want: "JobFailed"},
		{name: "and has a successor", ask: "gadget/g", story: mute.then(job("a", -9, failed)).then(job("b", -5, complete)), want: "ready"},
		{
			name: "through a pod", ask: "widget/x", want: "ImagePullFailed", at: 60,
			story: widget("True").then(story{0: {pod("leader", "Widget/x", "", "app:1", up(0, -99))}}).then(pulling("Pod/leader")),
		},
		{
			name: "owned turned off", ask: "widget/x", with: func(t *target.Target) { t.Owned = false },
			story: widget("True").then(pulling("Widget/x")), want: "ready",
		},
		{
			name: "no right to look, and ready", ask: "widget/x", forbidden: []string{"Deployment"},
			story: widget("True").then(pulling("Widget/x")), want: "ready",
		},
		{
			name: "no right to look, and not ready", ask: "widget/x", forbidden: []string{"Deployment", "Pod"},
			story: widget("False").then(pulling("Widget/x")), want: "waiting:NotReady",
		},
		{
			name: "the user's condition holds", ask: "widget/x", story: widget("True").then(pulling("Widget/x")), want: "ready",
			with: func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Ready", Status: "True"}} },
		},
		{
			name: "the user's condition does not, and the fault only explains", ask: "widget/x",
			with:  func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Synced", Status: "True"}} },
			story: widget("True").then(pulling("Widget/x")), want: "waiting:ConditionNotMet", says: "cannot pull",
		},
	})
}

func TestAStatusThatCannotSayWhatItHasSeen(t *testing.T) {
	widget := func(edited, reported float64, ready string) []string {
		return []string{"{kind: Widget, metadata: {name: x, generation: 2, managedFields: [{time: '" + stamp(edited) +
			"'}, {subresource: status, time: '" + stamp(reported) + "'}]}, status: {conditions: [{type: Ready, status: '" + ready + "'}]}}"}
	}
	run(t, []scenario{
		{name: "changed long ago", ask: "widget/x", story: story{0: widget(-60, -100, "True")}, want: "ready"},
		{name: "answered since the change", ask: "widget/x", story: story{0: widget(-2, -1, "True")}, want: "ready"},
		{name: "just changed, to no effect", ask: "widget/x", story: story{0: widget(0, -100, "True")}, want: "ready", at: 31},
		{name: "in the second of the change", ask: "widget/x", story: story{0: widget(0, 0, "True")}, want: "ready", at: 6},
		{name: "one look passes", ask: "widget/x", story: story{0: widget(0, -100, "True")}, once: true, want: "ready", says: "may be from before"},
		{name: "so does the timeout", ask: "widget/x", story: story{0: widget(0, -100, "False"), 290: {edited(widget(290, -100, "True")[0], "generation: 2", "generation: 3")}}, want: "ready", at: 300, says: "may be from before"},
		{name: "a later status ends it", ask: "widget/x", story: story{0: widget(0, -100, "True"), 3: widget(0, 3, "True")}, want: "ready", at: 3},
		{
			name: "so does a write to a workload", ask: "widget/x", want: "ready", at: 4,
			story: story{0: widget(0, -100, "True"), 4: {under("Widget/x", edited(web(1, "app:1", counts(1, 1, 1, 1)), "generation: 1,", "creationTimestamp: '"+stamp(4)+"',"))}},
		},
		{
			name: "just changed, for the worse", ask: "widget/x", want: "waiting:NotReady",
			story: story{0: widget(0, -100, "True"), 2: widget(0, 2, "False")},
		},
	})
}
