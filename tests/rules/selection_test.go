package rules_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func selecting(kind, selector string, change func(*target.Selection)) func() []verdict.Goal {
	return func() []verdict.Goal {
		s := &target.Selection{Target: named(kind, "shop", ""), Selector: selector, MinCount: 1}
		if change != nil {
			change(s)
		}
		return []verdict.Goal{s}
	}
}

func TestPodsByLabel(t *testing.T) {
	byLabel := selecting("pod", "app=web", nil)
	member := func(name, state string) string { return pod(name, "ReplicaSet/web-1", "app: web", "app:1", state) }
	evicted := edited(member("a", crashed(0)), "phase: Running", "phase: Failed, reason: Evicted")
	ofJob := func(document string) string {
		return edited(document, ownedBy("ReplicaSet/web-1"), ownedBy("Job/web"), "spec: {", "spec: {restartPolicy: Never, ")
	}
	retry := edited(ofJob(member("b", up(0, -99))), "metadata: {", "metadata: {creationTimestamp: '"+stamp(-99)+"', ")
	run(t, []scenario{
		{
			name: "an evicted pod beside its replacement", goals: byLabel,
			story: story{0: {evicted, member("b", up(0, -99))}}, want: "ready",
		},
		{name: "an evicted pod alone", goals: byLabel, story: story{0: {evicted}}, want: "waiting:NotFound"},
		{
			name: "an eviction during the wait", goals: byLabel,
			story: story{0: {member("a", unready)}, 5: {evicted}, 20: {member("b", up(0, 0))}}, want: "ready", at: 20,
		},
		{
			name: "an evicted pod that nothing owns", goals: byLabel,
			story: story{0: {edited(evicted, ownedBy("ReplicaSet/web-1"), ""), member("b", up(0, -99))}}, want: "PodFailed",
		},
		{
			name: "a Job's evicted pod and its next try", goals: byLabel, story: story{0: {ofJob(evicted), retry}},
			want: "ready",
		},
		{name: "a Job's last pod", goals: byLabel, story: story{0: {ofJob(evicted)}}, want: "PodFailed"},
		{
			name: "a pod that starts to terminate", goals: byLabel,
			story: story{0: {member("a", unready), member("b", up(0, -99))}, 5: {dying(member("a", unready))}},
			want:  "ready", at: 5,
		},
	})
}

func TestMaxCount(t *testing.T) {
	atMost := func(count int) func() []verdict.Goal {
		return selecting("pod", "app=web", func(s *target.Selection) { s.MinCount, s.MaxCount = count, &count })
	}
	member := func(name string) string { return pod(name, "ReplicaSet/web-1", "app: web", "app:1", up(0, -99)) }
	a, b := member("a"), member("b")
	evicted := edited(b, "phase: Running", "phase: Failed, reason: Evicted")
	run(t, []scenario{
		{name: "as many as allowed", goals: atMost(2), story: story{0: {a, b}}, want: "ready"},
		{
			name: "one too many", goals: atMost(1), story: story{0: {a, b}},
			want: "waiting:ConditionNotMet", says: `2 match "app=web", where max_count is 1`,
		},
		{name: "one that terminates still counts", goals: atMost(1), story: story{0: {a, b}, 5: {dying(b)}, 35: {"-" + b}}, want: "ready", at: 35},
		{name: "one that was replaced does not", goals: atMost(1), story: story{0: {a, evicted}}, want: "ready"},
		{name: "none", goals: atMost(0), story: story{0: {a}, 9: {"-" + a}}, want: "ready", at: 9},
	})
}

func TestMembersThatHaveLeftAreForgotten(t *testing.T) {
	for _, kind := range []string{"Deployment", "Job"} {
		s := story{}
		for i := range 50 {
			member := workload(kind, fmt.Sprint("app-", i), 1, "app:1", "replicas: 1", counts(1, 1, 1, 1))
			s[float64(i)] = append(s[float64(i)], member)
			s[float64(i+2)] = append(s[float64(i+2)], "-"+member)
		}
		most := 0
		follow := wait.Options{Forever: true, Observe: func(o outcome.Outcome) { most = max(most, len(o.Results[0].Below)) }}
		goals := selecting(kind, "tier=front", func(s *target.Selection) { s.Endless, s.AwaitRecreation = true, true })()
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			cluster := &replay.Cluster{History: s.history(t)}
			cluster.Begin()
			if last := wait.Run(ctx, cluster, goals, follow); most < 2 || most > 3 || len(last.Results[0].Below) != 0 {
				t.Errorf("%s: it held up to %d, and %d at the end", kind, most, len(last.Results[0].Below))
			}
		})
	}
}

func TestManyTargets(t *testing.T) {
	front := func(name string, available int) string {
		return workload("Deployment", name, 1, "app:1", "replicas: 1", counts(1, 1, 1, available))
	}
	selection := func(change func(*target.Selection)) func() []verdict.Goal {
		return func() []verdict.Goal {
			s := &target.Selection{Target: named("deploy", "shop", ""), Selector: "tier=front", MinCount: 1}
			change(s)
			return []verdict.Goal{s}
		}
	}
	plain := selection(func(*target.Selection) {})
	replaced := story{0: {front("a", 1), front("b", 0)}, 5: {"-" + front("b", 0)}, 40: {front("b", 1)}}
	run(t, []scenario{
		{name: "a selector that matches nothing", goals: plain, want: "waiting:NotFound"},
		{
			name: "too few", goals: selection(func(s *target.Selection) { s.MinCount = 2 }),
			story: story{0: {front("a", 1)}}, want: "waiting:NotFound", says: "only 1 of the 2",
		},
		{
			name: "one joins", goals: plain,
			story: story{0: {front("a", 0)}, 5: {front("b", 0)}, 10: {front("a", 1)}, 20: {front("b", 1)}}, want: "ready",
			at: 20,
		},
		{
			name: "one stops being ready", goals: plain,
			story: story{0: {front("a", 1), front("b", 0)}, 5: {front("a", 0)}, 10: {front("b", 1)}, 20: {front("a", 1)}},
			want:  "ready", at: 20,
		},
		{name: "one is deleted", goals: plain, story: replaced, want: "ready", at: 5},
		{
			name:  "one is deleted and expected back",
			goals: selection(func(s *target.Selection) { s.AwaitRecreation = true }), story: replaced, want: "ready", at: 40,
		},
		{
			name:  "one is excluded",
			goals: selection(func(s *target.Selection) { s.Exclude = []rule.Exclusion{{Kind: s.Kind, Name: "b"}} }),
			story: replaced, want: "ready",
		},
	})
}
