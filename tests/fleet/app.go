package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

// Change is one write.
type Change struct {
	Type     watch.EventType
	Resource object.Resource
	Object   Object
}

// App is a Deployment of one replica with its Secret, three old ReplicaSets and a current one.
type App struct {
	Namespace, Name string
	// Born is when all of it was created.
	Born time.Time
	// Large gives it twice the containers and variables.
	Large bool
}

// Apps returns that many in one namespace.
func Apps(namespace string, count int, born time.Time) []App {
	apps := make([]App, count)
	for i := range apps {
		apps[i] = App{Namespace: namespace, Name: fmt.Sprintf("service-%04d", i), Born: born}
	}
	return apps
}

const current = 4

// Rolling creates the app in mid-rollout. The last revision's pod serves, and the new one is not ready.
func (a App) Rolling() []Change { return a.all(watch.Added, notReady) }

// Crashing is Rolling with a new pod that crash-loops, and whose last words have the data of its Secret.
func (a App) Crashing() []Change { return a.all(watch.Added, crashing) }

// Finish completes the rollout.
func (a App) Finish() []Change {
	return []Change{
		{watch.Modified, object.Pods, a.pod(current, serving)},
		{watch.Modified, object.ReplicaSets, a.replicaSet(current, 1, 1)},
		{watch.Modified, object.ReplicaSets, a.replicaSet(current-1, 0, 0)},
		{watch.Deleted, object.Pods, a.pod(current-1, serving)},
		{watch.Modified, object.Deployments, a.deployment(1)},
	}
}

// Delete removes what Rolling or Crashing has created.
func (a App) Delete() []Change {
	all := a.all(watch.Deleted, notReady)
	slices.Reverse(all)
	return all
}

func (a App) all(change watch.EventType, state podState) []Change {
	return []Change{
		{change, object.Secrets, a.secret()},
		{change, object.ReplicaSets, a.replicaSet(1, 0, 0)}, {change, object.ReplicaSets, a.replicaSet(2, 0, 0)},
		{change, object.ReplicaSets, a.replicaSet(3, 1, 1)}, {change, object.ReplicaSets, a.replicaSet(current, 1, 0)},
		{change, object.Pods, a.pod(current-1, serving)}, {change, object.Pods, a.pod(current, state)},
		{change, object.Deployments, a.deployment(2)},
	}
}

// Password is the data of the app's Secret.
func (a App) Password() string { return "pw" + hash(a.Namespace, a.Name, "secret")[:10] }

func (a App) secret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: a.meta("Secret", a.Name), Data: map[string][]byte{"password": []byte(a.Password())}}
}

// fieldSet stands for the fields of a manager, which the product does not read of these kinds.
var fieldSet = fmt.Appendf(nil, `{"f:spec":{%s".":{}}}`, bytes.Repeat([]byte(`"f:terminationMessagePolicy":{},`), 120))

func (a App) uid(kind, name string) types.UID { return types.UID(hash(a.Namespace, kind, name)[:36]) }

func (a App) meta(kind, name string) metav1.ObjectMeta {
	born := metav1.NewTime(a.Born)
	write := func(manager, subresource string, fields []byte) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{
			Manager: manager, Operation: "Update", APIVersion: "apps/v1", Time: &born, Subresource: subresource,
			FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: fields},
		}
	}
	return metav1.ObjectMeta{
		Namespace: a.Namespace, Name: name, UID: a.uid(kind, name), Generation: current, CreationTimestamp: born,
		Labels: a.labels(), ManagedFields: []metav1.ManagedFieldsEntry{
			write("kubectl-client-side-apply", "", fieldSet),
			write("kube-controller-manager", "status", []byte(`{"f:status":{"f:conditions":{},"f:replicas":{}}}`)),
		},
	}
}

func (a App) ownedBy(kind, name string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: kind, Name: name, UID: a.uid(kind, name),
		Controller: new(true), BlockOwnerDeletion: new(true),
	}}
}

// applied is the Deployment as its manifest has it.
func (a App) applied() *appsv1.Deployment {
	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{Name: a.Name, Labels: a.labels()},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)), Selector: &metav1.LabelSelector{MatchLabels: a.selector()}, Template: a.template(current),
		},
	}
}

