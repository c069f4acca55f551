package kube

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs with an oidc auth-provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/jsonlimit"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/text/textfile"
)

const (
	maxKubeconfigBytes = 8 << 20
	// A context with its cluster and its user takes about 20.
	maxKubeconfigValues = 200_000
)

func splitPaths(list string) []string {
	var paths []string
	for _, path := range filepath.SplitList(list) {
		path = textfile.ExpandPath(path)
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func defaultPaths() []string {
	if paths := splitPaths(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)); len(paths) > 0 {
		return paths
	}
	return splitPaths("~/.kube/config")
}

func hasDefaultKubeconfig() bool {
	return slices.ContainsFunc(defaultPaths(), func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// defaultNamesCluster reports whether the default kubeconfig is to be used. kubectl and Helm pass over one
// that is empty or has no current context, and report one that is broken.
func (c Connection) defaultNamesCluster() bool {
	if !hasDefaultKubeconfig() {
		return false
	}
	file, err := c.load(defaultPaths())
	return err != nil || file.CurrentContext != "" || c.Cluster != ""
}

// FileError is about a kubeconfig, or a file that it names. It may pass once an installer has written them.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

func (c Connection) fromKubeconfig() (*rest.Config, string, error) {
	config, namespace, err := c.readKubeconfig()
	if err != nil && c.KubeconfigText == "" && !errors.Is(err, redact.ErrContent) {
		err = FileError{err}
	}
	return config, namespace, err
}

func (c Connection) readKubeconfig() (*rest.Config, string, error) {
	paths, name, list := splitPaths(c.Kubeconfig), "kubeconfig", c.Kubeconfig
	if len(paths) == 0 {
		paths, name, list = defaultPaths(), "KUBECONFIG", os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	}
	if err := checkKubeconfigList(name, list); err != nil && c.KubeconfigText == "" {
		return nil, "", err
	}
	file, err := c.load(paths)
	if err != nil {
		return nil, "", err
	}
	context, err := chooseContext(file, c.Context)
	if err != nil {
		return nil, "", err
	}
	chosen := file.Contexts[context]
	cluster, user := file.Clusters[cmp.Or(c.Cluster, chosen.Cluster)], file.AuthInfos[cmp.Or(c.User, chosen.AuthInfo)]
	if err := checkKubeconfigPaths(cluster, user); err != nil {
		return nil, "", err
	}
	if err := clientcmd.ResolveLocalPaths(file); err != nil {
		return nil, "", reason.InvalidArguments.Errorf("kubeconfig: %w", err)
	}
	if err := boundTokenFile(user); err != nil {
		return nil, "", err
	}
	overrides := &clientcmd.ConfigOverrides{Context: api.Context{Cluster: c.Cluster, AuthInfo: c.User}}
	var access clientcmd.ConfigAccess
	if c.PersistConfig && c.KubeconfigText == "" {
		access = &clientcmd.ClientConfigLoadingRules{Precedence: paths}
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, overrides, access).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", reason.InvalidArguments.Errorf(
			"kubeconfig: the context %q names no cluster that has a server", context,
		)
	}
	if err != nil {
		return nil, "", reason.InvalidArguments.Errorf("kubeconfig, context %q: %w", context, err)
	}
	if _, err := serverURL(config.Host); err != nil && c.Host == "" {
		return nil, "", err
	}
	if c.AsPython {
		config.Impersonate = rest.ImpersonationConfig{}
	}
	if access == nil {
		config.AuthConfigPersister = memoryOnly{}
	}
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = !c.FileFirst
	}
	return config, strings.TrimSpace(chosen.Namespace), nil
}

