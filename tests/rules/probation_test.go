package rules_test

import (
	"fmt"
	"testing"
	"time"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// unprobedWeb is web with one container in the state, which has no readiness probe. more adds fields to it.
func unprobedWeb(available int, state, more string) []string {
	const image = "unprobed:1"
	pod := edited(webPod(1, image, state), "image:", more+" image:")
	return []string{set("web", 1, image, 1), pod, web(1, image, counts(1, 1, 1, available))}
}

// upAgain is a container whose last run lasted for ran, and ended as this one began.
func upAgain(restarts int, since, ran float64) string {
	return fmt.Sprintf("%s, lastState: {terminated: {exitCode: 137, startedAt: '%s', finishedAt: '%s'}}",
		up(restarts, since), stamp(since-ran), stamp(since))
}

func kubeletEvent(second float64, reason, message string) string {
	return fmt.Sprintf(
		"{kind: Event, metadata: {name: %s}, involvedObject: {kind: Pod, name: web-1-a}, type: Warning, reason: %[1]s, message: '%s', lastTimestamp: '%s'}",
		reason, message, stamp(second))
}

func TestProbation(t *testing.T) {
	const day, liveness = 86400, "livenessProbe: {exec: {command: [probe]}, initialDelaySeconds: 10, periodSeconds: 5},"
	upAt := func(state, more string) story { return story{0: unprobedWeb(1, state, more)} }
	// loop ends each run after so many seconds, and starts the next 10 s later.
	loop := func(ran float64, more string) story {
		s := upAt(up(0, -1), more)
		for i := range 4 {
			ends := float64(i)*(ran+10) + ran - 1
			s[ends], s[ends+10] = unprobedWeb(0, crashed(i), more), unprobedWeb(1, upAgain(i+1, ends+10, ran), more)
		}
		return s
	}
	killing := func(second float64) story {
		return story{second: {kubeletEvent(second, "Killing", "Container app failed liveness probe, will be restarted")}}
	}
	run(t, []scenario{
		{name: "up just before the wait", ask: "deploy/web", story: upAt(up(0, -4), ""), want: "ready", at: 12},
		{name: "exits after 8 s", ask: "deploy/web", story: loop(8, ""), want: "CrashLoop", at: 67},
		{
			name: "exits at once, and is up at the first look", ask: "deploy/web", want: "CrashLoop", at: 61,
			story: upAt(up(0, 0), "").then(story{1: unprobedWeb(0, crashed(0), ""), 40: unprobedWeb(0, crashed(3), "")}),
		},
		{
			name: "exits every 40 s, and has been up for 20", ask: "deploy/web", want: "CrashLoop", at: 80,
			story: upAt(upAgain(5, -20, 40), "").then(story{20: unprobedWeb(0, crashed(5), "")}),
		},
		{
			name: "crashes once, and then stays up", ask: "deploy/web", want: "ready", at: 25,
			story: upAt(up(0, -1), "").then(story{8: unprobedWeb(0, crashed(0), ""), 10: unprobedWeb(1, upAgain(1, 10, 9), "")}),
		},
		{name: "outlasts the run that crashed", ask: "deploy/web", story: upAt(upAgain(1, -1, 40), ""), want: "ready", at: 47},
		{name: "restarted days ago", ask: "deploy/web", story: upAt(upAgain(1, -2*day, 30*day), ""), want: "ready"},
		{name: "restarted after days", ask: "deploy/web", story: upAt(upAgain(1, -1, day), ""), want: "ready", at: 15},

		{
			name: "killed by its liveness probe", ask: "deploy/web", story: loop(21, liveness).then(killing(113)),
			want: "CrashLoop", at: 113, says: "liveness probe",
		},
		{
			name: "killed by it, and slow to stop", ask: "deploy/web", story: upAt(up(0, -1), liveness).then(killing(20)),
			want: "waiting:CrashLoop", says: "liveness probe",
		},
		{name: "spared by it", ask: "deploy/web", story: upAt(up(0, -1), liveness), want: "ready", at: 29},
		{
			name: "killed by it in an earlier run", ask: "deploy/web", want: "ready", at: 29,
			story: upAt(upAgain(1, -1, 20), liveness).
				then(story{0: {kubeletEvent(-1, "Killing", "Container app failed liveness probe, will be restarted")}}),
		},
		{
			name: "spared by it, without events", ask: "deploy/web", story: upAt(up(0, -1), liveness),
			forbidden: []string{"Event"}, want: "ready", at: 59,
		},
		{
			name: "a liveness probe that begins late", ask: "deploy/web", want: "ready", at: 60,
			story: upAt(up(0, -1), "livenessProbe: {exec: {command: [probe]}, initialDelaySeconds: 600},"),
		},

		{
			name: "an operator's workload", ask: "widget/x", want: "ready", at: 15,
			story: thing("Widget", "size: 1", "observedGeneration: 2, conditions: [{type: Ready, status: 'True'}]").
				then(story{0: append(unprobedWeb(1, up(0, -1), "")[:2], under("Widget/x", web(1, "unprobed:1", counts(1, 1, 1, 1))))}),
		},
		{
			name: "one look", ask: "deploy/web", once: true, story: upAt(up(0, -1), ""),
			want: "ready", says: "a readiness probe on container app would end this wait",
		},
		{
			name: "up just before the timeout", ask: "deploy/web", want: "ready", at: 300, says: "has yet to stay up for 15 s",
			story: story{0: unprobedWeb(0, waiting("ContainerCreating"), ""), 295: unprobedWeb(1, up(0, 295), "")},
		},
		{
			name: "up again just before the timeout", ask: "deploy/web", want: "waiting:CrashLoop",
			story: upAt(up(0, -1), "").then(story{8: unprobedWeb(0, crashed(0), ""), 295: unprobedWeb(1, upAgain(1, 295, 9), "")}),
		},
	})
}

func TestAQuietWorkloadWithoutProbesTakesOneRequest(t *testing.T) {
	documents := unprobedWeb(1, up(0, -70), "")
	documents[2] = edited(documents[2], "name: web,", "name: web, managedFields: [{time: '"+stamp(-70)+"', subresource: status}],")
	cluster := &replay.Cluster{History: story{0: documents}.history(t)}
	a := play(t, cluster, wait.Options{Timeout: time.Minute}, named("deploy", "shop", "web").Goal())
	if got := cluster.Requests(); a.word() != "ready" || len(got) != 1 {
		t.Errorf("got %s after %v", a.word(), got)
	}
}

func TestVolumeWithoutItsConfig(t *testing.T) {
	const (
		configMap = "configMap: {name: tariffs}"
		notFound  = `MountVolume.SetUp failed for volume "v" : configmap "tariffs" not found`
		noKey     = `MountVolume.SetUp failed for volume "v" : configmap references non-existent config key: rates`
		tariffs   = "{kind: ConfigMap, metadata: {name: tariffs}}"
	)
	creating := func(volume string) story {
		pod := edited(webPod(1, "app:1", waiting("ContainerCreating")),
			"phase: Running", "phase: Pending", "containers:", "volumes: [{name: v, "+volume+"}], containers:")
		return story{0: {set("web", 1, "app:1", 1), pod, web(1, "app:1", counts(1, 1, 1, 0))}}
	}
	failed := func(second float64, message string) story {
		return story{second: {kubeletEvent(second, "FailedMount", message)}}
	}
	missing := creating(configMap).then(failed(0, notFound))
	starts := story{130: {webPod(1, "app:1", up(0, 130)), web(1, "app:1", counts(1, 1, 1, 1))}}
	job := func(status string) string { return workload("Job", "seed", 1, "seed:1", "completions: 1", status) }
	run(t, []scenario{
		{name: "a ConfigMap", ask: "deploy/web", story: missing, want: "ContainerConfig", at: 60, says: `"tariffs" not found`},
		{
			name: "a projected Secret", ask: "deploy/web", want: "ContainerConfig", at: 60,
			story: creating("projected: {sources: [{secret: {name: tls}}]}").then(failed(0, `secret "tls" not found`)),
		},
		{
			name: "without fail_fast", ask: "deploy/web", with: func(t *target.Target) { t.FailFast = false },
			story: missing, want: "waiting:ContainerConfig",
		},
		{name: "it comes late", ask: "deploy/web", story: missing.then(story{55: {tariffs}}).then(starts), want: "ready", at: 130},
		{
			name: "a Job of the task makes it", want: "ready", at: 130,
			goals: func() []verdict.Goal {
				return []verdict.Goal{named("deploy", "shop", "web").Goal(), named("job", "shop", "seed").Goal()}
			},
			story: missing.then(starts).then(story{
				0: {job("active: 1")}, 100: {tariffs, job("succeeded: 1, conditions: [{type: Complete, status: 'True'}]")},
			}),
		},
		{
			name: "an optional one, and a slow start", ask: "deploy/web", want: "ready", at: 130,
			story: creating("configMap: {name: tariffs, optional: true}").then(starts),
		},
		{
			name: "it may not be read, and a later try fails", ask: "deploy/web", forbidden: []string{"ConfigMap"},
			story: missing.then(failed(64, notFound)), want: "ContainerConfig", at: 64,
		},
		{
			name: "it may not be read, and comes late", ask: "deploy/web", forbidden: []string{"ConfigMap"},
			story: missing.then(failed(32, notFound)).then(starts), want: "ready", at: 130,
		},
		{
			name: "a key", ask: "deploy/web", want: "ContainerConfig", at: 64, says: "rates",
			story: creating(configMap).then(failed(0, noKey)).then(failed(64, noKey)),
		},
		{name: "a key that comes late", ask: "deploy/web", story: creating(configMap).then(failed(0, noKey)).then(starts), want: "ready", at: 130},
	})
}
