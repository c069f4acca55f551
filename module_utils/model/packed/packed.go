// Package packed holds ReplicaSets in a tenth of their memory. A Deployment keeps up to ten old ones, each with a
// template that is read only to find the current one, and to say what a failed rollout has changed.
package packed

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"io"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/model/object"
)

// ReplicaSet is the outline of one. It lacks its managedFields, and the selector and minReadySeconds of its owner.
type ReplicaSet struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Replicas *int32
	Template Template
	Status   appsv1.ReplicaSetStatus
}

// Pack returns the outline of a ReplicaSet, and any other object as it is.
func Pack(o object.Object) object.Object {
	set, is := o.(*appsv1.ReplicaSet)
	if !is {
		return o
	}
	outline := &ReplicaSet{set.TypeMeta, set.ObjectMeta, set.Spec.Replicas, pack(&set.Spec.Template), set.Status}
	outline.ManagedFields = nil
	return outline
}

// ReplicaSets returns those among the items. A file's have not been packed yet.
func ReplicaSets(seen object.ReadResult) (sets []*ReplicaSet) {
	for _, item := range seen.Items {
		if set, is := Pack(item).(*ReplicaSet); is {
			sets = append(sets, set)
		}
	}
	return sets
}

// Unpack implements object.Packed.
func (s *ReplicaSet) Unpack() object.Object {
	spec := appsv1.ReplicaSetSpec{Replicas: s.Replicas, Template: *s.Template.Unpack()}
	return &appsv1.ReplicaSet{TypeMeta: s.TypeMeta, ObjectMeta: s.ObjectMeta, Spec: spec, Status: s.Status}
}

// DeepCopyObject implements runtime.Object. The copy is unpacked.
func (s *ReplicaSet) DeepCopyObject() runtime.Object { return s.Unpack().DeepCopyObject() }

// MarshalJSON writes it as the API does.
func (s *ReplicaSet) MarshalJSON() ([]byte, error) { return json.Marshal(s.Unpack()) }

// Template is a pod template as compressed protobuf.
type Template string

// A compressor takes a megabyte, so there is one.
var codec struct {
	sync.Mutex
	buffer bytes.Buffer
	writer *flate.Writer
	reader io.ReadCloser
}

// No error is possible here: the data is an API type's, and is written to memory and read back.

func pack(template *corev1.PodTemplateSpec) Template {
	encoded, _ := template.Marshal()
	codec.Lock()
	defer codec.Unlock()
	if codec.writer == nil {
		codec.writer, _ = flate.NewWriter(nil, flate.BestSpeed)
		codec.reader = flate.NewReader(nil)
	}
	codec.buffer.Reset()
	codec.writer.Reset(&codec.buffer)
	_, _ = codec.writer.Write(encoded)
	_ = codec.writer.Close()
	return Template(codec.buffer.String())
}

// Unpack returns a new copy of the template.
func (t Template) Unpack() *corev1.PodTemplateSpec {
	codec.Lock()
	defer codec.Unlock()
	resetter, _ := codec.reader.(flate.Resetter)
	_ = resetter.Reset(bytes.NewReader([]byte(t)), nil)
	codec.buffer.Reset()
	_, _ = codec.buffer.ReadFrom(codec.reader)
	template := &corev1.PodTemplateSpec{}
	_ = template.Unmarshal(codec.buffer.Bytes())
	return template
}
