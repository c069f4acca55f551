// Package operators has the rules for operators' kinds that need more than their own object.
package operators

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/packed"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{Resource: object.Resource{Group: "argoproj.io", Kind: "Rollout"}}, Rule: argoRollout,
		OwnsNothing: true,
		ReadyWhen: "It is `Healthy`, its current pods are the stable ones, and all are available. " +
			"A pause without a duration awaits approval",
		Source: "argoproj/argo-rollouts utils/rollout/rolloututil.go",
		Takes:  registry.Options{Images: true, Revision: true},
	})
}

const (
	argoRevision = "rollout.argoproj.io/revision"
	argoHash     = "rollouts-pod-template-hash"
	// argoEphemeral has the labels and annotations that a ReplicaSet's template has for its role, canary or stable.
	argoEphemeral = "rollout.argoproj.io/ephemeral-metadata"

	argoWorkloadGeneration = "rollout.argoproj.io/workload-generation"
	// argoReactionTime is how long the controller is given to see a change that the user may not read.
	argoReactionTime = 10 * time.Second
)

// rollout is what is read of an Argo Rollout. Its conditions Available, Completed and Paused all mislead.
type rollout struct {
	Spec struct {
		Replicas    *int32
		Selector    *metav1.LabelSelector
		Template    corev1.PodTemplateSpec
		WorkloadRef *struct{ Kind, Name string }
		Paused      bool
		Strategy    struct {
			Canary struct {
				Steps []struct{ Pause *struct{ Duration any } }
			}
			BlueGreen struct{ AutoPromotionEnabled *bool }
		}
	}
	Status struct {
		Phase, Message, CurrentPodHash, StableRS, WorkloadObservedGeneration string

		Replicas, UpdatedReplicas, ReadyReplicas, AvailableReplicas int32

		Abort            bool
		CurrentStepIndex int
		PauseConditions  []struct{ Reason string }

		// Before 0.8, these stood for StableRS.
		Canary    struct{ StableRS string }
		BlueGreen struct{ ActiveSelector string }
	}
}

func argoRollout(c *rule.Context, o object.Object) verdict.Verdict {
	var r rollout
	if err := object.Decode(o, &r); err != nil {
		return c.Base.Wait(reason.NotReady, "cannot be read").Because(err)
	}
	s := status.Of(o)
	observed := !s.Behind() && len(s.Fields) > 0
	if r.Spec.WorkloadRef != nil && r.Spec.WorkloadRef.Kind == object.Deployments.Kind {
		// The Rollout's own generation does not move when that Deployment is changed.
		seen := c.Read(object.Query{Resource: object.Deployments, Namespace: o.GetNamespace(), Name: r.Spec.WorkloadRef.Name})
		d, found := seen.One().(*appsv1.Deployment)
		switch {
		case found:
			r.Spec.Template, r.Spec.Selector = d.Spec.Template, cmp.Or(r.Spec.Selector, d.Spec.Selector)
			observed = observed && r.Status.WorkloadObservedGeneration == fmt.Sprint(d.Generation)
		case seen.State == object.Loading:
			return c.Base.Unread(seen)
		case seen.State != object.Loaded:
			// The controller copies that Deployment's generation to an annotation, as soon as it sees it.
			observed = observed && o.GetAnnotations()[argoWorkloadGeneration] == r.Status.WorkloadObservedGeneration
			if sure := c.FirstSeen.Add(argoReactionTime); !c.Once && c.Now.Before(sure) && r.Status.Phase == "Healthy" {
				return c.Base.Progress("may be behind its workloadRef, which cannot be read").Because(seen.Err).Recheck(sure)
			}
			c.Base = c.Base.Warn("is judged by its own status, since its workloadRef cannot be read")
		}
	}
	w := r.workload(o, observed)
	var p workload.Pods
	revision := workload.Revision{Noun: "revision", Reused: func() bool { return false }}
	revision.Latest, _ = strconv.ParseInt(o.GetAnnotations()[argoRevision], 10, 64)
	if observed {
		revision.Number = revision.Latest
	}
	var rejection string
	var sets object.ReadResult
	if workload.NeedsPods(c, w) && r.Spec.Selector != nil {
		sets = workload.Children(c, object.ReplicaSets, workload.Selector(r.Spec.Selector))
		p, rejection = r.pods(c, o, sets, observed)
		revision.Reused = func() bool { return observed && workload.HistoryOf(c).WasOlder(r.Status.CurrentPodHash) }
	}
	v, ok := workload.CheckVersion(c, o, &r.Spec.Template, w.Replicas, revision)
	w.Revision = revision.String()
	var incomplete bool
	if ok {
		v, incomplete = workload.Judge(c, v, w, p)
	}
	if incomplete && observed {
		if rejection != "" {
			v = workload.Rejected(c, v, w.Revision, rejection, p)
		}
		v = r.stopped(c, v, w.Revision, s)
	}
	return workload.WithUpdate(c, v, w, revision, func() workload.Lineage { return r.lineage(o, sets, observed) })
}

