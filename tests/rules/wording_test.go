package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/judge/expect"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/tests/replay"
)

// What is told must not depend on the product's own wording, nor on what a user's values look like.

func TestOneCauseIsGroupedWhateverARevisionIsCalled(t *testing.T) {
	refused := func(name string, version int) []string {
		return []string{
			fmt.Sprintf("{kind: DeploymentConfig, metadata: {name: %s, generation: 1}, spec: {replicas: 1, %s}, status: {latestVersion: %d, observedGeneration: 1}}",
				name, template(name, "app:1"), version),
			fmt.Sprintf("{kind: ReplicationController, metadata: {name: %s-%d, labels: {openshift.io/deployment-config.name: %[1]s}, annotations: {openshift.io/deployment.phase: Complete}}, "+
				"spec: {replicas: 1, selector: {app: %[1]s}, %[3]s}, status: {conditions: [{type: ReplicaFailure, status: 'True', reason: FailedCreate, message: 'exceeded quota: q'}]}}",
				name, version, template(name, "app:1")),
		}
	}
	c := watchConsole(t, story{0: append(refused("a", 2), refused("b", 3)...)}, "", report.Kubectl{}, "dc/a", "dc/b")
	shows(t, c.report(), "Same:    1 more target")
}

func TestOnlyTheClustersWordsAreSearchedForNames(t *testing.T) {
	// Two finalizers are two causes, although each ends in its object's name.
	held := func(name string) string {
		return dying("{kind: Widget, metadata: {name: " + name + ", finalizers: [example.test/" + name + "]}}")
	}
	gone := func(name string) verdict.Goal {
		asked := named("widget", "shop", name)
		asked.State = rule.Absent
		return asked.Goal()
	}
	cluster := &replay.Cluster{History: story{0: {held("a"), held("b")}}.history(t), Kinds: extraKinds}
	shows(t, consoleOf(t, cluster, report.Kubectl{}, gone("a"), gone("b")).report(), "example.test/a", "example.test/b")

	unapproved := func(name string) string { return "{kind: CertificateSigningRequest, metadata: {name: " + name + "}}" }
	c := watchConsole(t, story{0: {unapproved("a"), unapproved("b")}}, "", report.Kubectl{}, "csr/a", "csr/b")
	shows(t, c.report(), "Same:    1 more target")
}

func TestANodeLabelBlamesNoClaim(t *testing.T) {
	for _, label := range []string{"volume", "disk"} {
		c := watchConsole(t, story{0: {
			"{kind: Pod, metadata: {name: p}, spec: {nodeSelector: {" + label + ": ssd}, " + containers("app:1") + ", volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}, " +
				`status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: "3 node(s) didn't match Pod's node affinity/selector."}]}}`,
			"{kind: PersistentVolumeClaim, metadata: {name: data}, status: {phase: Pending}}",
		}}, "", report.Kubectl{}, "pod/p")
		if !strings.Contains(c.Msg, label+"=ssd") || strings.Contains(c.Msg, "claim") {
			t.Error(c.Msg)
		}
	}
}

func TestATitleIsNotCutInsideAValue(t *testing.T) {
	e, _ := expect.New(".status.note", "fine", "")
	a := scenario{
		ask: "widget/x", with: func(asked *target.Target) { asked.Expect = []expect.Expectation{e} },
		story: story{0: {"{kind: Widget, metadata: {name: x}, status: {note: 'error: disk full'}}"}},
	}.play(t)
	shows(t, a.Layout.Title, `is "error: disk full", not "fine"`)
}
