// Package apps has the rules for the kinds of the group apps.
package apps

import (
	"reflect"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/workload"
	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/packed"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func init() {
	registry.Add(registry.Kind{
		API: apis.API{
			Resource: object.Deployments, ShortNames: []string{"deploy"},
			Types: []runtime.Object{&appsv1.Deployment{}, &appsv1.DeploymentList{}}, FormerGroup: "extensions",
			RunsPods: true,
			Intern:   apis.Interning(func(d *appsv1.Deployment) { intern.Workload(d.Spec.Selector, &d.Spec.Template) }),
		},
		Rule:      rule.For(deployment),
		ReadyWhen: "`replicas`, `updatedReplicas` and `availableReplicas` all equal `spec.replicas`",
		Takes:     registry.Options{Images: true, Revision: true},
		Workload:  registry.Workload{History: deploymentHistory, WhenOwned: registry.HoldsOwner},
	})
}

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	// Only a ReplicaSet that was returned to has earlier numbers.
	formerRevisionsAnnotation = "deployment.kubernetes.io/revision-history"
)

// replicaSets are a Deployment's, by what the rollout does with them.
type replicaSets struct {
	state   object.ReadState
	current *packed.ReplicaSet
	old     []*packed.ReplicaSet
}

// A Deployment is ready when its status is for its generation, and counts exactly the desired
// pods, all updated and available (kubernetes pkg/controller/deployment/util, DeploymentComplete).
func deployment(c *rule.Context, d *appsv1.Deployment) verdict.Verdict {
	status := d.Status
	w := workload.Status{
		Object: d, Spec: &d.Spec.Template.Spec, MinReadySeconds: d.Spec.MinReadySeconds,
		Observed: status.ObservedGeneration >= d.Generation,
		Replicas: verdict.Replicas{
			Desired:   workload.ReplicasOrOne(d.Spec.Replicas),
			Updated:   status.UpdatedReplicas,
			Ready:     status.ReadyReplicas,
			Available: status.AvailableReplicas,
		},
		Outdated: max(0, status.Replicas-status.UpdatedReplicas),
	}
	w.Pending = workload.Lacks(w.Observed, w.Replicas, status.Replicas)
	var sets replicaSets
	var p workload.Pods
	if edited := workload.HistoryOf(c).Edited(d); edited || workload.NeedsPods(c, w) {
		// A Deployment that has been ready all along needs its pods at most.
		if w.Pending != "" || workload.Tracker(c).WasUnready || edited || c.WaitForOldPods || c.Images.NeedPods(w.Spec) {
			sets = readReplicaSets(c, d, w.Observed)
		}
		p = deploymentPods(c, d, sets)
	}
	r := deploymentRevision(c, d, w, sets)
	v := judgeDeployment(c, d, w, r, sets, p)
	return workload.WithUpdate(c, v, w, r, func() workload.Lineage { return deploymentLineage(d, sets) })
}

func judgeDeployment(
	c *rule.Context, d *appsv1.Deployment, w workload.Status, r workload.Revision, sets replicaSets, p workload.Pods,
) verdict.Verdict {
	v, ok := workload.CheckVersion(c, d, &d.Spec.Template, w.Replicas, r)
	if !ok {
		return v
	}
	w.Revision = r.String()
	if sets.current != nil {
		v.Clues.Related = append(v.Clues.Related, verdict.Involve("ReplicaSet", sets.current))
	}
	deadline := deadlineCondition(c, d, sets)
	v, incomplete := workload.Judge(c, v, w, p)
	if !incomplete || !w.Observed {
		return v
	}
	if d.Spec.Paused && holdsBack(w, sets) {
		return v.Fail(reason.Paused, "is paused with a change that it holds back; resume it").Counted("")
	}
	if message := deploymentRejection(d, sets); message != "" && w.Replicas.Updated < w.Replicas.Desired {
		v = workload.Rejected(c, v, w.Revision, message, p)
	}
	if failure := deploymentCondition(d, appsv1.DeploymentReplicaFailure); failure.Reason == "FailedDelete" &&
		failure.Status == corev1.ConditionTrue && len(v.Clues.Findings) == 0 {
		v.Clues.Event = verdict.Say("A pod cannot be deleted").Because(failure.Message)
	}
	return pastDeadline(c, v, w.Revision, deadline)
}

func revisionOf(o object.Object) int64 {
	number, _ := strconv.ParseInt(o.GetAnnotations()[revisionAnnotation], 10, 64)
	return number
}

// templateMatch is the ReplicaSet's template that was last found to be that of a generation of the Deployment.
type templateMatch struct {
	generation int64
	template   packed.Template
}

// readReplicaSets tells the current ReplicaSet by its template, as the controller does.
// The revision annotation still names the old one while a Deployment is paused or being recreated.
func readReplicaSets(c *rule.Context, d *appsv1.Deployment, observed bool) replicaSets {
	seen := workload.Children(c, object.ReplicaSets, workload.Selector(d.Spec.Selector))
	all := workload.OwnedSets(seen, d)
	slices.SortFunc(all, func(a, b *packed.ReplicaSet) int { return int(revisionOf(b) - revisionOf(a)) })
	match := rule.Remembered[templateMatch](c)
	i := slices.IndexFunc(all, func(set *packed.ReplicaSet) bool {
		this := templateMatch{d.Generation, set.Template}
		if this != *match && sameButForHash(set.Template.Unpack(), &d.Spec.Template) {
			*match = this
		}
		return this == *match
	})
	allUpdated := observed && d.Status.UpdatedReplicas > 0 && d.Status.UpdatedReplicas == d.Status.Replicas
	if i < 0 && allUpdated && len(all) == 1 && revisionOf(all[0]) == revisionOf(d) {
		i = 0 // an admission webhook has altered the only ReplicaSet's template
	}
	if i < 0 {
		return replicaSets{state: seen.State, old: all}
	}
	current := all[i]
	return replicaSets{seen.State, current, slices.Delete(all, i, i+1)}
}

