package helm

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"

	"settled.k8s/module_utils/model/object"
)

func TestNothingIsDeletedAfterARefusal(t *testing.T) {
	for _, refused := range []bool{false, true} {
		at := func(name string) address { return address{object.ConfigMaps, "shop", name} }
		extra := candidateOf(t, "ConfigMap", "", "", "")
		extra.address, extra.live = at("x"), placed(extra.live, at("x"))
		missing := &candidate{address: at("missing"), target: parse(t, "ConfigMap", "")}
		missing.target.SetName("missing")
		r, client := repairOn(t, extra.live)
		client.PrependReactor("create", "configmaps", func(clienttesting.Action) (bool, runtime.Object, error) {
			if refused {
				return true, nil, errDenied
			}
			return false, nil, nil
		})
		r.objects = []*candidate{missing, extra}
		err := r.writeObjects(t.Context())
		exists := func(name string) bool {
			_, err := client.Tracker().Get(object.ConfigMaps.GroupVersionResource(), "shop", name)
			return err == nil
		}
		if (err != nil) != refused || exists("missing") == refused || exists("x") != refused {
			t.Errorf("refused %v: restored %v, kept %v, after %v", refused, exists("missing"), exists("x"), err)
		}
	}
}
