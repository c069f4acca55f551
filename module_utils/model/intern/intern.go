// Package intern lets objects hold one copy of what they have in common. A Deployment, its ReplicaSets and its pods
// repeat the same labels and containers, which are most of their memory.
//
// No value changes, but nothing may write to an object once it has been given to this package.
package intern

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A pool that reaches this size begins again, so that it does not keep what no mirror has any more. What repeats is
// either common to all objects, or comes close together: a list has a workload's pods side by side.
const poolSize = 256

// pool has the first value that was seen under each key.
type pool[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// first returns the value that the pool has for the key, or else keeps a fresh one.
func (p *pool[K, V]) first(key K, fresh func() V) V {
	p.mu.Lock()
	defer p.mu.Unlock()
	value, known := p.values[key]
	if known {
		return value
	}
	if p.values == nil || len(p.values) == poolSize {
		p.values = map[K]V{}
	}
	value = fresh()
	p.values[key] = value
	return value
}

// digest stands for the whole content of a value.
type digest [sha256.Size]byte

// message is a pointer to an API type.
type message[T any] interface {
	*T
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func digestOf[T any, M message[T]](items ...T) digest {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	encoded := (*buffer)[:0]
	for i := range items {
		size := M(&items[i]).Size()
		encoded = binary.AppendUvarint(encoded, uint64(size))
		encoded = append(encoded, make([]byte, size)...)
		_, _ = M(&items[i]).MarshalToSizedBuffer(encoded) // it fills the end, and fails for no value of these types
	}
	*buffer = encoded
	return sha256.Sum256(encoded)
}

var (
	seed       = maphash.MakeSeed()
	stringMaps pool[uint64, map[string]string]
	containers pool[digest, []corev1.Container]
	volumes    pool[digest, []corev1.Volume]
	variables  pool[digest, []corev1.EnvVar]
	mounts     pool[digest, []corev1.VolumeMount]
	ports      pool[digest, []corev1.ContainerPort]
	resources  pool[digest, corev1.ResourceRequirements]
	probes     pool[digest, *corev1.Probe]
	contexts   pool[digest, *corev1.SecurityContext]
	sources    pool[digest, *corev1.EnvVarSource]
)

// words has the last string with each hash, so those that are common are mostly there.
var words [1 << 12]atomic.Pointer[string]

// text shares strings.
func text[S ~string](all ...*S) {
	for _, s := range all {
		if *s == "" {
			continue
		}
		slot := &words[maphash.String(seed, string(*s))%uint64(len(words))]
		if known := slot.Load(); known != nil && *known == string(*s) {
			*s = S(*known)
		} else if len(*s) <= longestWord {
			slot.Store(new(string(*s)))
		}
	}
}

const longestWord = 256

// Map returns a map that is equal to labels or annotations.
func Map(m map[string]string) map[string]string {
	if len(m) == 0 {
		return m
	}
	var sum uint64
	for key, value := range m {
		sum += maphash.Comparable(seed, [2]string{key, value})
	}
	fresh := func() map[string]string {
		shared := make(map[string]string, len(m))
		for key, value := range m {
			text(&key, &value)
			shared[key] = value
		}
		return shared
	}
	if first := stringMaps.first(sum, fresh); maps.Equal(first, m) {
		return first
	}
	return m
}

// Metadata shares that of a typed object.
func Metadata(o metav1.Object) {
	namespace, owners := o.GetNamespace(), o.GetOwnerReferences()
	text(&namespace)
	o.SetNamespace(namespace)
	o.SetLabels(Map(o.GetLabels()))
	o.SetAnnotations(Map(o.GetAnnotations()))
	for i := range owners {
		text(&owners[i].APIVersion, &owners[i].Kind, &owners[i].Name)
		text(&owners[i].UID)
	}
}

// Pod shares a pod's spec, and the words of its status.
func Pod(pod *corev1.Pod) {
	PodSpec(&pod.Spec)
	status := &pod.Status
	status.Conditions = tight(status.Conditions)
	status.ContainerStatuses = tight(status.ContainerStatuses)
	for i := range status.Conditions {
		c := &status.Conditions[i]
		text(&c.Type)
		text(&c.Reason, &c.Message)
	}
	for _, statuses := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range statuses {
			text(&statuses[i].Name, &statuses[i].Image, &statuses[i].ImageID)
		}
	}
}

// Workload shares a workload's selector, which may be nil, and its template.
func Workload(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector != nil {
		selector.MatchLabels = Map(selector.MatchLabels)
	}
	template.Labels, template.Annotations = Map(template.Labels), Map(template.Annotations)
	PodSpec(&template.Spec)
}

// PodSpec shares the large parts of a spec.
func PodSpec(spec *corev1.PodSpec) {
	spec.Containers = list(&containers, spec.Containers, containerParts)
	spec.InitContainers = list(&containers, spec.InitContainers, containerParts)
	spec.NodeSelector = Map(spec.NodeSelector)
	spec.Volumes = list(&volumes, spec.Volumes, func(v *corev1.Volume) { text(&v.Name) })
}

// tight drops the room that decoding has left at the end of a list.
func tight[T any](items []T) []T {
	if len(items) == cap(items) {
		return items
	}
	return slices.Clip(slices.Clone(items))
}

// list shares items, or else the parts of each.
func list[T any, M message[T]](p *pool[digest, []T], items []T, parts func(*T)) []T {
	if len(items) == 0 {
		return items
	}
	return p.first(digestOf[T, M](items...), func() []T {
		for i := range items {
			parts(&items[i])
		}
		return tight(items)
	})
}

// pointer shares a value, which may be nil.
func pointer[T any, M message[T]](p *pool[digest, *T], value *T) *T {
	if value == nil {
		return nil
	}
	return p.first(digestOf[T, M](*value), func() *T { return value })
}

// containerParts is for containers that differ, as most revisions' do only in an image.
func containerParts(c *corev1.Container) {
	text(&c.Name, &c.Image, &c.TerminationMessagePath)
	c.Env = list(&variables, c.Env, func(v *corev1.EnvVar) {
		text(&v.Name, &v.Value)
		v.ValueFrom = pointer(&sources, v.ValueFrom)
	})
	c.VolumeMounts = list(&mounts, c.VolumeMounts, func(m *corev1.VolumeMount) { text(&m.Name, &m.MountPath) })
	c.Ports = list(&ports, c.Ports, func(p *corev1.ContainerPort) { text(&p.Name) })
	c.Resources = resources.first(digestOf(c.Resources), func() corev1.ResourceRequirements { return c.Resources })
	c.SecurityContext = pointer(&contexts, c.SecurityContext)
	for _, probe := range []**corev1.Probe{&c.ReadinessProbe, &c.LivenessProbe, &c.StartupProbe} {
		*probe = pointer(&probes, *probe)
	}
}
