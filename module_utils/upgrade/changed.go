package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/release"
)

// markLabel is on the records that a task makes. Helm keeps no subcharts in a record, so it takes a digest to tell
// that they have not changed.
const markLabel = "settled.k8s/upgrade"

// mark is the value of that label. Helm copies a label to later revisions, so it names the one that it is true of.
type mark struct {
	revision int
	digest   string
	// run tells this task's record from that of another which deploys the same.
	run string
}

func (m mark) String() string { return fmt.Sprintf("%d.%s.%s", m.revision, m.digest, m.run) }

// digestIn returns the digest of the chart that a revision was made from, or "".
func digestIn(e release.Entry) string {
	parts := strings.Split(e.GetLabels()[markLabel], ".")
	if len(parts) != 3 || parts[0] != strconv.Itoa(e.Revision) {
		return ""
	}
	return parts[1]
}

// revision is what decides whether two are the same. A record has it, and so has the output of a dry run.
type revision struct {
	Chart    chart.Chart
	Config   map[string]any
	Manifest string
	Hooks    []release.Hook
}

func (r revision) rendering() string {
	all := []string{r.Manifest}
	for _, hook := range r.Hooks {
		all = append(all, hook.Manifest)
	}
	return strings.Join(all, "\n---\n")
}

// dryRun asks Helm for the revision that the command would make. Only from 3.13 does a chart's lookup work in it.
func (t *Task) dryRun(ctx context.Context, command flags) (next revision, _ error) {
	mode := "--dry-run"
	if t.helm.atLeast(3, 13) {
		mode += "=server"
	}
	out, err := t.helm.run(ctx, t.commandLine(command, mode, "--output=json")...)
	if err != nil {
		return next, err
	}
	// A script around Helm may print more.
	for line := range strings.Lines(string(out)) {
		if json.Unmarshal([]byte(line), &next) == nil && next.Chart.Metadata != nil {
			if record, err := release.Parse([]byte(line)); err == nil {
				record.Mask(&t.private)
			}
			return next, nil
		}
	}
	return next, helmError{"its dry run has printed no release"}
}

// whyDeploy says why Helm must run, or returns "". It goes by what a revision is made from. Renderings would differ at
// each run for a chart that has a random value or prints its revision, so they decide only what nothing else shows.
func (t *Task) whyDeploy(ctx context.Context, d *release.Details, command flags) (string, error) {
	switch {
	case d.Latest == nil:
		return "it is not installed", nil
	case d.Latest.Info.Status != helmv3.StatusDeployed:
		return fmt.Sprintf("%s is %s", d.Label(), d.Latest.Info.Status), nil
	case t.Force:
		return "force is set", nil
	}
	digest := digestIn(d.Entries[0])
	marked := digest != "" && t.chart.digest != ""
	if marked && digest != t.chart.digest {
		return "the chart has changed", nil
	}
	last, err := t.stored(ctx, d)
	if err != nil {
		return "", err
	}
	next, err := t.dryRun(ctx, command)
	switch {
	case err != nil:
		return "", err
	case len(last.Config)+len(next.Config) > 0 && digestOf(last.Config) != digestOf(next.Config):
		return "the values have changed", nil
	case !marked && chartDigest(&last.Chart) != chartDigest(&next.Chart):
		return "the chart has changed", nil
	case t.PostRenderer == "" && (marked || !t.chart.hasSubcharts), last.rendering() == next.rendering():
		return "", nil
	}
	again, err := t.dryRun(ctx, command)
	if err != nil || differsOnlyByChance(last.rendering(), next.rendering(), again.rendering()) {
		return "", err
	}
	return "what the chart renders has changed", nil
}

// manifests returns the present one and the next. Both are empty if Helm cannot render that yet.
func (t *Task) manifests(ctx context.Context, d *release.Details, command flags) (before, after string) {
	next, err := t.dryRun(ctx, command)
	if err != nil {
		return "", ""
	}
	if d.Latest != nil {
		before = d.Latest.Manifest
	}
	return t.scrub(before), t.scrub(next.Manifest)
}

// stored reads a record once more, since the waits keep none of a chart's files.
func (t *Task) stored(ctx context.Context, d *release.Details) (last revision, _ error) {
	found, err := t.waits.Client.Get(ctx, d.RecordQuery())
	var data []byte
	if err == nil {
		data, err = release.Content(found)
	}
	if err == nil && json.Unmarshal(data, &last) != nil { // its error may quote a value
		err = errors.New("it is not the JSON of a release")
	}
	if err != nil {
		return last, fmt.Errorf("cannot read the record of %s: %w", d.Label(), err)
	}
	return last, nil
}

// differsOnlyByChance reports whether last is like two new renderings in every line on which those agree.
func differsOnlyByChance(last, next, again string) bool {
	old, first, second := strings.Split(last, "\n"), strings.Split(next, "\n"), strings.Split(again, "\n")
	if len(old) != len(first) || len(first) != len(second) {
		return false
	}
	for i := range old {
		if first[i] == second[i] && old[i] != first[i] {
			return false
		}
	}
	return true
}

func (t *Task) commandLine(command flags, more ...string) []string {
	return slices.Concat(command, more, flags{"--", t.release.Name, t.chart.path})
}