func (r rollout) stable() string {
	return cmp.Or(r.Status.StableRS, r.Status.Canary.StableRS, r.Status.BlueGreen.ActiveSelector)
}

// lineage compares two ReplicaSets, since the Rollout's own template lacks the API server's defaults.
func (r rollout) lineage(o object.Object, sets object.ReadResult, observed bool) (l workload.Lineage) {
	if !observed {
		return l
	}
	l.Finished = r.stable() == r.Status.CurrentPodHash
	for _, set := range workload.OwnedSets(sets, o) {
		if set.Labels[argoHash] == r.Status.CurrentPodHash {
			l.Template = authoredTemplate(set)
			continue
		}
		number, _ := strconv.ParseInt(set.Annotations[argoRevision], 10, 64)
		// The first revision is stable without having been promoted.
		worked := set.Labels[argoHash] == r.stable() && (number > 1 || set.Status.AvailableReplicas > 0)
		template := func() *corev1.PodTemplateSpec { return authoredTemplate(set) }
		l.Earlier = append(l.Earlier, workload.Earlier{
			Number: number, Created: set.CreationTimestamp.Time, Worked: worked, Template: template,
		})
	}
	return l
}

// authoredTemplate returns a ReplicaSet's template without the metadata of its role, or the anti-affinity
// that keeps it from the stable pods.
func authoredTemplate(set *packed.ReplicaSet) *corev1.PodTemplateSpec {
	template := set.Template.Unpack()
	if set.Annotations[argoEphemeral] == "" && template.Spec.Affinity == nil {
		return template
	}
	var ephemeral metav1.ObjectMeta
	_ = json.Unmarshal([]byte(set.Annotations[argoEphemeral]), &ephemeral) // without it, there is nothing to remove
	for key := range ephemeral.Labels {
		delete(template.Labels, key)
	}
	for key := range ephemeral.Annotations {
		delete(template.Annotations, key)
	}
	affinity := template.Spec.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return template
	}
	injected := func(term corev1.PodAffinityTerm) bool {
		return term.LabelSelector != nil && slices.ContainsFunc(
			term.LabelSelector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key == argoHash },
		)
	}
	required := &affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	preferred := &affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, injected)
	*preferred = slices.DeleteFunc(*preferred, func(term corev1.WeightedPodAffinityTerm) bool {
		return injected(term.PodAffinityTerm)
	})
	if len(*required)+len(*preferred) == 0 {
		affinity.PodAntiAffinity = nil
	}
	if *affinity == (corev1.Affinity{}) {
		template.Spec.Affinity = nil
	}
	return template
}

func (r rollout) workload(o object.Object, observed bool) workload.Status {
	s := r.Status
	w := workload.Status{Object: o, Spec: &r.Spec.Template.Spec, Observed: observed}
	w.Outdated = max(0, s.Replicas-s.UpdatedReplicas)
	w.Replicas = verdict.Replicas{
		Desired: workload.ReplicasOrOne(r.Spec.Replicas), Updated: s.UpdatedReplicas,
		Ready: s.ReadyReplicas, Available: s.AvailableReplicas,
	}
	total, stable := s.Replicas, r.stable()
	if s.Phase == "Healthy" {
		// Old pods are kept for a while after the traffic has moved.
		w.Replicas.Ready, w.Outdated, total = min(s.ReadyReplicas, s.UpdatedReplicas), 0, s.UpdatedReplicas
	}
	w.Pending = workload.Lacks(observed, w.Replicas, total)
	stopped := s.Abort || len(s.PauseConditions) > 0 || status.Of(o).Condition("InvalidSpec").Is("True")
	if observed && ((s.Phase != "Healthy" && s.Phase != "") || stable != s.CurrentPodHash || stopped) {
		w.Pending, w.Why = workload.IsRollingOut, s.Message
		w.Observed = false // so that max_unavailable cannot pass what has not been promoted
	}
	return w
}

