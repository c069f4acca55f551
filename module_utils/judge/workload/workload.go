// Package workload is what the rules of all kinds that run pods have in common. A kind's rule reads
// its own status into a Status, sorts its pods into Pods, and leaves the rest to Judge.
package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
)

// Status is what a kind's rule has made of its object.
type Status struct {
	Object   object.Object
	Spec     *corev1.PodSpec
	Replicas verdict.Replicas
	// Revision is "revision 5", or empty.
	Revision string
	// Observed is set if the status describes the current spec.
	Observed bool
	// Pending says what the status still lacks: "is rolling out". It is empty if the rollout is complete.
	Pending string
	// Why is the reason for that, if the status gives one.
	Why string
	// Outdated is how many pods of older revisions the status counts.
	Outdated int32
	// CheckPods is set where a complete status can be wrong.
	CheckPods bool
	// MinReadySeconds is how long a pod must be ready before it is available.
	MinReadySeconds int32
}

// These say only that a workload is on its way. What is known of its pods takes their place.
const (
	IsRollingOut    = "is rolling out"
	IsStarting      = "is starting"
	IsRunning       = "is running"
	awaitsAvailable = "waits for its pods to be available"
)

// Lacks says what keeps the counts of a Deployment-like status from being complete.
func Lacks(observed bool, r verdict.Replicas, total int32) string {
	switch {
	case !observed:
		return verdict.Unobserved
	case r.Updated < r.Desired, total > r.Updated && r.Available < total:
		return IsRollingOut
	case total > r.Updated:
		return "waits for " + phrase.Count(total-r.Updated, "old pod") + " to stop"
	case total > r.Desired:
		return "is scaling down"
	case r.Available < r.Desired:
		return awaitsAvailable
	}
	return ""
}

// ReplicasOrOne applies the API's default.
func ReplicasOrOne(replicas *int32) int32 {
	if replicas == nil {
		return 1
	}
	return *replicas
}

// Tracker returns what has been seen of the workload's pods.
func Tracker(c *rule.Context) *pods.Tracker { return rule.Remembered[pods.Tracker](c) }

// NeedsPods reports whether the pods must be read. A workload that is plainly ready costs no more requests.
func NeedsPods(c *rule.Context, s Status) bool {
	tracker := Tracker(c)
	if s.Pending != "" || s.CheckPods || tracker.WasUnready || tracker.Begun() || c.WaitForOldPods ||
		c.Images.NeedPods(s.Spec) {
		return true
	}
	if c.StableFor != nil {
		return *c.StableFor > 0 && !c.Once
	}
	// A status that has lately turned ready may be a crashing container's time up.
	written, known := object.LastWrite(s.Object, object.AnyWrite)
	recent := !known || c.ServerTime().Sub(written) < pods.LongestProbation+2*time.Second
	return recent && s.Replicas.Desired > 0 && pods.Unprobed(s.Spec)
}

// Judge takes success from the workload's status. The pods can only delay it, or explain a failure.
// incomplete is set if the status itself lacks something, in which case the kind's rule may know why.
func Judge(c *rule.Context, v verdict.Verdict, s Status, p Pods) (_ verdict.Verdict, incomplete bool) {
	tracker := Tracker(c)
	var sum pods.Summary
	if p.State == object.Loaded {
		sum = tracker.Examine(c, p.Current)
	}
	v = Describe(v, s, p)
	v.Hints.Disruptions += tracker.Restarts
	v, runs := JudgeRunning(c, v, s, p, sum)
	if runs {
		return v, false
	}
	needed := c.Needed(s.Replicas.Desired)
	if s.Pending != "" && !tolerable(s, p, needed) {
		tracker.WasUnready = true
		return Unfinished(c, v, s, p, sum.Findings), true
	}
	unproven := needed - sum.Proven - pods.Count(p.Held, pods.Serving)
	switch mismatch := checkImages(c, s, p); {
	case s.Replicas.Desired < c.MinReplicas:
		return v.Wait(reason.NotReady, "is scaled to %d, below min_replicas %d", s.Replicas.Desired, c.MinReplicas), false
	case mismatch != "":
		return v.Wait(reason.VersionMismatch, "%s", mismatch), false
	case unproven > sum.OnProbation && sum.Faulty > 0:
		v = v.Recheck(sum.ProbationEnds)
		faults := slices.DeleteFunc(sum.Findings, func(f verdict.Finding) bool { return !f.Reason.Fault() })
		return pods.Blame(v, c.Now, s.Revision, faults), false
	case c.WaitForOldPods && len(p.leaving()) > 0:
		v.Clues.Findings = stopping(p)
		v = v.Wait(reason.Progressing, "is ready, but old pods have yet to go").
			Because(verdict.Incidental(pods.Names(p.leaving())))
		return v.Counted(s.Revision), false
	}
	// Pods that lag behind their workload's status may hide a container that has only just started.
	lagging := unproven > 0 && p.State == object.Loaded && pods.Unprobed(s.Spec) && c.StableFor == nil
	v.Hints.Confirm = v.Hints.Confirm || sum.HadProbation || lagging
	if s.Pending != "" {
		v = v.Warn("%s, within max_unavailable", v.Rollout.Tally)
	}
	if v = v.Pass("is ready"); unproven > 0 {
		v = sum.Hold(c, v.Recheck(sum.ProbationEnds))
	}
	return v.Counted(s.Revision), false
}