func (a App) deployment(pods int32) *appsv1.Deployment {
	d := a.applied()
	applied, _ := json.Marshal(d) // an API type always can be
	d.ObjectMeta = a.meta("Deployment", a.Name)
	d.Annotations = map[string]string{
		corev1.LastAppliedConfigAnnotation: string(applied), "deployment.kubernetes.io/revision": strconv.Itoa(current),
		"meta.helm.sh/release-name": "fleet", "meta.helm.sh/release-namespace": "shop",
	}
	condition := func(kind appsv1.DeploymentConditionType, reason, message string) appsv1.DeploymentCondition {
		return appsv1.DeploymentCondition{
			Type: kind, Status: "True", Reason: reason, Message: message,
			LastUpdateTime: d.CreationTimestamp, LastTransitionTime: d.CreationTimestamp,
		}
	}
	progress := map[int32]string{1: "NewReplicaSetAvailable", 2: "ReplicaSetUpdated"}[pods]
	d.Status = appsv1.DeploymentStatus{
		ObservedGeneration: current, Replicas: pods, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
		Conditions: []appsv1.DeploymentCondition{
			condition("Available", "MinimumReplicasAvailable", "Deployment has minimum availability."),
			condition("Progressing", progress, fmt.Sprintf("ReplicaSet %q is progressing.", a.setName(current))),
		},
	}
	return d
}

func (a App) setName(revision int) string { return a.Name + "-" + hash(a.Name, revision)[:10] }

func (a App) hashed(labels map[string]string, revision int) map[string]string {
	labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash(a.Name, revision)[:10]
	return labels
}

func (a App) replicaSet(revision int, replicas, ready int32) *appsv1.ReplicaSet {
	set := &appsv1.ReplicaSet{
		ObjectMeta: a.meta("ReplicaSet", a.setName(revision)),
		Spec: appsv1.ReplicaSetSpec{
			Replicas: &replicas, Template: a.template(revision),
			Selector: &metav1.LabelSelector{MatchLabels: a.hashed(a.selector(), revision)},
		},
		Status: appsv1.ReplicaSetStatus{
			ObservedGeneration: current, Replicas: replicas, ReadyReplicas: ready, AvailableReplicas: ready,
		},
	}
	set.Labels, set.OwnerReferences = a.hashed(set.Spec.Template.Labels, revision), a.ownedBy("Deployment", a.Name)
	set.Annotations = map[string]string{
		"deployment.kubernetes.io/revision": strconv.Itoa(revision), "deployment.kubernetes.io/desired-replicas": "1",
		"deployment.kubernetes.io/max-replicas": "2",
		"meta.helm.sh/release-name":             "fleet", "meta.helm.sh/release-namespace": "shop",
	}
	return set
}

// Manifest is the YAML of the apps' Secrets and Deployments.
func Manifest(apps []App) string {
	var all strings.Builder
	for _, a := range apps {
		deployment, _ := yaml.Marshal(a.applied()) // an API type always can be
		const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: %s}}\n---\n%s"
		fmt.Fprintf(&all, secret, a.Name, a.Password(), deployment)
	}
	return all.String()
}

// Record is the write of a revision of the release "fleet" that has the apps.
func Record(change watch.EventType, revision int, status string, apps []App) Change {
	first := apps[0]
	data, _ := json.Marshal(map[string]any{
		"name": "fleet", "namespace": first.Namespace, "version": revision, "manifest": Manifest(apps),
		"info":  map[string]any{"status": status},
		"chart": map[string]any{"metadata": map[string]any{"name": "fleet", "version": "1.0.0"}},
	})
	record := &corev1.Secret{
		ObjectMeta: first.meta("Secret", release.Storage{Name: "fleet"}.RecordName(revision)),
		Data:       map[string][]byte{"release": release.Pack(data)},
	}
	record.Labels = map[string]string{"owner": "helm", "name": "fleet", "status": status, "version": strconv.Itoa(revision)}
	return Change{change, object.Secrets, record}
}
