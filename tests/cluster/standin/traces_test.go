package standin

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	openshiftv1 "github.com/openshift/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"settled.k8s/tests/replay"
)

func eachTrace(t *testing.T, prefix string, test func(*testing.T, replay.Trace)) {
	files, _ := filepath.Glob("../../rules/testdata/traces/" + prefix + "*.gz")
	if len(files) == 0 {
		t.Fatal("no traces")
	}
	for _, file := range files {
		trace, err := replay.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) { test(t, trace) })
	}
}

func same(t *testing.T, what string, ours, recorded any) {
	t.Helper()
	if !reflect.DeepEqual(ours, recorded) {
		t.Errorf("%s: the stand-in has %v, the recording %v", what, ours, recorded)
	}
}

// The recording is of several streams, so each object is compared with all that the others ever were.
func TestDeploymentConfigsAsRecorded(t *testing.T) {
	eachTrace(t, "dc-", func(t *testing.T, trace replay.Trace) {
		configs, controllers := map[int]*openshiftv1.DeploymentConfig{}, map[string][]*corev1.ReplicationController{}
		deployers := map[string][]*corev1.Pod{}
		var last *openshiftv1.DeploymentConfig
		for _, change := range trace.Changes {
			switch o := change.Object.(type) {
			case *openshiftv1.DeploymentConfig:
				last = o
				if configs[int(o.Status.LatestVersion)] == nil {
					configs[int(o.Status.LatestVersion)] = o
				}
			case *corev1.ReplicationController:
				controllers[o.Name] = append(controllers[o.Name], o)
			case *corev1.Pod:
				deployers[o.Name] = append(deployers[o.Name], o)
			}
		}
		var latest *corev1.ReplicationController
		for _, name := range slices.Sorted(maps.Keys(controllers)) {
			states, pods := controllers[name], deployers[name+"-deploy"]
			first, dc := states[0], configs[versionOf(states[0])]
			same(t, "a trigger for "+name, latest == nil || Triggered(dc, latest), true)
			latest = first
			ours := NewController(dc)
			same(
				t, name, []any{ours.Name, ours.Labels, ours.OwnerReferences, ours.Spec.Selector, ours.Spec.Template.ObjectMeta},
				[]any{first.Name, first.Labels, first.OwnerReferences, first.Spec.Selector, first.Spec.Template.ObjectMeta},
			)
			for key, value := range ours.Annotations {
				if key != openshiftv1.DeploymentEncodedConfigAnnotation {
					same(t, key, value, first.Annotations[key])
				}
			}
			deployer := NewDeployer(dc, first)
			same(
				t, deployer.Name,
				[]any{deployer.Labels, deployer.Annotations, deployer.OwnerReferences, deployer.Spec.Containers[0].Env},
				[]any{pods[0].Labels, pods[0].Annotations, pods[0].OwnerReferences, pods[0].Spec.Containers[0].Env},
			)
			mirrored, recorded := []string{"New"}, []string{}
			for _, pod := range pods {
				mirrored = append(mirrored, NextPhase(first, pod))
			}
			for _, state := range states {
				recorded = append(recorded, state.Annotations[phaseKey])
			}
			same(t, "the phases of "+name, slices.Compact(mirrored), slices.Compact(recorded))
		}
		same(t, "a trigger at the end", Triggered(last, latest), false)
	})
}

func TestInstallersAsRecorded(t *testing.T) {
	eachTrace(t, "helmchart-", func(t *testing.T, trace replay.Trace) {
		var chart *unstructured.Unstructured
		var job *batchv1.Job
		for _, change := range trace.Changes {
			if change.Kind == "HelmChart" {
				chart = change.Object.(*unstructured.Unstructured)
			} else if change.Object.GetName() == "helm-install-web" && change.Kind == "Job" && change.Type == watch.Added {
				job = change.Object.(*batchv1.Job)
			}
		}
		ours := NewInstaller(chart)
		pod, recorded := ours.Spec.Template.Spec, job.Spec.Template.Spec
		same(
			t, "the Job", []any{ours.Name, ours.Spec.BackoffLimit, pod.RestartPolicy, pod.Containers[0].Name},
			[]any{job.Name, job.Spec.BackoffLimit, recorded.RestartPolicy, recorded.Containers[0].Name},
		)
		for _, variable := range pod.Containers[0].Env {
			same(t, "the presence of "+variable.String(), true, slices.Contains(recorded.Containers[0].Env, variable))
		}
	})
}
