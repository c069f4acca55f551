package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/datarule"
	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
)

const fluxReady = "{type: Ready, status: 'True', observedGeneration: 1}"

func repository(revision, conditions string) string {
	return fmt.Sprintf("{kind: GitRepository, metadata: {name: repo, generation: 1}, status: {observedGeneration: 1, artifact: {revision: %s}, conditions: [%s]}}", revision, conditions)
}

func kustomization(name, revision, conditions string) string {
	return fmt.Sprintf("{kind: Kustomization, metadata: {name: %s, generation: 1}, spec: {sourceRef: {kind: GitRepository, name: repo}}, status: {observedGeneration: 1, "+
		"lastAppliedRevision: %s, lastAttemptedRevision: %[2]s, inventory: {entries: [{id: shop_web_apps_Deployment}, {id: shop_web__Service}]}, conditions: [%s]}}", name, revision, conditions)
}

func checking(revision string) string {
	return "{type: Ready, status: Unknown, reason: Progressing}, {type: Reconciling, status: 'True', message: 'Detecting drift for revision " + revision + " with a timeout of 1m'}"
}

// unpullable is the Deployment web, whose only pod cannot pull its image.
func unpullable(deployment string) story {
	return story{
		0:  {deployment, set("web", 2, "web:2", 1), webPod(2, "web:2", waiting("ImagePullBackOff"))},
		10: {webPod(2, "web:2", waiting("ErrImagePull"))},
	}
}

func TestFluxLinks(t *testing.T) {
	const fetchFailed = "{type: Ready, status: 'False', reason: GitOperationFailed, message: no route}"
	with := func(documents ...string) story {
		return story{0: append([]string{repository("a", fluxReady), kustomization("app", "a", fluxReady)}, documents...)}
	}
	moved, applied := with(repository("b", fluxReady)), story{20: {kustomization("app", "b", fluxReady)}}
	requested := func(document string) string {
		return edited(document, "metadata: {", "metadata: {annotations: {reconcile.fluxcd.io/requestedAt: now}, ")
	}
	handled := func(document string) string {
		return edited(requested(document), "status: {obs", "status: {lastHandledReconcileAt: now, obs")
	}
	condition := func(t *target.Target) { t.Conditions = []expect.Condition{{Type: "Ready", Status: "True"}} }
	broken := web(2, "web:2", counts(2, 1, 1, 0))
	scenarios := []scenario{
		{name: "a new commit", story: moved.then(applied), want: "ready", at: 20},
		{name: "one that is never applied", story: moved, want: "waiting:Progressing", says: "has yet to take up b of gitrepository/repo"},
		{name: "the old failure does not count", story: moved.then(story{0: {kustomization("app", "a", "{type: Stalled, status: 'True'}")}}).then(applied), want: "ready", at: 20},
		{name: "suspended behind its source", story: moved.then(story{0: {edited(kustomization("app", "a", fluxReady), "spec: {", "spec: {suspend: true, ")}}), want: "Paused"},
		{name: "wait_condition minds the source", story: moved.then(applied), with: condition, want: "ready", at: 20},
		{name: "no right to the source", story: moved, forbidden: []string{"GitRepository"}, want: "ready", never: "right"},
		{name: "no right to look its kind up", story: moved, forbidden: []string{"discover GitRepository"}, want: "ready"},
		{name: "the source's interval", story: with(repository("a", fluxReady+", {type: Reconciling, status: 'True'}")), want: "ready"},
		{name: "a failure at that interval", story: with(repository("a", fetchFailed)), want: "ready", says: "no route"},
		{
			name: "a failure at a request", want: "waiting:Degraded", says: "no route",
			story: with(requested(repository("a", fluxReady))).then(story{1: {handled(repository("a", fetchFailed))}}),
		},
		{name: "its own interval", story: with(kustomization("app", "a", checking("a"))), want: "ready"},
		{name: "a check of a new revision", story: with(kustomization("app", "a", checking("b"))), forbidden: []string{"GitRepository"}, want: "waiting:Progressing"},
		{
			name: "a request", want: "ready", at: 7,
			story: with(requested(kustomization("app", "a", fluxReady))).then(story{7: {handled(kustomization("app", "a", fluxReady))}}),
		},
		{name: "a workload in its inventory", story: with().then(unpullable(broken)), want: "ImagePullFailed", at: 60},
		{name: "the inventory of another cluster", story: with(edited(kustomization("app", "a", fluxReady), "spec: {", "spec: {kubeConfig: {}, ")).then(unpullable(broken)), want: "ready"},
		{name: "no right to its inventory", story: with().then(unpullable(broken)), forbidden: []string{"Deployment"}, want: "ready"},
	}
	for i := range scenarios {
		scenarios[i].ask = "kustomization/app"
	}
	const helmRelease = "{kind: HelmRelease, metadata: {name: app, generation: 1}, spec: {chartRef: {kind: OCIRepository, name: chart}}, status: {observedGeneration: 1, " +
		"lastAttemptedRevision: 1.0.0+aaa, lastAttemptedRevisionDigest: 'sha256:aaa', history: [{name: web, namespace: shop}], conditions: [" + fluxReady + "]}}"
	chart := func(revision string) string {
		return edited(repository("'"+revision+"'", fluxReady), "GitRepository", "OCIRepository", "name: repo", "name: chart")
	}
	of := func(release string) story {
		return unpullable(edited(broken, "annotations: {", "annotations: {meta.helm.sh/release-name: "+release+", "))
	}
	run(t, append(scenarios, []scenario{
		{
			name: "two whose checks overlap in turn", want: "ready",
			goals: func() []verdict.Goal {
				return []verdict.Goal{named("kustomization", "shop", "app").Goal(), named("kustomization", "shop", "db").Goal()}
			},
			story: with(kustomization("db", "a", checking("a"))).then(story{9: {kustomization("app", "a", checking("a"))}, 10: {kustomization("db", "a", fluxReady)}}),
		},
		{name: "a chart by its digest", ask: "helmrelease/app", story: story{0: {helmRelease, chart("1.0.0@sha256:aaa")}}, want: "ready"},
		{name: "a new digest", ask: "helmrelease/app", story: story{0: {helmRelease, chart("1.0.0@sha256:bbb")}}, want: "waiting:Progressing", says: "sha256:bbb"},
		{name: "a pod of its release", ask: "helmrelease/app", story: story{0: {helmRelease}}.then(of("web")), want: "ImagePullFailed", at: 60},
		{name: "a pod of another release", ask: "helmrelease/app", story: story{0: {helmRelease}}.then(of("db")), want: "ready"},
	}...))
}

