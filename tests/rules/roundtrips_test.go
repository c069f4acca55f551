package rules_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

// farAway serves a story with a round trip of one second, so that the length of a wait counts its serial round trips.
func farAway(t *testing.T, s story, kinds ...object.Resource) *replay.Cluster {
	t.Helper()
	return &replay.Cluster{History: s.history(t), Kinds: slices.Concat(kinds, extraKinds), RoundTrip: time.Second}
}

func inVersion(apiVersion string, t target.Target) target.Target {
	t.Kind.APIVersion = apiVersion
	return t
}

func TestRoundTripsOfWhatIsReady(t *testing.T) {
	const workloads = "list daemonsets, list deployments, list deployments, list statefulsets"
	deployment := web(1, "app:1", counts(1, 1, 1, 1))
	owned := story{0: {under("Widget/x", deployment)}}
	widget := named("Widget", "shop", "x")
	byCondition, byPhase := thing("Widget", "", isReady).then(owned), defined(phaseColumn, "", "phase: Running").then(owned)
	flux := story{0: {kustomization("apps", "a", fluxReady), repository("a", fluxReady), deployment}}
	apps := named("Kustomization", "shop", "apps")
	const onImage = "replicas: 1, triggers: [{type: ImageChange, imageChangeParams: {automatic: true, containerNames: [app], " +
		"from: {kind: ImageStreamTag, name: 'app:latest'}}}]"
	deployed := func(triggers string) story {
		image := "r.test/app@" + digest(1)
		return story{0: {
			config(1, 1, 1, image, triggers), controller(1, image, "Complete", 1, 1), imageStream(1, -9000, "", ""),
			build(1, -8000, "phase: Complete"),
		}}
	}
	for name, c := range map[string]struct {
		story      story
		target     target.Target
		roundTrips float64
		// requests leaves out discovery.
		requests string
	}{
		"a Deployment":                     {story{0: {deployment}}, named("deploy", "shop", "web"), 1, "list deployments"},
		"by a condition":                   {byCondition, widget, 3, workloads + ", list widgets"},
		"by a condition, with api_version": {byCondition, inVersion("example.test/v1", widget), 2, workloads + ", list widgets"},
		"by its CRD":                       {byPhase, widget, 3, "get customresourcedefinitions, " + workloads + ", list widgets"},
		"by its CRD, with api_version": {
			byPhase, inVersion("example.test/v1", widget), 2, "get customresourcedefinitions, " + workloads + ", list widgets",
		},
		"by a rule, with a source": {flux, apps, 3, "list deployments, list gitrepositories, list kustomizations"},
		"by a rule, with a source and api_version": {
			flux, inVersion("kustomize.toolkit.fluxcd.io/v1", apps), 2, "list deployments, list gitrepositories, list kustomizations",
		},
		"a DeploymentConfig": {deployed(onChange), named("dc", "shop", "web"), 2, "list deploymentconfigs, list replicationcontrollers"},
		"a DeploymentConfig with an image trigger": {
			deployed(onImage), named("dc", "shop", "web"), 2,
			"list builds, list deploymentconfigs, list imagestreams, list replicationcontrollers",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := farAway(t, c.story)
			a := play(t, cluster, wait.Options{Timeout: time.Minute}, c.target.Goal())
			requests := strings.Join(slices.Sorted(slices.Values(cluster.Requests())), ", ")
			if a.word() != "ready" || a.Elapsed != c.roundTrips || requests != c.requests {
				t.Errorf("%s after %v round trips: %s\nwant %v: %s", a.word(), a.Elapsed, requests, c.roundTrips, c.requests)
			}
		})
	}
}

// The resource is read during discovery, where it most likely is. A wrong guess must change no answer.
func TestAWrongGuessOfTheResource(t *testing.T) {
	irregular, clusterWide := widgets, widgets
	irregular.Plural, clusterWide.Namespaced = "widgetry", false
	ready, rolling := under("Widget/x", web(2, "web:2", counts(2, 1, 1, 1))), under("Widget/x", web(2, "web:2", counts(2, 2, 1, 1)))
	widget := thing("Widget", "", isReady)
	for name, c := range map[string]struct {
		served object.Resource
		story  story
		at     float64
	}{
		"another plural": {irregular, widget.then(story{0: {ready}}), 3},
		"no namespace":   {clusterWide, widget.then(story{0: {ready}}), 3},
		// The lists that went with the guess lack it. They are older than the word of its owner.
		"a workload that is made meanwhile": {irregular, story{1.5: {widget[0][0], rolling}, 20: {ready}}, 21},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := farAway(t, c.story, c.served)
			for i, change := range cluster.Changes {
				if change.Kind == "Widget" && !c.served.Namespaced {
					cluster.Changes[i].Object.SetNamespace("")
				}
			}
			cluster.Before = func(_ string, q object.Query, _ time.Duration) (time.Duration, error) {
				if q.Kind == "Widget" && (q.Plural != c.served.Plural || q.Namespaced != c.served.Namespaced) {
					return 0, apierrors.NewForbidden(schema.GroupResource{Resource: q.Plural}, q.Name, errors.New("not allowed"))
				}
				return 0, nil
			}
			asked := inVersion("example.test/v1", named("Widget", "shop", "x"))
			a := play(t, cluster, wait.Options{Timeout: time.Minute}, asked.Goal())
			if a.word() != "ready" || a.Elapsed != c.at || len(a.Warnings) > 0 {
				t.Errorf("%s after %v s, want ready after %v: %s %v", a.word(), a.Elapsed, c.at, a.Msg, a.Warnings)
			}
		})
	}
}
