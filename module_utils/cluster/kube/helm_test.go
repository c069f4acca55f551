package kube

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

func inPod(t *testing.T) {
	original := inCluster
	t.Cleanup(func() { inCluster = original })
	inCluster = func() (*rest.Config, string, error) {
		return &rest.Config{Host: "https://pod.test", BearerToken: "pod-token"}, "pod", nil
	}
}

func TestHelmsOrderBesideKubernetesCores(t *testing.T) {
	const pod, usual = "pod.test pod-token pod", "usual.test usual-token usual"
	const windows = "windows.test windows-token windows"
	for _, c := range []struct {
		env        string
		given      Connection
		helm, core string
		warns      bool
	}{
		{env: "", helm: usual, core: pod},
		{env: "KUBECONFIG=~/windows", helm: windows, core: pod, warns: true},
		{env: "KUBECONFIG=~/missing", helm: pod, core: pod, warns: true},
		{env: "KUBECONFIG=/dev/null", helm: pod, core: pod, warns: true},
		{env: "KUBECONFIG=~/windows", given: Connection{Kubeconfig: "~/.kube/config"}, helm: usual, core: usual},
		{env: "KUBECONFIG=~/.kube/config:~/windows HELM_KUBECONTEXT=windows", helm: windows, core: pod, warns: true},
		{env: "HELM_KUBECONTEXT=windows", given: Connection{Context: "usual"}, helm: usual, core: usual},
		{env: "HELM_KUBEAPISERVER=a.test HELM_KUBETOKEN=b HELM_NAMESPACE=c", helm: "a.test b c", core: pod},
		{
			env:   "HELM_KUBEAPISERVER=a.test HELM_KUBETOKEN=b KUBECONFIG=~/broken",
			given: Connection{Host: "x.test", APIKey: "y"},
			helm:  "x.test y pod", core: "x.test y default",
		},
		{given: Connection{Host: "usual.test", APIKey: "y"}, helm: "usual.test y usual", core: "usual.test y default"},
	} {
		t.Run(c.env, func(t *testing.T) {
			home(t)
			inPod(t)
			for pair := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			for helm, want := range map[bool]string{true: c.helm, false: c.core} {
				c.given.Helm = helm
				config, namespace, err := c.given.config()
				if err != nil {
					t.Fatal(err)
				}
				if got := config.Host + " " + config.BearerToken + " " + namespace; got != "https://"+want {
					t.Errorf("Helm %v: got %s, want %s", helm, got, want)
				}
				if got := c.given.warnings(); (got != nil) != (c.warns && !helm) {
					t.Errorf("Helm %v: warnings %v", helm, got)
				}
			}
		})
	}
}

func TestHelmsVariablesForTrustAndIdentity(t *testing.T) {
	home(t)
	t.Setenv("HELM_KUBECAFILE", "/helm.crt")
	t.Setenv("HELM_KUBEASUSER", "me")
	t.Setenv("HELM_KUBEASGROUPS", "a,b")
	t.Setenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "true")
	for want, given := range map[string]Connection{
		" true me [a b]":           {Helm: true},
		"/helm.crt false me [a b]": {Helm: true, ValidateCerts: new(true)},
		"/own.crt false you [a b]": {Helm: true, CACert: "/own.crt", ImpersonateUser: "you"},
		" false  []":               {},
	} {
		config, _, err := given.config()
		if err != nil {
			t.Fatal(err)
		}
		as := config.Impersonate
		if got := fmt.Sprintf("%s %v %s %v", config.CAFile, config.Insecure, as.UserName, as.Groups); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
