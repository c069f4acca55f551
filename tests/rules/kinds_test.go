package rules_test

import (
	"fmt"
	"testing"
)

func thing(kind, spec, status string) story {
	return story{
		0: {fmt.Sprintf("{kind: %s, metadata: {name: x, generation: 2}, spec: {%s}, status: {%s}}", kind, spec, status)},
	}
}

func TestOtherKinds(t *testing.T) {
	class := func(mode string) story {
		return thing(
			"PersistentVolumeClaim", "storageClassName: fast", "phase: Pending",
		).then(story{0: {"{kind: StorageClass, metadata: {name: fast}, volumeBindingMode: " + mode + "}"}})
	}
	admitted := func(host, status string) story {
		return thing(
			"Route", "host: new",
			"ingress: [{host: "+host+", conditions: [{type: Admitted, status: '"+status+"', reason: HostAlreadyClaimed}]}]",
		)
	}
	replicas := func(image, status string) story {
		return story{
			0: {
				workload("ReplicaSet", "x", 1, "app:2", "replicas: 1", status),
				pod("x-a", "ReplicaSet/x", "app: x", image, up(0, -99)),
			},
		}
	}
	run(t, []scenario{
		{
			name: "a ReplicaSet", ask: "rs/x", with: images("app:2"), story: replicas("app:2", counts(1, 1, 1, 1)),
			want: "ready",
		},
		{
			name: "a ReplicaSet whose pods predate its template", ask: "rs/x", with: images("app:2"),
			story: replicas("app:1", counts(1, 1, 1, 1)), want: "waiting:VersionMismatch",
		},
		{
			name: "OpenShift's new controller at zero replicas", ask: "rc/web-1",
			story: story{0: {controller(1, "app:1", "New", 0, 0)}}, want: "waiting:Progressing",
		},
		{name: "a pod that has succeeded", ask: "pod/x", story: thing("Pod", "", "phase: Succeeded"), want: "ready"},
		{
			name: "a pod that was evicted", ask: "pod/x", story: thing("Pod", "", "phase: Failed, reason: Evicted"),
			want: "PodFailed", says: "Evicted",
		},
		{name: "a bound claim", ask: "pvc/x", story: thing("PersistentVolumeClaim", "", "phase: Bound"), want: "ready"},
		{name: "a claim that waits for its consumer", ask: "pvc/x", story: class("WaitForFirstConsumer"), want: "ready"},
		{
			name: "a claim that waits for its provisioner", ask: "pvc/x", story: class("Immediate"),
			want: "waiting:VolumePending",
		},
		{name: "a plain Service", ask: "svc/x", story: thing("Service", "", ""), want: "ready"},
		{
			name: "a load balancer without an address", ask: "svc/x", story: thing("Service", "type: LoadBalancer", ""),
			want: "waiting:NotReady",
		},
		{
			name: "a load balancer with external addresses", ask: "svc/x",
			story: thing("Service", "type: LoadBalancer, externalIPs: [192.0.2.1]", ""), want: "ready",
		},
		{name: "an admitted Route", ask: "route/x", story: admitted("new", "True"), want: "ready"},
		{name: "a Route admitted for its old host", ask: "route/x", story: admitted("old", "True"), want: "waiting:NotReady"},
		{name: "a refused Route", ask: "route/x", story: admitted("new", "False"), want: "Stalled", at: 60},
		{name: "a bare kind that is unknown", ask: "wodget/x", want: "UnknownKind"},
		{name: "a kind with a group that is unknown", ask: "wodgets.example.test/x", want: "waiting:UnknownKind"},
	})
}
