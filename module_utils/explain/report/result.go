// Package report turns the outcome of a wait into what people and playbooks read.
// All text from the cluster passes through it, to be bounded, cleaned and scrubbed of secrets.
package report

import (
	"fmt"
	"slices"
	"time"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
)

// Bounds on a result.
const (
	maxFindings = 5  // different ones, for each target
	maxPods     = 10 // named in each finding
	maxWarnings = 20
	maxMessage  = 1000
	maxLog      = 16 << 10
)

// Result is what both modules return.
type Result struct {
	ansible.Answer
	Targets  []Target `json:"targets"`
	Warnings []string `json:"warnings,omitempty"`
	// Layout is what Report and Commands are made from. It is empty unless there is a target that is not ready.
	Layout Layout `json:"-"`

	tentative bool
}

// LayOut writes Report and Commands. Whoever changes the verdict or the layout calls it again.
func (r *Result) LayOut() {
	word := r.State
	switch {
	case r.tentative:
		word = "not ready"
	case r.Failed:
		word = "failed"
	}
	r.SetReport(r.Layout.Lines(word, r.Reason, Plain), r.Layout.Commands)
}

// Target is the answer for one object.
type Target struct {
	Kind       string            `json:"kind"`
	APIVersion string            `json:"api_version"`
	Namespace  string            `json:"namespace"`
	Name       string            `json:"name"`
	State      string            `json:"state"`
	Reason     reason.Code       `json:"reason"`
	Msg        string            `json:"msg"`
	JudgedBy   verdict.Authority `json:"judged_by"`
	Revision   *int64            `json:"revision"`
	Elapsed    float64           `json:"elapsed"`
	Replicas   verdict.Replicas  `json:"replicas"`
	Findings   []Finding         `json:"findings"`
	Events     []outcome.Event   `json:"events"`
	// StaleConfig reads "configmap/web".
	StaleConfig []string `json:"stale_config"`
	*Config
}

// Config is what a DeploymentConfig adds.
type Config struct {
	LatestVersion int64  `json:"latest_version"`
	Phase         string `json:"phase"`
}

// Finding is what is the matter with one container of one or more pods. Pod is the one that the rest describes.
type Finding struct {
	Pod       string      `json:"pod"`
	Pods      []string    `json:"pods"`
	Count     int         `json:"count"`
	Container string      `json:"container"`
	Reason    reason.Code `json:"reason"`
	Msg       string      `json:"msg"`
	Restarts  int32       `json:"restarts"`
	ExitCode  *int32      `json:"exit_code"`
	Log       string      `json:"log"`
}

// Reporter writes results.
type Reporter struct {
	Secrets *redact.Secrets
	// Once is set for a single look, whose verdict does not fail the task.
	Once bool
	// DryRun is set if that look stands in for a wait, in check mode.
	DryRun bool
	// Tentative is set if the playbook may overrule a failure, so that a report must not say that the task has failed.
	Tentative bool
	// NoWarnings is set where they would be printed although the result is hidden.
	NoWarnings bool
	// Kubectl says how the suggested commands reach the cluster.
	Kubectl Kubectl
	// Unlisted reports whether a result is left out of the targets, because the module shows it elsewhere.
	Unlisted func(*outcome.Result) bool

	// steadyWords spares progress the search of the same logs at each look. If it is nil, nothing is kept.
	steadyWords map[logKey]string
}

// Result describes an outcome.
func (rep Reporter) Result(o outcome.Outcome) Result {
	all := outcome.Flatten(o.Results)
	result := Result{
		Answer:  ansible.Answer{State: stateWord(o.State), TimedOut: o.TimedOut, Elapsed: seconds(o.Elapsed)},
		Targets: make([]Target, 0, len(all)), Warnings: rep.warnings(o, all), tentative: rep.Tentative,
	}
	for _, r := range all {
		if listed(r) && (rep.Unlisted == nil || !rep.Unlisted(r)) {
			result.Targets = append(result.Targets, rep.Target(r))
		}
	}
	if o.Err != nil {
		result.Reason, _ = reason.Of(o.Err)
		result.Failed, result.Msg = true, rep.Line(o.Err.Error())
		if rep.DryRun && result.Reason == reason.UnknownKind { // an earlier task may be what defines it
			result.Failed, result.State = false, stateWord(verdict.Waiting)
		}
	} else {
		groups := rep.grouped(all)
		result.Reason, result.Msg = rep.summary(o, all, groups)
		if len(groups) > 0 {
			result.Layout = rep.layout(o, groups)
		}
		unanswerable := result.Reason == reason.Unreachable || result.Reason == reason.ReleaseUnreadable
		result.Failed = o.State != verdict.Ready && (!rep.Once || unanswerable)
	}
	if rep.DryRun && o.State != verdict.Ready && !result.Failed && !rep.NoWarnings {
		result.Warnings = append(result.Warnings, rep.Line("Check mode does not wait. "+result.Msg))
	}
	result.LayOut()
	return result
}

