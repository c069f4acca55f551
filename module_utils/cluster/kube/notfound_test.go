package kube

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/dynamic"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

var twins = object.Namespaced("a.test", "twins", "Twin")

// answering404 answers for the paths that begin with prefix.
func answering404(prefix, body string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, prefix) {
			return false
		}
		if strings.HasPrefix(body, "{") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func statusAbout(details string) string {
	return `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "NotFound", "code": 404, "details": {` +
		details + `}}`
}

func TestAProxys404IsNoAbsence(t *testing.T) {
	for name, page := range map[string]string{
		"plain": "404 page not found\n", "empty": "", "HTML": "<html><h1>404 Not Found</h1></html>",
		"JSON": `{"message": "no Route matched"}`, "a Status about nothing": statusAbout(""),
		"a Status about the cluster": statusAbout(`"name": "c-1", "group": "management.cattle.io", "kind": "clusters"`),
	} {
		for _, prefix := range []string{"/", "/apis/a.test", "/apis/a.test/v1/"} {
			onBothServers(t, name+" for "+prefix, func(t *testing.T, server *apiServer, client *Client) {
				ctx, q := t.Context(), object.Query{Resource: twins, Namespace: "shop", Name: "x"}
				if _, err := client.Resolve(ctx, twins.Spelling()); err != nil {
					t.Fatal(err)
				}
				time.Sleep(time.Second)
				server.intercept = answering404(prefix, page)
				_, getErr := client.Get(ctx, q)
				_, listErr := client.List(ctx, q)
				other := dynamic.NewForConfigOrDie(client.Config()).Resource(twins.GroupVersionResource()).Namespace("shop")
				for _, err := range []error{getErr, listErr, other.Delete(ctx, "x", metav1.DeleteOptions{})} {
					if !apierrors.IsServiceUnavailable(err) {
						t.Errorf("got %v", err)
					}
				}
				if all, down, err := client.Served(ctx, twins.Group); err == nil && len(all)+len(down) == 0 {
					t.Error("the group counts as gone")
				}
			})
		}
	}
}

func TestTheServersOwn404IsBelieved(t *testing.T) {
	var binary strings.Builder
	status := apierrors.NewNotFound(twins.GroupVersionResource().GroupResource(), "x").ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	if err := protobuf.NewSerializer(apis.Scheme, apis.Scheme).Encode(&status, &binary); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		resource object.Resource
		status   string
	}{
		"the object":              {twins, statusAbout(`"name": "x", "group": "a.test", "kind": "twins"`)},
		"in protobuf":             {twins, binary.String()},
		"what it is a part of":    {twins, statusAbout(`"name": "whole", "group": "a.test", "kind": "things"`)},
		"its namespace":           {twins, statusAbout(`"name": "shop", "kind": "namespaces"`)},
		"a group that it lacks":   {object.Namespaced("c.test", "twins", "Twin"), ""},
		"a kind that it lacks":    {object.Namespaced("a.test", "others", "Other"), ""},
		"a version that it lacks": {object.Resource{Group: "a.test", Version: "v2", Plural: "twins", Kind: "Twin"}, ""},
	} {
		onBothServers(t, name, func(t *testing.T, server *apiServer, client *Client) {
			if c.status != "" {
				server.intercept = answering404("/", c.status)
			}
			var reads sync.WaitGroup
			const moreThanHaveATurn = 3 * readsOverHTTP1
			for range moreThanHaveATurn {
				reads.Go(func() {
					_, err := client.Get(t.Context(), object.Query{Resource: c.resource, Namespace: "shop", Name: "x"})
					if !apierrors.IsNotFound(err) {
						t.Errorf("got %v", err)
					}
				})
			}
			reads.Wait()
			if extra := len(server.paths) - moreThanHaveATurn; extra > 2 || (c.status != "" && extra > 0) {
				t.Errorf("it took %d more requests", extra)
			}
		})
	}
}

func TestAProxys404IsNoWordOnKindsOrOnBooting(t *testing.T) {
	onBothServers(t, "at the start", func(t *testing.T, server *apiServer, client *Client) {
		server.intercept = answering404("/", "404 page not found\n")
		for _, name := range []string{"Thing", "twins.a.test"} {
			_, err := client.Resolve(t.Context(), object.Kind{Name: name})
			if _, final := reason.Of(err); final || !apierrors.IsServiceUnavailable(err) {
				t.Errorf("%s: %v", name, err)
			}
		}
		if client.Serving(t.Context()) {
			t.Error("it counts as serving")
		}
		server.intercept = answering404("/readyz", "")
		if !client.Serving(t.Context()) {
			t.Error("a server without /readyz does not count as serving")
		}
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for name, ask := range map[string]func(*testing.T, *Client) error{
		"discovery": func(t *testing.T, client *Client) error {
			_, err := client.Resolve(t.Context(), twins.Spelling())
			return err
		},
		"a watch": func(t *testing.T, client *Client) error {
			_, err := client.Watch(t.Context(), object.Query{Resource: twins}, "1")
			return err
		},
	} {
		for _, form := range []string{"seconds", "a date"} {
			onBothServers(t, name+" in "+form, func(t *testing.T, server *apiServer, client *Client) {
				server.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
					w.Header().Set("Retry-After", "2")
					if form == "a date" {
						w.Header().Set("Retry-After", time.Now().Add(2*time.Second).UTC().Format(http.TimeFormat))
					}
					w.WriteHeader(http.StatusTooManyRequests)
					return true
				}
				for i := range 21 {
					if err := ask(t, client); !apierrors.IsTooManyRequests(err) || len(server.paths) != 1+i/20 {
						t.Fatalf("after %d ms and %d requests: %v", 100*i, len(server.paths), err)
					}
					time.Sleep(100 * time.Millisecond)
				}
			})
		}
	}
}
