package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/tests/replay"
)

type undoCase struct {
	story story
	// want has the commands, joined as on the console.
	want      string
	forbidden []string
}

func checkUndos(t *testing.T, ask string, cases map[string]undoCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var goals []verdict.Goal
			for _, each := range strings.Fields(ask) {
				kind, name, _ := strings.Cut(each, "/")
				if goals = append(goals, named(kind, "shop", name).Goal()); kind == "release" {
					goals = theRelease(nil)()
				}
			}
			cluster := &replay.Cluster{History: c.story.history(t), Forbidden: c.forbidden}
			got := consoleOf(t, cluster, report.Kubectl{}, goals...)
			if !got.Failed || got.TimedOut {
				t.Fatal("it has not failed: " + got.Msg)
			}
			same(t, strings.Join(got.Commands.Undo, " && "), c.want)
		})
	}
}

func madeAt(second float64, document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {creationTimestamp: '"+stamp(second)+"', ", 1)
}

var badName = waiting("InvalidImageName")

// recreated has an app whose revisions were made at the seconds, and whose only pod is the last one's.
func recreated(app string, seconds ...float64) story {
	last := len(seconds)
	documents := []string{
		workload("Deployment", app, last, image(last), "replicas: 1, strategy: {type: Recreate}", counts(last, 1, 1, 0)),
		pod(app+"-x7k-bbbbb", fmt.Sprintf("ReplicaSet/%s-%d", app, last), "app: "+app, image(last), badName),
	}
	for i, second := range seconds {
		documents = append(documents, madeAt(second, set(app, i+1, image(i+1), (i+1)/last)))
	}
	return story{0: documents}
}

func TestTheUndoOfARecreatedDeployment(t *testing.T) {
	const toFirst, toSecond = "kubectl -n shop rollout undo deployment/web --to-revision=1", "kubectl -n shop rollout undo deployment/web --to-revision=2"
	const former = "Pod/web-5d8-ccccc"
	with := func(s story, events ...string) story { return s.then(story{0: events}) }
	two, three := recreated("web", -900, -10), recreated("web", -900, -300, -10)
	labelled := func(manager string) story {
		return with(two, edited(two[0][0], "tier: front", "app.kubernetes.io/managed-by: "+manager))
	}
	unhealthy := func(count int) string {
		return edited(event(former, "Unhealthy!", -20, "no"), "type:", fmt.Sprintf("count: %d, type:", count))
	}
	checkUndos(t, "deploy/web", map[string]undoCase{
		"a bad image":               {story: with(two, event("Pod/web-x7k-bbbbb", "InspectFailed!", -9, "no")), want: toFirst},
		"Ansible has labelled it":   {story: labelled("Ansible"), want: toFirst},
		"an operator has":           {story: labelled("shop-operator")},
		"a first rollout":           {story: recreated("web", -10)},
		"the first never worked":    {story: with(two, event(former, "Failed!", -800, "no"))},
		"it never made a pod":       {story: with(two, event("ReplicaSet/web-5d8", "FailedCreate!", -800, "no"))},
		"it was never ready":        {story: with(two, unhealthy(25))},
		"it was slow to start":      {story: with(two, unhealthy(3)), want: toFirst},
		"it got over a crash":       {story: with(two, event(former, "BackOff!", -800, "no"), event(former, "Started", -790, "ok")), want: toFirst},
		"another app's trouble":     {story: with(two, event("Pod/web-api-5d8-ccccc", "Failed!", -800, "no")), want: toFirst},
		"two good ones":             {story: three, want: toSecond},
		"two bad updates":           {story: with(three, event(former, "Failed!", -290, "no")), want: toFirst},
		"their events have expired": {story: recreated("web", -9000, -8000, -7000)},
		"events may not be read":    {story: two, forbidden: []string{"Event"}},
		"bad, undone, and bad again": {
			story: with(recreated("web", -300, -900, -10), event(former, "Failed!", -290, "no")), want: toSecond,
		},
	})
}

func TestEachBrokenTargetHasItsUndo(t *testing.T) {
	checkUndos(t, "deploy/api deploy/web", map[string]undoCase{"two": {
		story: recreated("web", -900, -10).then(recreated("api", -900, -10)),
		want: "kubectl -n shop rollout undo deployment/api --to-revision=1 && " +
			"kubectl -n shop rollout undo deployment/web --to-revision=1",
	}})
}

func TestTheUndoOfASinglePod(t *testing.T) {
	single := func(kind, name, spec, status string, more ...string) story {
		return story{0: append(more,
			workload(kind, "db", 2, "db:2", spec, status), dbRevision(kind, 1), dbRevision(kind, 2),
			pod(name, kind+"/db", "app: db, controller-revision-hash: r2", "db:2", badName),
		)}
	}
	setStatus := counts(2, 1, 1, 0) + ", currentRevision: r1, updateRevision: r2"
	checkUndos(t, "sts/db", map[string]undoCase{
		"a StatefulSet": {
			story: single("StatefulSet", "db-0", "replicas: 1", setStatus),
			want:  "kubectl -n shop rollout undo statefulset/db --to-revision=1 && kubectl -n shop delete pod db-0",
		},
		"one that never worked": {story: single("StatefulSet", "db-0", "replicas: 1", setStatus, event("Pod/db-0", "Failed!", -899, "no"))},
	})
	const status = "observedGeneration: 2, desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1"
	const undo = "kubectl -n shop rollout undo daemonset/db --to-revision=1"
	checkUndos(t, "ds/db", map[string]undoCase{
		"a DaemonSet": {story: single("DaemonSet", "db-bbbbb", "minReadySeconds: 0", status), want: undo},
		"OnDelete": {
			story: single("DaemonSet", "db-bbbbb", "updateStrategy: {type: OnDelete}", status),
			want:  undo + " && kubectl -n shop delete pod db-bbbbb",
		},
	})
}

func TestTheUndoOfARelease(t *testing.T) {
	const rollback, byKubectl = "helm -n shop rollback web 1", "kubectl -n shop rollout undo deployment/web --to-revision=1"
	manifest := func(version int) string { return workload("Deployment", "web", 1, image(version), "replicas: 1", "") }
	withCommand := func(document string) string { return edited(document, "name: app,", "name: app, command: [run],") }
	// history has a revision for each manifest, and the last has the status.
	history := func(status string, manifests ...string) story {
		var records []string
		for i, each := range manifests {
			own := map[bool]string{true: status, false: "superseded"}[i == len(manifests)-1]
			if i == len(manifests)-2 && status != "deployed" {
				own = "deployed"
			}
			records = append(records, record(i+1, own, "Upgrade complete", -20, withManifest(each)))
		}
		return story{0: records}
	}
	helms := func(s story, labels string) story {
		documents := slices.Clone(s[0])
		documents[0] = edited(documents[0], "labels: {tier: front}, annotations: {",
			"labels: {"+labels+"app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: shop, ")
		return story{0: documents}
	}
	live := helms(recreated("web", -900, -10), "")
	// onlyCommand has the same image in both templates, and a command in one of them.
	onlyCommand := func(inFirst bool) story {
		documents := strings.Split(strings.ReplaceAll(strings.Join(live[0], "\n"), image(2), image(1)), "\n")
		for _, i := range map[bool][]int{true: {2}, false: {0, 3}}[inFirst] {
			documents[i] = withCommand(documents[i])
		}
		return story{0: documents}
	}
	adding := func(document string) story {
		return live.then(history("deployed", manifest(1), manifest(2)+"\n---\n"+document)).then(story{0: {document}})
	}
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, status: {phase: Bound}}"
	upgraded := history("deployed", manifest(1), manifest(2))
	cases := map[string]undoCase{
		"a bad image":             {story: live.then(upgraded), want: rollback},
		"Helm has failed it":      {story: live.then(history("failed", manifest(1), manifest(2))), want: rollback},
		"deployed twice":          {story: live.then(history("deployed", manifest(1), manifest(2), manifest(2))), want: rollback},
		"the good one twice":      {story: live.then(history("deployed", manifest(1), manifest(1), manifest(2))), want: "helm -n shop rollback web 2"},
		"the good one is pruned":  {story: live.then(history("deployed", manifest(2)))},
		"an image set by hand":    {story: live.then(history("deployed", manifest(7), manifest(1))), want: byKubectl},
		"a field added by hand":   {story: onlyCommand(false).then(history("deployed", manifest(7), manifest(1))), want: byKubectl},
		"a field that Helm took":  {story: onlyCommand(true).then(history("deployed", withCommand(manifest(1)), manifest(1))), want: rollback},
		"a new workload":          {story: helms(recreated("web", -10), "").then(history("deployed", "", manifest(1))), want: rollback},
		"one that is not changed": {story: helms(recreated("web", -10), "").then(history("deployed", manifest(1), manifest(1)))},
		"a first install":         {story: helms(recreated("web", -10), "").then(history("deployed", manifest(1)))},
		"Flux runs Helm":          {story: helms(recreated("web", -900, -10), "helm.toolkit.fluxcd.io/name: web, ").then(upgraded)},
		"it added a ConfigMap":    {story: adding("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}"), want: rollback},
		"it added a claim":        {story: adding(claim)},
		"one that Helm keeps":     {story: adding(edited(claim, "name: data", "name: data, annotations: {helm.sh/resource-policy: keep}")), want: rollback},
	}
	t.Run("by the release", func(t *testing.T) { checkUndos(t, "release/web", cases) })
	cases["Helm is at work"] = undoCase{story: live.then(history("pending-upgrade", manifest(1), manifest(2)))}
	cases["records may not be read"] = undoCase{story: live.then(upgraded), forbidden: []string{"Secret"}}
	t.Run("by the workload", func(t *testing.T) { checkUndos(t, "deploy/web", cases) })
}

