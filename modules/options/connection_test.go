package options

import (
	"testing"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/redact"
)

func TestOnlyHelmsOwnReleasesFollowItsVariables(t *testing.T) {
	t.Setenv("HELM_NAMESPACE", "helms")
	chart := ansible.Values{"source": "helmchart"}
	for _, c := range []struct {
		given ansible.Values
		want  string
	}{
		{ansible.Values{"source": "helm"}, "helms"},
		{ansible.Values{"source": "helm", "releases": []any{chart, "shop"}}, "helms"},
		{ansible.Values{"source": "helm", "releases": []any{chart}}, "default"},
		{chart, "default"},
	} {
		values := c.given.Over(ansible.Values{"host": "cluster.test", "api_key": "key"})
		client, err := ConnectAsHelm(ansible.Call{Values: values, Secrets: &redact.Secrets{}})
		if err != nil {
			t.Fatal(err)
		}
		if client.Namespace != c.want {
			t.Errorf("%v: got %s, want %s", c.given, client.Namespace, c.want)
		}
	}
}
