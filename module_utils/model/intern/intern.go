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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A pool that reaches this size begins again, so that an endless watch does not keep all that it ever saw.
const poolSize = 1 << 15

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
)

// Map returns a map that is equal to labels or annotations.
func Map(m map[string]string) map[string]string {
	if len(m) == 0 {
		return m
	}
	var sum uint64
	for key, value := range m {
		sum += maphash.Comparable(seed, [2]string{key, value})
	}
	if first := stringMaps.first(sum, func() map[string]string { return m }); maps.Equal(first, m) {
		return first
	}
	return m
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
	spec.Containers, spec.InitContainers = containerList(spec.Containers), containerList(spec.InitContainers)
	spec.NodeSelector = Map(spec.NodeSelector)
	spec.Volumes = list(&volumes, spec.Volumes)
}

// list shares items. Its copy drops the room that decoding has left at their end.
func list[T any, M message[T]](p *pool[digest, []T], items []T) []T {
	if len(items) == 0 {
		return items
	}
	return p.first(digestOf[T, M](items...), func() []T { return slices.Clip(slices.Clone(items)) })
}

// containerList shares the whole list if it can, and else the parts: most revisions differ only in an image.
func containerList(all []corev1.Container) []corev1.Container {
	if len(all) == 0 {
		return all
	}
	return containers.first(digestOf(all...), func() []corev1.Container {
		for i := range all {
			containerParts(&all[i])
		}
		return slices.Clip(all)
	})
}

func containerParts(c *corev1.Container) {
	c.Env, c.VolumeMounts, c.Ports = list(&variables, c.Env), list(&mounts, c.VolumeMounts), list(&ports, c.Ports)
	c.Resources = resources.first(digestOf(c.Resources), func() corev1.ResourceRequirements { return c.Resources })
	for _, probe := range []**corev1.Probe{&c.ReadinessProbe, &c.LivenessProbe, &c.StartupProbe} {
		if *probe != nil {
			*probe = probes.first(digestOf(**probe), func() *corev1.Probe { return *probe })
		}
	}
}
