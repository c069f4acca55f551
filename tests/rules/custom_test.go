package rules_test

import (
	"testing"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
)

func TestCustomResources(t *testing.T) {
	widget := func(status string) story { return thing("Widget", "version: v2, size: 3", status) }
	expecting := func(path string, equals any, pattern string) func(*target.Target) {
		return func(asked *target.Target) {
			e, err := expect.New(path, equals, pattern)
			if err != nil {
				t.Fatal(err)
			}
			asked.Expect = []expect.Expectation{e}
		}
	}
	synced := func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Synced", Status: "True"}} }
	const ready = "conditions: [{type: Ready, status: 'True'}]"
	run(t, []scenario{
		{name: "Ready", ask: "widget/x", story: widget("observedGeneration: 2, " + ready), want: "ready"},
		{
			name: "Ready for an older generation", ask: "widget/x", story: widget("observedGeneration: 1, " + ready),
			want: "waiting:Progressing",
		},
		{
			name: "an older generation as text", ask: "widget/x", story: widget("observedGeneration: '1', " + ready),
			want: "waiting:Progressing",
		},
		{
			name: "an older generation on the condition", ask: "widget/x",
			story: widget("conditions: [{type: Ready, status: 'True', observedGeneration: 1}]"), want: "waiting:Progressing",
		},
		{
			name: "not Available", ask: "widget/x",
			story: widget("conditions: [{type: Available, status: 'False', message: no quorum}]"), want: "waiting:NotReady",
			says: "no quorum",
		},
		{
			name: "Ready but Reconciling", ask: "widget/x",
			story: widget("conditions: [{type: Ready, status: 'True'}, {type: Reconciling, status: 'True'}]"),
			want:  "waiting:Progressing",
		},
		{name: "Stalled", ask: "widget/x", story: widget("conditions: [{type: Stalled, status: 'True'}]"), want: "Stalled"},
		{
			name:  "Stalled for an older generation",
			ask:   "widget/x",
			story: widget("observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}]").then(story{9: widget(ready)[0]}),
			want:  "ready",
			at:    9,
		},
		{
			name: "nothing to judge by", ask: "widget/x", story: widget("colour: red"), want: "ready",
			says: "only its existence was checked",
		},
		{
			name: "young, with no status yet", ask: "widget/x",
			story: story{0: {"{kind: Widget, metadata: {name: x, creationTimestamp: '" + stamp(-10) + "'}}"}}, want: "ready",
			at: 50,
		},
		{
			name: "young, of a kind without a status", ask: "gadget/x",
			story: story{0: {"{kind: Gadget, metadata: {name: x, creationTimestamp: '" + stamp(-10) + "'}}"}}, want: "ready",
		},
		{
			name: "a condition that holds", ask: "widget/x", with: synced,
			story: widget("conditions: [{type: Synced, status: 'True'}]"), want: "ready",
		},
		{
			name: "a condition of an older generation", ask: "widget/x", with: synced,
			story: widget("conditions: [{type: Synced, status: 'True', observedGeneration: 1}]"),
			want:  "waiting:ConditionNotMet",
		},
		{name: "a value", ask: "widget/x", with: expecting("spec.version", "v2", ""), story: widget(ready), want: "ready"},
		{
			name: "a number as text", ask: "widget/x", with: expecting("{.spec.size}", "3", ""), story: widget(ready),
			want: "ready",
		},
		{
			name: "a condition's status as a boolean", ask: "widget/x",
			with: expecting(`.status.conditions[?(@.type=="Ready")].status`, true, ""), story: widget(ready), want: "ready",
		},
		{
			name: "another value", ask: "widget/x", with: expecting(".spec.version", nil, "^v3"), story: widget(ready),
			want: "waiting:ConditionNotMet", says: `is "v2"`,
		},
		{
			name: "a path that selects nothing", ask: "widget/x", with: expecting(".spec.typo", nil, ".*"),
			story: widget(ready), want: "waiting:ConditionNotMet",
		},
		{
			name: "a Secret's value is not quoted", ask: "secret/x", with: expecting(".data.key", "other", ""),
			story: story{0: {"{kind: Secret, metadata: {name: x}, data: {key: aHVudGVyMg==}}"}},
			want:  "waiting:ConditionNotMet", says: ".data.key is not as expected",
		},
	})
}

func TestConventionsOverTime(t *testing.T) {
	widget := func(status string) story { return thing("Widget", "replicas: 2", status) }
	until := func(status string, second float64) story {
		return widget(status).then(story{second: widget("phase: Running, readyReplicas: 2")[0]})
	}
	const failed = "phase: Failed, message: no licence"
	const degraded = "conditions: [{type: Available, status: 'True'}, {type: Degraded, status: 'True', reason: NoDisk}]"
	strict := func(t *target.Target) { t.Strict = true }
	run(t, []scenario{
		{name: "a failure that lasts", ask: "widget/x", story: widget(failed), want: "OperationFailed", at: 60, says: "no licence"},
		{name: "a failure that is retried", ask: "widget/x", story: until(failed, 50), want: "ready", at: 50},
		{
			name: "a failure without fail_fast", ask: "widget/x", with: func(t *target.Target) { t.FailFast = false },
			story: widget(failed), want: "waiting:OperationFailed",
		},
		{name: "an error that lasts", ask: "widget/x", story: widget(degraded), want: "waiting:Degraded", says: "NoDisk"},
		{name: "an error that outlasts the grace", ask: "widget/x", story: until(degraded, 200), want: "ready", at: 200},
		{name: "never approved", ask: "widget/x", story: widget("phase: PendingApproval"), want: "AwaitingApproval", at: 60},
		{name: "approved", ask: "widget/x", story: until("phase: PendingApproval", 30), want: "ready", at: 30},
		{name: "paused", ask: "widget/x", story: widget("phase: Paused"), want: "waiting:Paused"},
		{name: "resumed", ask: "widget/x", story: until("phase: Paused", 100), want: "ready", at: 100},
		{name: "a replica is late", ask: "widget/x", story: until("phase: Running, readyReplicas: 1", 90), want: "ready", at: 90},
		{name: "strict, with an unknown word", ask: "widget/x", with: strict, story: widget("phase: Purple"), want: "Unverifiable", at: 60},
		{name: "strict, then a known word", ask: "widget/x", with: strict, story: until("phase: Purple", 20), want: "ready", at: 20},
	})
}
