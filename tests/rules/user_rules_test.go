package rules_test

import (
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readyWhen(source string) func(*target.Target) {
	return func(t *target.Target) { t.ReadyWhen = must(datarule.ReadyWhen(source)) }
}

func failWhen(source string) func(*target.Target) {
	return func(t *target.Target) { t.FailWhen = must(datarule.FailWhen(source)) }
}

func userRules(text string) func(*target.Target) {
	return func(t *target.Target) { t.Rules = must(datarule.UserRules(must(datarule.Parse([]byte(text))))) }
}

func TestReadyWhenAndFailWhen(t *testing.T) {
	widget := func(status string) story { return thing("Widget", "size: 3", status) }
	later := func(first, second string) story { return widget(first).then(story{20: widget(second)[0]}) }
	purple, broken := readyWhen("status.colour == 'purple'"), failWhen("status.errors > 2")
	secret := story{0: {"{kind: Secret, metadata: {name: x}, data: {key: aHVudGVyMg==}}"}}
	costly := readyWhen("lists.range(2000).all(a, lists.range(2000).all(b, a + b >= 0))")
	run(t, []scenario{
		{name: "replaces the conventions", ask: "widget/x", with: purple, story: widget("colour: purple, phase: Failed"), want: "ready"},
		{
			name: "another value", ask: "widget/x", with: purple, story: widget("colour: red"),
			want: "waiting:ConditionNotMet", says: `status.colour is "red"`,
		},
		{
			name: "a field that never comes", ask: "widget/x", with: purple, story: widget("phase: Running"),
			want: "waiting:Progressing", says: "has no status.colour yet",
		},
		{name: "a field that comes", ask: "widget/x", with: purple, story: later("phase: Running", "colour: purple"), want: "ready", at: 20},
		{
			name: "a stale status", ask: "widget/x", with: purple, want: "ready", at: 20,
			story: later("observedGeneration: 1, colour: purple", "observedGeneration: 2, colour: purple"),
		},
		{name: "a value of another type", ask: "widget/x", with: readyWhen("status.size > 1"), story: widget("size: [1]"), want: "waiting:NotReady"},
		{name: "too costly", ask: "widget/x", with: costly, story: widget("size: 1"), want: "InvalidArguments", says: "limit"},
		{
			name: "replaces a workload's rule", ask: "deploy/web", with: readyWhen("status.availableReplicas >= 1"),
			story: story{0: {web(2, "web:2", counts(2, 2, 1, 1))}}, want: "ready",
		},
		{name: "a Secret's data", ask: "secret/x", with: readyWhen("'key' in data"), story: secret, want: "ready"},
		{
			name: "fails at once", ask: "widget/x", with: broken, story: later("phase: Creating, errors: 2", "phase: Creating, errors: 3"),
			want: "ConditionFailed", at: 20, says: "status.errors is 3",
		},
		{name: "fails one that is ready", ask: "widget/x", with: broken, story: widget("phase: Running, errors: 3"), want: "ConditionFailed"},
		{name: "a missing field is no failure", ask: "widget/x", with: broken, story: widget("phase: Running"), want: "ready"},
		{
			name: "a stale failure", ask: "widget/x", with: broken, want: "ready", at: 20,
			story: later("observedGeneration: 1, errors: 3", "observedGeneration: 2, errors: 0, phase: Running"),
		},
	})
	for _, source := range []string{"data.key == 'other'", "int(data.key) > 1", "timestamp(data.key) > timestamp(0)"} {
		a := scenario{ask: "secret/x", with: readyWhen(source), story: secret}.play(t)
		if a.State == "ready" || strings.Contains(a.Msg, "aHVudGVyMg") {
			t.Errorf("%s: %s", source, a.Msg)
		}
	}
}

func TestUserRules(t *testing.T) {
	widget := func(ready, more string) story {
		return thing("Widget", "size: 3", "conditions: [{type: Done, status: '"+ready+"', message: no disk}]"+more)
	}
	asInFlux := userRules(`
- apiVersion: example.test/v1
  kind: Widget
  inProgress: status.?busy.orValue(false)
  failed: status.conditions.filter(e, e.type == 'Done').all(e, e.status == 'False')
  current: status.conditions.filter(e, e.type == 'Done').all(e, e.status.lowerAscii() == 'true')
  message: condition('Done').message`)
	run(t, []scenario{
		{name: "current", ask: "widget/x", with: asInFlux, story: widget("True", ""), want: "ready"},
		{name: "failed", ask: "widget/x", with: asInFlux, story: widget("False", ""), want: "ConditionFailed", says: "has failed: no disk"},
		{
			name: "inProgress comes before failed", ask: "widget/x", with: asInFlux, want: "ready", at: 90,
			story: widget("False", ", busy: true").then(story{90: widget("True", "")[0]}),
		},
		{name: "none of them", ask: "widget/x", with: asInFlux, story: widget("Unknown", ""), want: "waiting:NotReady"},
		{
			name: "no conditions yet", ask: "widget/x", with: asInFlux, story: thing("Widget", "size: 3", "phase: Running"),
			want: "waiting:Progressing", says: "status.conditions",
		},
		{name: "another kind", ask: "gadget/x", with: asInFlux, story: thing("Gadget", "size: 3", "phase: Running"), want: "ready"},
		{
			name: "a kind by its plural", ask: "gadget/x", with: userRules(`[{apiVersion: example.test/v1, kind: gadgets, current: "false"}]`),
			story: thing("Gadget", "size: 3", "phase: Running"), want: "waiting:NotReady",
		},
		{
			name: "a whole group", ask: "gadget/x", with: userRules(`[{apiVersion: example.test/v1, current: "isTrue('Done')"}]`),
			story: thing("Gadget", "size: 3", "phase: Running"), want: "waiting:NotReady",
		},
	})
}

func TestJudgedBy(t *testing.T) {
	running := thing("Widget", "size: 3", "phase: Running")
	for want, s := range map[verdict.Authority]scenario{
		verdict.ByUser:       {ask: "widget/x", with: readyWhen("true"), story: running},
		verdict.ByRule:       {ask: "deploy/web", story: story{0: {web(1, "web:1", counts(1, 1, 1, 1))}}},
		verdict.ByConvention: {ask: "widget/x", story: running},
		verdict.ByExistence:  {ask: "widget/x", story: thing("Widget", "size: 3", "colour: red")},
	} {
		if a := s.play(t); a.State != "ready" || a.Targets[0].JudgedBy != want {
			t.Errorf("want ready by %s, got %+v", want, a.Targets)
		}
	}
}
