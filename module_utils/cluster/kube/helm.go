package kube

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

// helmConfig is config in Helm's order (helm pkg/cli/environment.go).
func (c Connection) helmConfig() (*rest.Config, string, error) {
	selfContained := c.Host != "" && c.hasCredentials() && !c.FileFirst
	c, err := c.withHelmVariables()
	if err != nil {
		return nil, "", err
	}
	var config *rest.Config
	var namespace string
	if selfContained {
		config, namespace = c.trustFromKubeconfig()
	} else if config, namespace, err = c.base(); err != nil {
		return nil, "", err
	}
	// In a pod, Helm takes the pod's namespace even for a context that points elsewhere.
	if _, podNamespace, err := inCluster(); err == nil && namespace == "" {
		namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), podNamespace)
	}
	return config, cmp.Or(strings.TrimSpace(os.Getenv("HELM_NAMESPACE")), namespace, "default"), c.override(config)
}

// withHelmVariables fills in what no option sets. kubernetes.core passes its options to Helm in these same variables.
func (c Connection) withHelmVariables() (Connection, error) {
	if !c.hasCredentials() {
		c.APIKey = os.Getenv("HELM_KUBETOKEN")
	}
	insecure, _ := strconv.ParseBool(os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")) // Helm ignores other words too
	if insecure && c.ValidateCerts == nil && c.CACert == "" {
		c.ValidateCerts = new(false)
	}
	c.CACert = cmp.Or(c.CACert, os.Getenv("HELM_KUBECAFILE"))
	groups, namespace := strings.Join(c.ImpersonateGroups, ","), ""
	for variable, setting := range map[string]*string{
		"HELM_KUBECONTEXT": &c.Context, "HELM_KUBEAPISERVER": &c.Host, "HELM_KUBETLS_SERVER_NAME": &c.TLSServerName,
		"HELM_KUBEASUSER": &c.ImpersonateUser, "HELM_KUBEASGROUPS": &groups, "HELM_NAMESPACE": &namespace,
	} {
		if *setting != "" {
			continue
		}
		*setting = strings.TrimSpace(os.Getenv(variable))
		if redact.IsContent(*setting) {
			return c, reason.InvalidArguments.Errorf("%s looks like content or a credential, and is not shown", variable)
		}
	}
	if len(c.ImpersonateGroups) == 0 {
		c.ImpersonateGroups = strings.FieldsFunc(groups, func(r rune) bool { return r == ',' })
	}
	return c, nil
}

// trustFromKubeconfig serves a host that was given with its credentials. Helm still takes the CA and the namespace
// from the kubeconfig. One that is broken, or merely lies around and is for another server, is not in the way.
func (c Connection) trustFromKubeconfig() (*rest.Config, string) {
	file, namespace, err := c.fromKubeconfig()
	if err != nil {
		return &rest.Config{}, ""
	}
	theirs, _ := serverURL(file.Host)
	ours, _ := serverURL(c.Host) // override reports a bad one
	if theirs != ours && !c.namesKubeconfig() {
		return &rest.Config{}, ""
	}
	trust := rest.TLSClientConfig{CAFile: file.CAFile, CAData: file.CAData, ServerName: file.ServerName}
	trust.Insecure = file.Insecure && c.CACert == ""
	return &rest.Config{TLSClientConfig: trust, Proxy: file.Proxy}, namespace
}
