package kube

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/intern"
	"settled.k8s/module_utils/model/object"
)

// Trim drops what no rule reads, so that memory holds thousands of objects with ease.
// Of managedFields only the times stay, and which part each is for: they tell when an object last moved.
func Trim(item runtime.Object, q object.Query) runtime.Object {
	o, ok := item.(object.Object)
	if !ok {
		return item
	}
	writes, kind := o.GetManagedFields(), apis.Of(q.Resource)
	for i, write := range writes {
		writes[i] = metav1.ManagedFieldsEntry{Time: write.Time, Subresource: write.Subresource}
		if kind.Custom() && write.Subresource == "" && write.FieldsV1 != nil {
			writes[i].Subresource = partWritten(write.FieldsV1)
		} else if (q.Resource == object.ConfigMaps || q.Resource == object.Secrets) && write.FieldsV1 != nil {
			writes[i].Subresource = partOfConfig(write.FieldsV1)
		}
	}
	o.SetManagedFields(writes)
	if annotations := o.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		o.SetAnnotations(annotations)
	}
	if _, loose := o.(runtime.Unstructured); !loose {
		intern.Metadata(o)
	}
	if kind.Outline != nil && q.Detail == object.Outline {
		o = kind.Outline(o)
	}
	if _, partial := o.(*metav1.PartialObjectMetadata); q.Detail == object.Metadata && !partial {
		return meta.AsPartialObjectMetadata(o) // an old server has sent all of it
	}
	if kind.Intern != nil {
		kind.Intern(o)
	}
	return o
}

// partWritten tells a write to the status, or to the metadata alone, from a change of the spec. A custom resource
// need not have a subresource for its status.
func partWritten(written *metav1.FieldsV1) string {
	var top map[string]json.RawMessage
	_ = json.Unmarshal(written.GetRawBytes(), &top) // the server wrote it
	switch {
	case top["f:status"] != nil:
		return "status"
	case top["f:metadata"] != nil && len(top) == 1:
		return "metadata"
	}
	return ""
}

// partOfConfig tells the manager of a ConfigMap's or a Secret's data from one of its metadata. It is empty for both.
func partOfConfig(written *metav1.FieldsV1) string {
	var top map[string]map[string]map[string]json.RawMessage
	_ = json.Unmarshal(written.GetRawBytes(), &top) // the server wrote it
	annotations := top["f:metadata"]["f:annotations"]
	delete(annotations, ".")
	delete(annotations, "f:"+corev1.LastAppliedConfigAnnotation)
	if len(annotations) == 0 {
		delete(top["f:metadata"], "f:annotations")
	}
	switch {
	case top["f:data"] == nil && top["f:binaryData"] == nil && top["f:stringData"] == nil:
		return "metadata"
	case len(top["f:metadata"]) == 0:
		return object.DataOnly
	}
	return ""
}
