package verdict

import (
	"fmt"
	"time"

	openshiftv1 "github.com/openshift/api/apps/v1"
	routev1 "github.com/openshift/api/route/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
)

// Target names one object to wait for.
type Target struct {
	Kind            object.Kind
	Namespace, Name string
	Policy
	// Epoch is that of the queries, for an object that another was seen to write.
	Epoch string
	// Applied is set for an object of a deployed release, which is known to have existed.
	// Expires is set for a Job that deletes itself once it has finished.
	Applied, Expires bool
	// MayBeGone is set for an object that counts only if it exists.
	MayBeGone bool
	// Installer is set for a Job whose backoffLimit is too high to ever end a crash loop.
	Installer bool
	// Hook is set for a pod that is ready only once it has succeeded.
	Hook bool

	selector string // that the object was found by, so that it needs no stream of its own
}

// Goal returns the wait for the target.
func (t Target) Goal() Goal {
	if resource, known := t.Kind.Known(); known && t.Delegates[resource.GroupKind().String()] != nil {
		return t.Delegates[resource.GroupKind().String()](t)
	}
	return &tracker{Target: t}
}

// tracker is a target and the memory of its earlier looks.
type tracker struct {
	Target
	// witness is set once the wait has seen the cluster without the pods that it now looks at.
	witness bool
	// wanted is set once the object was seen at the version asked for, so that its deletion matters.
	wanted bool
	// finished is the outcome of something that ran to its end, which outlives the object.
	finished *Verdict
	life     life
}

// life is what is remembered of one object, and forgotten if another takes its name.
type life struct {
	uid       types.UID
	firstSeen time.Time
	history   history
	pods      podMemory
	// unready is set once the object was seen on its way.
	unready    bool
	readySince time.Time
	restarts   int32
	// clocks has, for each fault that is not a container's, when it was first seen.
	clocks map[string]time.Time
	// withinDeadline is set once a Deployment was seen before its progress deadline had passed.
	withinDeadline bool
}

// look is one judgement of one object.
type look struct {
	Scene
	*tracker
	resource object.Resource
	// v has the subject, and gathers what the rule learns.
	v Verdict
	// final is set by a rule whose object has run to its end.
	final  bool
	clocks map[string]time.Time
}

func (t *tracker) Key() string {
	return fmt.Sprint(t.Kind, "/", t.Namespace, "/", t.Name, "/", t.Epoch)
}

func (t *tracker) Judge(scene Scene) Verdict {
	resource, seen := scene.Resolve(t.Kind)
	if seen.Sight == object.Unserved && t.Applied && t.Kind.BuiltIn() {
		return removedKind(object.Ref{Kind: t.Kind.Name, APIVersion: t.Kind.APIVersion, Namespace: t.Namespace, Name: t.Name})
	}
	if seen.Sight != object.Loaded {
		return unresolved(t.Kind, object.Ref{Namespace: t.Namespace, Name: t.Name}, seen)
	}
	l := &look{Scene: scene, tracker: t, resource: resource, v: Verdict{Subject: resource.Ref(t.Namespace, t.Name)}}
	seen = scene.Read(t.query(resource))
	switch {
	case seen.Sight == object.Denied && t.Applied && resource.ExistenceOnly():
		return l.v.Pass("may not be read, so it was not checked")
	case seen.Sight == object.Unserved && t.Applied && t.Kind.BuiltIn() && resource.ExistenceOnly():
		return removedKind(l.v.Subject)
	case seen.Sight == object.Unserved:
		return unserved(t.Kind, l.v)
	case seen.Sight != object.Loaded:
		return l.v.Unread(seen)
	}
	o := seen.One()
	if o == nil || o.GetDeletionTimestamp() != nil {
		return l.absent(o, seen.Gone)
	}
	return l.present(o)
}

func (t Target) query(resource object.Resource) object.Query {
	q := object.Query{Resource: resource, Namespace: t.Namespace, Name: t.Name, Selector: t.selector, Epoch: t.Epoch}
	if resource.ExistenceOnly() && t.Condition == nil && t.Expect == nil {
		q.Detail = object.Metadata
	}
	return q
}

// unresolved judges a kind that discovery has not found. With a group given, its CRD may be on the way.
func unresolved(kind object.Kind, subject object.Ref, seen object.Seen) Verdict {
	subject.Kind, subject.APIVersion = kind.Name, kind.APIVersion
	v := Verdict{Subject: subject}
	if seen.Sight != object.Unserved {
		return v.Unread(seen)
	}
	if !kind.Qualified() {
		v.Err = seen.Err
	}
	return v.Wait(reason.UnknownKind, "%s", seen.Err)
}

// removedKind judges an object of a release that has outlived one of Kubernetes' own kinds.
// A custom kind is different: without its CRD, the release lacks something.
func removedKind(subject object.Ref) Verdict {
	const note = "is of a kind that this Kubernetes does not serve, so it was not checked"
	return Verdict{Subject: subject}.Pass(note).Warn(note)
}

// unserved judges a kind that is known here, but not to the server.
func unserved(kind object.Kind, v Verdict) Verdict {
	err := reason.UnknownKind.Errorf("the server has no kind %s in %s", v.Subject.Kind, v.Subject.APIVersion)
	if !kind.Qualified() {
		v.Err = err
	}
	return v.Wait(reason.UnknownKind, "%s", err)
}

