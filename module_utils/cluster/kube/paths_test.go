package kube

import (
	"strings"
	"testing"
)

func TestContentInPlaceOfAPath(t *testing.T) {
	home(t)
	const pem = "-----BEGIN KEY----- hunter2"
	with := func(after, field string) Connection {
		return Connection{KubeconfigText: strings.Replace(kubeconfig("a"), after+": {", after+": {"+field+", ", 1)}
	}
	for want, connection := range map[string]Connection{
		"has it as client-key-data":          {ClientKey: pem},
		"b64decode":                          {Kubeconfig: "token: hunter2"},
		"goes in client-key-data":            with("user", "client-key: '"+pem+"'"),
		"goes in token":                      with("user", "tokenFile: '"+pem+"'"),
		"goes in certificate-authority-data": with("cluster", "certificate-authority: '"+pem+"'"),
		"/no/such.crt":                       with("cluster", "certificate-authority: /no/such.crt"),
		"not an http":                        {Host: "https://me:hunter2/x@given.test", APIKey: "key"},
	} {
		_, _, err := connection.config()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
