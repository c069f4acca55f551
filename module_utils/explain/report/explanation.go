package report

import (
	"fmt"

	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/status"
	"settled.k8s/module_utils/model/verdict"
)

// Explanation says how one object was judged.
type Explanation struct {
	Object   string            `json:"object"`
	State    string            `json:"state"`
	Reason   reason.Code       `json:"reason"`
	Msg      string            `json:"msg"`
	JudgedBy verdict.Authority `json:"judged_by"`
	// Rule and Source describe a built-in rule.
	Rule     string   `json:"rule,omitempty"`
	Source   string   `json:"source,omitempty"`
	Evidence []string `json:"evidence"`
	// Counts is false for a part that only shows why its whole is not ready.
	Counts bool          `json:"counts"`
	Parts  []Explanation `json:"parts,omitempty"`
}

// Explain describes results and all below them.
func (rep Reporter) Explain(results []*outcome.Result) (all []Explanation) {
	for _, r := range results {
		if r.Listing.Hidden {
			all = append(all, rep.Explain(r.Below)...)
			continue
		}
		e := Explanation{
			Object: subjectOf(r).String(), State: stateWord(r.State), Reason: r.Reason, Msg: rep.Line(r.Text()),
			JudgedBy: r.JudgedBy, Evidence: []string{}, Counts: !r.Explains, Parts: rep.Explain(r.Below),
		}
		if worst := outcome.Worst(r); worst != r {
			e.State, e.Reason = stateWord(worst.State), worst.Reason
			e.Msg += "; " + subjectOf(worst).Short() + " holds it back"
		}
		if r.JudgedBy == verdict.ByRule {
			kind := registry.Spelled(r.Subject.Spelling())
			e.Rule, e.Source = kind.ReadyWhen, kind.Source
		}
		for _, line := range evidenceOf(r) {
			e.Evidence = append(e.Evidence, rep.Line(line))
		}
		e.Evidence = append(e.Evidence, rep.causes(r)...)
		all = append(all, e)
	}
	return all
}

// evidenceOf falls back on the status for a rule that is code, and so keeps no list of what it has read.
func evidenceOf(r *outcome.Result) []string {
	if len(r.Clues.Basis) > 0 || r.Listing.Found == nil {
		return r.Clues.Basis
	}
	var lines []string
	s := status.Of(r.Listing.Found.Object)
	if observed := s.Fields["observedGeneration"]; observed != nil {
		const format = "generation is %d, and observedGeneration %v"
		lines = append(lines, fmt.Sprintf(format, r.Listing.Found.GetGeneration(), observed))
	}
	if phase, _ := s.Fields["phase"].(string); phase != "" {
		lines = append(lines, "phase is "+phase)
	}
	if n := r.Rollout.Replicas; n != nil {
		const counts = "replicas: %d desired, %d updated, %d ready, %d available"
		lines = append(lines, fmt.Sprintf(counts, n.Desired, n.Updated, n.Ready, n.Available))
	}
	for _, condition := range s.ConditionsIn(s.Fields["conditions"]) {
		lines = append(lines, condition.String())
	}
	return lines
}
