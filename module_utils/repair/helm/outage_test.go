package helm

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/model/reason"
)

func TestHowLongARequestIsRepeated(t *testing.T) {
	down := apierrors.NewServiceUnavailable("later")
	for name, c := range map[string]struct {
		first, then error
		seconds     int
	}{
		"the server is down":      {down, down, 60},
		"the connection breaks":   {io.EOF, io.EOF, 60},
		"the server comes back":   {down, nil, 0},
		"a refusal":               {errDenied, nil, 0},
		"a refusal after a start": {down, errDenied, 10},
		"a broken webhook":        {down, apierrors.NewInternalError(errors.New("failed calling webhook")), 10},
		"a bad certificate":       {down, reason.Unauthorized.Errorf("not trusted"), 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start, last := time.Now(), c.first
			_, err := persist(ctx, func(repeat bool) (any, error) {
				if repeat {
					last = c.then
				}
				return nil, last
			})
			if took := int(time.Since(start).Seconds()); !errors.Is(err, last) || took != c.seconds || (err == nil) != (name == "the server comes back") {
				t.Errorf("%s: got %v after %d s", name, err, took)
			}
		})
	}
}
