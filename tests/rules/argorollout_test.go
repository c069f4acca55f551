package rules_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"settled.k8s/module_utils/wait"
)

// The recorded traces have the rest.
func TestArgoRolloutsWithoutAPhase(t *testing.T) {
	const counted = "observedGeneration: 5f8d7c, currentPodHash: new, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, "
	for status, want := range map[string]string{
		"canary: {stableRS: new}":                                          "ready",
		"canary: {stableRS: old}":                                          "waiting:Progressing",
		"blueGreen: {activeSelector: new}":                                 "ready",
		"blueGreen: {activeSelector: old}":                                 "waiting:Progressing",
		"stableRS: old, blueGreen: {activeSelector: new}":                  "waiting:Progressing",
		"stableRS: new, conditions: [{type: InvalidSpec, status: 'True'}]": "Stalled",
	} {
		o := &unstructured.Unstructured{}
		document := "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: x, namespace: shop}, status: {" + counted + status + "}}"
		if err := o.UnmarshalJSON(must(yaml.YAMLToJSON([]byte(document)))); err != nil {
			t.Fatal(err)
		}
		if a := playObject(t, o, wait.Options{Timeout: 5 * time.Minute}); a.word() != want {
			t.Errorf("%s: got %s, want %s: %s", status, a.word(), want, a.Msg)
		}
	}
}
