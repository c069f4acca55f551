package kube

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

// checkPath refuses content that was given for a path, before client-go quotes it as a file that is missing.
func checkPath(name, path, advice string) error {
	if err := redact.CheckPath(path); err != nil {
		return reason.InvalidArguments.Errorf("%s: %w. %s", name, err, advice)
	}
	return nil
}

// checkKubeconfigList looks at the list whole, since YAML and tokens have colons too.
func checkKubeconfigList(name, list string) error {
	isFile := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	if slices.ContainsFunc(splitPaths(list), isFile) {
		return nil
	}
	return checkPath(name, list, "The option kubeconfig also takes a dict or YAML text; decode what slurp returns "+
		"with b64decode. A token goes in api_key")
}

func checkCertificatePaths(config *rest.Config) error {
	const advice = "Give a file, or give the option kubeconfig a dict that has it as "
	return cmp.Or(
		checkPath("ca_cert", config.CAFile, advice+"certificate-authority-data"),
		checkPath("client_cert", config.CertFile, advice+"client-certificate-data"),
		checkPath("client_key", config.KeyFile, advice+"client-key-data"),
	)
}

// checkKubeconfigPaths checks the entries that are about to be used. Either may be nil.
func checkKubeconfigPaths(cluster *api.Cluster, user *api.AuthInfo) error {
	cluster, user = cmp.Or(cluster, &api.Cluster{}), cmp.Or(user, &api.AuthInfo{})
	check := func(origin, field, path, instead string) error {
		if _, err := os.Stat(filepath.Join(filepath.Dir(origin), path)); err == nil {
			return nil
		}
		return checkPath("kubeconfig, "+field, path, "Content goes in "+instead)
	}
	if redact.IsContent(cluster.Server) || redact.IsContent(cluster.ProxyURL) {
		return reason.InvalidArguments.Errorf("kubeconfig: server or proxy-url looks like content, and is not shown")
	}
	if user.Exec != nil && redact.IsContent(user.Exec.Command) {
		return reason.InvalidArguments.Errorf("kubeconfig, exec.command: %w", redact.ErrContent)
	}
	return cmp.Or(
		check(cluster.LocationOfOrigin, "certificate-authority", cluster.CertificateAuthority,
			"certificate-authority-data"),
		check(user.LocationOfOrigin, "client-certificate", user.ClientCertificate, "client-certificate-data"),
		check(user.LocationOfOrigin, "client-key", user.ClientKey, "client-key-data"),
		check(user.LocationOfOrigin, "tokenFile", user.TokenFile, "token"),
	)
}
