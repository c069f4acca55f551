package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"settled.k8s/module_utils/text/redact"
)

func TestLimitsOfAConnectionsInput(t *testing.T) {
	home(t)
	var contexts, clusters, users strings.Builder
	certificate := strings.Repeat("QUJD", 500)
	for i := range 1000 {
		fmt.Fprintf(&contexts, "- name: c%d\n  context:\n    cluster: c%[1]d\n    user: c%[1]d\n", i)
		fmt.Fprintf(&clusters, "- name: c%d\n  cluster:\n    server: https://c.test\n    certificate-authority-data: %s\n", i, certificate)
		fmt.Fprintf(&users, "- name: c%d\n  user:\n    client-certificate-data: %s\n    client-key-data: %[2]s\n", i, certificate)
	}
	large := fmt.Sprintf("current-context: c7\ncontexts:\n%sclusters:\n%susers:\n%s", &contexts, &clusters, &users)
	endlessToken := strings.Replace(kubeconfig("a"), "token: a-token", "tokenFile: /dev/zero", 1)
	for want, connection := range map[string]Connection{
		"<nil>":                 {KubeconfigText: large},
		"limit of 200000 lines": {KubeconfigText: "users: [" + strings.Repeat("a,", 3e6) + "]"},
		"kubeconfig larger than the limit of 8 MiB": {KubeconfigText: large + large},
		"ca_cert: /dev/zero is larger":              {CACert: "/dev/zero"},
		"tokenFile: /dev/zero is larger":            {KubeconfigText: endlessToken},
	} {
		if _, _, err := connection.config(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheCredentialPluginRunsOnceAndBeforeAnyRequest(t *testing.T) {
	var tokens []string
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tokens = append(tokens, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	runs := filepath.Join(t.TempDir(), "runs")
	const version = "client.authentication.k8s.io/v1"
	script := `echo run >> "$0"; echo '{"apiVersion": "` + version + `", "kind": "ExecCredential", "status": {"token": "t"}}'`
	plugin := fmt.Sprintf("exec: {apiVersion: %s, interactiveMode: Never, command: sh, args: [-c, %q, %q]}", version, script, runs)
	client, err := Connect(Connection{
		KubeconfigText: strings.Replace(kubeconfig("a"), "token: a-token", plugin, 1), Host: server.URL, ValidateCerts: new(false),
	}, &redact.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	err = client.RunCredentialPlugin(t.Context())
	before, _ := os.ReadFile(runs)
	client.Serving(t.Context())
	after, _ := os.ReadFile(runs)
	if got := fmt.Sprintf("%v %q %q %s", err, before, after, tokens); got != `<nil> "run\n" "run\n" [Bearer t]` {
		t.Error(got)
	}
}

func TestARequestDoesNotOutlastItsContextInAPlugin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := layer{roundTrip: heedContext, next: transportFunc(func(*http.Request) (*http.Response, error) {
			<-t.Context().Done()
			return nil, errors.New("too late")
		})}
		ctx, cancel := context.WithTimeout(t.Context(), silentAfter)
		defer cancel()
		_, err := hung.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)) //nolint:bodyclose // none comes
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	})
}