func TestRequestsAreKnownByTheirShape(t *testing.T) {
	widget := func(annotations, spec, status string) story {
		return story{0: {fmt.Sprintf("{kind: Widget, metadata: {name: x, annotations: {%s}}, spec: {%s}, status: {conditions: [{type: Ready, status: 'True'}], %s}}", annotations, spec, status)}}
	}
	at := func(key string, second float64) string { return key + ": '" + stamp(second) + "'" }
	scenarios := []scenario{
		{name: "a restart", story: widget("", at("restartAt", -1), at("restartedAt", -500)), want: "waiting:Progressing", says: "spec.restartAt"},
		{name: "the first restart", story: widget("", at("restartAt", -1), ""), want: "waiting:Progressing"},
		{name: "a restart that is done", story: widget("", at("restartAt", -1), at("restartedAt", -1)), want: "ready"},
		{name: "a restart tomorrow", story: widget("", at("restartAt", 86400), at("restartedAt", -500)), want: "ready"},
		{name: "a time that is no request", story: widget("", at("startAt", -1), ""), want: "ready"},
		{name: "an annotation", story: widget("example.test/refresh: b", "", "lastHandledRefresh: a"), want: "waiting:Progressing", says: "example.test/refresh"},
		{name: "one that is handled", story: widget("example.test/refresh: b", "", "lastHandledRefresh: b"), want: "ready"},
		{name: "another controller's", story: widget("reconcile.fluxcd.io/requestedAt: b", "", ""), want: "ready"},
	}
	for i := range scenarios {
		scenarios[i].ask = "widget/x"
	}
	run(t, scenarios)
}