func sameButForHash(a, b *corev1.PodTemplateSpec) bool {
	// The images are a quick way to tell most revisions apart.
	if !rule.SameImages(&a.Spec, &b.Spec) || !hasLabels(a.Labels, b.Labels) || !hasLabels(b.Labels, a.Labels) {
		return false
	}
	restOfA, restOfB := a.ObjectMeta, b.ObjectMeta
	restOfA.Labels, restOfB.Labels = nil, nil
	return equivalent(&restOfA, &restOfB) && equivalent(&a.Spec, &b.Spec)
}

// hasLabels reports whether labels has all that are wanted, but for the template's hash.
func hasLabels(labels, wanted map[string]string) bool {
	for key, want := range wanted {
		if value, has := labels[key]; (!has || value != want) && key != appsv1.DefaultDeploymentUniqueLabelKey {
			return false
		}
	}
	return true
}

// equivalent tries the strict comparison first, which is much the cheaper.
func equivalent(a, b any) bool { return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b) }

func deploymentPods(c *rule.Context, d *appsv1.Deployment, sets replicaSets) workload.Pods {
	seen := workload.Children(c, object.Pods, workload.Selector(d.Spec.Selector))
	p := workload.Pods{State: seen.State}
	if sets.state != object.Loaded {
		if d.Status.ObservedGeneration < d.Generation || d.Status.UpdatedReplicas != d.Status.Replicas ||
			d.Status.AvailableReplicas < workload.ReplicasOrOne(d.Spec.Replicas) {
			return workload.Pods{} // no pod may be blamed without proof of its revision
		}
		// The status is complete, so all that live and bear the Deployment's name are current.
		p.Current = slices.DeleteFunc(object.Items[*corev1.Pod](seen), func(pod *corev1.Pod) bool {
			owner := metav1.GetControllerOfNoCopy(pod)
			return owner == nil || owner.Name != d.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		})
		return p
	}
	if sets.current != nil {
		p.Current = workload.Owned[*corev1.Pod](seen, sets.current)
	}
	for _, set := range sets.old {
		p.Old = append(p.Old, workload.Owned[*corev1.Pod](seen, set)...)
		if set.Status.ReadyReplicas > 0 && p.StillServing == "" {
			p.StillServing = workload.Revision{Noun: "revision", Number: revisionOf(set)}.String()
		}
	}
	return p
}

func deploymentRevision(c *rule.Context, d *appsv1.Deployment, w workload.Status, sets replicaSets) workload.Revision {
	r := workload.Revision{Noun: "revision", Latest: revisionOf(d)}
	switch {
	case sets.current != nil && revisionOf(sets.current) >= r.Latest:
		r.Number = revisionOf(sets.current)
	case w.Observed && (w.Pending == "" || w.Replicas.Updated > 0):
		r.Number = r.Latest
	}
	for _, set := range sets.old {
		if revisionOf(set) < r.Number {
			workload.NoteOlder(c, set.Name)
		}
	}
	r.Reused = func() bool {
		return sets.current != nil &&
			(workload.HistoryOf(c).WasOlder(sets.current.Name) || sets.current.Annotations[formerRevisionsAnnotation] != "")
	}
	return r
}

// holdsBack reports whether a paused Deployment can never finish. It still scales.
func holdsBack(w workload.Status, sets replicaSets) bool {
	if sets.current == nil {
		return sets.state != object.Loading && (w.Outdated > 0 || w.Replicas.Updated == 0)
	}
	return slices.ContainsFunc(
		sets.old, func(set *packed.ReplicaSet) bool { return workload.ReplicasOrOne(set.Replicas) > 0 },
	)
}

func deploymentCondition(d *appsv1.Deployment, kind appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range d.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

// deploymentRejection returns why pods cannot be created. The Deployment's own condition may be a copy of
// an old ReplicaSet's.
func deploymentRejection(d *appsv1.Deployment, sets replicaSets) string {
	if sets.current != nil && workload.ReplicaSetRejection(sets.current.Status) != "" {
		return workload.ReplicaSetRejection(sets.current.Status)
	}
	if progress := deploymentCondition(d, appsv1.DeploymentProgressing); progress.Reason == "ReplicaSetCreateError" {
		return progress.Message
	}
	failure := deploymentCondition(d, appsv1.DeploymentReplicaFailure)
	rejected := func(set *packed.ReplicaSet) bool { return workload.ReplicaSetRejection(set.Status) != "" }
	if failure.Status != corev1.ConditionTrue || failure.Reason == "FailedDelete" ||
		slices.ContainsFunc(sets.old, rejected) {
		return ""
	}
	return failure.Message
}

func deploymentHistory(view object.View, d object.Ref, selector string) (all []registry.Revision) {
	q := workload.ChildQuery(object.ReplicaSets, d.Namespace, selector)
	q.Quiet = true
	for _, set := range packed.ReplicaSets(view.Read(q)) {
		if controlledByName(set, d) {
			serves := set.Status.ReadyReplicas > 0
			all = append(all, registry.Revision{Number: revisionOf(set), Template: set.Template.Unpack(), Serves: serves})
		}
	}
	return all
}
