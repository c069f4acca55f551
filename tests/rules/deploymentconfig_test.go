package rules_test

import (
	"fmt"
	"testing"
)

const onChange = "replicas: 1, triggers: [{type: ConfigChange}]"

func config(generation, observed, latest int, image, spec string) string {
	return fmt.Sprintf(
		"{kind: DeploymentConfig, metadata: {name: web, generation: %d}, spec: {%s, %s}, status: {observedGeneration: %d, latestVersion: %d, conditions: [{type: Progressing, status: 'True', reason: NewReplicationControllerAvailable}]}}",
		generation, template("web", image), spec, observed, latest,
	)
}

func controller(version int, image, phase string, replicas, available int) string {
	return fmt.Sprintf(
		"{kind: ReplicationController, metadata: {name: web-%d, labels: {openshift.io/deployment-config.name: web}, annotations: {openshift.io/deployment.phase: %s}, %s}, spec: {replicas: %d, selector: {app: web}, %s}, status: {replicas: %[4]d, readyReplicas: %[6]d, availableReplicas: %[6]d}}",
		version, phase, ownedBy("DeploymentConfig/web"), replicas, template("web", image), available,
	)
}

func TestDeploymentConfig(t *testing.T) {
	first := func(phase string, replicas, available int) story {
		return story{0: {config(1, 1, 1, "app:1", onChange), controller(1, "app:1", phase, replicas, available)}}
	}
	done := first("Complete", 1, 1)
	second := []string{
		config(2, 2, 2, "app:2", onChange), controller(1, "app:1", "Complete", 0, 0),
		controller(2, "app:2", "Complete", 1, 1),
	}
	cancelled := func(phase string, replicas int) story {
		const marked = "annotations: {openshift.io/deployment.cancelled: 'True', "
		return first("New", 0, 0).then(story{0: {edited(controller(1, "app:1", phase, replicas, replicas), "annotations: {", marked)}})
	}
	app := func(state string) []string {
		return []string{pod("web-1-a", "ReplicationController/web-1", "app: web", "app:1", state)}
	}
	const hookLabels = "openshift.io/deployer-pod-for.name: web-1, openshift.io/deployer-pod.type: hook-pre"
	hook := edited(pod("web-1-hook-pre", "ReplicationController/web-1", hookLabels, "app:1", crashed(0)), "phase: Running", "phase: Failed")
	run(t, []scenario{
		{name: "complete", ask: "dc/web", story: done, want: "ready"},
		{
			name: "just edited", ask: "dc/web", story: done.then(story{0: {config(2, 1, 1, "app:2", onChange)}, 30: second}),
			want: "ready", at: 30,
		},
		{name: "phase New", ask: "dc/web", story: first("New", 0, 0), want: "waiting:Progressing"},
		{name: "phase Pending", ask: "dc/web", story: first("Pending", 0, 0), want: "waiting:Progressing"},
		{name: "phase Running with all its pods", ask: "dc/web", story: first("Running", 1, 1), want: "waiting:Progressing"},
		{name: "phase Failed", ask: "dc/web", story: first("Failed", 0, 0), want: "DeployerFailed"},
		{
			name: "phase Failed, with the fix on its way", ask: "dc/web",
			story: first("Failed", 0, 0).then(story{0: {config(2, 1, 1, "app:2", onChange)}, 30: second}), want: "ready",
			at: 30,
		},
		{name: "cancelled", ask: "dc/web", story: cancelled("Failed", 0), want: "Cancelled"},
		{name: "cancelled too late", ask: "dc/web", story: cancelled("Complete", 1), want: "ready"},
		{name: "a failed hook", ask: "dc/web", story: first("Failed", 0, 0).then(story{0: {hook}}), want: "HookFailed"},
		{
			name: "a failed hook that is ignored", ask: "dc/web",
			story: first("Running", 0, 0).then(story{0: {hook}, 90: done[0]}), want: "ready", at: 90,
		},
		{
			name: "scaled back after a fault",
			ask:  "dc/web",
			want: "ContainerConfig",
			at:   21,
			story: first("Running", 1, 0).then(story{
				0: app(waiting("CreateContainerConfigError")), 20: {"-" + app("")[0]}, 21: first("Failed", 0, 0)[0],
			}),
		},
		{
			name: "complete, and crash-looping", ask: "dc/web",
			story: first("Complete", 1, 0).then(story{0: app(crashed(3)), 40: app(crashed(4))}), want: "CrashLoop", at: 60,
		},
		{
			name: "complete, and scaling up", ask: "dc/web",
			story: done.then(story{0: {config(2, 2, 1, "app:1", "replicas: 3")}}), want: "waiting:Progressing",
		},
		{
			name: "complete, with old pods still counted", ask: "dc/web",
			story: story{0: second}.then(story{0: {controller(1, "app:1", "Complete", 1, 1)}}), want: "waiting:Progressing",
		},
		{
			name: "zero replicas", ask: "dc/web",
			story: story{0: {config(1, 1, 1, "app:1", "replicas: 0"), controller(1, "app:1", "Complete", 0, 0)}},
			want:  "ready",
		},
		{
			name: "a test deployment", ask: "dc/web",
			story: story{0: {config(1, 1, 1, "app:1", "replicas: 2, test: true"), controller(1, "app:1", "Complete", 0, 0)}},
			want:  "ready",
		},
		{
			name: "an unresolved trigger",
			ask:  "dc/web",
			story: story{
				0: {config(1, 1, 0, " ", "triggers: [{type: ImageChange, imageChangeParams: {from: {name: 'web:latest'}}}]")},
			},
			want: "waiting:AwaitingTrigger",
			says: "web:latest",
		},
		{
			name: "an edit that no trigger covers", ask: "dc/web",
			story: done.then(story{0: {config(2, 2, 1, "app:2", "replicas: 1, triggers: []")}}),
			want:  "waiting:AwaitingTrigger",
		},
		{
			name: "paused with a change", ask: "dc/web",
			story: done.then(story{0: {config(2, 2, 1, "app:2", onChange+", paused: true")}}), want: "Paused",
		},
		{
			name: "paused and rolled out", ask: "dc/web",
			story: done.then(story{0: {config(2, 2, 1, "app:1", onChange+", paused: true")}}), want: "ready",
		},
		{name: "an undo during the wait", ask: "dc/web", want: "RolledBack", at: 10, story: story{
			0: {
				second[0], controller(1, "app:1", "Complete", 1, 1), controller(2, "app:2", "Running", 1, 0),
			},
			10: {config(3, 2, 2, "app:1", onChange)},
		}},
		{
			name: "the controller of an earlier config", ask: "dc/web",
			story: done.then(story{0: {edited(done[0][1], "uid: DeploymentConfig/web", "uid: earlier")}}),
			want:  "waiting:Progressing",
		},
	})
}
