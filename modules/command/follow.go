package command

import (
	"context"
	"fmt"
	"slices"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/text/phrase"
)

// In a pod, rights and credentials may be mended from outside, and exiting would only add a back-off.
const retryAfterError = 2 * time.Second

// follow prints a line at each change of phase, or of state or reason, until it is interrupted or misused.
func follow(ctx context.Context, module ansible.Module, arguments map[string]any, call ansible.Call, out printer) int {
	var last string
	var warned []string
	call.Follow = func(result any) {
		a := answerOf(result)
		for _, warning := range a.Warnings {
			if !slices.Contains(warned, warning) {
				out.warn(warning)
			}
		}
		warned = a.Warnings
		standing := fmt.Sprint(a.State, a.Reason)
		for _, r := range a.Releases {
			standing += fmt.Sprint(" ", r.Phase, r.Status["revision"])
		}
		if standing == last {
			return
		}
		last = standing
		if out.json {
			ansible.Print(out.stdout, result)
		} else {
			out.print(out.stdout, time.Now().UTC().Format(time.RFC3339)+" "+phrase.OneLine(headline(a))+"\n")
		}
	}
	for {
		result := module.Execute(ctx, arguments, call)
		if ctx.Err() != nil {
			return exitReady
		}
		if exitCode(answerOf(result)) == exitMisuse {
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
