package apis

import (
	"testing"

	"settled.k8s/module_utils/model/object"
)

func TestGuess(t *testing.T) {
	const custom = "example.test/v1"
	for spelling, want := range map[object.Kind]string{
		{Name: "Widget", APIVersion: custom}:        "widgets",
		{Name: "Gateway", APIVersion: custom}:       "gateways",
		{Name: "HTTPProxy", APIVersion: custom}:     "httpproxies",
		{Name: "Prometheus", APIVersion: custom}:    "prometheuses",
		{Name: "Elasticsearch", APIVersion: custom}: "elasticsearches",
		// These may be a plural or a short name, or leave the server a choice.
		{Name: "widget", APIVersion: custom}:         "",
		{Name: "Widget"}:                             "",
		{Name: "Widget", APIVersion: "v1"}:           "",
		{Name: "Widget", APIVersion: "example.test"}: "",
		{Name: "Widget", APIVersion: "apps/v1"}:      "",
		{APIVersion: custom}:                         "",
	} {
		if got, ok := Guess(spelling); got.Plural != want || ok != (want != "") {
			t.Errorf("%v: got %q, want %q", spelling, got.Plural, want)
		}
	}
}
