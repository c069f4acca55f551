package helm

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/model/object"
)

// widgetServer has Widgets in v2 and v1 of every group. The version v3 of down.test does not answer.
type widgetServer struct{ Server }

func (widgetServer) Served(_ context.Context, group string) (all []object.Resource, down []schema.GroupVersion, _ error) {
	for _, version := range []string{"v2", "v1"} {
		all = append(all, object.Resource{Group: group, Version: version, Plural: "widgets", Kind: "Widget", Namespaced: true})
	}
	if group == "down.test" {
		down = []schema.GroupVersion{{Group: group, Version: "v3"}}
	}
	return all, down, nil
}

func TestWhereAnObjectIsServed(t *testing.T) {
	for _, c := range []struct{ group, kind, version, want string }{
		{"up.test", "Widget", "", "up.test/v2 widgets in shop"}, {"up.test", "Widget", "v1", "up.test/v1 widgets"},
		{"up.test", "Widget", "v3", "no matches"}, {"up.test", "Relic", "", "no matches"},
		{"down.test", "Widget", "", "down.test/v2 widgets"}, {"down.test", "Relic", "v1", "no matches"},
		{"down.test", "Widget", "v3", "down.test/v3 does not answer"}, {"down.test", "Relic", "", "does not answer"},
	} {
		o := &unstructured.Unstructured{Object: map[string]any{"apiVersion": c.group + "/v9", "kind": c.kind}}
		ended, end := context.WithCancel(t.Context())
		end() // or it would wait for the version that is down
		at, err := (&cluster{server: widgetServer{}}).locate(ended, o, "shop", c.version)
		if got := fmt.Sprintln(at.APIVersion(), at.Plural, "in", at.namespace, err); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
