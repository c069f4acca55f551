package pods

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/lazy"
)

const (
	// CrashLoopRestarts is how many restarts make a crash loop.
	CrashLoopRestarts = 3
	// The kubelet tries a container that it could not set up again within 15 s (kubernetes pkg/kubelet/pod_workers.go).
	setUpRetry = 20 * time.Second
	// A container has recovered once it is proven, and has been up for this long and for the grace.
	recovery = 10 * time.Second
)

// containerRecord is what was seen of a container at the last look.
type containerRecord struct {
	name               string
	restarts, failures int32
	running, ready     bool
	waiting            corev1.ContainerStateWaiting
	// upSince is when its current run was first seen, and startedAt when that began. Both are on the local clock.
	upSince, startedAt time.Time
	probation          probation
	// killedBy names the probe for which the kubelet is stopping that run.
	killedBy string

	fault reason.Code
	clock rule.FaultClock
	// failedAt is when an attempt to pull or to run was last seen to fail.
	failedAt time.Time
	// registryAbsent is set once a pull has failed for want of the registry or of credentials.
	registryAbsent bool
}

// Many a registry asks for credentials for a repository that does not exist, too.
var absentRegistry = lazy.Regexp(
	`(?i)connection refused|no such host|no route to host|i/o timeout|service unavailable|` +
		`unauthorized|no basic auth|authentication required|access denied|resource is denied|403 forbidden`)

// update brings the record of a container up to date.
func (t *Tracker) update(ctx *rule.Context, c container, pod *podRecord) *containerRecord {
	r, known := pod.container(c.Name)
	if r.ready && !r.inDoubt(ctx.Now) && ctx.Now.Sub(r.upSince) > max(ctx.Grace, recovery) {
		r.fault = "" // it had recovered, so a new fault gets a new grace
	}
	var waiting corev1.ContainerStateWaiting
	if c.State.Waiting != nil {
		waiting = *c.State.Waiting
	}
	backsOff := waiting.Reason == "ImagePullBackOff" && pulling(r.waiting)
	pullFailed := waiting != r.waiting && !backsOff && c.diagnose().Reason == reason.ImagePullFailed
	if pullFailed {
		r.registryAbsent = absentRegistry().MatchString(waiting.Message)
	}
	// What the first look finds happened before the wait.
	if (known || t.SawThemStart) && (c.failures() > r.failures || pullFailed) {
		r.failedAt = ctx.Now
	}
	if known && c.RestartCount > r.restarts {
		t.Restarts++
	}
	running := c.State.Running != nil
	if running && (!r.running || c.RestartCount != r.restarts) {
		r.upSince, r.startedAt, r.killedBy = ctx.Now, startOf(ctx, c, known), ""
	}
	r.restarts, r.failures, r.waiting = c.RestartCount, max(r.failures, c.failures()), waiting
	r.running, r.ready = running, running && c.Ready
	r.probation = probationOf(ctx, c, r)
	return r
}

// inDoubt reports whether it is too early to believe that the container is ready.
func (r *containerRecord) inDoubt(now time.Time) bool {
	return now.Before(r.probation.ends) || r.killedBy != ""
}

func pulling(waiting corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff"
}

// timedFault returns the container's fault, if it has one, with its deadline.
func (t *Tracker) timedFault(ctx *rule.Context, c container, r *containerRecord) verdict.Finding {
	f := c.diagnose()
	unproven := r.running && (!c.Ready || r.inDoubt(ctx.Now))
	hasCrashed := c.RestartCount > 0 && (r.fault == reason.CrashLoop || !r.failedAt.IsZero())
	switch {
	case f.Reason != "" || !unproven:
	case hasCrashed:
		f = c.exit(reason.CrashLoop)
	case r.killedBy != "":
		says := verdict.Say("is being killed because its %s probe failed", r.killedBy)
		f = c.finding(reason.CrashLoop, verdict.Explained, says)
		f.Effect, f.Run = "is being restarted", verdict.LatestRun
	}
	if f.Reason == "" {
		return f
	}
	if r.fault != f.Reason {
		r.fault, r.clock = f.Reason, rule.FaultClock{}
	}
	// No other target can mend an image that the registry says it does not have.
	f.Holdable = f.Reason != reason.ImagePullFailed || r.registryAbsent
	f.FailsAt = r.clock.Deadline(ctx.Now, ctx.Patience, f.Holdable && ctx.OthersStarting)
	// The kubelet backs off for minutes, so the cause may be mended already: an attempt must be seen to fail.
	triedAgain := !r.failedAt.IsZero() && !r.failedAt.Before(r.clock.ReleasedAt)
	certain := true
	switch {
	case f.Reason == reason.InvalidImage:
		f.FailsAt = ctx.Now
	case f.Reason == reason.CrashLoop && t.CrashesAreRetries:
		f.FailsAt = time.Time{}
	case f.Reason == reason.CrashLoop:
		f.AwaitsRetry, certain = !triedAgain, c.down() && c.RestartCount >= CrashLoopRestarts
	case f.Reason == reason.ImagePullFailed:
		f.AwaitsRetry = !triedAgain && c.waitingFor() != "ErrImageNeverPull"
	default:
		f.FailsAt = r.clock.AllowRetry(f.FailsAt, setUpRetry)
	}
	f.Due = certain && !f.AwaitsRetry && rule.Reached(f.FailsAt, ctx.Now)
	return f
}