// pods also returns why the current ReplicaSet cannot create its own, if it cannot.
func (r rollout) pods(
	c *rule.Context, o object.Object, sets object.ReadResult, observed bool,
) (p workload.Pods, rejection string) {
	seen := workload.Children(c, object.Pods, workload.Selector(r.Spec.Selector))
	if sets.State != object.Loaded || !observed {
		return p, ""
	}
	p.State = seen.State
	for _, set := range workload.OwnedSets(sets, o) {
		if set.Labels[argoHash] == r.Status.CurrentPodHash {
			p.Current, rejection = workload.Owned[*corev1.Pod](seen, set), workload.ReplicaSetRejection(set.Status)
			continue
		}
		p.Old = append(p.Old, workload.Owned[*corev1.Pod](seen, set)...)
		number, _ := strconv.ParseInt(set.Annotations[argoRevision], 10, 64)
		if latest, _ := strconv.ParseInt(o.GetAnnotations()[argoRevision], 10, 64); number < latest {
			workload.NoteOlder(c, set.Labels[argoHash])
		}
		if set.Status.ReadyReplicas > 0 {
			p.StillServing = workload.Revision{Noun: "revision", Number: number}.String()
		}
	}
	return p, rejection
}

// stopped says why a Rollout that is not complete will not go on by itself. If it will, v stands.
func (r rollout) stopped(c *rule.Context, v verdict.Verdict, revision string, s status.Status) verdict.Verdict {
	progress := cmp.Or(s.Condition("Progressing"), &status.Condition{})
	switch invalid := s.Condition("InvalidSpec"); {
	case invalid.Is("True"):
		// What it names may be about to be created.
		return c.FailAfterHold(v.Wait(reason.Stalled, "has an invalid spec").Because(invalid.Message), "invalid")
	case r.Status.Abort && (r.Status.Phase == "Degraded" || progress.Reason == "RolloutAborted"):
		// An abort removes the canary's pods, but what they showed still explains it.
		v.Clues.Findings = slices.Concat(v.Clues.Findings, workload.Tracker(c).Departed())
		return v.Fail(reason.OperationFailed, "was aborted").
			Because(cmp.Or(r.Status.Message, progress.Message)).Counted(revision)
	case v.State == verdict.Failed:
		return v
	case progress.Reason == "ProgressDeadlineExceeded" && r.Status.Phase != "Paused":
		failed := workload.GaveUp(v, revision, reason.ProgressDeadlineExceeded, "has passed its progress deadline", "")
		return c.FailAfterGrace(failed.As(verdict.Waiting, failed.Reason), "deadline")
	case v.Reason.Fault():
		return v
	case r.Spec.Paused || r.awaitsPromotion():
		v = v.Wait(reason.AwaitingApproval, "awaits promotion").Counted(revision)
		v = v.Then(". Run: kubectl argo rollouts promote %s -n %s", v.Subject.Name, v.Subject.Namespace)
		return c.FailAfterGrace(v, fmt.Sprint("promotion/", r.Status.CurrentStepIndex))
	case r.Status.Phase == "Degraded":
		return v.Wait(reason.Degraded, "is degraded").Because(r.Status.Message)
	}
	return v
}

// awaitsPromotion tells an endless pause from a timed one, which has the same status.
func (r rollout) awaitsPromotion() bool {
	steps, step := r.Spec.Strategy.Canary.Steps, r.Status.CurrentStepIndex
	automatic := r.Spec.Strategy.BlueGreen.AutoPromotionEnabled
	return slices.ContainsFunc(r.Status.PauseConditions, func(pause struct{ Reason string }) bool {
		switch pause.Reason {
		case "CanaryPauseStep":
			return step >= 0 && step < len(steps) && steps[step].Pause != nil && steps[step].Pause.Duration == nil
		case "BlueGreenPause":
			return automatic != nil && !*automatic
		}
		return true // an inconclusive analysis or experiment
	})
}
