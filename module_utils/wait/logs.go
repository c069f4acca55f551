package wait

import (
	"context"
	"slices"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
)

// addJobLogs reads the logs that were asked for. One that cannot be had is a warning, and changes no verdict.
func (l *loop) addJobLogs(ctx context.Context, o *outcome.Outcome) {
	wanted := slices.DeleteFunc(slices.Clone(o.Results), func(r *outcome.Result) bool {
		return !l.JobLogs(r.Subject) || outcome.Worst(r).Reason == reason.Unreachable
	})
	o.JobLogs = l.evidence.JobLogs(ctx, wanted)
	for _, warning := range l.evidence.Warnings() {
		if !slices.Contains(o.Warnings, warning) {
			o.Warnings = append(o.Warnings, warning)
		}
	}
}
