package repair

import (
	"testing"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/outcome"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

func releaseWith(parts ...verdict.Verdict) *outcome.Result {
	whole := &outcome.Result{Verdict: verdict.Verdict{}.Pass("is deployed")}
	for _, part := range parts {
		whole.Below = append(whole.Below, &outcome.Result{Verdict: part})
	}
	return whole
}

func failed(code reason.Code) verdict.Verdict {
	return verdict.Verdict{}.Fail(code, "")
}

func waiting(code reason.Code) verdict.Verdict { return verdict.Verdict{}.Wait(code, "") }

func TestEvidenceAgainstARevision(t *testing.T) {
	slow := waiting(reason.NotReady)
	slow.Rollout.Unavailable = true
	source, product := failed(reason.OperationFailed), failed(reason.CrashLoop)
	source.Listing.Indirect, product.Listing.Indirect = true, true
	for name, c := range map[string]struct {
		result   *outcome.Result
		timedOut bool
		want     reason.Code
	}{
		"a crash loop":                     {releaseWith(failed(reason.CrashLoop)), false, reason.CrashLoop},
		"a crash loop within its grace":    {releaseWith(waiting(reason.CrashLoop)), false, ""},
		"a crash loop at the timeout":      {releaseWith(waiting(reason.CrashLoop)), true, reason.CrashLoop},
		"behind a failure that is none":    {releaseWith(failed(reason.Paused), failed(reason.JobFailed)), false, reason.JobFailed},
		"pods that are not ready in time":  {releaseWith(slow), true, reason.NotReady},
		"pods that still have time":        {releaseWith(slow, failed(reason.Deleted)), false, ""},
		"a load balancer without address":  {releaseWith(waiting(reason.NotReady)), true, ""},
		"a Service that does not serve":    {releaseWith(failed(reason.NotServing)), true, ""},
		"a source that has failed":         {releaseWith(source), false, ""},
		"a product that crashes":           {releaseWith(product), false, reason.CrashLoop},
		"a kind that cannot be judged":     {releaseWith(waiting(reason.UnknownKind)), true, ""},
		"an object that someone deleted":   {releaseWith(waiting(reason.NotFound)), true, ""},
		"a pod of the revision before":     {releaseWith(failed(reason.BlockedByOldPod)), false, ""},
		"a server that is gone":            {releaseWith(waiting(reason.Unreachable)), true, ""},
		"a lock that is Helm's, not a fix": {&outcome.Result{Verdict: failed(reason.ReleaseStuck)}, false, ""},
	} {
		if got := evidence(c.result, c.timedOut); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFailureWaitsForTheOthersThatWouldBeRolledBack(t *testing.T) {
	plain := &Release{Remedies: release.Remedies{Repair: release.Never}}
	undone := &Release{Remedies: release.Remedies{Repair: release.Rollback, RollBackFailure: true}}
	crashed, starting := releaseWith(failed(reason.CrashLoop)), releaseWith(waiting(reason.Progressing))
	stuck := &outcome.Result{Verdict: failed(reason.ReleaseStuck)}
	if !decided([]*Release{undone, plain}, []*outcome.Result{crashed, starting}) {
		t.Error("it waits for a release that nothing would be done to")
	}
	if decided([]*Release{plain, undone}, []*outcome.Result{crashed, starting}) {
		t.Error("it does not wait for a release that may yet fail")
	}
	slow := waiting(reason.CrashLoop)
	slow.Rollout.Unavailable = true
	if decided([]*Release{undone}, []*outcome.Result{releaseWith(failed(reason.NotServing), slow)}) {
		t.Error("a Service ends the wait before a crash loop can count")
	}
	if !decided([]*Release{undone}, []*outcome.Result{releaseWith(failed(reason.NotServing))}) {
		t.Error("a Service alone does not end the wait")
	}
	if !decided([]*Release{undone, undone}, []*outcome.Result{stuck, starting}) {
		t.Error("a repair waits for another release")
	}
}
