package standin

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/model/object"
)

// tree is a part of a custom resource.
type tree = map[string]any

func (c *controllers) custodian(r object.Resource, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(r.GroupVersionKind().GroupVersion().WithResource(r.Plural)).Namespace(namespace)
}

// cached returns nil for an object that the cache lacks.
func (c *controllers) cached(r object.Resource, namespace, name string) *unstructured.Unstructured {
	item, _, _ := c.informer(r).GetStore().GetByKey(namespace + "/" + name)
	o, _ := item.(*unstructured.Unstructured)
	return o
}

// ensure makes an object exist with these fields, and then with this status.
func (c *controllers) ensure(r object.Resource, namespace, name string, fields, status tree) error {
	o := &unstructured.Unstructured{Object: fields}
	o.SetGroupVersionKind(r.GroupVersionKind())
	o.SetName(name)
	o, err := c.custodian(r, namespace).Apply(c.ctx, name, o, metav1.ApplyOptions{FieldManager: "standin"})
	if err != nil {
		return err
	}
	return c.report(r, o, status)
}

// report merges fields into a status, unless the object has changed since it was read.
func (c *controllers) report(r object.Resource, o *unstructured.Unstructured, status tree) error {
	patch := jsonOf(tree{"metadata": tree{"resourceVersion": o.GetResourceVersion()}, "status": status})
	_, err := c.custodian(r, o.GetNamespace()).
		Patch(c.ctx, o.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
	return err
}

func jsonOf(value any) string {
	data, _ := json.Marshal(value) // it is made of maps, lists and scalars
	return string(data)
}

func statusField(o *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(o.Object, append([]string{"status"}, path...)...)
	return value
}
