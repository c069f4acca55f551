package verdict

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/reason"
)

const (
	// A container without a readiness probe is "ready" for the moment before it crashes.
	probation = 5 * time.Second
	// A crash loop needs this many restarts.
	crashLoopRestarts = 3
	// This many deleted pods are remembered, for what they may yet explain.
	rememberedPods = 20
)

// podMemory is what was seen of the current revision's pods.
type podMemory struct {
	living map[types.UID]*podRecord
	// departed has the last findings of pods that were deleted with a fault.
	departed []Finding
}

type podRecord struct {
	containers map[string]*containerRecord
	faults     []Finding
}

type containerRecord struct {
	restarts, failures int32
	running, ready     bool
	waiting            corev1.ContainerStateWaiting
	upSince            time.Time
	// provenAt ends the probation of a container without a probe.
	provenAt time.Time

	// The clock of a fault: when it was first seen, on both clocks, and when an attempt last failed.
	fault    reason.Code
	since    time.Time
	calm     time.Duration
	failedAt time.Time
}

func (m *podMemory) restarts() (total int32) {
	for _, pod := range m.living {
		for _, c := range pod.containers {
			total += c.restarts
		}
	}
	return total
}

// census is the state of a revision's pods.
type census struct {
	findings []Finding
	// Of the pods, proven ones serve and have passed their probation, unproven ones are in it,
	// and faulty ones have a fault.
	proven, unproven, faulty int32
	// probationEnds is when the next unproven pod is proven; hadProbation, that one was proven by time alone.
	probationEnds time.Time
	hadProbation  bool
}

// examine takes the census of the living pods, and moves the clocks of their faults.
func (l *look) examine(pods []*corev1.Pod) census {
	memory := &l.life.pods
	before := memory.living
	memory.living = make(map[types.UID]*podRecord, len(pods))
	var c census
	for _, pod := range pods {
		if !alive(pod) {
			continue
		}
		record := before[pod.UID]
		if delete(before, pod.UID); record == nil {
			record = &podRecord{containers: map[string]*containerRecord{}}
		}
		memory.living[pod.UID] = record
		l.examinePod(pod, record, &c)
	}
	for _, uid := range slices.Sorted(maps.Keys(before)) {
		if len(memory.departed) < rememberedPods {
			memory.departed = append(memory.departed, before[uid].faults...)
		}
	}
	l.witness = true
	sortFindings(c.findings)
	return c
}

func (l *look) examinePod(pod *corev1.Pod, record *podRecord, c *census) {
	record.faults = nil
	var provenAt time.Time
	for _, each := range containersOf(pod) {
		r := l.observe(each, record)
		if f := l.timed(each, r); f.Reason != "" {
			record.faults = append(record.faults, f)
		}
		if r.provenAt.After(provenAt) {
			provenAt = r.provenAt
		}
	}
	c.findings = append(c.findings, record.faults...)
	switch {
	case serving(pod) && l.Now.Before(provenAt):
		if c.unproven++; c.probationEnds.IsZero() || provenAt.Before(c.probationEnds) {
			c.probationEnds = provenAt
		}
	case len(record.faults) > 0:
		c.faulty++
	case serving(pod):
		c.proven++
		c.hadProbation = c.hadProbation || !provenAt.IsZero()
	default:
		c.findings = append(c.findings, unstarted(pod))
	}
}

// observe brings the record of a container up to date.
func (l *look) observe(c container, pod *podRecord) *containerRecord {
	r, known := pod.containers[c.Name]
	if !known {
		r = &containerRecord{}
		pod.containers[c.Name] = r
	}
	if r.ready && l.Now.Sub(r.upSince) > max(l.Grace, 2*probation) {
		r.fault = "" // it had recovered, so a new fault gets a new grace
	}
	var waiting corev1.ContainerStateWaiting
	if c.State.Waiting != nil {
		waiting = *c.State.Waiting
	}
	// What the first look finds happened before the wait.
	news := known || l.witness
	pullFailed := waiting != r.waiting && c.diagnose().Reason == reason.ImagePullFailed && (waiting.Reason != "ImagePullBackOff" || !pulling(r.waiting))
	if news && (c.failures() > r.failures || pullFailed) {
		r.failedAt = l.Now
	}
	running := c.State.Running != nil
	if running && (!r.running || c.RestartCount != r.restarts) {
		r.upSince, r.provenAt = l.Now, l.probationEnd(c, known)
	}
	r.restarts, r.failures, r.waiting = c.RestartCount, max(r.failures, c.failures()), waiting
	r.running, r.ready = running, running && c.Ready
	return r
}

