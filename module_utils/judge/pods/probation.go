package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/verdict"
)

// A container without a readiness probe is "ready" until it crashes, so it must stay up for a while.
const (
	shortestProbation = 15 * time.Second
	// LongestProbation is all that a probe is given. Only a run that crashed after longer than this asks for more.
	LongestProbation = 60 * time.Second
	// A run that lasted longer than this before it ended is no sign that the next one will end.
	longestFailedRun = 5 * time.Minute
	// The kubelet may take this long to act on a probe or an exit, and to report it.
	reportLag = 3 * time.Second
)

// probation is how long one run of a container must last. The zero value has ended.
type probation struct {
	ends   time.Time
	length time.Duration
	// outlasts names what has made it longer than the shortest.
	outlasts  string
	container string
	// probed is set where the container has a readiness probe that is not waited for.
	probed bool
}

func (p probation) String() string {
	says := fmt.Sprintf("has yet to stay up for %d s", int(p.length.Seconds()))
	if p.outlasts != "" {
		says += ", to outlast " + p.outlasts
	}
	if p.probed {
		return says
	}
	return says + "; a readiness probe on container " + p.container + " would end this wait"
}

// Hold keeps a ready verdict waiting until the next pod on probation has passed it.
func (s Summary) Hold(c *rule.Context, v verdict.Verdict) verdict.Verdict {
	return c.Hold(v, s.next.ends.Sub(c.Now), s.next.String())
}

// Unprobed reports whether pods of this spec have a container that is put on probation.
func Unprobed(spec *corev1.PodSpec) bool {
	lacksProbe := func(c corev1.Container) bool { return c.ReadinessProbe == nil }
	return slices.ContainsFunc(spec.Containers, lacksProbe) ||
		slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return isSidecar(&c) && lacksProbe(c) })
}

// startOf places a run that is newly seen on the local clock.
func startOf(ctx *rule.Context, c container, seenBefore bool) time.Time {
	if seenBefore {
		return ctx.Now
	}
	// Stamps are cut to the second, so the container may be that much younger than it seems.
	age := ctx.ServerTime().Sub(c.State.Running.StartedAt.Time) - time.Second
	return ctx.Now.Add(-max(0, min(age, 24*time.Hour)))
}

// probationOf returns that of the container's current run, and notes if a probe is killing it.
func probationOf(ctx *rule.Context, c container, r *containerRecord) probation {
	if !r.running || c.probed || !c.lasting || ctx.StableFor != nil {
		return probation{}
	}
	p := probation{length: shortestProbation, container: c.Name, probed: c.spec.ReadinessProbe != nil}
	outlast := func(what string, length time.Duration) {
		if length > p.length {
			p.length, p.outlasts = length, what
		}
	}
	if name, probe, fails := c.deadlyProbe(); probe != nil {
		// A container that is being killed stays ready until it has stopped. Only an event tells sooner.
		grace := cmp.Or(probe.TerminationGracePeriodSeconds, c.pod.Spec.TerminationGracePeriodSeconds,
			new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
		stopped := fails + time.Duration(*grace)*time.Second
		if ctx.Now.Sub(r.startedAt) < min(stopped, 2*LongestProbation) {
			events, known := eventsOf(ctx, c.pod, "Killing")
			if slices.ContainsFunc(events, c.killedByProbe) {
				r.killedBy = name
			}
			if !known {
				fails = stopped
			}
		}
		outlast("its "+name+" probe", min(fails, LongestProbation))
	}
	if last := c.LastTerminationState.Terminated; last != nil {
		if ran := last.FinishedAt.Sub(last.StartedAt.Time); ran <= longestFailedRun {
			outlast("the run that crashed", ran+ran/10+reportLag)
		}
	}
	p.ends = r.startedAt.Add(p.length)
	return p
}

// deadlyProbe returns the probe that can kill the container now, and by what age it will have if it never passes.
// A liveness probe is not run until the startup probe has passed, which is then run no more. Each ticks from the
// pod's start, so its first try may come a whole period after its delay (kubernetes pkg/kubelet/prober/worker.go).
func (c container) deadlyProbe() (name string, probe *corev1.Probe, fails time.Duration) {
	name, probe = "liveness", c.spec.LivenessProbe
	var begins time.Duration
	if startup := c.spec.StartupProbe; startup != nil {
		if ready := Condition(c.pod, corev1.ContainersReady); ready.Status == corev1.ConditionTrue {
			begins = ready.LastTransitionTime.Sub(c.State.Running.StartedAt.Time)
		} else if !c.started() {
			name, probe = "startup", startup
		}
	}
	if probe == nil {
		return "", nil, 0
	}
	seconds := func(n int32) time.Duration { return time.Duration(min(n, 3600)) * time.Second }
	timeout := seconds(cmp.Or(probe.TimeoutSeconds, 1))
	tries := time.Duration(min(cmp.Or(probe.FailureThreshold, 3), 3600))
	begins = max(min(begins, time.Hour), seconds(probe.InitialDelaySeconds))
	return name, probe, begins + tries*max(seconds(cmp.Or(probe.PeriodSeconds, 10)), timeout) + timeout + reportLag
}

// killedByProbe reports whether a Killing event is a probe's, and about the container's current run.
func (c container) killedByProbe(event *corev1.Event) bool {
	return strings.Contains(event.Message, "Container "+c.Name+" failed ") &&
		verdict.LastSeen(event).After(c.State.Running.StartedAt.Time)
}
