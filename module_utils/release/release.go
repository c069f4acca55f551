package release

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"settled.k8s/module_utils/manifest"
	"settled.k8s/module_utils/object"
	"settled.k8s/module_utils/reason"
	"settled.k8s/module_utils/text"
	"settled.k8s/module_utils/verdict"
)

// Kind is the kind of a release's verdict.
const Kind = "Release"

// The states that can be waited for.
const (
	WantDeployed = "deployed"
	WantUnlocked = "unlocked"
	WantAbsent   = "absent"
)

// Target is a release to wait for.
type Target struct {
	Storage
	Want    string
	Version Version
	// Objects says how to wait for the manifest's objects, if Workloads is set.
	Objects    verdict.Manifest
	Workloads  bool
	StaleAfter time.Duration
	// Repairs is set if the task may repair, so that another repair's rollback is no surprise.
	Repairs bool
	// WithHistory reads every record, and WithFallback finds the good revision before a deployed one.
	WithHistory, WithFallback bool
	Secrets                   *text.Secrets
}

// Details is what was seen of a release.
type Details struct {
	Storage
	// Latest is nil if the release is absent or unreadable.
	Latest  *Record
	Entries []Entry
	// Fallback is the last good revision before the latest, or 0. NeverDeployed is set if there surely is none.
	Fallback      int
	NeverDeployed bool
	// Counts is set if the latest revision is the one that the user means.
	Counts bool
	Stuck  bool
	// Upcoming is set while a HelmChart's installer has yet to act on its spec.
	Upcoming bool
	// Owner names the HelmChart that the release was reached through.
	Owner   string
	History []*Record
}

// Goal returns the wait for the target.
func (t Target) Goal() verdict.Goal { return newTracker(t) }

// tracker is a release and the memory of its earlier looks.
type tracker struct {
	Target
	history history
	// followed is the first revision that counted, and 0 while none has.
	followed         int
	followedRollback bool
	// parsed is the record whose manifest items holds.
	parsed   *Record
	items    []manifest.Item
	parseErr error
	// probes are goals that are judged in place, for signs of life.
	probes map[string]verdict.Goal
}

func newTracker(t Target) *tracker {
	r := &tracker{Target: t, history: history{Storage: t.Storage}}
	r.Objects.Namespace = t.Namespace
	r.history.onDecode = func(record *Record) {
		record.Mask(t.Secrets)
	}
	return r
}

func (t *tracker) Key() string { return "release/" + t.Namespace + "/" + t.Name }

func (t *tracker) objects(r *Record) ([]manifest.Item, error) {
	if t.parsed == nil || t.parsed.Manifest != r.Manifest {
		t.items, t.parseErr = manifest.ParseRendered(r.Manifest)
		t.parsed = r
	}
	return t.items, t.parseErr
}

func (t *tracker) Judge(scene verdict.Scene) verdict.Verdict {
	v, d, ok := t.read(scene, verdict.Verdict{Subject: object.Ref{Kind: Kind, Namespace: t.Namespace, Name: t.Name}}, "")
	if !ok {
		return v
	}
	return t.judge(scene, v, d)
}

// read looks at the history. If that gives no basis for a verdict, ok is false and v says why.
func (t *tracker) read(scene verdict.Scene, v verdict.Verdict, epoch string) (_ verdict.Verdict, d *Details, ok bool) {
	d = &Details{Storage: t.Storage}
	v.Details = d
	if seen := t.history.list(scene, epoch); seen.Sight != object.Loaded {
		return v.Unread(seen), d, false
	}
	if d.Entries = t.history.entries; len(d.Entries) == 0 {
		return v, d, true
	}
	latest, seen, err := t.history.body(scene, d.Entries[0])
	if err != nil {
		return v.Fail(reason.ReleaseUnreadable, "%s", err), d, false
	}
	if latest == nil {
		return v.Unread(seen), d, false
	}
	if latest.Info.Status == Uninstalled {
		return v, d, true
	}
	d.Latest, v.Revision = latest, int64(d.Entries[0].Revision)
	if latest.Info.Status != Deployed || t.WithFallback {
		var sure bool
		d.Fallback, sure = t.history.lastGood(scene)
		d.NeverDeployed = sure && d.Fallback == 0 && latest.Info.Status != Deployed
	}
	if t.WithHistory {
		d.History = t.history.all(scene)
	}
	return v, d, true
}

// label reads "revision 3 (shop-2.4.1)".
func (d *Details) label() string {
	return fmt.Sprintf("revision %d (%s)", d.Entries[0].Revision, d.Latest.ChartName())
}

func (t *tracker) judge(scene verdict.Scene, v verdict.Verdict, d *Details) verdict.Verdict {
	if d.Latest == nil {
		return t.absent(v)
	}
	status := d.Latest.Info.Status
	mismatch := t.Version.mismatch(d.Entries[0].Revision, d.Latest)
	d.Counts = mismatch == ""
	if t.Want == WantDeployed {
		if v = t.follow(scene, v, d); v.State == verdict.Failed {
			return v
		}
	}
	switch {
	case Locked(status):
		return t.locked(scene, v, d)
	case t.Want == WantAbsent:
		return v.Wait(reason.Progressing, "is still installed: %s is %s", d.label(), status)
	case t.Want == WantUnlocked:
		return v.Pass("no operation holds it: %s is %s", d.label(), status)
	case !d.Counts:
		return v.Wait(reason.VersionMismatch, "%s is %s, but %s", d.label(), status, mismatch)
	case status != Deployed:
		return t.failed(v, d)
	}
	return t.deployed(v, d)
}