// absent judges an object that is missing or, if dying is not nil, being deleted.
func (l *look) absent(dying object.Object, gone []object.Object) Verdict {
	last := dying
	if last == nil && len(gone) > 0 {
		last = gone[len(gone)-1]
	}
	if job, isJob := last.(*batchv1.Job); isJob && JobEnded(job) && (job.UID == l.life.uid || job.Spec.TTLSecondsAfterFinished != nil) {
		if l.finished == nil || job.UID != l.life.uid {
			l.present(job)
		}
	}
	l.witness = true
	switch {
	case l.finished != nil:
		return *l.finished
	case l.MayBeGone:
		l.v.Hidden = true
		return l.v.Pass("is gone")
	case l.Applied && l.Expires && !l.wanted:
		return l.v.Pass("is gone, as its TTL asks").Warn("is gone, as its TTL asks, so its outcome is unknown")
	case l.wanted && !l.AwaitRecreation:
		return l.v.Fail(reason.Deleted, "was deleted during the wait")
	case dying != nil:
		return l.v.Wait(reason.NotFound, "is being deleted")
	}
	return l.v.Wait(reason.NotFound, "does not exist")
}

func (l *look) present(o object.Object) Verdict {
	if o.GetUID() != l.life.uid || l.life.firstSeen.IsZero() {
		l.witness = l.witness || !l.life.firstSeen.IsZero()
		l.life, l.finished = life{uid: o.GetUID(), firstSeen: l.Now}, nil
	}
	l.v.Related = []Involved{involve(l.resource.Kind, o)}
	v := l.applyRule(o)
	if v.Reason == reason.VersionMismatch {
		l.witness = true
	} else if v.Replicas == nil || v.Replicas.Desired >= l.MinReplicas {
		l.wanted = true
	}
	v = l.stable(l.meetExpectations(o, v))
	l.life.clocks = l.clocks
	v.MovedAt, _ = object.LastWrite(o, func(subresource string) bool { return subresource != "status" || !v.Reason.Fault() })
	if l.final && v.State != Waiting {
		l.finished = &v
	}
	return v
}

func (l *look) applyRule(o object.Object) Verdict {
	switch o := o.(type) {
	case *appsv1.Deployment:
		return l.deployment(o)
	case *openshiftv1.DeploymentConfig:
		return l.deploymentConfig(o)
	case *appsv1.StatefulSet:
		return l.statefulSet(o)
	case *appsv1.DaemonSet:
		return l.daemonSet(o)
	}
	if l.Revision != 0 {
		return Verdict{Subject: l.v.Subject, Err: reason.InvalidArguments.Errorf("revision: %s has no revisions", l.v.Subject)}
	}
	switch o := o.(type) {
	case *appsv1.ReplicaSet:
		return l.replicaSet(o)
	case *corev1.ReplicationController:
		return l.replicationController(o)
	case *batchv1.Job:
		return l.job(o)
	case *corev1.Pod:
		return l.pod(o)
	}
	if len(l.Images) > 0 {
		return Verdict{Subject: l.v.Subject, Err: reason.InvalidArguments.Errorf("images: %s runs no pods; use expect", l.v.Subject)}
	}
	return l.applyPodlessRule(o)
}

func (l *look) applyPodlessRule(o object.Object) Verdict {
	switch o := o.(type) {
	case *corev1.PersistentVolumeClaim:
		return l.claim(o)
	case *corev1.Service:
		return l.service(o)
	case *routev1.Route:
		return l.route(o)
	}
	switch {
	case l.resource == object.CustomResourceDefinitions:
		return l.definition(o)
	case l.resource == object.APIServices:
		return l.apiService(o)
	case l.resource.ExistenceOnly():
		return l.v.Pass("exists")
	}
	return l.custom(o)
}

// stable holds a ready verdict back until it has lasted for StableFor without a restart.
func (l *look) stable(v Verdict) Verdict {
	life := &l.life
	restarts := life.pods.restarts()
	if v.State != Ready || restarts > life.restarts {
		life.readySince = time.Time{}
	}
	life.restarts = restarts
	if v.State != Ready || l.StableFor == nil || *l.StableFor == 0 || l.final || l.Once {
		return v
	}
	if life.readySince.IsZero() {
		life.readySince = l.Now
	}
	if due := life.readySince.Add(*l.StableFor); l.Now.Before(due) {
		return v.Wait(reason.Progressing, "%s, and must stay so for %s", v.Msg, *l.StableFor).Recheck(due)
	}
	v.Confirm = true
	return v
}

// since returns when the named state began. A state that a look does not name again is forgotten.
func (l *look) since(state string) time.Time {
	began, known := l.life.clocks[state]
	if !known {
		began = l.Now
	}
	if l.clocks == nil {
		l.clocks = map[string]time.Time{}
	}
	l.clocks[state] = began
	return began
}

// outlasting fails a waiting verdict once the named fault has lasted for the grace.
func (l *look) outlasting(v Verdict, fault string) Verdict {
	v.Starting = false
	due := l.deadline(l.since(fault))
	if reached(due, l.Now) {
		return v.Fail(v.Reason, "%s", v.Msg)
	}
	return v.Recheck(due)
}
