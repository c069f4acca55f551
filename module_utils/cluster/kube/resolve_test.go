package kube

import (
	"errors"
	"testing"

	"settled.k8s/module_utils/model/object"
)

func TestANameThatGroupsShare(t *testing.T) {
	for name, c := range map[string]struct {
		groups       []string
		kind, broken string
		want         string
		inDoubt      bool
	}{
		"the first group":             {[]string{"a.shop.test", "b.shop.test"}, "Cart", "", "a.shop.test", false},
		"a later one is down":         {[]string{"a.shop.test", "b.shop.test"}, "Cart", "b.shop.test", "a.shop.test", false},
		"the first is down":           {[]string{"a.shop.test", "b.shop.test"}, "Cart", "a.shop.test", "", true},
		"an unrelated one is down":    {[]string{"b.shop.test"}, "Cart", "a.test", "b.shop.test", true},
		"the only one is down":        {[]string{"a.shop.test"}, "Cart", "a.shop.test", "", true},
		"metrics are down":            {[]string{"metrics.k8s.io", "z.test"}, "Cart", "metrics.k8s.io", "z.test", false},
		"before OpenShift's is there": {[]string{"config.openshift.io"}, "Project", "", "", true},
		"without OpenShift":           {[]string{"management.cattle.io"}, "Project", "", "management.cattle.io", false},
	} {
		onBothServers(t, name, func(t *testing.T, server *apiServer, client *Client) {
			server.broken = c.broken
			for _, group := range c.groups {
				server.groups[group] = []string{c.kind}
			}
			found, err := client.Resolve(t.Context(), object.Kind{Name: c.kind})
			if why, _ := errors.AsType[object.NotServed](err); found.Group != c.want || why.GroupIsDown != c.inDoubt {
				t.Errorf("got %q: %v", found.Group, err)
			}
		})
	}
}
