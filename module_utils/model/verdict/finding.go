package verdict

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

// Finding is what is the matter with one pod or container.
type Finding struct {
	Pod       Involved
	Container string
	Reason    reason.Code
	Says      Words
	Restarts  int32
	ExitCode  *int32
	// Snapshot is the pod as it was then, and Stage how far it had come. They say where to look for more of the cause.
	Snapshot *corev1.Pod
	Stage    Stage
	// Gone is set once the pod has been deleted.
	Gone bool
	// Certainty says whether Says is a cause.
	Certainty Certainty
	// Effect, if set, says more closely than Reason what the finding does to a rollout: "waits for an old pod".
	Effect string
	// AtFault is set if the cause lies with another object than the pod, such as its node. It has no name if that
	// object is missing.
	AtFault object.Ref
	// Run says which run of the container has the log that explains the finding.
	Run Run
	// TerminationMessage is the container's termination message, which stands in for a log that cannot be read.
	TerminationMessage string
	// FailsAt is the earliest time at which the finding can fail the wait. It is zero if none is in sight.
	FailsAt time.Time
	// AwaitsRetry is set if it cannot fail the wait before the kubelet has tried again, which may take minutes.
	AwaitsRetry bool
	// Due is set once the finding has lasted long enough to fail the wait.
	Due bool
	// Holdable is set if it may be waiting for another target.
	Holdable bool
}

// ContainerID names one container of one pod.
type ContainerID struct {
	Pod  Involved
	Name string
}

// ContainerID names the finding's container.
func (f Finding) ContainerID() ContainerID { return ContainerID{f.Pod, f.Container} }

// Stage is a part of a pod's life.
type Stage int

// The stages.
const (
	Explained  Stage = iota // at any stage: the message is the whole cause, and no more is looked for
	Scheduling              // it has no node
	Bound                   // its node has not reported on it
	Creating                // its volumes, sandbox and containers are being set up
	Pulling                 // an image could not be pulled
	Running
	Crashed // a container has exited, and is to be started again
	Stopping
)

// Certainty is how well a finding explains a wait.
type Certainty int

// The degrees of certainty, the best first.
const (
	Cause Certainty = iota
	Hint            // it may be the cause: a pod that was evicted, a pull that takes long
	Vague           // it says only how far the pod has come
)

// Run is a run of a container.
type Run int

// The runs.
const (
	NoRun Run = iota
	LatestRun
	PreviousRun
)

// symptoms has what each finding says of its pod, the most telling first.
var symptoms = []struct {
	code   reason.Code
	phrase string
}{
	{reason.InvalidImage, "has an invalid image name"},
	{reason.HookFailed, "has failed"},
	{reason.CrashLoop, "is crash-looping"},
	{reason.ImagePullFailed, "cannot pull its image"},
	{reason.ContainerConfig, "cannot set up its container"},
	{reason.BlockedByOldPod, "blocks the update"},
	{reason.JobFailed, "has failed"},
	{reason.PodFailed, "has failed"},
	{reason.Unschedulable, "cannot be scheduled"},
	{reason.VolumePending, "waits for a volume"},
	{reason.DeployerFailed, "has failed"},
	{reason.NotReady, "is not ready"},
	{reason.Progressing, "is starting"},
}

func (f Finding) rank() int {
	for i, symptom := range symptoms {
		if symptom.code == f.Reason {
			return i
		}
	}
	return len(symptoms) - 1
}

// EffectiveCertainty is its Certainty, except that a fault counts as a cause however little is known of it.
func (f Finding) EffectiveCertainty() Certainty {
	if f.Reason.Fault() {
		return Cause
	}
	return f.Certainty
}

// Symptom is a phrase such as "cannot pull its image".
func (f Finding) Symptom() string { return cmp.Or(f.Effect, symptoms[f.rank()].phrase) }

// Like reports whether two findings say the same of different pods.
func (f Finding) Like(other Finding) bool {
	if f.Reason != other.Reason || f.Container != other.Container || (f.ExitCode == nil) != (other.ExitCode == nil) {
		return false
	}
	if f.ExitCode != nil {
		return *f.ExitCode == *other.ExitCode
	}
	quote := func(f Finding) string { return strings.ReplaceAll(f.Says.Quote, f.Pod.Name, "") }
	return f.Reason == reason.ImagePullFailed || (f.Says.Own == other.Says.Own && quote(f) == quote(other))
}

// SortFindings puts those that are due first, and then the most telling.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Due != b.Due {
			if a.Due {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Certainty, b.Certainty))
	})
}
