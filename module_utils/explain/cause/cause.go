// Package cause finds why a pod or an object is stuck, where only its events, its node or its claims can tell.
// It adds words to a verdict, and never decides one: what cannot be read is left out.
package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/judge/pods"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// Of each verdict, this many findings are looked into.
const findingsPerVerdict = 50

// Applies reports whether Explain may add to a verdict that has neither findings nor related objects.
func Applies(v verdict.Verdict) bool { return isMissing(v) || v.Reason == reason.ReleaseFailed }

// Explain returns v with the causes that the cluster knows, the most telling first.
func (f *Finder) Explain(v verdict.Verdict) verdict.Verdict {
	if v.State == verdict.Ready {
		return v
	}
	if isMissing(v) {
		return f.explainByNamespace(v)
	}
	return f.withWayBack(f.withCauses(v))
}

func (f *Finder) withCauses(v verdict.Verdict) verdict.Verdict {
	v.Clues.Findings = slices.Concat(v.Clues.Findings, f.claimUsers(v))
	for i := range min(len(v.Clues.Findings), findingsPerVerdict) {
		v.Clues.Findings[i] = f.explainFinding(v.Clues.Findings[i])
	}
	slices.SortStableFunc(v.Clues.Findings, func(a, b verdict.Finding) int {
		return cmp.Compare(a.EffectiveCertainty(), b.EffectiveCertainty())
	})
	if len(v.Clues.Findings) == 0 || v.Clues.Findings[0].EffectiveCertainty() == verdict.Vague || awaitsReplacement(v) {
		v = f.explainByOwnEvents(v)
	}
	if len(v.Clues.Findings) == 0 {
		return v
	}
	first := v.Clues.Findings[0]
	if v.State == verdict.Waiting && v.Reason == reason.Progressing && first.Reason == reason.VolumePending {
		v.Reason = reason.VolumePending
	}
	if v.Says.Provisional && (first.Effect != "" || first.Reason != reason.Progressing) {
		v.Says.What = first.Symptom()
	}
	return v
}

// awaitsReplacement reports whether all that is known of a wait is how a former pod ended.
func awaitsReplacement(v verdict.Verdict) bool {
	lives := func(f verdict.Finding) bool { return f.Snapshot == nil || !pods.Ended(f.Snapshot) }
	return v.Reason == reason.Progressing && !slices.ContainsFunc(v.Clues.Findings, lives)
}

func (f *Finder) explainFinding(finding verdict.Finding) verdict.Finding {
	if finding.Snapshot == nil || finding.Stage == verdict.Explained {
		return finding
	}
	// The node of a pod that has ended, or whose fault has failed the wait, is beside the point.
	if finding.Gone || finding.Due || (finding.Stage != verdict.Stopping && !pods.Alive(finding.Snapshot)) {
		return f.byStage(finding)
	}
	trouble, silent, gone := f.nodeTrouble(finding)
	if trouble == "" {
		return f.byStage(finding)
	}
	// A kubelet that says that it is not ready still runs pods, such as the one that is to bring its network.
	if !silent && finding.Stage != verdict.Stopping {
		if own := f.byStage(finding); own.EffectiveCertainty() != verdict.Vague {
			return own
		}
	}
	return blameNode(finding, trouble, gone)
}

func (f *Finder) byStage(finding verdict.Finding) verdict.Finding {
	switch finding.Stage {
	case verdict.Scheduling:
		return f.scheduling(finding)
	case verdict.Pulling:
		return f.pulling(finding)
	case verdict.Running:
		return f.running(finding)
	case verdict.Crashed:
		return f.crashed(finding)
	case verdict.Stopping:
		return f.stopping(finding)
	}
	return f.creating(finding)
}

// named returns the finding with its cause. A pod that only stands in the way keeps the effect that it has.
func named(finding verdict.Finding, effect string, says verdict.Words) verdict.Finding {
	finding.Effect, finding.Says, finding.Certainty = cmp.Or(finding.Effect, effect), says, verdict.Cause
	return finding
}

// selfExplanatory are the reasons to which no event can add.
var selfExplanatory = []reason.Code{
	reason.VersionMismatch, reason.Paused, reason.RolledBack, reason.Superseded, reason.Cancelled,
	reason.CreateRejected, reason.StillExists, reason.Unreachable, reason.AwaitingApproval,
}

// A controller that keeps failing tries again within 17 minutes (client-go's workqueue), and says so again.
const warningLasts = 20 * time.Minute

// explainByOwnEvents is for a verdict that no pod explains: a Service without its load balancer,
// a claim without its volume, a workload whose pods are refused or gone.
func (f *Finder) explainByOwnEvents(v verdict.Verdict) verdict.Verdict {
	if v.Clues.Conclusive || slices.Contains(selfExplanatory, v.Reason) {
		return v
	}
	for _, about := range v.Clues.Related {
		events := f.events(about, false)
		if v.State == verdict.Failed && len(v.Clues.Findings) == 0 {
			if former, found := f.formerPod(about, events); found {
				v.Clues.Findings = []verdict.Finding{former}
				return v
			}
		}
		event := unresolved(events)
		if event == nil || f.view.ServerTime().Sub(verdict.LastSeen(event)) > warningLasts {
			continue
		}
		if !strings.Contains(v.Says.Why.String(), strings.TrimSuffix(event.Message, ".")) && v.Clues.Event.String() == "" {
			v.Clues.Event = verdict.Say("Event on %s: %s", verdict.Incidental(about.Ref().Short()), quote(event))
		}
	}
	return v
}

// formerPod explains by its events the last pod that a Job has made, once that is gone.
func (f *Finder) formerPod(owner verdict.Involved, events []*corev1.Event) (verdict.Finding, bool) {
	created := newest(events, withReason("SuccessfulCreate"))
	if created == nil {
		return verdict.Finding{}, false
	}
	name, isPod := strings.CutPrefix(words(created), "Created pod: ")
	if !isPod || owner.Kind != object.Jobs.Kind || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return verdict.Finding{}, false
	}
	pod := verdict.Involved{Kind: object.Pods.Kind, Namespace: owner.Namespace, Name: name}
	events = f.events(pod, true)
	event := cmp.Or(newest(events, func(event *corev1.Event) bool {
		return withReason("Preempted", "Evicted")(event) || saying("Marking for deletion")(event)
	}), unresolved(events))
	gone := verdict.Finding{Pod: pod, Gone: true, Reason: reason.JobFailed}
	if event != nil {
		gone.Says = verdict.Say("is gone. Event: %s", quote(event))
	} else if crash := newest(events, saying("Back-off restarting failed container")); crash != nil {
		gone.Container = containerOf(crash)
		gone.Says = verdict.Say("kept crashing, and its log is gone with the pod; restartPolicy: Never would keep it")
	}
	return gone, gone.Says.Own != ""
}