// load merges the files as kubectl does: the first to set a name wins, and missing ones are skipped.
// clientcmd's own loader cannot be given text that had to be decoded first.
func (c Connection) load(paths []string) (*api.Config, error) {
	if c.KubeconfigText != "" {
		data, err := textfile.Read(strings.NewReader(c.KubeconfigText), maxKubeconfigBytes)
		if err != nil {
			return nil, reason.InvalidArguments.Errorf("kubeconfig %w", err)
		}
		return parseKubeconfig(data, "")
	}
	merged, found := api.NewConfig(), false
	for _, path := range slices.Backward(paths) {
		data, err := textfile.ReadFile(path, maxKubeconfigBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, reason.InvalidArguments.Errorf("kubeconfig %w", err)
		}
		file, err := parseKubeconfig(data, path)
		if err != nil {
			return nil, err
		}
		found = true
		maps.Copy(merged.Clusters, file.Clusters)
		maps.Copy(merged.AuthInfos, file.AuthInfos)
		maps.Copy(merged.Contexts, file.Contexts)
		if file.CurrentContext != "" && (!c.AsPython || merged.CurrentContext == "") {
			merged.CurrentContext = file.CurrentContext
		}
	}
	if !found {
		return nil, reason.InvalidArguments.Errorf(
			"kubeconfig: no such file: %s. Give kubeconfig, or host with credentials",
			phrase.Head(strings.Join(paths, ", "), 300),
		)
	}
	return merged, nil
}

var (
	// Some of the parser's errors go on to quote the document, credentials included.
	quotedDocument = lazy.Regexp(
		"(?s)( in list|(?:invalid|unsupported) map key|cannot decode|anchor|unmarshal !!|is missing|no kind).*")
	leadingSeparator = lazy.Regexp(`\A(?:\s*(?:#.*|---[ \t]*)\n)+`)
)

func parseKubeconfig(data []byte, path string) (*api.Config, error) {
	name := strings.TrimSpace("kubeconfig " + path)
	if err := jsonlimit.CheckYAML(data, maxKubeconfigValues); err != nil {
		return nil, reason.InvalidArguments.Errorf("%s: %w", name, err)
	}
	// The parser reads only the first document, which may be an empty one. The lines stay, for their numbers.
	data = leadingSeparator().ReplaceAllFunc(data, func(head []byte) []byte {
		return []byte(strings.Repeat("\n", strings.Count(string(head), "\n")))
	})
	file, err := clientcmd.Load(data)
	if err != nil {
		cause := quotedDocument().ReplaceAllString(err.Error(), "$1")
		if strings.Contains(cause, "cannot unmarshal string into Go value") {
			cause = "it is plain text, not a YAML mapping; decode base64 with b64decode first"
		} else if strings.HasSuffix(cause, "no kind") {
			cause = "its kind and apiVersion are not Config and v1"
		} else if strings.Contains(cause, "illegal base64") {
			cause = "certificate-authority-data, client-certificate-data or client-key-data is not base64"
		}
		return nil, reason.InvalidArguments.Errorf("%s cannot be parsed: %s", name, phrase.Head(cause, 300))
	}
	for _, cluster := range file.Clusters {
		cluster.LocationOfOrigin, cluster.Server = path, strings.TrimSpace(cluster.Server)
		expandHome(&cluster.CertificateAuthority)
	}
	for _, user := range file.AuthInfos {
		user.LocationOfOrigin = path
		expandHome(&user.ClientCertificate, &user.ClientKey, &user.TokenFile)
	}
	return file, nil
}

func expandHome(paths ...*string) {
	for _, path := range paths {
		if strings.HasPrefix(*path, "~") {
			*path = textfile.ExpandPath(*path)
		}
	}
}

func chooseContext(file *api.Config, wanted string) (string, error) {
	known := slices.Sorted(maps.Keys(file.Contexts))
	if len(known) == 0 {
		return "", reason.InvalidArguments.Errorf("kubeconfig: it has no contexts")
	}
	wanted = cmp.Or(wanted, file.CurrentContext)
	if wanted == "" {
		return "", reason.InvalidArguments.Errorf(
			"kubeconfig: it has no current-context; set context to one of: %s", phrase.Some(known, 20),
		)
	}
	if file.Contexts[wanted] == nil {
		return "", reason.InvalidArguments.Errorf("context %s is not in the kubeconfig, which has: %s%s",
			redact.Quote(wanted), phrase.Some(known, 20), phrase.Suggest(wanted, known))
	}
	return wanted, nil
}

// memoryOnly keeps refreshed credentials in memory only.
type memoryOnly struct{}

func (memoryOnly) Persist(map[string]string) error { return nil }
