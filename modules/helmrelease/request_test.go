package helmrelease

import (
	"strings"
	"testing"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/redact"
)

func TestRefusals(t *testing.T) {
	for arguments, want := range map[string]string{
		"namespace: shop":                        "name is required",
		"name: 'a,owner!=helm'":                  "is not a release's",
		"name: shop, driver: sql":                "sql keeps no records in the cluster",
		"name: shop, chart_version: latest":      "neither a version nor a range",
		"name: shop, revision: 2, newer_than: 2": "is not newer_than",
		"name: shop, include: [value]":           `did you mean "values"`,
		"releases: [shop, {namespace: a}]":       "releases[1]: name is required",
	} {
		given, _ := ansible.Structured("{kubeconfig: /nonexistent, " + arguments + "}").(map[string]any)
		got, _ := Module().Execute(t.Context(), given, ansible.Call{Secrets: &redact.Secrets{}}).(ansible.Failure)
		if got.Reason != "InvalidArguments" || !strings.Contains(got.Msg, want) {
			t.Errorf("%s: got %+v, want %s", arguments, got, want)
		}
	}
}
