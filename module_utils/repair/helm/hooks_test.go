package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
)

var errDenied = apierrors.NewForbidden(schema.GroupResource{}, "x", errors.New("no"))

// repairOn returns a repair that holds revision 2, whose record has two hooks, on a fake cluster.
func repairOn(t *testing.T, objects ...runtime.Object) (*Repair, *fake.FakeDynamicClient) {
	t.Helper()
	client := fake.NewSimpleDynamicClient(runtime.NewScheme(), objects...)
	// The fake gives no resourceVersion, so that each write of the record would be a second create.
	client.PrependReactor("create", "secrets", func(a clienttesting.Action) (bool, runtime.Object, error) {
		return true, a.(clienttesting.CreateAction).GetObject(), nil
	})
	j := newJournal(store{objects: client.Resource(object.Secrets.GroupVersionResource())}, nil)
	j.records[2] = &record{object: parse(t, "Secret", ""), body: body{"hooks": []byte("[{}, {}]")}}
	return &Repair{cluster: &cluster{client, withoutData{}}, journal: j, scope: shop, owners: map[string]*dataOwners{}}, client
}

type withoutData struct{ Server }

func (withoutData) List(context.Context, object.Query) (*metainternalversion.List, error) {
	return &metainternalversion.List{}, nil
}

func podAt(name string) address { return address{object.Pods, "shop", name} }

func podIn(t *testing.T, name, phase string) *unstructured.Unstructured {
	t.Helper()
	pod := parse(t, "Pod", "status: {phase: "+phase+"}")
	pod.SetNamespace("shop")
	pod.SetName(name)
	return pod
}

func TestWhatIsLeftOfHooks(t *testing.T) {
	for name, c := range map[string]struct {
		// phase is that in which the second of two hooks ends.
		phase      string
		policy     helmv3.HookDeletePolicy
		inTheWay   bool
		left, says string
	}{
		"both succeed":               {"Succeeded", helmv3.HookSucceeded, false, "", "<nil>"},
		"both succeed, and are kept": {"Succeeded", helmv3.HookFailed, false, "a b", "<nil>"},
		"the failed one is kept":     {"Failed", helmv3.HookSucceeded, false, "b", "pod/b in shop has failed"},
		"the failed one is deleted":  {"Failed", helmv3.HookFailed, false, "a", "pod/b in shop has failed"},
		"a namesake may go":          {"Succeeded", helmv3.HookBeforeHookCreation, true, "a b", "<nil>"},
		"a namesake may not go":      {"Succeeded", helmv3.HookFailed, true, "a b", "already exists"},
	} {
		var before []runtime.Object
		if c.inTheWay {
			before = append(before, podIn(t, "b", "Failed"))
		}
		r, client := repairOn(t, before...)
		var hooks []*hook
		for i, pod := range []*unstructured.Unstructured{podIn(t, "a", "Succeeded"), podIn(t, "b", c.phase)} {
			hooks = append(hooks, &hook{
				Hook: release.Hook{Hook: helmv3.Hook{Kind: "Pod", DeletePolicies: []helmv3.HookDeletePolicy{c.policy}}}, event: helmv3.HookPreRollback, index: i,
				objects: []*hookObject{{address: podAt(pod.GetName()), manifest: pod}},
			})
		}
		err := r.runHooks(t.Context(), hooks, 2)
		left := slices.DeleteFunc([]string{"a", "b"}, func(name string) bool {
			_, err := client.Tracker().Get(object.Pods.GroupVersionResource(), "shop", name)
			return err != nil
		})
		if strings.Join(left, " ") != c.left || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%s: %v are left, after %v", name, left, err)
		}
	}
}

func TestAHookIsPolledWithoutTheRightToWatch(t *testing.T) {
	for name, c := range map[string]struct {
		// reads has the outcome of each: a phase, or an error.
		reads []any
		want  string
	}{
		"it ends":               {[]any{"Running", "Succeeded"}, "Succeeded"},
		"the server comes back": {[]any{apierrors.NewServiceUnavailable("later"), "Failed"}, "Failed"},
		"it is deleted":         {[]any{"Running", apierrors.NewNotFound(schema.GroupResource{}, "a")}, "Running"},
		"it may not be read":    {[]any{errDenied}, errDenied.Error()},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, client := repairOn(t)
			client.PrependWatchReactor("*", func(clienttesting.Action) (bool, watch.Interface, error) {
				return true, nil, errDenied
			})
			reads := c.reads
			client.PrependReactor("get", "pods", func(clienttesting.Action) (bool, runtime.Object, error) {
				next := reads[0]
				reads = reads[1:]
				if phase, isPhase := next.(string); isPhase {
					return true, podIn(t, "a", phase), nil
				}
				return true, nil, next.(error)
			})
			last, err := r.cluster.await(t.Context(), podAt("a"), podIn(t, "a", "Pending"),
				func(live *unstructured.Unstructured) bool {
					ended, _ := hookOutcome(podAt("a"), live)
					return ended
				})
			got := fmt.Sprint(err)
			if err == nil {
				got, _, _ = unstructured.NestedString(last.Object, "status", "phase")
			}
			if got != c.want || len(reads) > 0 {
				t.Errorf("%s: got %s, with %d reads to go", name, got, len(reads))
			}
		})
	}
}

func TestARepairStopsWhenItsRecordIsTaken(t *testing.T) {
	for answer, want := range map[error]error{
		apierrors.NewConflict(schema.GroupResource{}, "x", errors.New("changed")): ErrRaced,
		apierrors.NewServiceUnavailable("later"):                                  nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			r, client := repairOn(t)
			if err := r.journal.setInfo(t.Context(), 2, info{"status": helmv3.StatusPendingRollback}); err != nil {
				t.Fatal(err)
			}
			client.PrependReactor("*", "secrets", func(clienttesting.Action) (bool, runtime.Object, error) {
				return true, nil, answer
			})
			ctx, lost := context.WithCancelCause(t.Context())
			defer lost(nil)
			go r.journal.keepAlive(ctx, lost)
			time.Sleep(3 * release.HeartbeatEvery)
			if got := context.Cause(ctx); !errors.Is(got, want) {
				t.Errorf("after %v: got %v", answer, got)
			}
		})
	}
}
