// Package upgrade runs the helm program for the role helm_upgrade: it decides whether Helm must run, watches the hooks
// while it does, and leaves the revision to the wait of helm_release_state.
//
// Helm is this process's own child, so that it can be stopped, and so that no other process ever is.
package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/repair"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/module_utils/wait"
)

// Task is one upgrade or install.
type Task struct {
	Settings
	// Why says why Helm has run, or in check mode would. It is empty if nothing has changed.
	Why string
	// Changed is set if a revision was made, or would be. Blocked is set if the release never became free for it.
	Changed, Blocked bool
	// Command and Stdout are those of the Helm that has deployed.
	Command []string
	Stdout  string
	// Before and After are the manifests around a change, masked, if Settings.WithDiff asks for them.
	Before, After string

	// waits has the one release, and says how to wait for it.
	waits   *repair.Task
	release *repair.Release
	helm    program
	chart   fetched
	// private has the secrets that only Helm's output can show, since they may be in no record.
	private redact.Secrets
}

// Run deploys the release of waits if it must, and returns the outcome of the wait for its revision.
func (t *Task) Run(ctx context.Context, waits *repair.Task) (outcome.Outcome, error) {
	t.waits, t.release = waits, waits.Releases[0]
	folder, err := os.MkdirTemp("", "settled-helm-")
	if err != nil {
		return outcome.Outcome{}, fmt.Errorf("cannot make a folder for Helm's files: %w", err)
	}
	t.helm.folder = folder
	defer t.removeFiles()
	waited, err := t.run(ctx)
	if failure, is := errors.AsType[helmError](err); is {
		err = reason.ReleaseFailed.Errorf("Helm failed: %s", t.quote(failure))
	}
	return waited, err
}

func (t *Task) removeFiles() { _ = os.RemoveAll(t.helm.folder) } // they are this process's own

// quote masks before it cuts, or a piece of a secret would be left.
func (t *Task) quote(failure helmError) string { return phrase.Middle(t.scrub(failure.text), 1900) }

func (t *Task) scrub(text string) string { return t.waits.Secrets.Scrub(t.private.Scrub(text)) }

func (t *Task) run(ctx context.Context) (outcome.Outcome, error) {
	values, err := t.prepare(ctx)
	if err != nil {
		return outcome.Outcome{}, err
	}
	idle := release.NewIdle(t.release.Target)
	before, d := t.awaitIdle(ctx, idle)
	if t.Blocked {
		return before, nil
	}
	t.Why, err = t.whyDeploy(ctx, d, slices.Concat(t.operation(false), values))
	// In check mode, earlier tasks have not made what the chart needs. An old Helm's dry run cannot look it up.
	if failure, is := errors.AsType[helmError](err); is && (t.waits.CheckMode || !t.helm.atLeast(3, 13)) {
		t.Why, err = "its dry run has failed", nil
		t.release.Warnings = append(t.release.Warnings, "Helm's dry run has failed: "+t.quote(failure))
	}
	switch {
	case err != nil:
		return before, err
	case t.Why == "":
		t.release.Version.Revision = d.Entries[0].Revision
		return t.waits.Run(ctx), nil
	case len(idle.Failures) > 0 && !t.waits.CheckMode:
		idle = release.NewIdle(t.release.Target)
		idle.AwaitHooks = true
		if before, _ = t.awaitIdle(ctx, idle); t.Blocked {
			return before, nil
		}
	}
	return t.change(ctx, before, idle.Failures, values)
}

// change makes the next revision, or in check mode returns before.
func (t *Task) change(
	ctx context.Context, before outcome.Outcome, failures []release.Failure, values flags,
) (outcome.Outcome, error) {
	d := repair.DetailsOf(before.Results[0])
	reused, err := t.reusedValues(d.Latest)
	if err != nil {
		return before, err
	}
	commands := map[bool]flags{
		false: slices.Concat(t.operation(false), values), true: slices.Concat(t.operation(true), reused, values),
	}
	reinstall, err := d.NeedsInstall(failures, func(asInstall bool) (string, error) {
		next, err := t.dryRun(ctx, commands[asInstall])
		return next.Manifest, err
	})
	if err != nil {
		return before, err
	}
	command := commands[reinstall]
	if t.WithDiff {
		t.Before, t.After = t.manifests(ctx, d, command)
	}
	if t.waits.CheckMode {
		t.Changed = true
		return before, nil
	}
	if err := t.makeWay(ctx, failures, command); err != nil {
		return before, err
	}
	command = append(command, t.writeFlags(t.helm.atLeast(4, 0), reinstall || d.Latest == nil, reinstall)...)
	next := mark{revision: 1, digest: t.chart.digest, run: rand.Text()[:10]}
	if len(d.Entries) > 0 {
		next.revision += d.Entries[0].Revision
	}
	return t.deploy(ctx, command, next)
}

// prepare gets Helm, the chart and the values ready, and returns the flags for the last.
func (t *Task) prepare(ctx context.Context) (values flags, err error) {
	storage := t.release.Storage
	t.helm.env = append(slices.Clone(t.Env), "HELM_NAMESPACE="+storage.Namespace, "HELM_DRIVER="+storage.Driver.Plural)
	if t.Kubeconfig != nil {
		path, err := t.helm.write("kubeconfig", t.Kubeconfig)
		if err != nil {
			return nil, err
		}
		t.helm.env = append(t.helm.env, "KUBECONFIG="+path)
	}
	if values, err = t.valueFlags(); err != nil {
		return nil, err
	}
	if t.helm.path, err = findHelm(t.Binary); err != nil {
		return nil, err
	}
	if err := t.helm.readVersion(ctx); err != nil {
		return nil, err
	}
	if err := t.check(t.helm.atLeast(4, 0)); err != nil {
		return nil, reason.InvalidArguments.Errorf("%w", err)
	}
	t.chart, err = t.fetchChart(ctx)
	return values, err
}

// awaitIdle sets Blocked if Helm may not be started. Check mode only looks, since a real run would have waited.
func (t *Task) awaitIdle(ctx context.Context, idle *release.Idle) (outcome.Outcome, *release.Details) {
	options := t.waitOptions()
	options.Once = t.waits.CheckMode
	waited := wait.Run(ctx, t.waits.Client, []verdict.Goal{idle}, options)
	d := repair.DetailsOf(waited.Results[0])
	held := options.Once && d.Latest != nil && waited.Results[0].Reason != reason.Unreachable
	t.Blocked = waited.Err != nil || (waited.State != verdict.Ready && !held)
	return waited, d
}

// waitOptions are for the waits before the last.
func (t *Task) waitOptions() wait.Options {
	last := t.waits.Wait
	return wait.Options{
		Timeout: last.Timeout, LogLines: last.LogLines, Secrets: last.Secrets,
		Observe: last.Observe, ObserveEvery: last.ObserveEvery,
	}
}

func (t *Task) say(format string, args ...any) {
	if t.waits.Progress != nil {
		line := "release/" + t.release.Name + ": " + fmt.Sprintf(format, args...)
		t.waits.Progress(phrase.OneLine(t.waits.Secrets.Scrub(line)))
	}
}
