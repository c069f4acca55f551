package cause

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

// nodeTrouble says what is wrong with the pod's node, or returns "". If the node is silent, the pod's status is only
// the last that was heard.
func (f *Finder) nodeTrouble(finding verdict.Finding) (trouble string, silent, gone bool) {
	name := finding.Snapshot.Spec.NodeName
	if name == "" || (finding.Stage != verdict.Bound && finding.Stage != verdict.Stopping && !f.lingers(finding)) {
		return "", false, false
	}
	seen := f.get(object.Nodes, "", name)
	if seen.State == object.Denied {
		if events := f.podEvents(finding); len(events) > 0 && events[len(events)-1].Reason == "NodeNotReady" {
			return "is not ready", true, false
		}
	}
	if seen.State != object.Loaded {
		return "", false, false
	}
	if seen.One() == nil {
		return "does not exist", true, true
	}
	switch ready := status.Of(seen.One()).Condition(string(corev1.NodeReady)); {
	case ready == nil:
		return "has never reported its status", true, false
	case ready.Is("True"):
		return "", false, false
	default:
		why := cmp.Or(strings.TrimSuffix(ready.Message, "."), ready.Reason, ready.Status)
		return "is not ready: " + why, !ready.Is("False"), false
	}
}

func blameNode(finding verdict.Finding, trouble string, gone bool) verdict.Finding {
	name := finding.Snapshot.Spec.NodeName
	says := verdict.Say("its node %s %s", name, trouble)
	if finding.Stage == verdict.Stopping {
		says = verdict.Say("is terminating, but %s", says)
	} else if finding.Reason.Fault() {
		says.Add(". When last heard of: %s", finding.Says)
	}
	finding.Effect, finding.AtFault = "waits for a node that is down", object.Nodes.Ref("", name)
	if gone {
		finding.AtFault.Name = "" // there is none to describe
	}
	finding.Container, finding.Run = "", verdict.NoRun
	return named(finding, "", says)
}
