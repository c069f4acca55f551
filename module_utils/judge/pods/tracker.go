package pods

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// This many deleted pods are remembered, for what they may yet explain.
const rememberedPods = 20

// Tracker follows the pods of one revision from look to look. The zero value has seen none.
type Tracker struct {
	// SawThemStart is set if the wait has seen the cluster without the pods, so that all they do is news.
	SawThemStart bool
	// WasUnready is set once their workload was seen on its way.
	WasUnready bool
	// CrashesAreRetries is set for a Job's pods, whose backoffLimit says how many crashes are too many.
	CrashesAreRetries bool
	// Restarts counts those that were seen to happen.
	Restarts int
	// Lost has the latest pods that were evicted, preempted, or rejected by their node.
	Lost []verdict.Finding

	living map[types.UID]*podRecord
	// departed has the faults of deleted pods, and neverStarted how far the last one had come, until another starts.
	departed, neverStarted []verdict.Finding
}

type podRecord struct {
	containers []*containerRecord
	faults     []verdict.Finding
	mountClock rule.FaultClock
	// stuck is how far it had come, if it had no fault and was not up.
	stuck []verdict.Finding
}

// container returns the record of the named one, which is new if it was not known.
func (p *podRecord) container(name string) (_ *containerRecord, known bool) {
	for _, r := range p.containers {
		if r.name == name {
			return r, true
		}
	}
	r := &containerRecord{name: name}
	p.containers = append(p.containers, r)
	return r, false
}

// Begun reports whether the pods have been examined.
func (t *Tracker) Begun() bool { return t.living != nil }

// Forget drops what was seen of the pods, when their revision is no longer the current one.
func (t *Tracker) Forget() { t.living, t.departed, t.neverStarted, t.Lost = nil, nil, nil, nil }

// Departed returns the last findings of pods that were deleted with a fault, or before they had started.
func (t *Tracker) Departed() []verdict.Finding {
	findings := slices.Concat(t.departed, t.neverStarted)
	for i := range findings {
		findings[i].Gone = true
	}
	return findings
}

// Summary is the state of a revision's living pods.
type Summary struct {
	Findings []verdict.Finding
	// Faulty pods have a fault. Of the others that serve, Proven ones have passed their probation, and OnProbation
	// ones have yet to.
	Proven, OnProbation, Faulty int32
	// ProbationEnds is when the next probation of any pod ends.
	ProbationEnds time.Time
	// HadProbation is set if a pod was proven by time that passed during the wait.
	HadProbation bool
	// next is the first to end among the pods that are OnProbation.
	next probation
}

// Examine sums up the living pods, and moves the clocks of their faults.
func (t *Tracker) Examine(c *rule.Context, all []*corev1.Pod) Summary {
	t.SawThemStart = t.SawThemStart || c.SawItStart
	before := t.living
	t.living = make(map[types.UID]*podRecord, len(all))
	var sum Summary
	for _, pod := range Where(all, Alive) {
		record := before[pod.UID]
		if record == nil {
			record = &podRecord{}
		}
		delete(before, pod.UID)
		t.living[pod.UID] = record
		t.examinePod(c, pod, record, &sum)
	}
	t.noteDepartures(before, all, c.ServerTime())
	if sum.Proven > 0 {
		t.neverStarted = nil
	}
	t.SawThemStart = true
	verdict.SortFindings(sum.Findings)
	return sum
}

// noteDepartures remembers what the pods that are no longer alive may yet explain.
func (t *Tracker) noteDepartures(left map[types.UID]*podRecord, all []*corev1.Pod, now time.Time) {
	for _, pod := range all {
		if record := left[pod.UID]; record != nil && pod.DeletionTimestamp == nil {
			record.stuck = nil // it has run to its end
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(left)) {
		if len(t.departed) < rememberedPods {
			t.departed = append(t.departed, left[uid].faults...)
		}
		t.neverStarted = left[uid].stuck
	}
	// A StatefulSet or a DaemonSet deletes a failed pod at once.
	if lost := recentlyLost(all, now); len(lost) > 0 || (len(t.Lost) > 0 && !isRecent(t.Lost[0].Snapshot, now)) {
		t.Lost = lost
	}
}

func (t *Tracker) examinePod(c *rule.Context, pod *corev1.Pod, record *podRecord, sum *Summary) {
	record.faults, record.stuck = nil, nil
	var longest probation
	var waited bool
	for _, each := range containersOf(pod) {
		if c.State == rule.Running {
			// Its readiness probe can prove it, but not hold it back.
			each.Ready, each.probed = each.State.Running != nil, each.probed && each.Ready
		}
		r := t.update(c, each, record)
		if f := t.timedFault(c, each, r); f.Reason != "" {
			record.faults = append(record.faults, f)
		}
		if r.probation.ends.After(longest.ends) {
			longest = r.probation
		}
		waited = waited || r.probation.ends.After(r.upSince)
	}
	if f := mountFault(c, pod, record); f.Reason != "" {
		record.faults = append(record.faults, f)
	}
	sum.Findings = append(sum.Findings, record.faults...)
	onProbation := Up(c.State)(pod) && c.Now.Before(longest.ends)
	if onProbation && (sum.ProbationEnds.IsZero() || longest.ends.Before(sum.ProbationEnds)) {
		sum.ProbationEnds = longest.ends
	}
	switch {
	case len(record.faults) > 0:
		sum.Faulty++
	case onProbation:
		if sum.OnProbation++; sum.OnProbation == 1 || longest.ends.Before(sum.next.ends) {
			sum.next = longest
		}
	case Up(c.State)(pod):
		sum.Proven++
		sum.HadProbation = sum.HadProbation || waited
	default:
		record.stuck = []verdict.Finding{unready(pod)}
		sum.Findings = append(sum.Findings, record.stuck...)
	}
}

// Blame lets the findings speak for a revision that is not ready. With none, v stands.
func Blame(v verdict.Verdict, now time.Time, revision string, findings []verdict.Finding) verdict.Verdict {
	v.Clues.Findings = findings
	if len(findings) == 0 {
		return v
	}
	for _, f := range findings {
		v.Hints.Holdable = v.Hints.Holdable || f.Holdable
		if f.FailsAt.After(now) {
			v = v.Recheck(f.FailsAt)
		}
	}
	worst := findings[0]
	v.Hints.Starting = !worst.Reason.Fault()
	if worst.Reason == reason.Progressing && !worst.Due {
		return v
	}
	v = v.Wait(worst.Reason, "%s", worst.Symptom()).Counted(revision)
	if worst.Due {
		v = v.As(verdict.Failed, worst.Reason)
	}
	v.Says.Provisional = true
	return v
}