// Describe returns v with the workload's counts.
func Describe(v verdict.Verdict, s Status, p Pods) verdict.Verdict {
	v.Rollout.Replicas, v.Rollout.Tally, v.Rollout.StillServing = &s.Replicas, tally(s, p), stillServing(s, p)
	if len(p.Current) > 0 {
		v.Rollout.Unavailable = pods.Count(p.Current, pods.Serving) < pods.Count(p.Current, pods.Alive)
	} else {
		v.Rollout.Unavailable = s.Observed && max(0, s.Replicas.Available-s.Outdated) < s.Replicas.Updated
	}
	return v
}

// tolerable reports whether max_unavailable covers all that the status lacks.
func tolerable(s Status, p Pods, needed int32) bool {
	r := s.Replicas
	if !s.Observed || needed == r.Desired || r.Available < needed || r.Updated > r.Desired {
		return false
	}
	if pods.Count(p.Old, pods.Serving) > 0 {
		return false
	}
	// The old pods must be in sight, and down: one on a dead node cannot be replaced.
	return s.Outdated == 0 || (int32(len(p.Old)) >= s.Outdated && p.ready() >= needed)
}

func tally(s Status, p Pods) string {
	ready := max(0, min(s.Replicas.Ready-s.Outdated, s.Replicas.Desired))
	if !s.Observed {
		ready = 0
	}
	if s.Pending != "" && len(p.Current)+len(p.Held) > 0 {
		ready = p.ready()
	}
	if stillServing(s, p) != "" && len(p.Held) == 0 {
		return fmt.Sprintf("%d of %d new pods ready", ready, s.Replicas.Desired)
	}
	return fmt.Sprintf("%d of %d ready", ready, s.Replicas.Desired)
}

func stillServing(s Status, p Pods) string {
	serving := pods.Count(p.Old, pods.Serving)
	if p.State != object.Loaded && s.Observed {
		serving = max(0, s.Replicas.Ready-s.Replicas.Updated)
	}
	switch {
	case s.Pending == "" || (serving == 0 && p.StillServing == ""):
		return ""
	case serving == 0:
		return p.StillServing + " still serves"
	}
	return cmp.Or(p.StillServing, "the old revision") + " still serves, with " + phrase.Count(serving, "pod")
}

// checkImages compares what the ready pods run. A pod's own image is checked only where the workload's
// status cannot vouch for it, since an admission webhook may have pointed it at a mirror.
func checkImages(c *rule.Context, s Status, p Pods) string {
	images := c.Images
	if len(images) == 0 || (!images.NeedPods(s.Spec) && !s.CheckPods) {
		return ""
	}
	ready := pods.Where(p.Current, pods.Up(c.State))
	if s.Replicas.Desired > 0 && len(ready) == 0 {
		if p.State == object.Denied {
			return "has pods that may not be read, so their images are unknown"
		}
		return "has no ready pod with the images asked for"
	}
	for _, pod := range ready {
		if mismatch := images.Check(&pod.Spec); s.CheckPods && mismatch != "" {
			return "pod " + pod.Name + ": " + mismatch
		}
		if mismatch := images.CheckRunning(pod); mismatch != "" {
			return mismatch
		}
	}
	return ""
}