func (t *tracker) absent(v verdict.Verdict) verdict.Verdict {
	switch {
	case t.Want != WantDeployed:
		return v.Pass("is not installed")
	case t.followed != 0:
		return v.Fail(reason.Deleted, "was uninstalled during the wait")
	}
	return v.Wait(reason.NotFound, "is not installed (no %s of it)", t.Driver.Plural)
}

// follow fails the wait if the revision that it is for has been replaced by one that does not count.
func (t *tracker) follow(scene verdict.Scene, v verdict.Verdict, d *Details) verdict.Verdict {
	latest := d.Entries[0].Revision
	if t.followed == 0 && d.Counts && !t.Objects.Endless && d.Latest.Info.Status != Uninstalling {
		t.followed, t.followedRollback = latest, d.Latest.IsRollback()
	}
	if pinned := t.Version.Revision; pinned != 0 && latest > pinned && (t.followed == 0 || !d.Latest.IsRollback()) {
		return v.Fail(reason.Superseded, "revision %d was replaced by %s", pinned, d.label())
	}
	if t.followed == 0 || latest <= t.followed {
		return v
	}
	if d.Latest.IsRollback() && !t.followedRollback {
		var why string
		if len(d.Entries) > 1 {
			if previous, _, _ := t.history.body(scene, d.Entries[1]); previous != nil && previous.Info.Status == Failed {
				why = previous.Info.Description
			}
		}
		if repaired := d.Entries[0].GetAnnotations()[Heartbeat] != "" || strings.Contains(why, MarkedFailed); !repaired || !t.Repairs {
			return v.Fail(reason.RolledBack, "revision %d was rolled back during the wait. %s", t.followed, why)
		}
		t.followed = 0
		return v
	}
	if !d.Counts {
		return v.Fail(reason.Superseded, "revision %d was replaced by %s", t.followed, d.label())
	}
	return v.Warn("revision %d replaced revision %d during the wait, and was followed", latest, t.followed)
}

func (t *tracker) deployed(v verdict.Verdict, d *Details) verdict.Verdict {
	v = v.Pass("%s is deployed", d.label())
	if !t.Workloads {
		return v
	}
	items, err := t.objects(d.Latest)
	if err != nil {
		return v.Fail(reason.ReleaseUnreadable, "the manifest in the record %s cannot be read: %s", d.Entries[0].GetName(), err)
	}
	if name := t.Objects.UnknownContainer(items); name != "" {
		return v.Wait(reason.VersionMismatch, "%s has no container %s", d.label(), name)
	}
	if len(items) == 0 {
		return v.Warn("%s has no objects", d.label())
	}
	// Helm applies before it records, so a read made after this one cannot show the old spec.
	objects := t.Objects
	objects.Epoch, objects.Applied = string(d.Entries[0].GetUID()), true
	v.Parts = objects.Goals(items)
	return v
}

func (t *tracker) failed(v verdict.Verdict, d *Details) verdict.Verdict {
	v.Parts, v.PartsExplain = t.explanations(d), true
	if status := d.Latest.Info.Status; status != Failed {
		return v.Fail(reason.ReleaseFailed, "%s is %s, and no later one is deployed", d.label(), status)
	}
	return v.Fail(reason.ReleaseFailed, "%s has failed: %s", d.label(), d.Latest.Info.Description)
}

// explanations returns what may show why an operation has not succeeded: its unfinished hooks, or else its workloads.
func (t *tracker) explanations(d *Details) []verdict.Goal {
	if hooks := t.hooks(d.Latest, "Succeeded"); len(hooks) > 0 || !t.Workloads {
		return hooks
	}
	return t.workloads(d.Latest)
}

// hooks returns goals for the Jobs and pods among the operation's hooks, but for those in the given phase.
func (t *tracker) hooks(r *Record, except string) []verdict.Goal {
	var goals []verdict.Goal
	for _, hook := range r.ranHooks() {
		if hook.LastRun.Phase == except || (hook.Kind != "Job" && hook.Kind != "Pod") {
			continue
		}
		target := verdict.Target{Kind: object.Kind{Name: hook.Kind}, Namespace: t.Namespace, Name: hook.Name, Hook: true}
		if items, _ := manifest.ParseRendered(hook.Manifest); len(items) > 0 {
			target.Namespace = cmp.Or(items[0].Namespace, t.Namespace)
		}
		target.AwaitRecreation = true
		goals = append(goals, target.Goal())
	}
	return goals
}

// workloads returns goals that describe the manifest's workloads, and never fail by patience running out.
func (t *tracker) workloads(r *Record) []verdict.Goal {
	items, _ := t.objects(r) // a manifest that cannot be read explains nothing
	var running []manifest.Item
	for _, item := range items {
		if resource, _ := item.Kind.Known(); resource.RunsPods() {
			running = append(running, item)
		}
	}
	objects := verdict.Manifest{Exclude: t.Objects.Exclude}
	objects.Namespace, objects.AwaitRecreation = t.Namespace, true
	return objects.Goals(running)
}
