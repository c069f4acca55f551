package evidence

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/verdict"
)

const (
	// While a wait goes on, Secrets are read again for a container's new words, on average at most this often.
	remaskEvery = 2 * time.Second
	// A crash, its log and its probe's event come one after another.
	remaskBurst = 3
	// The wait stands still while Secrets are read, so a server that did not answer is left alone for this long.
	remaskAfterSilence = 30 * time.Second
)

// clearance says which of the containers' words progress may show.
type clearance struct {
	limiter     *rate.Limiter
	silentUntil time.Time
	reads       secretReads
	// words has those that were there when the Secrets were read.
	words map[string]bool
}

// Shown is Gather for progress, with the logs that have been kept. explained has the subjects' verdicts with their
// causes. What a container has said is withheld until its Secrets have been read after it.
func (c *Collector) Shown(ctx context.Context, results []*outcome.Result, explained []verdict.Verdict) []Quotes {
	subjects := subjectsOf(results)
	all, words := make([]Quotes, len(subjects)), make([]string, len(subjects))
	var guarded []int // those that have said something, and have Secrets
	for i, s := range subjects {
		if i < Targets {
			all[i].Logs = c.Kept(explained[i].Clues.Findings)
		}
		if words[i] = containerWords(explained[i], all[i].Logs); words[i] == "" {
			continue
		}
		c.maskInline(s)
		if len(s.secretSources()) > 0 {
			guarded = append(guarded, i)
		}
	}
	cleared, first := &c.clearance, guarded[:min(len(guarded), Targets)]
	isNew := func(i int) bool { return !cleared.words[words[i]] }
	if slices.ContainsFunc(first, isNew) && !time.Now().Before(cleared.silentUntil) && cleared.limiter.Allow() {
		var speakers []subject
		cleared.words = map[string]bool{}
		for _, i := range first {
			speakers, cleared.words[words[i]] = append(speakers, subjects[i]), true
		}
		cleared.reads = c.maskSecrets(ctx, speakers)
		if errors.Is(errors.Join(slices.Collect(maps.Values(cleared.reads))...), context.DeadlineExceeded) {
			cleared.silentUntil = time.Now().Add(remaskAfterSilence)
		}
	}
	for _, i := range guarded {
		if withheld, _ := cleared.reads.check(subjects[i]); withheld || isNew(i) {
			all[i] = Quotes{Withheld: true}
		}
	}
	return all
}

// containerWords has all that a verdict's containers may have said. It is empty for one that is merely on its way.
func containerWords(v verdict.Verdict, logs outcome.Logs) string {
	var words []string
	for _, f := range v.Clues.Findings {
		if log := logs.Of(f); f.Certainty != verdict.Vague || log != (outcome.Log{}) {
			words = append(words, f.Says.String(), log.Recent, log.TerminationMessage)
		}
	}
	return strings.Join(words, "")
}
