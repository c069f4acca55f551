package helmrelease

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/explain/report"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/repair"
)

// Result is the module's result.
type Result struct {
	report.Result
	Standing
	Releases []Release `json:"releases"`
	// CheckMode tells a role what ansible_check_mode cannot: that variable ignores the keyword check_mode.
	CheckMode bool            `json:"check_mode"`
	Diff      []diff          `json:"diff,omitempty"`
	Logs      []report.JobLog `json:"logs,omitzero"`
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

func orNull(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

// writer makes the results of one task.
type writer struct {
	report.Reporter
	call     ansible.Call
	requests []*request
	started  time.Time
}

func (w writer) result(waited outcome.Outcome) Result {
	waited.Elapsed = time.Since(w.started)
	result := Result{CheckMode: w.call.CheckMode, Logs: w.JobLogs(waited)}
	var notes []string
	var fault reason.Code
	worstRank, unplanned := [2]int{-1}, false
	for i, r := range w.requests {
		target, worst := w.Target(waited.Results[i]), outcome.Worst(waited.Results[i])
		standing := w.standing(r, waited.Results[i], waited.Err != nil)
		result.Releases = append(
			result.Releases, Release{r.Name, r.Namespace, target.State, target.Reason, target.Msg, standing},
		)
		if rank := [2]int{severity(standing.Phase, worst), worst.Urgency()}; slices.Compare(rank[:], worstRank[:]) > 0 {
			worstRank, result.Standing = rank, standing
		}
		unplanned = unplanned || (worst.State == verdict.Failed && (worst.Reason != reason.ReleaseStuck || r.Plan == nil))
		fault = cmp.Or(fault, r.Fault)
		notes = append(notes, w.notes(r, standing.Repair)...)
		waited.Warnings = append(waited.Warnings, warnings(r, standing.Repair)...)
		if r.Plan != nil && w.call.Diff {
			result.Diff = append(result.Diff, diffOf(*r.Plan, standing.Repair.Objects))
		}
	}
	result.Result = w.Result(waited)
	result.Changed = slices.ContainsFunc(w.requests, func(r *request) bool { return r.Plan != nil })
	result.Msg = strings.Join(append([]string{result.Msg}, notes...), "\n")
	switch {
	case fault != "" && waited.Err == nil:
		result.Failed, result.State, result.Reason, result.TimedOut = true, "failed", fault, false
	case w.call.CheckMode && result.Reason == reason.ReleaseStuck && !unplanned:
		result.Failed, result.State = false, "progressing"
	case result.Reason == reason.ReleaseStuck && len(notes) == 0:
		const advice = "If no Helm is still at work on it, repair: rollback unlocks it " +
			"(in the role, helm_upgrade_repair: rollback)."
		result.Msg, notes = result.Msg+"\n"+advice, []string{advice}
	}
	result.Layout = result.Layout.WithNotes("Repair", notes)
	result.LayOut()
	return result
}

// severity ranks a release by its phase. To be absent is as good as ready where that was asked for.
func severity(phase string, worst *outcome.Result) int {
	if phase == "" {
		return len(release.Phases)
	}
	if phase == "absent" && worst.State == verdict.Ready {
		return 0
	}
	return slices.Index(release.Phases, phase)
}

// notes says what was done to a release, and to its objects.
func (w writer) notes(r *request, done Repair) (lines []string) {
	for _, note := range r.Notes {
		lines = append(lines, w.Line(fmt.Sprintf("Release %s: %s.", r.Name, note)))
	}
	return slices.Insert(lines, min(1, len(lines)), done.summary(w.call.CheckMode)...)
}

func warnings(r *request, done Repair) (lines []string) {
	for _, warning := range r.Warnings {
		lines = append(lines, "release/"+r.Name+": "+warning)
	}
	if done.spares() {
		lines = append(lines, "release/"+r.Name+": "+done.summary(false)[0])
	}
	return lines
}

// standing is from after a rollback, although the release keeps the verdict that led to it.
func (w writer) standing(r *request, seen *outcome.Result, unanswered bool) Standing {
	seen = cmp.Or(r.AfterUndo, seen)
	d, worst := repair.DetailsOf(seen), outcome.Worst(seen)
	s := Standing{Phase: d.Phase(worst.Verdict), Repair: w.repairOf(r)}
	good := d.LastGood(s.Phase)
	if r.Assessed != nil && r.Assessed.Rollout.Revision == seen.Rollout.Revision {
		assessed := repair.DetailsOf(r.Assessed)
		phase := assessed.Phase(outcome.Worst(r.Assessed).Verdict)
		if s.Phase == "ready" {
			s.Phase = phase
		}
		good = min(assessed.LastGood(phase), assessed.LastGood(s.Phase))
	}
	s.LastGoodRevision = orNull(good)
	if worst.Reason == reason.Unreachable || unanswered {
		s.Phase = ""
	}
	if d.Latest != nil {
		s.Status = w.status(d, r.include)
	}
	return s
}

func (w writer) summary(r *release.Record) map[string]any {
	line, chart := w.Line, r.Chart.Metadata
	return map[string]any{
		"revision":      r.Version,
		"updated":       r.Info.LastDeployed.UTC().String(),
		"status":        line(r.Info.Status.String()),
		"description":   line(r.Info.Description),
		"chart":         line(r.ChartName()),
		"chart_version": line(chart.Version),
		"app_version":   line(chart.AppVersion),
	}
}

func (w writer) status(d *release.Details, include []string) map[string]any {
	r := d.Latest
	status := w.summary(r)
	status["name"], status["namespace"], status["revision"] = d.Name, d.Namespace, strconv.Itoa(d.Entries[0].Revision)
	if slices.Contains(include, "values") {
		status["release_values"] = r.Config
		if r.Config == nil {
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
			history = append(history, w.summary(each))
		}
		status["history"] = history
	}
	return status
}
