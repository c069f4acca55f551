package observe

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/tests/replay"
)

func TestARoleThatHasOnlyAKindsFormerGroup(t *testing.T) {
	ingresses, _ := apis.Known(object.Kind{Name: "Ingress"})
	for name, c := range map[string]struct {
		unserved []string
		want     string
	}{
		"an old server": {nil, "extensions/v1beta1"},
		"a current one": {[]string{"extensions/v1beta1"}, "forbidden"},
	} {
		cluster := &replay.Cluster{Unserved: c.unserved}
		cluster.Before = func(_ string, q object.Query, _ time.Duration) (time.Duration, error) {
			if q.Group == "extensions" {
				return 0, nil
			}
			return 0, apierrors.NewForbidden(q.GroupVersionResource().GroupResource(), "", errors.New("no role"))
		}
		cluster.Begin()
		source := &versioned{Source: cluster}
		_, err := source.List(t.Context(), object.Query{Resource: ingresses.Resource})
		got := source.as(ingresses.Resource).APIVersion()
		if apierrors.IsForbidden(err) {
			got = "forbidden"
		}
		if got != c.want {
			t.Errorf("%s: got %s: %v", name, got, err)
		}
	}
}
