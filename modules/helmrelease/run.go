package helmrelease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/helm"
	"settled.k8s/module_utils/kube"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/release"
	"settled.k8s/module_utils/report"
	"settled.k8s/module_utils/verdict"
	"settled.k8s/module_utils/wait"
	"settled.k8s/modules/options"
)

// A write that has been decided on gets this long, however little of the timeout is left.
const shortestRepair = 3 * time.Second

// task is one run of the module: classify, pick one action, act, classify again.
type task struct {
	call     ansible.Call
	client   *kube.Client
	reporter report.Reporter
	requests []*request
	started  time.Time
	deadline time.Time

	// notes say what was done, or why not.
	notes []string
	// fault is the reason why a repair could not be made, if that is not the release's own.
	fault reason.Code
}

func run(ctx context.Context, call ansible.Call) (any, error) {
	requests, err := readRequests(call)
	if err != nil {
		return nil, err
	}
	client, err := options.Connect(call)
	if err != nil {
		return nil, err
	}
	for _, r := range requests {
		r.Namespace = cmp.Or(r.Namespace, client.Namespace)
	}
	t := &task{call: call, client: client, reporter: options.Reporter(call), requests: requests, started: time.Now()}
	t.reporter.Unlisted = func(r *wait.Result) bool { return r.Subject.Kind == release.Kind && r.Subject.APIVersion == "" }
	t.deadline = t.started.Add(call.Values.Duration("timeout"))
	outcome := t.wait(ctx, requests)
	for t.repairStuck(ctx, outcome) {
		outcome = t.wait(ctx, requests)
	}
	return t.result(outcome, t.retreat(ctx, outcome)), nil
}

func (t *task) wait(ctx context.Context, requests []*request) wait.Outcome {
	goals := make([]verdict.Goal, len(requests))
	for i, r := range requests {
		goals[i] = r.goal()
	}
	how := options.Wait(t.call, t.reporter, func(o wait.Outcome) any { return t.result(o, nil) })
	how.Timeout = max(0, time.Until(t.deadline))
	return wait.Run(ctx, t.client, goals, how)
}

func detailsOf(r *wait.Result) *release.Details {
	if d, ok := r.Details.(*release.Details); ok {
		return d
	}
	return &release.Details{}
}

func (t *task) note(r *request, format string, args ...any) {
	t.notes = append(t.notes, t.reporter.Line(fmt.Sprintf("Release %s: %s.", r.Name, fmt.Sprintf(format, args...))))
}

// repairStuck acts on each stuck release that may be repaired, once. It reports whether to look again.
func (t *task) repairStuck(ctx context.Context, outcome wait.Outcome) (again bool) {
	for i, r := range t.requests {
		d := detailsOf(outcome.Results[i])
		if outcome.Err != nil || outcome.Results[i].Reason != reason.ReleaseStuck || r.repair == release.Never {
			continue
		}
		plan, err := d.PlanRepair(r.repair, r.allowUninstall)
		wrote, raced := t.carryOut(ctx, r, d, plan, err)
		if !raced || time.Now().After(t.deadline) {
			r.repair = release.Never
		}
		again = again || wrote || raced
	}
	return again
}

// carryOut makes a planned write, unless refusal or the release's owner forbids it.
func (t *task) carryOut(ctx context.Context, r *request, d *release.Details, plan release.Plan, refusal error) (wrote, raced bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, max(shortestRepair, time.Until(t.deadline)), errors.New("the timeout ran out; the next repair will finish it"))
	defer cancel()
	if err := cmp.Or(helm.CheckUnowned(ctx, t.client, d), refusal); err != nil {
		t.note(r, "left as it is, because %s", err)
		return false, false
	}
	if t.call.CheckMode {
		r.plan = &plan
		t.note(r, "would %s", plan)
		return false, false
	}
	if show := options.Progress(t.call); show != nil {
		show(fmt.Sprintf("release/%s: about to %s", r.Name, plan))
	}
	wrote, err := helm.Repair(ctx, t.client.Config(), plan)
	if errors.Is(err, helm.ErrRaced) && !wrote {
		return false, true
	}
	if wrote {
		r.plan = &plan
	}
	if err == nil {
		t.note(r, "%s", plan.Done())
		return true, false
	}
	t.note(r, "could not %s: %s", plan, err)
	if t.fault = reason.ReleaseFailed; apierrors.IsForbidden(err) {
		t.fault = reason.Forbidden
	} else if code, known := reason.Of(err); known {
		t.fault = code
	} else if !wrote {
		t.fault = reason.ReleaseStuck
	}
	// What is left is reported as it is, and not waited for.
	t.deadline = time.Now()
	return wrote, false
}

// retreat rolls back the releases that have failed and ask for it. It returns their results from afterwards.
func (t *task) retreat(ctx context.Context, outcome wait.Outcome) map[*request]*wait.Result {
	if outcome.Err != nil || t.reporter.Once || outcome.State == verdict.Ready {
		return nil
	}
	t.deadline = time.Now().Add(t.call.Values.Duration("timeout"))
	var retreated []*request
	for i, r := range t.requests {
		d, worst := detailsOf(outcome.Results[i]), report.Worst(outcome.Results[i])
		failed := worst.State == verdict.Failed || (outcome.TimedOut && worst.State == verdict.Waiting)
		// These say nothing against the revision.
		beside := slices.Contains([]reason.Code{reason.Unreachable, reason.Superseded, reason.ReleaseUnreadable}, worst.Reason)
		if !r.WithFallback || r.Want != release.WantDeployed || !failed || beside || d.Latest == nil || !d.Counts {
			continue
		}
		plan, err := d.PlanRetreat()
		if wrote, raced := t.carryOut(ctx, r, d, plan, err); raced {
			t.note(r, "not rolled back, because %s", helm.ErrRaced)
		} else if wrote {
			r.Version = release.Version{}
			retreated = append(retreated, r)
		}
	}
	t.fault = "" // the first failure stays the reason
	if len(retreated) == 0 {
		return nil
	}
	after := map[*request]*wait.Result{}
	for i, result := range t.wait(ctx, retreated).Results {
		after[retreated[i]] = result
		if worst := report.Worst(result); worst.State == verdict.Ready {
			t.note(retreated[i], "it is ready again")
		} else {
			t.note(retreated[i], "it is still not ready: %s: %s", worst.Subject.Short(), worst.Msg)
		}
	}
	return after
}