func TestAMissingNamespaceIsNamed(t *testing.T) {
	const missing = "there is no namespace shop"
	namespace := "{kind: Namespace, metadata: {name: shop}, status: {phase: Active}}"
	other := story{0: {"{kind: Namespace, metadata: {name: shpo}}"}}
	selection := selecting("deploy", "tier=front", nil)
	run(t, []scenario{
		{name: "of an object", ask: "deploy/web", story: other, want: "waiting:NotFound", says: missing},
		{name: "of a selector", goals: selection, story: other, want: "waiting:NotFound", says: missing},
		{name: "of a release", goals: theRelease(nil), story: other, want: "waiting:NotFound", says: missing},
		{name: "at one look", ask: "deploy/web", once: true, story: other, want: "waiting:NotFound", says: missing},
		{name: "that exists", ask: "deploy/web", story: story{0: {namespace}}, want: "waiting:NotFound", never: "namespace"},
		{name: "that is going", ask: "deploy/web", story: story{0: {dying(namespace)}}, want: "waiting:NotFound", says: "shop is being deleted"},
		{name: "that may not be read", ask: "deploy/web", story: other, forbidden: []string{"Namespace"}, want: "waiting:NotFound", never: "amespace"},
		{name: "that comes empty", ask: "deploy/web", story: story{20: {namespace}}, want: "waiting:NotFound", never: "namespace"},
		{name: "that comes later", ask: "deploy/web", story: story{20: {namespace}, 30: {web(1, "app:1", counts(1, 1, 1, 1))}}, want: "ready", at: 30},
	})
}
