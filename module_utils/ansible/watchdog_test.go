package ansible

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"settled.k8s/module_utils/text/redact"
)

func TestAStepThatOutlastsTheTimeout(t *testing.T) {
	for name, c := range map[string]struct {
		timeout          int
		reading, writing time.Duration
		follow           func(any)
		want             string
	}{
		"slow input":             {timeout: 2, reading: time.Minute, want: "Timed out after 5s, while reading a file"},
		"slow input in time":     {timeout: 60, reading: time.Minute},
		"no timeout":             {reading: time.Second},
		"no timeout, slow input": {reading: time.Minute, want: "Timed out after 3s, while reading a file"},
		"following":              {timeout: 2, reading: time.Minute, follow: func(any) {}},
		"slow writes":            {timeout: 2, writing: time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			wrote := make(chan bool, 1)
			run := func(ctx context.Context, call Call) (any, error) {
				call.Begin(Reading("a file"))
				time.Sleep(c.reading)
				err := call.BeginWrites()
				time.Sleep(c.writing)
				wrote <- err == nil && ctx.Err() == nil
				return nil, err
			}
			module := Module{Options: []Option{{Name: "timeout", Type: Duration}}, Run: run}
			call := Call{Secrets: &redact.Secrets{}, Follow: c.follow}
			got, _ := module.Execute(t.Context(), map[string]any{"timeout": c.timeout}, call).(Failure)
			if got.Msg != c.want || got.TimedOut != (c.want != "") || <-wrote != (c.want == "") {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}
