package kube

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"settled.k8s/module_utils/model/reason"
)

// A system's whole bundle of CAs has about 200 KiB.
const maxCredentialBytes = 8 << 20

// boundFile keeps client-go, which reads without a limit, from a file that is too large or has no end.
// A plain file is left to it, so that it is read again when it changes. A pipe or a device is read here, once.
func boundFile(name string, path *string, data *[]byte) error {
	info, err := os.Stat(*path)
	if err != nil || info.IsDir() || len(*data) > 0 {
		return nil // client-go says what is wrong
	}
	size := info.Size()
	if !info.Mode().IsRegular() {
		*data, err = readAtMost(*path, maxCredentialBytes+1)
		size = int64(len(*data))
	}
	if err == nil && size > maxCredentialBytes {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", *path, maxCredentialBytes>>20)
	}
	if err != nil {
		return reason.InvalidArguments.Errorf("%s: %w", name, err)
	}
	if len(*data) > 0 {
		*path = ""
	}
	return nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}

func boundCertificates(config *rest.Config) error {
	return cmp.Or(
		boundFile("ca_cert", &config.CAFile, &config.CAData),
		boundFile("client_cert", &config.CertFile, &config.CertData),
		boundFile("client_key", &config.KeyFile, &config.KeyData),
	)
}

// boundTokenFile is apart, because clientcmd reads that file while it builds the configuration.
func boundTokenFile(user *api.AuthInfo) error {
	if user == nil {
		return nil
	}
	var token []byte
	err := boundFile("kubeconfig, tokenFile", &user.TokenFile, &token)
	user.Token = cmp.Or(strings.TrimSpace(string(token)), user.Token)
	return err
}