func pulling(waiting corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff"
}

// probationEnd is for a container that is newly seen to run. One that was already up at the first
// look gets what is left of its probation, and none if nothing ever cast doubt on it.
func (l *look) probationEnd(c container, seenBefore bool) time.Time {
	if c.probed || !c.lasting || l.StableFor != nil || l.Once {
		return time.Time{}
	}
	if seenBefore {
		return l.Now.Add(probation)
	}
	// Stamps are cut to the second, so the container may be that much younger than it seems.
	age := l.ServerTime().Sub(c.State.Running.StartedAt.Time) - time.Second
	if doubted := l.witness || l.life.unready || c.RestartCount > 0; age >= probation || !doubted {
		return time.Time{}
	}
	return l.Now.Add(probation - max(age, 0))
}

// timed returns the container's fault, if it has one, with its deadline.
func (l *look) timed(c container, r *containerRecord) Finding {
	f := c.diagnose()
	if f.Reason == "" && r.running && c.RestartCount > 0 && (!c.Ready || l.Now.Before(r.provenAt)) && (r.fault == reason.CrashLoop || !r.failedAt.IsZero()) {
		f = c.exit(reason.CrashLoop) // up again, but yet to prove it
	}
	if f.Reason == "" {
		return f
	}
	if r.fault != f.Reason {
		r.fault, r.since, r.calm = f.Reason, l.Now, l.Calm
	}
	// The kubelet backs off for minutes, so the cause may be mended already: an attempt must be seen to fail.
	calm := !l.CalmSince.IsZero()
	fresh := calm && !r.failedAt.Before(l.CalmSince)
	switch f.Reason {
	case reason.InvalidImage:
		f.FailsAt, f.due = l.Now, true
	case reason.CrashLoop:
		if calm && (l.resource.Kind != "Job" || l.Installer) {
			f.FailsAt = l.deadline(l.Now.Add(r.calm - l.Calm))
		}
		f.due = reached(f.FailsAt, l.Now) && fresh && c.down() && c.RestartCount >= crashLoopRestarts
	case reason.ImagePullFailed:
		f.FailsAt = l.deadline(r.since)
		f.due = reached(f.FailsAt, l.Now) && (fresh || (calm && c.waitingFor() == "ErrImageNeverPull"))
	default:
		f.FailsAt = l.deadline(r.since)
		f.due = reached(f.FailsAt, l.Now)
	}
	return f
}

// blame lets the findings speak for a workload that is not ready. With none, v stands.
func (l *look) blame(v Verdict, who string, findings []Finding) Verdict {
	v.Findings = findings
	if len(findings) == 0 {
		return v
	}
	for _, f := range findings {
		if f.FailsAt.After(l.Now) {
			v = v.Recheck(f.FailsAt)
		}
	}
	worst := findings[0]
	v.Starting = !worst.Reason.Fault()
	switch {
	case worst.due:
		return v.Fail(worst.Reason, "%s", v.account(who, worst.Symptom()))
	case worst.Reason == reason.Progressing:
		return v
	}
	return v.Wait(worst.Reason, "%s", v.account(who, worst.Symptom()))
}

// account reads "revision 5 is crash-looping (0 of 3 ready)".
func (v Verdict) account(who, what string) string {
	if who != "" {
		what = who + " " + what
	}
	if v.Tally == "" {
		return what
	}
	return what + " (" + v.Tally + ")"
}
