package helm

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
)

const (
	firstPause, longestPause = 100 * time.Millisecond, time.Second
	// An answer that may be an outage, or may be final, is believed after this long.
	briefPatience = 10 * time.Second
)

// persist repeats a request until the API server answers it, or ctx ends. The request is told whether it is a repeat:
// a write whose answer was lost may have been made.
func persist[T any](ctx context.Context, request func(repeat bool) (T, error)) (T, error) {
	var lostAt, doubtedSince time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		answer, err := request(pause > firstPause)
		switch {
		case err == nil:
			return answer, nil
		case isOutage(err):
			lostAt = time.Now()
		case apierrors.IsInternalError(err): // etcd is choosing a leader, or a webhook is broken for good
			if doubtedSince.IsZero() {
				doubtedSince = time.Now()
			} else if time.Since(doubtedSince) > briefPatience {
				return answer, err
			}
		case (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)) && time.Since(lostAt) < briefPatience:
			// A server that has just started refuses everyone until it has read its roles.
		default:
			return answer, err
		}
		select {
		case <-ctx.Done():
			return answer, err
		case <-time.After(pause):
		}
	}
}

// isOutage is for the error of a request. A proxy's 404 arrives here as a 503.
func isOutage(err error) bool {
	if _, final := reason.Of(err); final {
		return false
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		return true
	}
	code := status.ErrStatus.Code
	return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout ||
		code > http.StatusNotImplemented ||
		(code == http.StatusInternalServerError && (apierrors.IsUnexpectedServerError(err) || apierrors.IsServerTimeout(err)))
}

func list(ctx context.Context, cluster Reader, q object.Query) ([]object.Object, error) {
	return persist(ctx, func(bool) (found []object.Object, _ error) {
		all, err := cluster.List(ctx, q)
		if err != nil {
			return nil, err
		}
		for _, item := range all.Items {
			if o, ok := item.(object.Object); ok {
				found = append(found, o)
			}
		}
		return found, nil
	})
}
