package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/reason"
)

// A credential that worked before, or a server that has just come back, gets this long to be accepted again.
const renewalPatience = 10 * time.Second

// link is what the responses so far say about the connection.
type link struct {
	multiplexed   atomic.Bool // HTTP/2, whose pings find a dead connection
	mu            sync.Mutex
	skew          time.Duration // the server's clock minus ours
	skewKnown     bool
	used          bool // something other than a 401 has happened
	rejectedSince time.Time
}

// usePings makes client-go drop a silent HTTP/2 connection after 9 s, not 45. It has no other setting for this.
func usePings() {
	settings := map[string]string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS": "4", "HTTP2_PING_TIMEOUT_SECONDS": "5"}
	for name, seconds := range settings {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, seconds) // fails only for a malformed name
		}
	}
}

// observe is the layer that learns from each response.
func (l *link) observe(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	response, err := next.RoundTrip(request)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.used = l.used || !errors.Is(err, context.Canceled)
		return nil, err
	}
	l.multiplexed.Store(response.ProtoMajor > 1)
	if response.StatusCode != http.StatusUnauthorized {
		l.used, l.rejectedSince = true, time.Time{}
	}
	// Date is cut to the second, so the largest difference is the truest, unless a clock was set back.
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		if skew := time.Until(date); !l.skewKnown || skew > l.skew || skew < l.skew-5*time.Second {
			l.skew, l.skewKnown = skew, true
		}
	}
	return response, nil
}

func (l *link) serverTime() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Add(l.skew)
}

// classify gives a reason to the errors that no retry can mend.
func (l *link) classify(host string, err error) error {
	if err == nil {
		return nil
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch message := err.Error(); {
	case untrusted:
		return reason.Unauthorized.Errorf(
			"the certificate of %s is not trusted (see ca_cert and validate_certs): %w", host, err,
		)
	case strings.Contains(message, "remote error: tls:") && strings.Contains(message, "certificate"):
		return reason.Unauthorized.Errorf("%s rejects the client certificate: %w", host, err)
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(message, "does not look like a TLS handshake"):
		return reason.InvalidArguments.Errorf("host: %s does not speak https", host)
	case strings.Contains(message, "Proxy Authentication Required"):
		return reason.Unauthorized.Errorf("the proxy rejects the credentials (see proxy_headers): %w", err)
	case apierrors.IsBadRequest(err):
		return reason.InvalidArguments.Errorf("%s refuses the request: %w", host, err)
	case strings.Contains(message, "getting credentials: ") && l.rejectionStands():
		return reason.Unauthorized.Errorf("the credential plugin failed: %w", err)
	case apierrors.IsUnauthorized(err) && l.rejectionStands():
		return reason.Unauthorized.Errorf("%s rejects the credentials: %w", host, err)
	}
	return err
}

func (l *link) rejectionStands() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rejectedSince.IsZero() {
		l.rejectedSince = time.Now()
	}
	return !l.used || time.Since(l.rejectedSince) > renewalPatience
}
