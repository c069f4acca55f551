package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

const machineConfiguration = "machineconfiguration.openshift.io"

func digest(n int) string { return fmt.Sprintf("sha256:%064d", n) }

// triggered is the Deployment web, ready with the image n of the tag app:latest.
func triggered(generation, n int) string {
	return edited(web(generation, "r.test/app@"+digest(n), counts(generation, 1, 1, 1)), "annotations: {",
		`annotations: {image.openshift.io/triggers: '[{"from":{"kind":"ImageStreamTag","name":"app:latest"},"fieldPath":"spec.template.spec.containers[?(@.name==\"app\")].image"}]', `)
}

// imageStream has the image n, from a second, at generation 2. spec and status add to its tag's.
func imageStream(n int, since float64, spec, status string) string {
	return fmt.Sprintf("{kind: ImageStream, metadata: {name: app}, spec: {tags: [{name: latest, %s}]}, status: {tags: [{tag: latest, "+
		"items: [{generation: 2, created: '%s', image: '%s', dockerImageReference: 'r.test/app@%[3]s'}], %s}]}}", spec, stamp(since), digest(n), status)
}

func imports(image string, generation int) string {
	return fmt.Sprintf("from: {kind: DockerImage, name: '%s'}, generation: %d", image, generation)
}

func importFailed(generation int, why string, at float64) string {
	return fmt.Sprintf("conditions: [{type: ImportSuccess, status: 'False', generation: %d, reason: %s, message: no luck, lastTransitionTime: '%s'}]", generation, why, stamp(at))
}

func build(number int, began float64, status string) string {
	return fmt.Sprintf("{kind: Build, metadata: {name: app-%d, creationTimestamp: '%s'}, spec: {output: {to: {kind: ImageStreamTag, name: 'app:latest'}}}, "+
		"status: {startTimestamp: '%[2]s', %s}}", number, stamp(began), status)
}

func TestImageTriggers(t *testing.T) {
	const scheduled = ", importPolicy: {scheduled: true}"
	atRest := story{0: {triggered(1, 1), imageStream(1, -9000, imports("r.test/app:1", 2), "")}}
	with := func(documents ...string) story { return atRest.then(story{0: documents}) }
	importing := with(imageStream(1, -9000, imports("r.test/app:2", 3), ""))
	arrives := story{20: {imageStream(2, 20, imports("r.test/app:2", 2), "")}, 25: {triggered(2, 2)}}
	failedBuild := func(at float64) string { return build(1, at, "phase: Failed, message: no such branch") }
	scenarios := []scenario{
		{name: "at rest", story: atRest, want: "ready"},
		{name: "an import", story: importing.then(arrives), want: "ready", at: 25},
		{name: "an import that never ends", story: importing, want: "waiting:Progressing", says: "imagestream/app: it is importing r.test/app:2"},
		{name: "without the right to the stream", story: importing, forbidden: []string{"ImageStream", "Build"}, want: "ready", never: "right"},
		{name: "with sources off", story: importing, with: func(t *target.Target) { t.IgnoreSources = true }, want: "ready"},
		{name: "a paused trigger", story: importing.then(story{0: {edited(triggered(1, 1), `"fieldPath"`, `"paused":true,"fieldPath"`)}}), want: "ready"},
		{name: "a trigger that does not fire", story: with(imageStream(2, -5, "", "")), want: "waiting:Progressing", says: "imagestreamtag/app:latest"},
		{name: "another registry's copy", story: with(edited(triggered(1, 1), "r.test/app@", "local.test/shop/app@")), want: "ready"},
		{name: "an import that has failed", story: with(imageStream(1, -9000, imports("r.test/app:typo", 4), importFailed(4, "NotFound", -1))), want: "OperationFailed", says: "no luck"},
		{name: "one that failed yesterday", story: with(imageStream(1, -90000, imports("r.test/app:typo", 4), importFailed(4, "NotFound", -80000))), want: "ready", says: "no luck"},
		{name: "a scheduled import that fails", story: with(imageStream(1, -9000, imports("r.test/app:1", 3)+scheduled, importFailed(3, "NotFound", -1))), want: "ready", says: "no luck"},
		{name: "a scheduled import of a new tag", story: with(imageStream(1, -9000, imports("r.test/app:typo", 4)+scheduled, importFailed(4, "NotFound", -1))), want: "waiting:Degraded"},
		{name: "a Build", story: with(build(1, -5, "phase: Running")).then(arrives), want: "ready", at: 25},
		{name: "a Build that fails", story: with(build(1, -5, "phase: Running")).then(story{30: {failedBuild(-5)}}), want: "OperationFailed", at: 30, says: "build/app-1 in shop: has failed"},
		{name: "a Build that failed hours ago", story: with(failedBuild(-8000)), want: "ready", says: "no such branch"},
		{name: "a failed Build before the image", story: with(failedBuild(-50), imageStream(1, -10, "", "")), want: "ready", never: "branch"},
		{name: "a failed Build before another", story: with(failedBuild(-50), build(2, -5, "phase: Running")).then(arrives), want: "ready", at: 25},
		{name: "a cancelled Build", story: with(build(1, -5, "phase: Cancelled")), want: "ready"},
		{name: "a Build for another tag", story: with(edited(build(1, -5, "phase: Running"), "app:latest", "app:next")), want: "ready"},
		{
			name: "the old image's fault does not count during a Build", want: "ready", at: 125,
			story: with(build(1, -5, "phase: Running"), edited(triggered(1, 1), "availableReplicas: 1", "availableReplicas: 0"),
				set("web", 1, "r.test/app@"+digest(1), 1), webPod(1, "app:1", waiting("InvalidImageName"))).
				then(story{120: {imageStream(2, 120, "", "")}, 125: {triggered(2, 2)}}),
		},
		{name: "images by the imported tag", story: importing.then(arrives), with: images("r.test/app:2"), want: "ready", at: 25},
		{name: "images by another tag", story: atRest, with: images("r.test/app:2"), want: "waiting:VersionMismatch"},
	}
	for i := range scenarios {
		scenarios[i].ask = "deploy/web"
	}
	config := func(version int) string {
		return fmt.Sprintf("{kind: BuildConfig, metadata: {name: app}, spec: {triggers: [{type: ConfigChange}]}, status: {lastVersion: %d}}", version)
	}
	neverImported := "{kind: ImageStream, metadata: {name: app}, spec: {tags: [{name: v2, " + imports("r.test/app:2", 2) + "}]}, status: {tags: [{tag: v2, " + importFailed(2, "NotFound", 0) + "}]}}"
	run(t, append(scenarios, []scenario{
		{name: "a config and its Build", ask: "buildconfig/app", story: story{0: {config(0)}, 5: {build(1, 5, "phase: Running"), config(1)}, 30: {build(1, 5, "phase: Complete")}}, want: "ready", at: 30},
		{name: "a config whose Build has failed", ask: "buildconfig/app", story: story{0: {config(1), failedBuild(-5)}}, want: "OperationFailed", says: "no such branch"},
		{name: "a config with an earlier failure", ask: "buildconfig/app", story: story{0: {config(2), failedBuild(-50), build(2, -5, "phase: Complete")}}, want: "ready"},
		{name: "a tag whose first import failed", ask: "imagestreamtag/app:v2", story: story{0: {neverImported}}, want: "OperationFailed", says: "no luck"},
		{name: "another tag of that stream", ask: "imagestreamtag/app:v3", story: story{0: {neverImported}}, want: "waiting:NotFound"},
	}...))
}

