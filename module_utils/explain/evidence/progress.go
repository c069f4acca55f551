package evidence

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"settled.k8s/module_utils/model/object"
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
	isNew := func(i int) bool { return !cleared.words[words[i]] || cleared.reads.lacks(subjects[i]) }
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
		if isNew(i) || cleared.reads.withholds(subjects[i]) {
			all[i] = Quotes{Withheld: true}
		}
	}
	return all
}

// lacks reports whether a source of the subject has not been asked for, such as the record of a revision since.
func (reads secretReads) lacks(s subject) bool {
	withheld, err := reads.check(s)
	return withheld && err == nil
}

func (reads secretReads) withholds(s subject) bool {
	withheld, _ := reads.check(s)
	return withheld
}

// Release lets go of the secrets that none of the results can repeat. It is for a watch that never ends.
func (c *Collector) Release(results []*outcome.Result) {
	inUse, needed := map[any]bool{}, map[object.Query]bool{}
	for _, r := range results {
		if release, is := r.Listing.Details.(Release); is {
			for _, key := range release.SecretHolders() {
				inUse[key] = true
			}
			for _, q := range release.SecretSources() {
				needed[q] = true
			}
		}
		quoted, _ := subject{Verdict: r.Verdict}.quotedPods()
		for _, pod := range quoted {
			inUse[holderOf(object.Pods, pod)] = true
			for _, q := range secretsOf(pod) {
				inUse[q.Ref(q.Namespace, q.Name)], needed[q] = true, true
			}
		}
	}
	c.secrets.Release(inUse)
	// The same words may come again from another pod. What they rest on is then read again, as it may be forgotten.
	maps.DeleteFunc(c.clearance.reads, func(q object.Query, _ error) bool { return !needed[q] })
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
