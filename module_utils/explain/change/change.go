// Package change says how two pod templates differ, without a value that may be secret.
//
// It shows only names, images, quantities and port numbers. A field that it has no words for is named, and no more.
package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// rank orders the phrases, from the likeliest cause of a failure to the least likely.
type rank int

const (
	ofImage rank = iota
	ofContainer
	ofCommand
	ofVariable
	ofResource
	ofProbe
	ofVolume
	ofPort
	ofAccess
	ofField
	ofMetadata
	// The ranks from here on are told only if there is nothing above them.
	ofOrder
	ofRestart
	ranks
)

// notes collects phrases.
type notes struct {
	byRank *[ranks][]string
	// where ends each phrase: " in container proxy".
	where string
}

func (n notes) add(r rank, format string, args ...any) {
	n.byRank[r] = append(n.byRank[r], fmt.Sprintf(format, args...)+n.where)
}

// Between lists how two pod templates differ, in short phrases, the likeliest causes of a failure first.
func Between(from, to *corev1.PodTemplateSpec) []string {
	if from == nil || to == nil {
		return nil
	}
	n := notesOn(from, to)
	for _, phrases := range [][]string{slices.Concat(n.byRank[:ofOrder]...), n.byRank[ofOrder], n.byRank[ofRestart]} {
		if len(phrases) > 0 {
			return phrases
		}
	}
	return nil
}

// OnlyRestarted reports whether two templates differ by nothing but the mark of a restart.
func OnlyRestarted(from, to *corev1.PodTemplateSpec) bool {
	return from != nil && to != nil && from.Annotations[restartedAt] != to.Annotations[restartedAt] &&
		len(slices.Concat(notesOn(from, to).byRank[:ofRestart]...)) == 0
}

func notesOn(from, to *corev1.PodTemplateSpec) notes {
	n := notes{byRank: new([ranks][]string)}
	n.spec(&from.Spec, &to.Spec)
	n.metadata(from, to)
	return n
}

func (n notes) spec(from, to *corev1.PodSpec) {
	several := max(len(from.Containers)+len(from.InitContainers), len(to.Containers)+len(to.InitContainers)) > 1
	n.containers("container", from.Containers, to.Containers, several, ofOrder)
	// Init containers run in their order.
	n.containers("init container", from.InitContainers, to.InitContainers, several, ofField)
	list(n, ofVolume, "volume", from.Volumes, to.Volumes, func(v corev1.Volume) string { return v.Name }, volumeSource)
	n.resources("pod ", from.Resources, to.Resources)
	secretName := func(secret corev1.LocalObjectReference) string { return secret.Name }
	list(n, ofAccess, "pull secret", from.ImagePullSecrets, to.ImagePullSecrets, secretName, nil)
	told := []string{"containers", "initContainers", "volumes", "resources", "imagePullSecrets"}
	if account(from) != account(to) {
		n.add(ofAccess, "service account %s -> %s", account(from), account(to))
		told = append(told, "serviceAccountName", "serviceAccount")
	}
	n.fields(ofField, "", from, to, told...)
}

func account(spec *corev1.PodSpec) string {
	return cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount, "default")
}

func volumeSource(v corev1.Volume) source {
	switch {
	case v.ConfigMap != nil:
		return source{"ConfigMap", v.ConfigMap.Name}
	case v.Secret != nil:
		return source{"Secret", v.Secret.SecretName}
	case v.PersistentVolumeClaim != nil:
		return source{"claim", v.PersistentVolumeClaim.ClaimName}
	}
	return source{}
}

const restartedAt = "kubectl.kubernetes.io/restartedAt"

// controllerLabels differ between any two revisions.
var controllerLabels = []string{
	"pod-template-hash", "controller-revision-hash", "rollouts-pod-template-hash", "deployment", "deploymentconfig",
}

func (n notes) metadata(from, to *corev1.PodTemplateSpec) {
	n.keys("annotation", from.Annotations, to.Annotations, func(key string) bool {
		return key == restartedAt || strings.HasPrefix(key, "openshift.io/deployment")
	})
	n.keys("label", from.Labels, to.Labels, func(key string) bool { return slices.Contains(controllerLabels, key) })
	n.fields(ofMetadata, "metadata ", &from.ObjectMeta, &to.ObjectMeta, "annotations", "labels")
	switch before, after := from.Annotations[restartedAt], to.Annotations[restartedAt]; {
	case before == after:
	case after == "":
		n.add(ofRestart, "annotation %s removed", restartedAt)
	default:
		n.add(ofRestart, "only restarted")
	}
}

func (n notes) keys(noun string, from, to map[string]string, ignored func(key string) bool) {
	d := compare(from, to)
	for _, keys := range []*[]string{&d.removed, &d.changed, &d.added} {
		*keys = slices.DeleteFunc(*keys, ignored)
	}
	n.tell(ofMetadata, noun, d)
}

// keysOf returns the keys of both maps, sorted.
func keysOf[K ~string, V any](a, b map[K]V) []K {
	return sets.List(sets.KeySet(a).Union(sets.KeySet(b)))
}
