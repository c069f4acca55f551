package verdict

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/text"
)

// workload is what a kind's rule has made of its object's status. The rest is the same for every kind.
type workload struct {
	object   object.Object
	spec     *corev1.PodSpec
	replicas Replicas
	// who is "revision 5", or empty.
	who string
	// observed is set if the status describes the current spec.
	observed bool
	// pending says what the status still lacks: "is rolling out". It is empty if the rollout is complete.
	pending string
	// outdated is how many pods of older revisions the status counts.
	outdated int32
	// checkPods is set where a complete status can be wrong.
	checkPods bool
}

// podSet is a workload's pods by what the rollout does with them.
type podSet struct {
	// sight is Loaded if the pods were read and could be told apart.
	sight object.Sight
	// current pods are of the current revision, old ones are to be replaced, and held ones are older but meant to stay.
	current, old, held []*corev1.Pod
	// serves names an older revision that still has ready pods.
	serves string
}

// curious reports whether the pods must be read. A workload that is plainly ready costs no more requests.
func (l *look) curious(w workload) bool {
	if w.pending != "" || w.checkPods || l.life.unready || l.life.pods.living != nil || l.WaitForOldPods || l.Images.needPods(w.spec) {
		return true
	}
	if l.StableFor != nil {
		return *l.StableFor > 0 && !l.Once
	}
	// A status that has only just turned ready may be a crashing container's brief moment up.
	written, known := object.LastWrite(w.object, object.AnyWrite)
	recent := !known || l.ServerTime().Sub(written) < probation+2*time.Second
	return recent && w.replicas.Desired > 0 && unprobed(w.spec) && !l.Once
}

func unprobed(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.ReadinessProbe == nil })
}

// children reads what a workload's selector matches.
func (l *look) children(resource object.Resource, selector string) object.Seen {
	q := object.Query{Resource: resource, Namespace: l.Namespace, Selector: selector}
	if resource == object.Pods {
		q.Detail = object.Outline
	}
	return l.Read(q)
}

func selectorOf(selector *metav1.LabelSelector) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return "" // the server accepts no such selector
	}
	return parsed.String()
}

func selectorFor(set map[string]string) string { return labels.Set(set).String() }

func owned[T object.Object](seen object.Seen, owner object.Object) []T {
	return slices.DeleteFunc(object.Items[T](seen), func(child T) bool { return !metav1.IsControlledBy(child, owner) })
}

// ownPods reads the pods of a workload that has no revisions.
func (l *look) ownPods(owner object.Object, selector string) podSet {
	seen := l.children(object.Pods, selector)
	return podSet{sight: seen.Sight, current: owned[*corev1.Pod](seen, owner)}
}

func count(pods []*corev1.Pod, counts func(*corev1.Pod) bool) (n int32) {
	for _, pod := range pods {
		if counts(pod) {
			n++
		}
	}
	return n
}

func names(pods []*corev1.Pod) string {
	all := make([]string, len(pods))
	for i, pod := range pods {
		all[i] = pod.Name
	}
	return text.Some(all, 3)
}

