package fleet_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/packed"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/tests/fleet"
)

func TestAListOfSeveralPagesIsWholeAndIsHeldOnce(t *testing.T) {
	server, all := fleet.Start(), apps(130)
	defer server.Stop()
	for _, app := range all {
		server.Apply(app.Rolling()...)
	}
	client, err := kube.Connect(kube.Connection{Host: server.URL(), APIKey: "any-token", ValidateCerts: new(false)}, &redact.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	q := object.Query{Resource: object.ReplicaSets, Namespace: "shop", Detail: object.Outline}
	list, err := client.List(t.Context(), q)
	if err != nil || len(list.Items) != 4*len(all) {
		t.Fatalf("got %v, %v", list, err)
	}
	last := list.Items[len(list.Items)-1].(*packed.ReplicaSet)
	written := all[len(all)-1].Rolling()[4].Object
	template := func(o object.Object) any { return object.Child(object.Fields(o)["spec"], "template") }
	if last.Name != written.GetName() || !equality.Semantic.DeepEqual(template(last), template(written)) {
		t.Errorf("got %v, want %v", last.Unpack(), written)
	}
	again, err := client.List(object.WithHeld(t.Context(), func(o object.Object) object.Object {
		if o.GetName() == last.Name {
			return last
		}
		return nil
	}), q)
	if err != nil || again.Items[len(list.Items)-1] != last || again.Items[0] == list.Items[0] {
		t.Errorf("the copy that is held was not taken, or another was: %v", err)
	}
}
