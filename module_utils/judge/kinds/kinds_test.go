package kinds

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
)

func TestEntriesAreWhole(t *testing.T) {
	for _, k := range registry.All() {
		for _, apiVersion := range k.Older {
			if version, err := schema.ParseGroupVersion(apiVersion); err != nil || version.Version == k.Version {
				t.Errorf("%s: %q is no older version", k.Kind, apiVersion)
			}
		}
		if k.Types != nil && k.Older != nil {
			t.Errorf("%s: its rule would get an older version without its Go type", k.Kind)
		}
		if k.Rule != nil && (k.ReadyWhen == "" || (k.Custom() && k.Source == "")) {
			t.Errorf("%s lacks its row in the docs, or the source of its rule", k.Kind)
		}
		if k.Plural == "" {
			continue
		}
		for _, name := range append([]string{k.Kind, k.Plural}, k.ShortNames...) {
			if found, _ := registry.Known(object.Kind{Name: name}); found != k {
				t.Errorf("%q names %s, not %s", name, found.Kind, k.Kind)
			}
		}
	}
}