func listed(r *outcome.Result) bool {
	return !r.Listing.Hidden && !r.Listing.Indirect && r.Subject.Kind != ""
}

func stateWord(state verdict.State) string {
	return [...]string{verdict.Waiting: "progressing", verdict.Ready: "ready", verdict.Failed: "failed"}[state]
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// Line makes text from the cluster fit to print. It is scrubbed before it is cut, so that no half of a secret is left.
func (rep Reporter) Line(s string) string {
	return phrase.Middle(phrase.OneLine(rep.Secrets.Scrub(s)), maxMessage)
}

// subjectOf returns r's subject fit to print. Names are not scrubbed, since playbooks compare them.
// Only one that is far more likely a token in the wrong option is masked.
func subjectOf(r *outcome.Result) object.Ref {
	ref := r.Subject
	for _, word := range []*string{&ref.Kind, &ref.APIVersion, &ref.Namespace, &ref.Name} {
		*word = redact.Clean(*word)
		if redact.IsRandom(*word) {
			*word = redact.Mask
		}
	}
	return ref
}

// Target describes one result. Its state is that of the worst of its parts.
func (rep Reporter) Target(r *outcome.Result) Target {
	subject := subjectOf(r)
	t := Target{
		Kind: subject.Kind, APIVersion: subject.APIVersion,
		Namespace: subject.Namespace, Name: subject.Name,
		State: stateWord(r.State), Reason: r.Reason, Msg: rep.describe(r), Elapsed: seconds(r.Elapsed),
		JudgedBy: r.JudgedBy, Findings: rep.findings(r), Events: make([]outcome.Event, len(r.Events)),
		StaleConfig: configNames(r.Config.Stale),
	}
	if worst := outcome.Worst(r); worst != r {
		t.State, t.Reason, t.Msg = stateWord(worst.State), worst.Reason, t.Msg+" "+rep.describe(worst)
		t.Findings, t.Elapsed = rep.findings(worst), seconds(worst.Elapsed)
	}
	if r.Rollout.Revision != 0 {
		t.Revision = &r.Rollout.Revision
	}
	if r.Rollout.Replicas != nil {
		t.Replicas = *r.Rollout.Replicas
	}
	for i, event := range r.Events {
		event.Type, event.Reason, event.Msg = rep.Line(event.Type), rep.Line(event.Reason), rep.Line(event.Msg)
		t.Events[i] = event
	}
	if kind, _ := registry.Known(r.Subject.Spelling()); kind.Workload.Versioned {
		version, _ := r.Listing.Details.(verdict.LatestVersion)
		t.Config = &Config{version.Number, rep.Line(version.Phase)}
	}
	return t
}

// findings groups those that are alike.
func (rep Reporter) findings(r *outcome.Result) []Finding {
	groups := []Finding{}
	var firsts []verdict.Finding
	for _, f := range r.Clues.Findings {
		i := slices.IndexFunc(firsts, f.Like)
		if i < 0 && len(groups) == maxFindings {
			continue
		}
		if i < 0 {
			i, firsts = len(groups), append(firsts, f)
			groups = append(groups, Finding{
				Pod: f.Pod.Name, Container: f.Container, Reason: f.Reason, Msg: rep.Line(f.Says.String()),
				Restarts: f.Restarts, ExitCode: f.ExitCode, Log: rep.tail(r.Logs.Of(f)),
			})
		}
		groups[i].Count++
		if len(groups[i].Pods) < maxPods {
			groups[i].Pods = append(groups[i].Pods, f.Pod.Name)
		}
	}
	return groups
}

// warnings says each thing once, however many targets it is true of.
func (rep Reporter) warnings(o outcome.Outcome, all []*outcome.Result) []string {
	if rep.NoWarnings {
		return nil
	}
	var order []string
	subjects := map[string][]string{}
	for _, r := range all {
		if r.Explains {
			continue
		}
		own := r.Warnings
		if stale := rep.staleWarning(r); stale != "" {
			own = append(slices.Clip(own), stale)
		}
		for _, warning := range own {
			if subjects[warning] == nil {
				order = append(order, warning)
			}
			subjects[warning] = append(subjects[warning], subjectOf(r).String())
		}
	}
	warnings := slices.Clone(o.Warnings)
	for _, warning := range order {
		warnings = append(warnings, phrase.Some(subjects[warning], 3)+": "+warning)
	}
	if extra := len(warnings) - maxWarnings; extra > 0 {
		warnings = append(warnings[:maxWarnings], fmt.Sprintf("and %d more warnings", extra))
	}
	for i, warning := range warnings {
		warnings[i] = rep.Line(warning)
	}
	return warnings
}
