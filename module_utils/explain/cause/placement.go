package cause

import (
	"cmp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// scheduling explains a pod without a node. The scheduler does not name the claim that it waits for, and says
// nothing at all while a volume is being provisioned for the node that it has chosen.
func (f *Finder) scheduling(finding verdict.Finding) verdict.Finding {
	if strings.Contains(strings.ToLower(finding.Says.Quote), "volume") || finding.Reason == reason.Progressing {
		if withClaim, found := f.unboundClaim(finding); found {
			return withClaim
		}
		if claims := claimsOf(finding.Snapshot); len(claims) > 0 && finding.Reason != reason.Progressing {
			finding.Says.Add("; it uses the claim %s", strings.Join(claims, ", "))
		}
	}
	events := f.podEvents(finding)
	if finding.Reason == reason.Progressing {
		if event := unresolved(events); event != nil {
			return named(finding, "", quote(event))
		}
	}
	// The cluster autoscaler and Karpenter say whether a node is coming.
	scaling := newest(events, func(event *corev1.Event) bool {
		return withReason("NotTriggerScaleUp", "TriggeredScaleUp", "FailedScaleUp", "Nominated")(event) ||
			saying("Failed to schedule pod, ")(event)
	})
	if scaling != nil {
		finding.Says.Add(". Autoscaler: %s", verdict.Quote(words(scaling)))
	}
	return finding
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

// unboundClaim blames the first of the pod's claims that has no volume, for a reason of its own.
func (f *Finder) unboundClaim(finding verdict.Finding) (verdict.Finding, bool) {
	namespace := finding.Pod.Namespace
	for _, name := range claimsOf(finding.Snapshot) {
		seen := f.get(object.PersistentVolumeClaims, namespace, name)
		claim, _ := seen.One().(*corev1.PersistentVolumeClaim)
		var why verdict.Words
		switch {
		case seen.State != object.Loaded:
			about := verdict.Involved{Kind: object.PersistentVolumeClaims.Kind, Namespace: namespace, Name: name}
			if event := unresolved(f.events(about, false)); event != nil {
				why = verdict.Say("is not bound").Because(words(event))
			}
		case claim == nil && strings.Contains(finding.Says.Quote, strconv.Quote(name)):
			finding.AtFault = object.PersistentVolumeClaims.Ref(namespace, "")
			// The scheduler has said that it is missing. Only an event says why an ephemeral one was not made.
			if refusal := newest(f.podEvents(finding), withReason("FailedBinding")); refusal != nil {
				finding.Says.Add(". %s", quote(refusal))
			}
			return finding, true
		case claim == nil:
			why = verdict.Say("does not exist")
		default:
			why = f.whyUnbound(claim, strings.Contains(finding.Says.Quote, "unbound immediate"))
		}
		if why.Own != "" {
			finding.Effect, finding.AtFault = "waits for a volume", object.PersistentVolumeClaims.Ref(namespace, name)
			if finding.Reason == reason.Progressing {
				finding.Reason = reason.VolumePending
			}
			return named(finding, "", verdict.Say("its claim %s %s", name, why)), true
		}
	}
	return finding, false
}

// whyUnbound is empty for a claim that is bound, or that merely waits for its pod to be scheduled.
func (f *Finder) whyUnbound(claim *corev1.PersistentVolumeClaim, immediate bool) (why verdict.Words) {
	switch {
	case claim.DeletionTimestamp != nil:
		return verdict.Say("is being deleted")
	case claim.Status.Phase == corev1.ClaimLost:
		return verdict.Say("has lost its volume %s", claim.Spec.VolumeName)
	case claim.Status.Phase == corev1.ClaimBound:
		return why
	}
	what, class := verdict.Say("is not bound"), *cmp.Or(claim.Spec.StorageClassName, new(""))
	event := unresolved(f.events(verdict.Involve(object.PersistentVolumeClaims.Kind, claim), true))
	if claim.Spec.VolumeName != "" {
		what.Add(" to the volume %s that it names", claim.Spec.VolumeName)
	} else if class != "" && (event == nil || !strings.Contains(event.Message, strconv.Quote(class))) {
		what.Add(" (storage class %s)", class)
	}
	if event != nil {
		return what.Because(words(event))
	}
	if class != "" && claim.Spec.VolumeName == "" {
		if seen := f.get(object.StorageClasses, "", class); seen.State == object.Loaded && seen.One() == nil {
			return verdict.Say("is not bound: its storage class %s does not exist", class)
		}
	}
	if immediate {
		return what
	}
	return why
}
