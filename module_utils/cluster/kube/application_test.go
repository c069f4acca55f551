package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

func TestAnApplicationsAnswerIsNotTheServers(t *testing.T) {
	const prefix = "/gateway/api/v1/namespaces/shop/pods/http:web:80/proxy/"
	status := func(code int, details string) string {
		return fmt.Sprintf(`{"kind": "Status", "status": "Failure", "code": %d, "details": {%s}}`, code, details)
	}
	var code int
	var body string
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, prefix) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"kind": "Pod", "apiVersion": "v1"}`)
			return
		}
		asked = append(asked, r.RequestURI)
		w.Header().Set("Retry-After", "600")
		w.Header().Set("Location", prefix+"elsewhere")
		w.Header().Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		w.WriteHeader(code)
		_, _ = fmt.Fprint(w, body)
	}))
	defer server.Close()
	t.Setenv("KUBECONFIG", "")
	t.Setenv("HOME", t.TempDir())
	c, err := Connect(Connection{Host: server.URL + "/gateway"}, &redact.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	ask := func(answerCode int, answerBody string) (object.ProxyResponse, error) {
		code, body, asked = answerCode, answerBody, nil
		return c.Proxy(t.Context(), object.ProxyRequest{
			Resource: object.Pods, Namespace: "shop", Name: "web", Scheme: "http", Port: 80, Path: "/a%2Fb/?c=../d",
		})
	}
	for _, each := range []struct {
		code int
		body string
	}{
		{429, "slow down"}, {503, "soon"}, {302, ""}, {404, "no"}, {401, "who"}, {403, "no"}, {200, "ok"},
		{401, status(401, "")}, {403, status(403, "")}, {404, status(404, "")},
	} {
		got, err := ask(each.code, each.body)
		if err != nil || got.Status != each.code || got.Body != each.body || fmt.Sprint(asked) != "["+prefix+"a%2Fb/?c=../d]" {
			t.Errorf("%v: got %v, %v after %v", each, got, err, asked)
		}
	}
	if c.ServerTime().After(time.Now().Add(time.Minute)) {
		t.Error("the application has set the server's clock")
	}
	if got, _ := ask(200, strings.Repeat("x", 2*maxApplicationBody)); len(got.Body) != maxApplicationBody {
		t.Errorf("read %d bytes", len(got.Body))
	}
	if _, err := ask(403, status(403, `"name": "http:web:80", "kind": "pods"`)); !apierrors.IsForbidden(err) {
		t.Errorf("the server's refusal: got %v", err)
	}
	if _, err := ask(503, status(503, "")); !apierrors.IsServiceUnavailable(err) {
		t.Errorf("the proxy's own failure: got %v", err)
	}
}