func lingering(pod *corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func terminating(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && lingering(pod) }

// settle judges a workload. Success is taken from its status; the pods can only delay it, or explain a failure.
// It reports whether the status itself lacks something, in which case the kind's rule may know why.
func (l *look) settle(w workload, pods podSet) (v Verdict, incomplete bool) {
	v = l.v
	v.Replicas = &w.replicas
	var c census
	if pods.sight == object.Loaded {
		c = l.examine(pods.current)
	}
	v.Tally = tally(w, pods)
	needed := l.needed(w.replicas.Desired)
	if w.pending != "" && !tolerable(w, pods, needed) {
		l.life.unready = true
		v.Unavailable = w.observed && unavailable(w, pods)
		return l.blame(v.rising("%s", v.account(w.who, w.pending)), w.who, c.findings), true
	}
	c.proven += count(pods.held, serving)
	short := c.proven < needed
	old := slices.DeleteFunc(slices.Clone(pods.old), func(pod *corev1.Pod) bool { return !lingering(pod) })
	switch mismatch := l.Images.checkPods(w, pods); {
	case w.replicas.Desired < l.MinReplicas:
		return v.Wait(reason.NotReady, "is scaled to %d, below min_replicas %d", w.replicas.Desired, l.MinReplicas), false
	case mismatch != "":
		return v.Wait(reason.VersionMismatch, "%s", mismatch), false
	case short && c.faulty+c.unproven > 0:
		v = v.Wait(reason.Progressing, "%s", v.account(w.who, "is up, and without a readiness probe must stay up for "+probation.String()))
		return l.blame(v.Recheck(c.probationEnds), w.who, slices.DeleteFunc(c.findings, func(f Finding) bool { return !f.Reason.Fault() })), false
	case l.WaitForOldPods && len(old) > 0:
		return v.Wait(reason.Progressing, "%s", v.account(w.who, "is ready, but old pods have yet to go: "+names(old))), false
	}
	// Pods that lag behind their workload's status may hide a container that has only just started.
	lagging := short && pods.sight == object.Loaded && unprobed(w.spec) && l.StableFor == nil
	v.Confirm = v.Confirm || c.hadProbation || lagging
	if w.pending != "" {
		v = v.Warn("%s, within max_unavailable", v.Tally)
	}
	return v.Pass("%s", v.account(w.who, "is ready")), false
}

// unavailable reports whether the current revision has pods that do not serve.
func unavailable(w workload, pods podSet) bool {
	if len(pods.current) > 0 {
		return count(pods.current, serving) < count(pods.current, alive)
	}
	return max(0, w.replicas.Available-w.outdated) < w.replicas.Updated
}

// tolerable reports whether max_unavailable covers all that the status lacks.
func tolerable(w workload, pods podSet, needed int32) bool {
	if !w.observed || needed == w.replicas.Desired || w.replicas.Available < needed || w.replicas.Updated > w.replicas.Desired {
		return false
	}
	if count(pods.old, serving) > 0 {
		return false
	}
	if w.outdated == 0 {
		return true
	}
	// The old pods must be in sight, and down: one on a dead node cannot be replaced.
	return int32(len(pods.old)) >= w.outdated && count(pods.current, serving)+count(pods.held, serving) >= needed
}

func tally(w workload, pods podSet) string {
	ready := max(0, min(w.replicas.Ready-w.outdated, w.replicas.Desired))
	if !w.observed {
		ready = 0
	}
	if w.pending != "" && len(pods.current)+len(pods.held) > 0 {
		ready = count(pods.current, serving) + count(pods.held, serving)
	}
	line := fmt.Sprintf("%d of %d ready", ready, w.replicas.Desired)
	if w.pending != "" && pods.serves != "" {
		line += "; " + pods.serves + " still serves"
	}
	return line
}

// lacks says what keeps the counts of a Deployment-like status from being complete.
func lacks(observed bool, r Replicas, total int32) string {
	switch {
	case !observed:
		return "has a change that its controller has yet to see"
	case r.Updated < r.Desired:
		return "is rolling out"
	case total > r.Updated:
		return "waits for " + text.Count(total-r.Updated, "old pod") + " to stop"
	case total > r.Desired:
		return "is scaling down"
	case r.Available < r.Desired:
		return "waits for its pods to be available"
	}
	return ""
}

// rejected is the verdict on a workload whose pods the API server refuses to create.
// A quota may be waiting for the old pods to go, so the clock stands while they do.
func (l *look) rejected(v Verdict, who, message string, pods podSet) Verdict {
	if v.State == Failed || v.Reason.Fault() {
		return v
	}
	v = v.Wait(reason.CreateRejected, "%s: %s", v.account(who, "cannot create its pods"), message)
	if count(pods.old, terminating)+count(pods.current, terminating) > 0 {
		v.Starting = false
		return v
	}
	return l.outlasting(v, "rejected")
}

// givenUp is the verdict when the controller has stopped trying. A fault that explains why is the reason.
func givenUp(v Verdict, who string, code reason.Code, what string) Verdict {
	if v.Reason == reason.CreateRejected {
		return v.Fail(v.Reason, "%s; it %s", v.Msg, what)
	}
	if len(v.Findings) > 0 && v.Findings[0].Reason.Fault() {
		return v.Fail(v.Findings[0].Reason, "%s", v.account(who, v.Findings[0].Symptom()+" and "+what))
	}
	return v.Fail(code, "%s", v.account(who, what))
}

func replicasOrOne(replicas *int32) int32 {
	if replicas == nil {
		return 1
	}
	return *replicas
}
