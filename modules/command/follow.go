package command

import (
	"context"
	"fmt"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text"
)

// In a pod, rights and credentials may be mended from outside, and exiting would only add a back-off.
const retryAfterError = 2 * time.Second

// follow prints a line at each change of phase, or of state or reason, until it is interrupted or misused.
func follow(ctx context.Context, module ansible.Module, arguments map[string]any, call ansible.Call, out printer) int {
	var last string
	warned := map[string]bool{}
	call.Follow = func(result any) {
		a, encoded := answerOf(result)
		for _, warning := range a.Warnings {
			if !warned[warning] {
				out.warn(warning)
			}
			warned[warning] = true
		}
		standing := fmt.Sprint(a.State, a.Reason)
		for _, r := range a.Releases {
			standing += fmt.Sprint(" ", r.Phase, r.Status["revision"])
		}
		if standing == last {
			return
		}
		if last = standing; out.json {
			out.print(out.stdout, string(encoded))
		} else {
			out.print(out.stdout, time.Now().UTC().Format(time.RFC3339)+" "+text.OneLine(headline(a))+"\n")
		}
	}
	for {
		result := module.Execute(ctx, arguments, call)
		if ctx.Err() != nil {
			return exitReady
		}
		if a, _ := answerOf(result); exitCode(a) == exitMisuse {
			return exitCode(out.result(result))
		}
		call.Follow(result)
		select {
		case <-ctx.Done():
			return exitReady
		case <-time.After(retryAfterError):
		}
	}
}
