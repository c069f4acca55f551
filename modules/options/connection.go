// Package options declares the options and result keys that both modules have, and reads their values.
package options

import (
	"encoding/json"
	"slices"
	"strings"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/cluster/kube"
	"settled.k8s/module_utils/model/reason"
)

// Connection returns kubernetes.core's connection options.
func Connection() []ansible.Option {
	return withAuthVariables("K8S_AUTH_", []ansible.Option{
		{
			Name: "kubeconfig", Aliases: []string{"kubeconfig_path"}, Type: ansible.Raw, Secret: true,
			Doc: "A path, several joined by `:`, or the kubeconfig itself as a dict. " +
				"Without it: `$KUBECONFIG`, else `~/.kube/config`. In a pod, its service account comes before those, " +
				"but after them for a Helm release, as in Helm.",
		},
		{
			Name: "context", Aliases: []string{"kube_context"}, Type: ansible.String, FreeText: true,
			Doc: "The context of the kubeconfig to use.",
		},
		{
			Name: "host", Type: ansible.String,
			Doc: "The URL of the API server. " +
				"With a token, a password or a certificate pair, no kubeconfig is needed.",
		},
		{Name: "api_key", Type: ansible.String, Secret: true, Doc: "A bearer token."},
		{Name: "username", Type: ansible.String, Doc: "The user for basic authentication."},
		{Name: "password", Type: ansible.String, Secret: true, Doc: "The password for basic authentication."},
		{
			Name: "validate_certs", Aliases: []string{"verify_ssl"}, Type: ansible.Bool,
			Doc: "Whether to verify the server's certificate.",
		},
		{
			Name: "ca_cert", Aliases: []string{"ssl_ca_cert"}, Type: ansible.Path,
			Doc: "The file of the CA that signed the server's certificate.",
		},
		{Name: "client_cert", Aliases: []string{"cert_file"}, Type: ansible.Path, Doc: "The file of a client certificate."},
		{Name: "client_key", Aliases: []string{"key_file"}, Type: ansible.Path, Doc: "The file of its key."},
		{Name: "proxy", Type: ansible.String, Doc: "The URL of a proxy."},
		{
			Name: "no_proxy", Type: ansible.String,
			Doc: "Hosts, domains and networks to reach without the proxy, separated by commas.",
		},
		{
			Name: "proxy_headers",
			Type: ansible.Dict,
			Doc:  "Headers for the proxy.",
			Options: withAuthVariables("K8S_AUTH_PROXY_HEADERS_", []ansible.Option{
				{Name: "proxy_basic_auth", Type: ansible.String, Secret: true, Doc: "`user:password` for Proxy-Authorization."},
				{Name: "basic_auth", Type: ansible.String, Secret: true, Doc: "`user:password` for Authorization."},
				{Name: "user_agent", Type: ansible.String, Doc: "The User-Agent."},
			}),
		},
		{Name: "persist_config", Type: ansible.Bool, Doc: "Whether to save a refreshed OIDC token in the kubeconfig."},
		{Name: "impersonate_user", Type: ansible.String, Doc: "The user to act as."},
		{Name: "impersonate_groups", Type: ansible.List, Elements: ansible.String, Doc: "The groups to act as."},
	})
}

// CommandConnection returns the options that only kubectl has.
func CommandConnection() []ansible.Option {
	return []ansible.Option{
		{Name: "cluster", Type: ansible.String, Doc: "The cluster of the kubeconfig to use."},
		{Name: "user", Type: ansible.String, Doc: "The user of the kubeconfig to use."},
		{Name: "tls_server_name", Type: ansible.String, Doc: "The name to expect in the server's certificate."},
	}
}

func withAuthVariables(prefix string, options []ansible.Option) []ansible.Option {
	for i, option := range options {
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			options[i].Env = append(options[i].Env, prefix+strings.ToUpper(name))
		}
	}
	return options
}

// Connect returns a client for the cluster that a kubernetes.core.k8s task with the call's options writes to.
func Connect(call ansible.Call) (*kube.Client, error) { return connect(call, false) }

// ConnectAsHelm returns a client for the cluster that Helm writes to. HelmCharts are not written by Helm but by
// tasks such as kubernetes.core.k8s, so a call that has only those is connected as by Connect.
func ConnectAsHelm(call ansible.Call) (*kube.Client, error) {
	entries := call.Values.List("releases")
	if len(entries) == 0 {
		entries = []any{call.Values}
	}
	return connect(call, slices.ContainsFunc(entries, func(entry any) bool {
		own, _ := entry.(ansible.Values)
		return own.Over(call.Values).String("source") != "helmchart"
	}))
}

func connect(call ansible.Call, asHelm bool) (*kube.Client, error) {
	v, headers := call.Values, call.Values.Dict("proxy_headers")
	c := kube.Connection{
		Context: v.String("context"), Cluster: v.String("cluster"), User: v.String("user"),
		Host: v.String("host"), TLSServerName: v.String("tls_server_name"),
		APIKey: v.String("api_key"), Username: v.String("username"), Password: v.String("password"),
		CACert: v.String("ca_cert"), ClientCert: v.String("client_cert"), ClientKey: v.String("client_key"),
		Proxy: kube.Proxy{
			URL: v.String("proxy"), Except: v.String("no_proxy"), UserAgent: headers.String("user_agent"),
			ProxyBasicAuth: headers.String("proxy_basic_auth"), BasicAuth: headers.String("basic_auth"),
		},
		PersistConfig: v.Bool("persist_config") && !call.CheckMode, FileFirst: call.Command, Helm: asHelm,
		ImpersonateUser: v.String("impersonate_user"), ImpersonateGroups: v.Strings("impersonate_groups"),
		AsPython: v.Bool("as_written"),
	}
	if v.Has("validate_certs") {
		c.ValidateCerts = new(v.Bool("validate_certs"))
	}
	switch kubeconfig := v["kubeconfig"].(type) {
	case nil:
	case string:
		kubeconfig = strings.TrimSpace(kubeconfig)
		if strings.HasPrefix(kubeconfig, "{") || strings.Contains(kubeconfig, "\n") {
			c.KubeconfigText = v.String("kubeconfig")
		} else {
			c.Kubeconfig = kubeconfig
		}
	case map[string]any:
		data, _ := json.Marshal(kubeconfig) // it came from JSON
		c.KubeconfigText = string(data)
	default:
		return nil, reason.InvalidArguments.Errorf("kubeconfig: expected a path or a dict")
	}
	return kube.Connect(c, call.Secrets)
}
