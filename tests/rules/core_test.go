package rules_test

import "testing"

func TestKindsThatOnlyLookSettled(t *testing.T) {
	const ready = "conditions: [{type: Ready, status: 'True'}]"
	node := func(annotations, spec, status string) []string {
		return []string{"{kind: Node, metadata: {name: x, annotations: {" + annotations + "}}, spec: {" + spec + "}, status: {" + status + "}}"}
	}
	config := func(current, state string) string {
		const prefix = "machineconfiguration.openshift.io/"
		return prefix + "desiredConfig: new, " + prefix + "currentConfig: " + current + ", " + prefix + "state: " + state
	}
	claim := func(size, more string) story {
		return thing("PersistentVolumeClaim", "resources: {requests: {storage: 2Gi}}", "phase: Bound, capacity: {storage: "+size+"}"+more)
	}
	quota := func(enforced string) story {
		return thing("ResourceQuota", "hard: {cpu: '2'}", "hard: {cpu: '"+enforced+"'}")
	}
	until := func(first, second story) story { return first.then(story{9: second[0]}) }
	run(t, []scenario{
		{name: "a node without a status", ask: "node/x", story: story{0: node("", "", "")}, want: "waiting:Progressing"},
		{
			name: "a node without its network", ask: "node/x", want: "waiting:NotReady", says: "has no network",
			story: story{0: node("", "", "conditions: [{type: Ready, status: 'True'}, {type: NetworkUnavailable, status: 'True'}]")},
		},
		{
			name: "a node that its cloud initialises", ask: "node/x", want: "ready", at: 9,
			story: story{0: node("", "taints: [{key: node.cloudprovider.kubernetes.io/uninitialized}]", ready), 9: node("", "", ready)},
		},
		{
			name: "a node that gets a machine config", ask: "node/x", want: "ready", at: 9,
			story: story{0: node(config("old", "Working"), "", ready), 9: node(config("new", "Done"), "", ready)},
		},
		{name: "a node that cannot", ask: "node/x", story: story{0: node(config("old", "Degraded"), "", ready)}, want: "waiting:Degraded"},
		{name: "a cordoned node", ask: "node/x", story: story{0: node("", "unschedulable: true", ready)}, want: "ready", says: "cordoned"},
		{name: "a namespace", ask: "ns/x", story: thing("Namespace", "", "phase: Active"), want: "ready"},
		{name: "a terminating namespace", ask: "ns/x", story: thing("Namespace", "", "phase: Terminating"), want: "waiting:NotFound"},
		{name: "a claim that grows", ask: "pvc/x", story: until(claim("1Gi", ""), claim("2Gi", "")), want: "ready", at: 9},
		{name: "a claim that does not", ask: "pvc/x", story: claim("1Gi", ""), want: "waiting:VolumePending", says: "resized to 2Gi"},
		{
			name: "a claim that grows once it is mounted", ask: "pvc/x", want: "ready", says: "once a pod has it mounted",
			story: claim("1Gi", ", conditions: [{type: FileSystemResizePending, status: 'True'}]"),
		},
		{name: "a quota that catches up", ask: "quota/x", story: until(quota("1"), quota("2000m")), want: "ready", at: 9},
		{
			name: "a budget that catches up", ask: "pdb/x", want: "ready", at: 9,
			story: until(thing("PodDisruptionBudget", "", "observedGeneration: 1"), thing("PodDisruptionBudget", "", "observedGeneration: 2")),
		},
		{name: "a released volume", ask: "pv/x", story: thing("PersistentVolume", "", "phase: Released"), want: "ready"},
		{name: "a failed volume", ask: "pv/x", story: thing("PersistentVolume", "", "phase: Failed"), want: "waiting:Degraded"},
	})
}
