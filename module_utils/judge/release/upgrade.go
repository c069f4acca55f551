package release

import (
	"cmp"
	"slices"
	"strings"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/model/object"
)

// readsAtStart reports whether the record's pods may keep what a ConfigMap or a Secret once held.
func (r *Record) readsAtStart() bool {
	fields := []string{"configMapRef", "configMapKeyRef", "secretRef", "secretKeyRef", "subPath"}
	return slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(r.Manifest, field) })
}

// readPrevious asks for the record that the latest has superseded, if its pods may still run on that one's data.
// It comes after nothing, so that it is read side by side with the objects.
func (t *Tracker) readPrevious(view object.View, d *Details) {
	i := slices.IndexFunc(d.Entries, func(e Entry) bool { return e.Status == helmv3.StatusSuperseded })
	if i < 1 || !t.Workloads || t.Want != WantDeployed || !d.Latest.readsAtStart() {
		return
	}
	d.previous = view.Read(object.Query{
		Resource: d.Driver, Namespace: d.Namespace, Name: d.Entries[i].GetName(), Once: true, Quiet: true, Advisory: true,
	}).One()
}

// LatestUpgrade returns when the latest revision was begun, and the objects of its manifest and of the one that it
// has superseded. They are nil if that was not read. A Ref has no API version.
func (d *Details) LatestUpgrade() (begun time.Time, before, after map[object.Ref]map[string]any) {
	if d.previous == nil {
		return begun, nil, nil
	}
	previous, err := Decode(storedIn(d.previous))
	if err != nil {
		return begun, nil, nil
	}
	namespace := d.ObjectNamespace()
	return d.Entries[0].GetCreationTimestamp().Time, previous.documents(namespace), d.Latest.documents(namespace)
}

func (r *Record) documents(namespace string) map[object.Ref]map[string]any {
	all := map[object.Ref]map[string]any{}
	for _, document := range manifest.Documents(r.Manifest) {
		if fields, isMap := document.(map[string]any); isMap {
			o := unstructured.Unstructured{Object: fields}
			all[object.Ref{Kind: o.GetKind(), Namespace: cmp.Or(o.GetNamespace(), namespace), Name: o.GetName()}] = fields
		}
	}
	return all
}