func TestTheNewestWordCounts(t *testing.T) {
	widget := func(generation int) story {
		return thing("Widget", "size: 1", fmt.Sprintf("observedGeneration: 1, phase: Failed, conditions: [{type: Ready, status: 'False', reason: Broken, observedGeneration: %d}]", generation))
	}
	failWhen := func(source string) func(*target.Target) {
		return func(asked *target.Target) { asked.FailWhen, _ = datarule.FailWhen(source) }
	}
	notReady := func(asked *target.Target) { asked.Conditions = []expect.Condition{{Type: "Ready", Status: "False"}} }
	run(t, []scenario{
		{name: "fail_when", ask: "widget/x", story: widget(2), with: failWhen("isFalse('Ready')"), want: "ConditionFailed"},
		{name: "fail_when, on an old condition", ask: "widget/x", story: widget(1), with: failWhen("isFalse('Ready')"), want: "waiting:Progressing"},
		{name: "fail_when, on an old phase", ask: "widget/x", story: widget(2), with: failWhen("status.phase == 'Failed'"), want: "waiting:Degraded"},
		{name: "wait_condition", ask: "widget/x", story: widget(2), with: notReady, want: "ready"},
		{name: "wait_condition, on an old one", ask: "widget/x", story: widget(1), with: notReady, want: "waiting:ConditionNotMet"},
	})
}

func TestLinksInTheUsersRules(t *testing.T) {
	linked := func(links string) func(*target.Target) {
		specs, err := datarule.Parse([]byte("{apiVersion: example.test/v1, kind: Widget, " + links + "}"))
		if err != nil {
			t.Fatal(err)
		}
		rules, err := datarule.UserRules(specs)
		if err != nil {
			t.Fatal(err)
		}
		return func(asked *target.Target) { asked.Rules = rules }
	}
	widget := thing("Widget", "from: g, app: web", "built: v1, conditions: [{type: Ready, status: 'True'}]")
	gadget := func(status string) story {
		return widget.then(story{0: {"{kind: Gadget, metadata: {name: g}, status: {" + status + "}}"}})
	}
	source := linked("sources: [{apiVersion: example.test/v1, kind: Gadget, ref: spec.from, offered: source.status.version, taken: status.built}]")
	scenarios := []scenario{
		{name: "a source that is taken up", with: source, story: gadget("ready: true, version: v1"), want: "ready"},
		{name: "one that is ahead", with: source, story: gadget("ready: true, version: v2"), want: "waiting:Progressing", says: "v2 of gadget/g"},
		{name: "one that has failed", with: source, story: gadget("phase: Failed, version: v1"), want: "OperationFailed", at: 60, says: "gadget/g"},
		{name: "one that is missing", with: source, story: widget, want: "ready"},
		{name: "itself as its source", with: linked("sources: [{apiVersion: example.test/v1, kind: Widget, ref: metadata.name}]"), story: widget, want: "ready"},
		{name: "itself as its product", with: linked("products: [{apiVersion: example.test/v1, kind: Widget, ref: metadata.name, holds: true}]"), story: widget, want: "ready"},
		{name: "a product by name", with: linked("products: [{kind: Deployment, ref: spec.app}]"), story: widget.then(unpullable(web(2, "web:2", counts(2, 1, 1, 0)))), want: "ImagePullFailed", at: 60},
		{
			name: "a Secret's values are not quoted", want: "waiting:Progressing", never: "aHVudGVy",
			with:  linked("sources: [{kind: Secret, ref: spec.from, offered: source.data.key, taken: status.built}]"),
			story: widget.then(story{0: {"{kind: Secret, metadata: {name: g}, data: {key: aHVudGVy}}"}}),
		},
	}
	for i := range scenarios {
		scenarios[i].ask = "widget/x"
	}
	run(t, scenarios)
	for links, want := range map[string]string{
		"sources: yes":                         "sources: expected a list",
		"sources: [{reff: a}]":                 `sources, entry 1: unknown key "reff"; did you mean "ref"?`,
		"sources: [{ref: a, offered: b}]":      "offered and taken go together",
		"products: [{where: 'true'}]":          "give a kind or a ref",
		"products: [{ref: 'spec.'}]":           "products, entry 1: ref: line 1",
		"products: [{ref: a}], failed: 'true'": "current are required",
	} {
		specs, err := datarule.Parse([]byte("{apiVersion: example.test/v1, " + links + "}"))
		if err == nil {
			_, err = datarule.UserRules(specs)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", links, err, want)
		}
	}
}
