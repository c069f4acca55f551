package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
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

func TestAConditionDecidesAlone(t *testing.T) {
	synced := func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Synced", Status: "True"}} }
	beside := func(other string) story {
		return thing("Widget", "size: 3", "conditions: [{type: Synced, status: 'True'}, {"+other+"}]")
	}
	changed := func(reported float64, status string) []string {
		return []string{"{kind: Widget, metadata: {name: x, generation: 2, managedFields: [{time: '" + stamp(0) +
			"'}, {subresource: status, time: '" + stamp(reported) + "'}]}, status: {conditions: [{type: Synced, status: '" + status + "'}]}}"}
	}
	scenarios := []scenario{
		{name: "a false Ready", story: beside("type: Ready, status: 'False'"), want: "ready", says: "has the condition Synced=True"},
		{name: "Reconciling", story: beside("type: Reconciling, status: 'True'"), want: "ready"},
		{name: "Stalled", story: beside("type: Stalled, status: 'True'"), want: "ready"},
		{
			name: "Stalled before it holds", want: "Stalled",
			story: thing("Widget", "size: 3", "conditions: [{type: Stalled, status: 'True'}]"),
		},
		{
			name: "a Ready of an older generation dates the status", want: "waiting:Progressing",
			story: beside("type: Ready, status: 'True', observedGeneration: 1"),
		},
		{
			name: "so does its observedGeneration", want: "waiting:Progressing",
			story: thing("Widget", "size: 3", "observedGeneration: 1, conditions: [{type: Synced, status: 'True'}]"),
		},
		{name: "from before a change, and then false", story: story{0: changed(-100, "True"), 2: changed(2, "False")}, want: "waiting:ConditionNotMet"},
		{name: "from before a change, and then written again", story: story{0: changed(-100, "True"), 2: changed(2, "True")}, want: "ready", at: 2},
	}
	for i := range scenarios {
		scenarios[i].ask, scenarios[i].with = "widget/x", synced
	}
	run(t, scenarios)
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

// defined is a Widget, an hour old, whose CRD has these printer columns and fields of the status.
func defined(columns, fields, status string) story {
	const crd = `{kind: CustomResourceDefinition, metadata: {name: widgets.example.test}, spec: {versions: [
		{name: v0, additionalPrinterColumns: [{name: Old, type: string, jsonPath: .status.state}]},
		{name: v1, additionalPrinterColumns: [%s], schema: {openAPIV3Schema: {properties: {status: {properties: {%s}}}}}}]}}`
	definition := fmt.Sprintf(strings.ReplaceAll(crd, "\t", " "), columns, fields)
	return thing("Widget", "size: 3", status).then(story{0: {definition}})
}

const (
	readyColumn = `{name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}`
	phaseColumn = "{name: Phase, type: string, jsonPath: .status.phase}"
	isReady     = "conditions: [{type: Ready, status: 'True'}]"
)

func TestUnknownKindsByTheirCRD(t *testing.T) {
	const (
		task    = "phase: {enum: [Pending, Running, Active, Succeeded, Failed]}"
		service = "phase: {enum: [Pending, Running, Failed]}"
		synced  = "conditions: [{type: Synced, status: 'True'}]"
		waits   = "waiting:Progressing"
	)
	later := func(status string) story { return story{90: thing("Widget", "size: 3", status)[0]} }
	beta := story{0: {`{kind: CustomResourceDefinition, metadata: {name: widgets.example.test},
 spec: {additionalPrinterColumns: [{name: State, type: string, JSONPath: .status.state}]}}`}}
	scenarios := []scenario{
		{name: "a column for Ready, and no operator", story: defined(readyColumn, "", ""), want: waits, says: "is its operator running?"},
		{name: "a column for the phase", story: defined(phaseColumn, "", "url: a"), want: waits, says: "column Phase"},
		{name: "a column of v1beta1", story: thing("Widget", "", "").then(beta), want: waits, says: "column State"},
		{name: "the operator comes late", story: defined(readyColumn, "", "").then(later(isReady)), want: "ready", at: 90},
		{name: "Synced before Ready", story: defined(readyColumn, "", synced), want: waits},
		{name: "Synced is all", story: defined(phaseColumn, "", synced), want: "ready"},
		{
			name: "no right to the CRD", story: defined(readyColumn, "", ""), forbidden: []string{"CustomResourceDefinition"},
			want: "ready", says: "only its existence", never: "customresourcedefinitions",
		},
		{
			name: "conditions that are off by default", want: "ready", says: "only its existence",
			story: defined("{name: Hosts, type: string, jsonPath: .spec.hosts}", "conditions: {type: array}", ""),
		},
		{
			name: "columns that may stay empty", want: "ready",
			story: defined("{name: Ready, type: integer, jsonPath: .status.ready}, {name: Last, jsonPath: .status.lastResult}", "", ""),
		},
		{name: "a status that has only begun", story: thing("Widget", "", "conditions: []"), want: waits, says: "only begun"},
		{name: "a task runs", story: defined("", task, "phase: Running").then(later("phase: Succeeded")), want: "ready", at: 90},
		{name: "a task is active", story: defined("", task, "phase: Active"), want: waits},
		{name: "a task has not begun", story: defined("", task, ""), want: waits},
		{name: "a time of completion", story: defined("", "completionTime: {type: string}", "phase: Running"), want: waits},
		{name: "a service runs", story: defined("", service, "phase: Running, startTime: '"+stamp(-9)+"'"), want: "ready"},
		{name: "a word before the goal", story: defined("", "state: {enum: [Purple, Ready]}", "state: Purple"), want: waits},
		{name: "a step is the last phase", story: defined("", "phase: {enum: [Accepted, Rejected]}", "phase: Accepted"), want: "ready"},
	}
	for i := range scenarios {
		scenarios[i].ask = "widget/x"
	}
	run(t, scenarios)
}

func TestTheCRDIsReadOnlyWhereItCanDecide(t *testing.T) {
	for status, want := range map[string]int{isReady: 0, "phase: Succeeded": 0, "phase: Pending": 0, "phase: Running": 1} {
		cluster := &replay.Cluster{History: defined(readyColumn, "", status).history(t), Kinds: extraKinds}
		play(t, cluster, wait.Options{Once: true}, named("widget", "shop", "x").Goal())
		reads := slices.DeleteFunc(cluster.Requests(), func(r string) bool { return !strings.HasSuffix(r, "definitions") })
		if len(reads) != want {
			t.Errorf("{%s}: got %v, want %d", status, reads, want)
		}
	}
}
