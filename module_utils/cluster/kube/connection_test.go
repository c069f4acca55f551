package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

func kubeconfig(name string) string {
	return fmt.Sprintf(`current-context: %s
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s, namespace: %[1]s}}]
clusters: [{name: %[1]s, cluster: {server: "https://%[1]s.test"}}]
users: [{name: %[1]s, user: {token: %[1]s-token}}]
`, name)
}

func home(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("KUBECONFIG", "")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for name, content := range map[string]string{
		".kube/config": kubeconfig("usual"), "windows": "\ufeff" + strings.ReplaceAll("---\n"+kubeconfig("windows"), "\n", "\r\n"),
		"broken": "users: [{name: a, user: {token: hunter2}}, {name: a, user: {token: hunter2}}]",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
}

func TestWhereTheConnectionComesFrom(t *testing.T) {
	home(t)
	for want, connection := range map[string]Connection{
		"https://usual.test usual-token usual":       {},
		"https://usual.test other usual":             {Kubeconfig: " ~/.kube/config ", APIKey: "other"},
		"https://windows.test windows-token windows": {Kubeconfig: "~/missing:~/windows:~/.kube/config"},
		"https://given.test:6443 key default":        {Host: "given.test:6443/", APIKey: "Bearer key", Kubeconfig: "~/broken"},
		"https://given.test usual-token usual":       {Host: "https://given.test", Kubeconfig: "~/windows:~/.kube/config", Context: "usual"},
		"https://usual.test python usual":            {Kubeconfig: "~/windows:~/.kube/config:~/missing", APIKey: "python", AsPython: true},
		"https://inline.test inline-token inline":    {KubeconfigText: kubeconfig("inline")},
	} {
		config, namespace, err := connection.config()
		if err != nil {
			t.Errorf("%s: %v", want, err)
		} else if got := config.Host + " " + config.BearerToken + " " + namespace; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	home(t)
	for want, connection := range map[string]Connection{
		`which has: usual, windows; did you mean "usual"?`: {Kubeconfig: "~/windows:~/.kube/config", Context: "usal"},
		"no such file":        {Kubeconfig: "~/missing"},
		"cannot be parsed":    {Kubeconfig: "~/broken"},
		"is not base64":       {KubeconfigText: "users: [{name: a, user: {client-key-data: hunter2!}}]"},
		"not an http":         {Host: "ftp://given.test", APIKey: "hunter2"},
		"Ansible Vault":       {KubeconfigText: "$ANSIBLE_VAULT;1.1;AES256\n"},
		"spans several lines": {APIKey: "hunter2\nmore"},
	} {
		if _, _, err := connection.config(); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestProxy(t *testing.T) {
	asked := make(chan *http.Request, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r
		w.WriteHeader(http.StatusProxyAuthRequired)
	}))
	defer proxy.Close()
	client, err := Connect(
		Connection{
			Host: "cluster.test", APIKey: "key", Proxy: Proxy{URL: proxy.URL, Except: "other.test", ProxyBasicAuth: "me:pw"},
		},
		&redact.Secrets{},
	)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.List(t.Context(), object.Query{Resource: object.Pods}); err == nil ||
		!strings.Contains(err.Error(), "the proxy rejects") {
		t.Fatalf("got %v", err)
	}
	if r := <-asked; r.Host != "cluster.test:443" || r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=" {
		t.Errorf("the proxy got %s %v", r.Host, r.Header)
	}
}

func TestARefusedHealthPathIsNoBoot(t *testing.T) {
	for allowed, want := range map[string]bool{"/readyz": true, "/healthz": true, "/api": true, "nothing": false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != allowed {
				w.WriteHeader(http.StatusForbidden)
			}
		}))
		client, err := Connect(Connection{Host: server.URL, APIKey: "key"}, &redact.Secrets{})
		if err != nil {
			t.Fatal(err)
		}
		if got := client.Serving(t.Context()); got != want {
			t.Errorf("with %s allowed, serving is %t", allowed, got)
		}
		server.Close()
	}
}
