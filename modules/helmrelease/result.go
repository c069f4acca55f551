package helmrelease

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"settled.k8s/module_utils/manifest"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/release"
	"settled.k8s/module_utils/report"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
)

// Result is the module's result.
type Result struct {
	report.Result
	Standing
	Releases []Release `json:"releases"`
	// CheckMode tells a role what ansible_check_mode cannot: that variable ignores the keyword check_mode.
	CheckMode bool   `json:"check_mode"`
	Diff      []diff `json:"diff,omitempty"`
}

// Standing is where one release stands.
type Standing struct {
	Status           map[string]any `json:"status"`
	Phase            string         `json:"phase"`
	LastGoodRevision *int           `json:"last_good_revision"`
	Repair           Repair         `json:"repair"`
}

// Release is the answer for one of several releases.
type Release struct {
	Name      string      `json:"name"`
	Namespace string      `json:"namespace"`
	State     string      `json:"state"`
	Reason    reason.Code `json:"reason"`
	Msg       string      `json:"msg"`
	Standing
}

// Repair is a write.
type Repair struct {
	Action       string `json:"action"`
	FromRevision *int   `json:"from_revision"`
	ToRevision   *int   `json:"to_revision"`
}

type diff struct {
	BeforeHeader string `json:"before_header"`
	AfterHeader  string `json:"after_header"`
	Before       string `json:"before"`
	After        string `json:"after"`
}

func orNull(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

// result describes an outcome. A release that was rolled back since keeps its verdict, and has its standing from after.
func (t *task) result(outcome wait.Outcome, after map[*request]*wait.Result) Result {
	outcome.Elapsed = time.Since(t.started)
	for _, r := range t.requests {
		if r.plan != nil && r.plan.Warning != "" {
			outcome.Warnings = append(outcome.Warnings, "release/"+r.Name+": "+r.plan.Warning)
		}
	}
	result := Result{Result: t.reporter.Result(outcome), CheckMode: t.call.CheckMode}
	urgency, unplanned := -1, false
	for i, r := range t.requests {
		seen := outcome.Results[i]
		target, worst := t.reporter.Target(seen), report.Worst(seen)
		if after[r] != nil {
			seen = after[r]
		}
		entry := Release{r.Name, r.Namespace, target.State, target.Reason, target.Msg, t.standing(r, seen, outcome.Err != nil)}
		if result.Releases = append(result.Releases, entry); worst.Urgency() > urgency {
			urgency, result.Standing = worst.Urgency(), entry.Standing
		}
		unplanned = unplanned || (worst.State == verdict.Failed && (worst.Reason != reason.ReleaseStuck || r.plan == nil))
		result.Changed = result.Changed || r.plan != nil
		if r.plan != nil && t.call.Diff {
			result.Diff = append(result.Diff, diffOf(*r.plan))
		}
	}
	result.Msg = strings.Join(append([]string{result.Msg}, t.notes...), "\n")
	switch {
	case t.fault != "" && outcome.Err == nil:
		result.Failed, result.State, result.Reason, result.TimedOut = true, "failed", t.fault, false
	case t.call.CheckMode && result.Reason == reason.ReleaseStuck && !unplanned:
		result.Failed, result.State = false, "progressing"
	case result.Reason == reason.ReleaseStuck && len(t.notes) == 0:
		result.Msg += "\nIf no Helm is still at work on it, repair: rollback unlocks it."
	}
	return result
}

func (t *task) standing(r *request, seen *wait.Result, unanswered bool) Standing {
	d, worst := detailsOf(seen), report.Worst(seen)
	s := Standing{Phase: d.Phase(worst.Verdict), LastGoodRevision: orNull(d.LastGood()), Repair: Repair{Action: "none"}}
	if worst.Reason == reason.Unreachable || unanswered {
		s.Phase = ""
	}
	if d.Latest != nil {
		s.Status = t.status(d, r.include)
	}
	if r.plan != nil {
		s.Repair = Repair{r.plan.Action, orNull(r.plan.From()), orNull(r.plan.To)}
	}
	return s
}

func (t *task) summary(r *release.Record) map[string]any {
	line, chart := t.reporter.Line, r.Chart.Metadata
	return map[string]any{
		"revision": r.Version, "updated": r.Info.LastDeployed.UTC().String(), "status": line(r.Info.Status), "description": line(r.Info.Description),
		"chart": line(r.ChartName()), "chart_version": line(chart.Version), "app_version": line(chart.AppVersion),
	}
}

func (t *task) status(d *release.Details, include []string) map[string]any {
	r := d.Latest
	status := t.summary(r)
	status["name"], status["namespace"], status["revision"] = d.Name, d.Namespace, strconv.Itoa(d.Entries[0].Revision)
	if slices.Contains(include, "values") {
		if status["release_values"] = r.Config; r.Config == nil {
			status["release_values"] = map[string]any{}
		}
	}
	if slices.Contains(include, "manifest") {
		status["manifest"] = manifest.Documents(r.Manifest)
	}
	if slices.Contains(include, "notes") {
		status["notes"] = r.Info.Notes
	}
	if slices.Contains(include, "hooks") {
		hooks := []any{}
		for _, hook := range r.Hooks {
			hooks = append(hooks, manifest.Documents(hook.Manifest)...)
		}
		status["hooks"] = hooks
	}
	if slices.Contains(include, "history") {
		history := []any{}
		for _, each := range d.History {
			history = append(history, t.summary(each))
		}
		status["history"] = history
	}
	return status
}

func diffOf(plan release.Plan) diff {
	header := fmt.Sprintf("release/%s in %s", plan.Name, plan.Namespace)
	d := diff{BeforeHeader: header, AfterHeader: header, Before: fmt.Sprintf("revision %d: %s\n", plan.From(), plan.Status)}
	switch status := release.Failed; plan.Action {
	case release.MarkFailed:
		d.After = fmt.Sprintf("revision %d: %s\n", plan.From(), status)
	case release.Rollback:
		if plan.Status == release.Deployed {
			status = release.Superseded
		}
		d.After = fmt.Sprintf("revision %d: %s\nrevision %d: deployed (rollback to %d)\n", plan.From(), status, plan.From()+1, plan.To)
	}
	return d
}
