package upgrade

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
	"settled.k8s/module_utils/repair"
	"settled.k8s/module_utils/wait"
)

// The hooks are watched for this long after Helm has ended, since their last states may still be on the way.
const lastStates = 200 * time.Millisecond

// deploy runs Helm, and then the wait for the revision that it has made.
func (t *Task) deploy(ctx context.Context, command flags, next mark) (outcome.Outcome, error) {
	limit, giveUp := t.hookTimes(t.waits.Wait.Timeout)
	labelled := t.helm.atLeast(3, 13)
	command.text("--timeout", limit.String())
	command.when(labelled, "--labels="+markLabel+"="+next.String())
	ours := func(e release.Entry) bool {
		return e.Revision >= next.revision && (!labelled || e.GetLabels()[markLabel] == next.String())
	}
	streams, stopStreams := context.WithCancel(ctx)
	defer stopStreams()
	seen := &witness{Client: t.waits.Client, streams: streams, withLogs: t.waits.Wait.LogLines > 0}
	seen.started = func(hook object.Ref) { t.say("the hook %s has started", hook.Short()) }
	running := &release.Running{
		Tracker: release.NewTracker(t.release.Target), Ours: ours, Saw: seen.saw, HookTimeout: limit, GiveUpAfter: giveUp,
	}

	// A line of progress to a caller that has gone must not end this process before it has stopped Helm.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	t.say("Helm is making revision %d, because %s", next.revision, t.Why)
	t.Command = t.commandLine(command)
	if ctx.Err() != nil {
		return outcome.Outcome{}, interrupted(ctx)
	}
	helm, err := t.helm.start(t.Command...)
	if err != nil {
		return outcome.Outcome{}, err
	}
	stopped, err := t.supervise(ctx, helm, running)
	if err != nil {
		return outcome.Outcome{}, err
	}
	t.Stdout = string(helm.stdout)
	made, err := t.revisionMade(ctx, helm, running, stopped)
	if err != nil {
		return outcome.Outcome{}, err
	}
	t.Changed, t.release.Version.Revision, t.waits.Source = true, max(made, next.revision), seen
	waited := t.waits.Run(ctx)
	if stopped {
		seen.noteGone(t.applyDeletePolicies(ctx, made)...)
	}
	seen.markGone(waited.Results)
	return waited, nil
}

// supervise returns once Helm has ended. It stops Helm if a hook cannot succeed, or if the task is interrupted.
func (t *Task) supervise(ctx context.Context, helm *process, running *release.Running) (stopped bool, _ error) {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-helm.ended
		time.AfterFunc(lastStates, cancel)
	}()
	options := t.waitOptions()
	options.Timeout = math.MaxInt64 / 2 // Helm has a limit for each hook
	if observe := options.Observe; observe != nil {
		options.Observe = func(o outcome.Outcome) {
			o.Deadline = running.Deadline
			observe(o)
		}
	}
	// Its explanation would only delay the stop: the last wait gives it.
	options.Answered = cancel
	watched := wait.Run(watching, t.waits.Client, []verdict.Goal{running}, options)
	if watched.Err == nil && watched.State == verdict.Failed {
		t.say("stopping Helm, because the hook %s cannot succeed", outcome.Worst(watched.Results[0]).Subject.Short())
		return true, t.stop(helm)
	}
	select { // that the hooks cannot be watched is no reason to stop Helm
	case <-helm.ended:
		return false, nil
	case <-ctx.Done():
		// This process may have to answer and exit before Helm does.
		removal := time.AfterFunc(2*time.Second, t.removeFiles)
		defer removal.Stop()
		return true, errors.Join(interrupted(ctx), t.stop(helm))
	}
}

func (t *Task) stop(helm *process) error {
	patience := stopPatience
	if t.Atomic { // it rolls back first
		limit, _ := t.hookTimes(t.waits.Wait.Timeout)
		patience += limit
	}
	if !helm.stop(patience) {
		const message = "Helm could not be stopped, and may still write; its process group is %d"
		return reason.ReleaseStuck.Errorf(message, helm.group)
	}
	return nil
}

// revisionMade returns the revision of a Helm that has ended, or 0 if the cluster does not answer. It fails if there
// is none to wait for, and unlocks one that Helm has left pending.
func (t *Task) revisionMade(ctx context.Context, helm *process, running *release.Running, stopped bool) (int, error) {
	d, _ := t.look(ctx, release.NewIdle(t.release.Target))
	if d == nil {
		return 0, helm.err
	}
	var made *release.Entry
	for _, e := range d.Entries { // the oldest counts, since later ones inherit the label
		if running.Ours(e) {
			made = &e
		}
	}
	switch {
	case made == nil && helm.err == nil:
		const message = "no new revision is in %s at %s, although Helm has succeeded"
		return 0, reason.ReleaseFailed.Errorf(message, d.Namespace, t.waits.Client.Address())
	case made == nil, made.Status == helmv3.StatusDeployed && helm.err != nil && !stopped:
		return 0, helm.err
	case !release.Locked(made.Status):
		return made.Revision, nil
	case !t.helm.atLeast(3, 13) || made.Revision != d.Entries[0].Revision:
		return made.Revision, helm.err // it may be another Helm's
	}
	if err := t.stop(helm); err != nil { // a script may have died, and left Helm running
		return 0, err
	}
	if failure, is := errors.AsType[helmError](helm.err); is {
		t.release.Notes = append(t.release.Notes, "Helm has ended without recording how: "+t.quote(failure))
	}
	t.waits.Unlock(ctx, t.release, d)
	return made.Revision, nil
}

// look reads the release once. The details are nil if it could not be read.
func (t *Task) look(ctx context.Context, idle *release.Idle) (_ *release.Details, isIdle bool) {
	options := wait.Options{Once: true, VerdictsOnly: true, Timeout: max(t.waits.Wait.Timeout, stopPatience)}
	seen := wait.Run(ctx, t.waits.Client, []verdict.Goal{idle}, options)
	if seen.Err != nil || seen.Results[0].Reason == reason.Unreachable {
		return nil, false
	}
	return repair.DetailsOf(seen.Results[0]), seen.State == verdict.Ready
}
