// Package kube turns connection options into a client, and resolves kinds.
package kube

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

// Connection holds kubernetes.core's connection options. Empty means unset.
type Connection struct {
	// Kubeconfig is a list of paths as in $KUBECONFIG; KubeconfigText is a kubeconfig itself.
	Kubeconfig, KubeconfigText string
	Context                    string
	Cluster, User              string // override those of the context
	Host, TLSServerName        string
	APIKey, Username, Password string
	ValidateCerts              *bool
	CACert                     string
	ClientCert, ClientKey      string
	Proxy                      Proxy
	PersistConfig              bool
	ImpersonateUser            string
	ImpersonateGroups          []string
	// FileFirst takes kubectl's order, in which a kubeconfig beats the pod's service account.
	FileFirst bool
	// Helm takes Helm's order, which is kubectl's, and its HELM_* variables for what is unset.
	Helm bool
	// AsPython reads a kubeconfig as kubernetes.core's Python client does, where that differs from kubectl: of several
	// files the last names the current context, and a user's "as" is ignored.
	AsPython bool
}

const namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

// inCluster returns the pod's service account and namespace. Tests replace it, since its files have fixed paths.
var inCluster = func() (*rest.Config, string, error) {
	config, err := rest.InClusterConfig()
	namespace, _ := os.ReadFile(namespaceFile) // without it, "default" serves
	return config, strings.TrimSpace(string(namespace)), err
}

func (c Connection) hasCredentials() bool {
	return c.APIKey != "" || (c.Username != "" && c.Password != "") || (c.ClientCert != "" && c.ClientKey != "")
}

func (c Connection) namesKubeconfig() bool {
	return c.Kubeconfig != "" || c.KubeconfigText != "" || c.Context != ""
}

// warnings says when kubernetes.core's order leads to another cluster than kubectl and Helm would use.
func (c Connection) warnings() []string {
	if c.FileFirst || c.Helm || c.Host != "" || c.namesKubeconfig() || strings.TrimSpace(os.Getenv("KUBECONFIG")) == "" {
		return nil
	}
	if _, _, err := inCluster(); err != nil {
		return nil
	}
	return []string{"$KUBECONFIG is set, but the pod's service account comes first, as in kubernetes.core. " +
		"To use the file, set the option kubeconfig or K8S_AUTH_KUBECONFIG"}
}

// config returns the client configuration and the default namespace.
func (c Connection) config() (*rest.Config, string, error) {
	if c.Helm {
		return c.helmConfig()
	}
	config, namespace, err := c.base()
	if err != nil {
		return nil, "", err
	}
	return config, cmp.Or(namespace, "default"), c.override(config)
}

// base picks the source of the configuration: in kubernetes.core's order, unless a file comes first.
func (c Connection) base() (*rest.Config, string, error) {
	chosen := c.namesKubeconfig()
	fileWins := (c.FileFirst || c.Helm) && (chosen || c.defaultNamesCluster())
	if c.Host != "" && c.hasCredentials() && !fileWins {
		return &rest.Config{}, "", nil
	}
	if chosen || fileWins {
		return c.fromKubeconfig()
	}
	if config, namespace, err := inCluster(); err == nil {
		if c.Helm {
			namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), namespace)
		}
		return config, namespace, nil
	}
	if c.Host != "" && !hasDefaultKubeconfig() {
		return &rest.Config{}, "", nil
	}
	return c.fromKubeconfig()
}

func (c Connection) override(config *rest.Config) error {
	host, err := serverURL(cmp.Or(c.Host, config.Host))
	if err != nil {
		return err
	}
	config.Host, config.ServerName = host, cmp.Or(c.TLSServerName, config.ServerName)
	if c.APIKey != "" || c.Password != "" {
		config.BearerToken, config.BearerTokenFile = strings.TrimPrefix(c.APIKey, "Bearer "), ""
		config.Username, config.Password = "", ""
		config.ExecProvider, config.AuthProvider = nil, nil
		if c.APIKey == "" {
			config.Username, config.Password = c.Username, c.Password
		}
	}
	config.BearerToken = strings.TrimSpace(config.BearerToken)
	if strings.ContainsAny(config.BearerToken, "\r\n") {
		return reason.InvalidArguments.Errorf("the token spans several lines")
	}
	if c.CACert != "" {
		config.CAFile, config.CAData = c.CACert, nil
	}
	if c.ClientCert != "" {
		config.CertFile, config.CertData = c.ClientCert, nil
	}
	if c.ClientKey != "" {
		config.KeyFile, config.KeyData = c.ClientKey, nil
	}
	if c.ValidateCerts != nil {
		config.Insecure = !*c.ValidateCerts
	}
	if config.Insecure {
		config.CAFile, config.CAData = "", nil
	}
	if err := checkCertificatePaths(config); err != nil {
		return err
	}
	if err := boundCertificates(config); err != nil {
		return err
	}
	if c.ImpersonateUser != "" || len(c.ImpersonateGroups) > 0 {
		config.Impersonate = rest.ImpersonationConfig{UserName: c.ImpersonateUser, Groups: c.ImpersonateGroups}
	}
	return c.Proxy.configure(config)
}

func serverURL(host string) (string, error) {
	host = strings.TrimRight(strings.TrimSpace(host), "/")
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	parsed, err := url.Parse(host)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		if at := strings.LastIndex(host, "@"); at >= 0 {
			host = redact.Mask + host[at:]
		}
		return "", reason.InvalidArguments.Errorf("host: %s is not an http or https address", redact.Quote(host))
	}
	return parsed.String(), nil
}
