package kube

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"settled.k8s/module_utils/model/reason"
)

// Proxy holds the options proxy, no_proxy and proxy_headers.
type Proxy struct {
	URL, Except                          string
	ProxyBasicAuth, BasicAuth, UserAgent string
}

func (p Proxy) configure(config *rest.Config) error {
	if p == (Proxy{}) {
		return nil
	}
	choose := config.Proxy
	if choose == nil {
		choose = http.ProxyFromEnvironment
	}
	if p.URL != "" {
		address, err := url.Parse(p.URL)
		if !strings.Contains(p.URL, "://") {
			address, err = url.Parse("http://" + p.URL)
		}
		if err != nil || address.Hostname() == "" {
			return reason.InvalidArguments.Errorf("proxy: not a URL such as http://HOST:3128")
		}
		choose = http.ProxyURL(address)
	}
	config.Proxy = func(request *http.Request) (*url.URL, error) {
		if p.excepts(request.URL) {
			return nil, nil
		}
		return choose(request)
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		if base := baseTransport(next); base != nil {
			base.ProxyConnectHeader = p.headers()
		}
		return next
	})
	return nil
}

func (p Proxy) excepts(address *url.URL) bool {
	bypasses := func(except string) bool {
		via, _ := (&httpproxy.Config{HTTPProxy: "proxy", HTTPSProxy: "proxy", NoProxy: except}).ProxyFunc()(address)
		return via == nil
	}
	if !bypasses("") {
		return bypasses(p.Except)
	}
	// httpproxy exempts loopback addresses unasked, but a proxy that was given by name is meant.
	return slices.ContainsFunc(strings.Split(p.Except, ","), func(entry string) bool {
		entry = strings.TrimSpace(entry)
		return entry == "*" || entry == address.Hostname() || entry == address.Host || strings.HasPrefix(entry, "127.0.0.0/")
	})
}

func (p Proxy) headers() http.Header {
	headers := http.Header{}
	basic := map[string]string{"Proxy-Authorization": p.ProxyBasicAuth, "Authorization": p.BasicAuth}
	for name, credentials := range basic {
		if credentials != "" {
			headers.Set(name, "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)))
		}
	}
	if p.UserAgent != "" {
		headers.Set("User-Agent", p.UserAgent)
	}
	return headers
}

func baseTransport(transport http.RoundTripper) *http.Transport {
	for {
		switch layer := transport.(type) {
		case *http.Transport:
			return layer
		case utilnet.RoundTripperWrapper:
			transport = layer.WrappedRoundTripper()
		default:
			return nil
		}
	}
}
