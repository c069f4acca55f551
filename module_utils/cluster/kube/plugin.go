package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"

	"k8s.io/client-go/rest"
)

// CredentialPlugin is the command that gives the credentials, or "".
func (c *Client) CredentialPlugin() string {
	if c.config.ExecProvider == nil {
		return ""
	}
	return c.config.ExecProvider.Command
}

type dryRun struct{}

var errDryRun = errors.New("the request was not meant to be sent")

// RunCredentialPlugin gets the credentials without a request, so that a slow plugin is not taken for a slow server.
// client-go runs the plugin only on a request's way out, so one is sent that far.
func (c *Client) RunCredentialPlugin(ctx context.Context) error {
	request, err := http.NewRequestWithContext(context.WithValue(ctx, dryRun{}, true), http.MethodGet, c.Address(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Transport.RoundTrip(request)
	switch {
	case err == nil:
		return response.Body.Close()
	case errors.Is(err, errDryRun):
		return nil
	}
	return c.link.classify(c.Address(), err)
}

// stopDryRun lies under the layers that add credentials.
func stopDryRun(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	if request.Context().Value(dryRun{}) != nil {
		return nil, errDryRun
	}
	return next.RoundTrip(request)
}

// heedContext lies over the layers that add credentials, which do not heed a request's context.
func heedContext(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	type result struct {
		response *http.Response
		err      error
	}
	ctx, results := request.Context(), make(chan result)
	go func() {
		response, err := next.RoundTrip(request.Clone(ctx))
		select {
		case results <- result{response, err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close() // nobody is left to tell
			}
		}
	}()
	select {
	case r := <-results:
		return r.response, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// relayedStderr passes on what is written to it for as long as this process lives.
var relayedStderr = sync.OnceValue(func() *os.File {
	own := os.Stderr
	reader, writer, err := os.Pipe()
	if err != nil {
		return own
	}
	go func() { _, _ = io.Copy(own, reader) }()
	return writer
})

func httpClientFor(config *rest.Config) (*http.Client, error) {
	// client-go hands the plugin what os.Stderr is now, and has no way to end it. Ansible reads a module's standard
	// error to its end, so a plugin that hung on to ours would hold the task past its answer.
	if plugin := config.ExecProvider; plugin != nil && plugin.StdinUnavailable {
		own := os.Stderr
		os.Stderr = relayedStderr()
		defer func() { os.Stderr = own }()
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return layer{next, stopDryRun} })
	transport, err := rest.TransportFor(config)
	if config.ExecProvider != nil || config.AuthProvider != nil {
		transport = layer{transport, heedContext}
	}
	return &http.Client{Transport: transport}, err
}
