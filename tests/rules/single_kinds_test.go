package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/model/object"
)

func customKind(group, kind string) object.Resource {
	r := object.Resource{Group: group, Version: "v1", Kind: kind, Namespaced: true, HasStatus: true}
	if group == "operators.coreos.com" {
		r.Version = "v1alpha1"
	}
	r.Plural = strings.ToLower(kind) + "s"
	return r
}

func TestTheTriesOfAJobAmongPods(t *testing.T) {
	all := selecting("pod", "", nil)
	try := func(name, phase, state string, created float64) string {
		return edited(pod(name, "Job/load", "app: load", "app:1", state), "spec: {", "spec: {restartPolicy: Never, ",
			"phase: Running", "phase: "+phase, "metadata: {", "metadata: {creationTimestamp: '"+stamp(created)+"', ")
	}
	job := func(condition string) string {
		return workload("Job", "load", 1, "app:1", "backoffLimit: 1", "conditions: [{type: "+condition+", status: 'True'}]")
	}
	const exited = "state: {terminated: {exitCode: %d}}"
	first, retrying := try("a", "Failed", fmt.Sprintf(exited, 1), -90), job("Other")
	good, bad := try("b", "Succeeded", fmt.Sprintf(exited, 0), -60), try("b", "Failed", fmt.Sprintf(exited, 1), -60)
	server := pod("web", "ReplicaSet/web-1", "app: web", "app:1", up(0, -99))
	run(t, []scenario{
		{name: "a Complete Job's first try", goals: all, story: story{0: {job("Complete"), first, good}}, want: "ready"},
		{name: "its good try is gone", goals: all, story: story{0: {job("Complete"), first, server}}, want: "ready"},
		{name: "a Failed Job", goals: all, story: story{0: {job("Failed"), first, good}}, want: "PodFailed"},
		{
			name: "a back-off", goals: all, story: story{0: {retrying, first, server}}, once: true,
			want: "waiting:Progressing", says: "next try of a",
		},
		{
			name: "the next try succeeds", goals: all,
			story: story{0: {retrying, first, server}, 10: {good}, 11: {job("Complete")}}, want: "ready", at: 11,
		},
		{
			name: "the next try fails", goals: all,
			story: story{0: {retrying, first, server}, 10: {bad}, 11: {job("Failed")}}, want: "PodFailed", at: 11,
		},
		{
			name: "the next try runs", goals: all, story: story{0: {retrying, first, try("b", "Running", up(0, -60), -60)}},
			want: "ready",
		},
		{
			name: "Jobs may not be read", goals: all, forbidden: []string{"Job"},
			story: story{0: {job("Complete"), first, good}}, want: "ready",
		},
		{
			name: "Jobs may not be read, and the last try failed", goals: all, forbidden: []string{"Job"},
			story: story{0: {job("Failed"), first, bad}}, want: "PodFailed",
		},
		{name: "the try by its name", ask: "pod/a", story: story{0: {job("Complete"), first, good}}, want: "PodFailed"},
	})
}

func TestAServiceVersionThatOLMRetries(t *testing.T) {
	const ask = "clusterserviceversion/x"
	csv := func(phase, cause string) story {
		return thing("ClusterServiceVersion", "", "phase: "+phase+", reason: "+cause)
	}
	operator := under("ClusterServiceVersion/x", web(1, "app:1", counts(1, 1, 1, 0)))
	slow := csv("Failed", "InstallCheckFailed")
	run(t, []scenario{
		{name: "a slow install", ask: ask, story: slow.then(story{90: csv("Succeeded", "Done")[0]}), want: "ready", at: 90},
		{
			name: "its image cannot be pulled", ask: ask, want: "ImagePullFailed", at: 60,
			story: slow.then(story{
				0:  {operator, set("web", 1, "app:1", 1), webPod(1, "app:1", waiting("ImagePullBackOff"))},
				10: {webPod(1, "app:1", waiting("ErrImagePull"))},
			}),
		},
		{name: "no retry", ask: ask, story: csv("Failed", "InstallComponentFailedNoRetry"), want: "OperationFailed", at: 60},
	})
}

