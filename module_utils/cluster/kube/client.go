package kube

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"settled.k8s/module_utils/model/apis"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/redact"
)

// Client reads one cluster over one connection pool.
type Client struct {
	// Namespace is the context's, else "default".
	Namespace string
	// Warnings are about how the cluster was chosen.
	Warnings []string

	config  *rest.Config
	http    *http.Client
	link    *link
	traffic *traffic
	// pathPrefix is the path of the server's URL, as a gateway to many clusters has.
	pathPrefix string

	mu      sync.Mutex
	clients map[clientKey]*rest.RESTClient
	kinds   kindCache
	// pauses maps a schema.GroupResource to its pause.
	pauses sync.Map
	// noPartialObjects is set once the server has refused to send only metadata.
	noPartialObjects atomic.Bool
}

type clientKey struct {
	apiVersion string
	typed      bool
}

// Connect prepares a client without a request, and adds the credentials that it loads to secrets.
func Connect(connection Connection, secrets *redact.Secrets) (*Client, error) {
	config, namespace, err := connection.config()
	if err != nil {
		return nil, err
	}
	secrets.Add(credentials(config)...)
	usePings()
	c := &Client{Namespace: namespace, config: config, link: &link{}, clients: map[clientKey]*rest.RESTClient{}}
	c.Warnings, c.traffic = connection.warnings(), newTraffic()
	c.kinds.pages = map[string]*page{}
	config.UserAgent = "settled.k8s"
	config.QPS = -1 // traffic bounds the load, and the server has its own fairness
	config.WarningHandler = rest.NoWarnings{}
	config.Dial = (&net.Dialer{Timeout: 5 * time.Second, KeepAlive: 5 * time.Second}).DialContext
	config.Wrap(c.wrap)
	if file := config.BearerTokenFile; file != "" {
		// Unlike client-go's default, this reads the file again as soon as the token is refused.
		config.BearerToken, config.BearerTokenFile = "", ""
		config.Wrap(transport.ResettableTokenSourceWrapTransport(transport.NewCachedFileTokenSource(file)))
	}
	c.http, err = httpClientFor(config)
	if err != nil {
		return nil, FileError{reason.InvalidArguments.Errorf("cannot set up the connection to %s: %w", config.Host, err)}
	}
	if address, _, err := rest.DefaultServerUrlFor(config); err == nil {
		c.pathPrefix = strings.TrimSuffix(address.Path, "/")
	}
	return c, nil
}

// wrap adds what holds for every request, those of the clients made from Config too.
func (c *Client) wrap(next http.RoundTripper) http.RoundTripper {
	paced := layer{next, c.traffic.pace}
	observed := layer{paced, c.link.observe}
	return divertApplications(layer{layer{observed, c.heedRetryAfter}, c.doubtNotFound}, paced)
}

func credentials(config *rest.Config) []string {
	all := []string{config.BearerToken, config.Password, string(config.KeyData)}
	if _, query, found := strings.Cut(config.Host, "?"); found {
		all = append(all, query)
	}
	if provider := config.AuthProvider; provider != nil {
		for _, key := range []string{"id-token", "refresh-token", "client-secret"} {
			all = append(all, provider.Config[key])
		}
	}
	return all
}

// Address is the server's URL.
func (c *Client) Address() string { return c.config.Host }

// Config returns the connection, credentials included, for libraries that make their own clients.
func (c *Client) Config() *rest.Config {
	return &rest.Config{
		Host: c.config.Host, Transport: c.http.Transport, QPS: -1, UserAgent: c.config.UserAgent,
		WarningHandler: rest.NoWarnings{},
	}
}

// ServerTime is the server's clock, by the Date of its responses.
func (c *Client) ServerTime() time.Time { return c.link.serverTime() }

// Serving reports whether the server has finished booting.
func (c *Client) Serving(ctx context.Context) bool {
	ctx, done, err := c.turn(ctx, 2*time.Second)
	if err != nil {
		return false
	}
	defer done()
	// Before 1.16 no role allows /readyz, and a proxy may pass on nothing but the API. A server that is booting
	// refuses all three.
	for _, path := range []string{"/readyz", "/healthz", "/api"} {
		err = c.get(path).Do(ctx).Error()
		if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			break
		}
	}
	return err == nil
}

// raw returns the JSON that is served at a path.
func (c *Client) raw(ctx context.Context, path string) ([]byte, error) {
	ctx, done, err := c.turn(ctx, silentAfter)
	if err != nil {
		return nil, err
	}
	defer done()
	return c.get(path).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx).Raw()
}

// get starts a GET of a path. Its caller decides whether to try again.
func (c *Client) get(path ...string) *rest.Request {
	return c.restClient(object.Pods, true).Get().AbsPath(path...).MaxRetries(0)
}

// restClient returns a client that decodes r's objects: if typed is set, into their Go types and from protobuf.
func (c *Client) restClient(r object.Resource, typed bool) *rest.RESTClient {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := clientKey{r.APIVersion(), typed}
	if c.clients[key] != nil {
		return c.clients[key]
	}
	config := dynamic.ConfigFor(c.Config())
	if typed {
		config.NegotiatedSerializer = serializer.NewCodecFactory(apis.Scheme).WithoutConversion()
		config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	}
	version := r.GroupVersionKind().GroupVersion()
	config.GroupVersion, config.APIPath = &version, "/apis"
	if r.Group == "" {
		config.APIPath = "/api"
	}
	client, err := rest.RESTClientForConfigAndClient(config, c.http)
	if err != nil {
		panic(err) // the host, the only input, was checked by Connect
	}
	c.clients[key] = client
	return client
}