func TestOnlyATriggerCostsRequests(t *testing.T) {
	for want, document := range map[string]string{
		"list deployments": web(1, "app:1", counts(1, 1, 1, 1)),
		"list builds, list deployments, list imagestreams": triggered(1, 1),
	} {
		cluster := &replay.Cluster{History: story{0: {document, imageStream(1, -9000, "", "")}}.history(t), Kinds: extraKinds}
		a := play(t, cluster, wait.Options{Timeout: time.Minute}, named("deploy", "shop", "web").Goal())
		if got := strings.Join(slices.Sorted(slices.Values(cluster.Requests())), ", "); a.State != "ready" || got != want {
			t.Errorf("%s after %s, want %s", a.State, got, want)
		}
	}
}

func TestThePoolsSources(t *testing.T) {
	pool := func(sources string) string {
		return "{kind: MachineConfigPool, metadata: {name: worker, labels: {pool: worker}}, spec: {machineConfigSelector: {matchLabels: {role: worker}}, configuration: {name: r, source: [" + sources + "]}}, " +
			"status: {configuration: {name: r}, machineCount: 1, updatedMachineCount: 1, readyMachineCount: 1, conditions: [{type: Updated, status: 'True'}]}}"
	}
	config := func(name, role, more string) string {
		return fmt.Sprintf("{kind: MachineConfig, metadata: {name: %s, labels: {role: %s}, %s}}", name, role, more)
	}
	kubelet := func(pool, conditions string) string {
		return "{kind: KubeletConfig, metadata: {name: k}, spec: {machineConfigPoolSelector: {matchLabels: {pool: " + pool + "}}}, status: {conditions: [" + conditions + "]}}"
	}
	with := func(documents ...string) story {
		return story{0: append([]string{pool("{name: a}"), config("a", "worker", "")}, documents...)}
	}
	const refused = "{type: Success, status: 'True'}, {type: Failure, status: 'False', message: bad maxPods}"
	edit := config("a", "worker", "generation: 2, managedFields: [{time: '"+stamp(0)+"'}]")
	scenarios := []scenario{
		{name: "at rest", story: with(config("b", "master", "")), want: "ready"},
		{name: "a new MachineConfig", story: with(config("b", "worker", "")).then(story{5: {pool("{name: a}, {name: b}")}}), want: "ready", at: 5},
		{name: "a deleted one", story: with(pool("{name: a}, {name: b}")), want: "waiting:Progressing", says: "the deletion of machineconfig/b"},
		{name: "an edit that changes nothing", story: with(edit), want: "ready", at: 31},
		{name: "that edit, at one look", story: with(edit), once: true, want: "ready", says: "the edit of machineconfig/a"},
		{name: "a refused KubeletConfig", story: with(kubelet("worker", refused)), want: "waiting:Degraded", says: "bad maxPods"},
		{name: "another pool's", story: with(kubelet("master", refused)), want: "ready"},
		{name: "without the rights", story: with(config("b", "worker", "")), forbidden: []string{"MachineConfig", "KubeletConfig"}, want: "ready"},
	}
	for i := range scenarios {
		scenarios[i].ask = "machineconfigpool/worker"
	}
	run(t, scenarios)
}