func TestAChangedCatalogSource(t *testing.T) {
	const ask, connected = "catalogsource/x", "connectionState: {lastObservedState: READY, address: 'one:50051'}"
	catalog := thing("CatalogSource", "sourceType: grpc, image: 'index:2'", connected)
	server := func(name, image string) string {
		return pod(name, "CatalogSource/x", "olm.catalogSource: x", image, up(0, -99))
	}
	old := server("a", "index:1")
	extracted := edited(server("a", "opm:1"), "spec: {", "spec: {initContainers: [{name: extract, image: 'index:2'}], ")
	run(t, []scenario{
		{
			name: "another image", ask: ask, story: catalog.then(story{0: {old}, 20: {server("b", "index:2"), "-" + old}}),
			want: "ready", at: 20,
		},
		{name: "its content is extracted", ask: ask, story: catalog.then(story{0: {extracted}}), want: "ready"},
		{name: "pods may not be read", ask: ask, story: catalog.then(story{0: {old}}), forbidden: []string{"Pod"}, want: "ready"},
		{name: "its address", ask: ask, story: thing("CatalogSource", "address: 'one:50051'", connected), want: "ready"},
		{
			name: "another address", ask: ask, story: thing("CatalogSource", "address: 'two:50051'", connected),
			want: "waiting:Progressing", says: "one:50051",
		},
	})
}

func TestTheInstancesOfAPostgresCluster(t *testing.T) {
	const ask, restart = "cluster/x", "metadata: {annotations: {kubectl.kubernetes.io/restartedAt: noon}, "
	cluster := thing("Cluster", "instances: 1, imageName: 'pg:17.6'",
		"phase: Cluster in healthy state, instances: 1, readyInstances: 1, image: 'pg:17.6'")[0][0]
	instance := func(image string) string { return pod("x-1", "Cluster/x", "cnpg.io/cluster: x", image, up(0, -99)) }
	old, current := instance("pg:17.5"), instance("pg:17.6")
	pooler := pod("pool", "ReplicaSet/pool", "cnpg.io/cluster: x", "pgbouncer:1", up(0, -99))
	run(t, []scenario{
		{name: "at rest, beside a pooler", ask: ask, story: story{0: {cluster, current, pooler}}, want: "ready"},
		{name: "a minor upgrade", ask: ask, story: story{0: {cluster, old}, 20: {current}}, want: "ready", at: 20},
		{
			name: "a restart", ask: ask, want: "ready", at: 20,
			story: story{0: {edited(cluster, "metadata: {", restart), current}, 20: {edited(current, "metadata: {", restart)}},
		},
		{name: "pods may not be read", ask: ask, story: story{0: {cluster, old}}, forbidden: []string{"Pod"}, want: "ready"},
	})
}

func TestAWorkloadRefThatMayNotBeRead(t *testing.T) {
	rollout := func(seen int, phase string) string {
		document := thing("Rollout", "workloadRef: {kind: Deployment, name: web}",
			"phase: "+phase+", workloadObservedGeneration: '1', currentPodHash: a, stableRS: a, "+counts(2, 1, 1, 1))[0][0]
		return edited(document, "metadata: {",
			fmt.Sprintf("metadata: {annotations: {rollout.argoproj.io/workload-generation: '%d'}, ", seen))
	}
	forbidden := []string{"Deployment"}
	run(t, []scenario{
		{
			name: "at rest", ask: "rollout/x", forbidden: forbidden, story: story{0: {rollout(1, "Healthy")}},
			want: "ready", at: 10, says: "workloadRef cannot be read",
		},
		{
			name: "just changed", ask: "rollout/x", forbidden: forbidden,
			story: story{0: {rollout(1, "Healthy")}, 2: {rollout(2, "Healthy")}}, want: "waiting:Progressing",
		},
	})
}

func TestTheAttributesOfAClaim(t *testing.T) {
	claim := func(status string) story {
		return thing("PersistentVolumeClaim", "volumeAttributesClassName: gold", "phase: Bound, "+status)
	}
	run(t, []scenario{
		{name: "applied", ask: "pvc/x", story: claim("currentVolumeAttributesClassName: gold"), want: "ready"},
		{name: "its first class", ask: "pvc/x", story: claim(""), want: "waiting:VolumePending", says: "gold"},
		{
			name: "beside a resize that waits for a pod", ask: "pvc/x", want: "waiting:VolumePending",
			story: claim("currentVolumeAttributesClassName: tin, conditions: [{type: FileSystemResizePending, status: 'True'}]"),
		},
	})
}
