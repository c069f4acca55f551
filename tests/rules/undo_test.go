package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"settled.k8s/module_utils/judge/release"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/wait"
	"settled.k8s/tests/replay"
)

func TestWhichRevisionsOnFailureUndoes(t *testing.T) {
	const old, undone = -90 * 24 * 3600, "roll back from revision 2 to revision 1"
	type fields = map[string]any
	made := func(number int, status, description string, second float64, info fields) string {
		more := withManifest(workload("Deployment", "web", 1, image(number), "replicas: 1", ""))
		all := fields{"status": status, "description": description, "first_deployed": stamp(old - 60), "last_deployed": stamp(second)}
		for key, value := range info {
			all[key] = value
		}
		more["info"] = all
		return record(number, status, description, second, more)
	}
	first := made(1, "superseded", "Install complete", old-60, nil)
	uninstalled := made(1, "superseded", "superseded by new release", old-60, fields{"deleted": stamp(-100)})
	installing := fields{"first_deployed": stamp(-10)}
	firstServes := strings.TrimSuffix(set("web", 1, image(1), 1), "}") + ", status: {readyReplicas: 1}}"
	for name, c := range map[string]struct {
		objects []string
		to      int
		want    string
	}{
		"a new one":                  {[]string{first, made(2, "deployed", "", -60, nil)}, 0, undone},
		"one that has served":        {[]string{first, made(2, "deployed", "", old, nil), set("web", 1, image(1), 0), set("web", 2, image(2), 1)}, 0, "may have served"},
		"that, with rollback_to":     {[]string{first, made(2, "deployed", "", old, nil)}, 1, undone},
		"that, from a backup":        {[]string{first, made(2, "deployed", "", -60, fields{"last_deployed": stamp(old)})}, 0, "may have served"},
		"an old one that never ran":  {[]string{first, made(2, "deployed", "", old, nil), firstServes, set("web", 2, image(2), 1)}, 0, undone},
		"a failed upgrade":           {[]string{first, made(2, "failed", `Upgrade "web" failed: timed out`, -60, nil)}, 0, undone},
		"an old one that came up":    {[]string{first, made(2, "failed", `Upgrade "web" failed: timed out`, old, nil)}, 0, "may have served"},
		"an old one that did not":    {[]string{first, made(2, "failed", `Upgrade "web" failed: timed out`, old, nil), firstServes, set("web", 2, image(2), 1)}, 0, undone},
		"an old failure in a hook":   {[]string{first, made(2, "failed", `Upgrade "web" failed: pre-upgrade hooks failed`, old, nil)}, 0, undone},
		"an install after uninstall": {[]string{uninstalled, made(2, "failed", `Release "web" failed: timed out`, -10, installing)}, 0, "no earlier revision"},
		"an install over a failure":  {[]string{first, made(2, "failed", `Release "web" failed: timed out`, -10, installing)}, 0, undone},
		"a rollback that timed out":  {[]string{first, made(2, "failed", `Release "web" failed: timed out`, -10, nil)}, 0, "itself a rollback"},
		"one with a description":     {[]string{first, made(2, "deployed", "ticket 7", -10, fields{"rollback_revision": 1})}, 0, "itself a rollback"},
		"one that was marked failed": {[]string{first, made(2, "failed", release.MarkedFailed+": it was stuck in pending-rollback", -10, nil)}, 0, "itself a rollback"},
	} {
		goal := releaseTarget(func(t *release.Target) { t.WithFallback = true }).Goal()
		a := play(t, &replay.Cluster{History: story{0: c.objects}.history(t)}, wait.Options{Once: true}, goal)
		plan, err := a.outcome.Results[0].Listing.Details.(*release.Details).PlanUndo(release.Remedies{RollbackTo: c.to}, reason.CrashLoop)
		got := fmt.Sprint(err)
		if err == nil {
			got = plan.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARevisionStaysNewThroughALongWait(t *testing.T) {
	s := story{0: {record(1, "superseded", "Install complete", -900, nil), record(2, "deployed", "", -890, nil)}}.then(rolling(unready))
	if details := (scenario{story: s, goals: theRelease(nil)}).play(t).outcome.Results[0].Listing.Details.(*release.Details); !details.New {
		t.Error("it grew old while it was waited for")
	}
}
