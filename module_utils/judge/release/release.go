package release

import (
	"fmt"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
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
	Objects   target.Manifest
	Workloads bool
	// Repairs is set if the task may repair, so that another repair's rollback is no surprise.
	Repairs bool
	// WithHistory reads every record. WithFallback finds the good revision even before a deployed one,
	// and WithHooks looks for running hooks even if no operation holds the release.
	WithHistory, WithFallback, WithHooks bool
}

// Details is what was seen of a release.
type Details struct {
	Storage
	// Latest is nil if the release is absent or unreadable.
	Latest  *Record
	Entries []Entry
	// Fallback is the last good revision before the latest, or 0.
	Fallback int
	// NeverDeployed is set if Helm has surely finished no revision. NeverRan is set if no operation holds
	// the latest, and its pods never came up.
	NeverDeployed, NeverRan bool
	// New is set if the latest revision has been made just before the wait, or during it.
	New bool
	// RunningHook names a hook that outlives its operation.
	RunningHook string
	// Counts is set if the latest revision is the one that the user means.
	Counts bool
	// Upcoming is set while a HelmChart's installer has yet to act on its spec.
	Upcoming bool
	// Owner names the HelmChart that the release was reached through.
	Owner   string
	History []*Record

	// previous holds the record that the latest has superseded, if that was needed.
	previous object.Object
}

// Goal returns the wait for the target.
func (t Target) Goal() verdict.Goal { return NewTracker(t) }

// Tracker is a release and the memory of its earlier looks.
type Tracker struct {
	Target
	history history
	// followed is the first revision that counted, and 0 while none has.
	followed         int
	followedRollback bool
	// newRevision is the last that was seen while it was new.
	newRevision int
	// lastSeen is the latest record as it last was, which outlives an uninstall.
	lastSeen                   *Record
	hookProbes, workloadProbes probes
}

// NewTracker returns one that has seen nothing yet.
func NewTracker(t Target) *Tracker {
	return &Tracker{Target: t, history: history{Storage: t.Storage, secrets: t.Objects.Secrets}}
}

// Unfollow forgets which revision was waited for.
func (t *Tracker) Unfollow() { t.followed = 0 }

// Key implements verdict.Goal.
func (t *Tracker) Key() string { return "release/" + t.Namespace + "/" + t.Name }

func (t *Tracker) ref() object.Ref {
	return object.Ref{Kind: Kind, Namespace: t.Namespace, Name: t.Name}
}

// Judge implements verdict.Goal.
func (t *Tracker) Judge(in verdict.Input) verdict.Verdict {
	v, d, ok := t.Read(in, verdict.About(t.ref()), "")
	if !ok {
		return v
	}
	return t.JudgeHistory(in, v, d)
}

// Read looks at the history. If that gives no basis for a verdict, ok is false and v says why.
func (t *Tracker) Read(in verdict.Input, v verdict.Verdict, after string) (_ verdict.Verdict, d *Details, ok bool) {
	d = &Details{Storage: t.Storage}
	v.Listing.Details = d
	if seen := t.history.list(in, after); seen.State != object.Loaded {
		return v.Unread(seen), d, false
	}
	d.Entries = t.history.entries
	if len(d.Entries) == 0 {
		return v, d, true
	}
	latest, seen, err := t.history.body(in, d.Entries[0])
	if err != nil {
		record := t.Driver.Ref("", d.Entries[0].GetName())
		return v.Fail(reason.ReleaseUnreadable, "the record %s cannot be read", record).Because(err), d, false
	}
	if latest == nil {
		return v.Unread(seen), d, false
	}
	t.lastSeen = latest
	if latest.Info.Status == helmv3.StatusUninstalled {
		return v, d, true
	}
	d.Latest, v.Rollout.Revision = latest, int64(d.Entries[0].Revision)
	d.New = t.isNew(in, d)
	if latest.Info.Status != helmv3.StatusDeployed || t.WithFallback {
		t.findGood(in, d)
	}
	if t.WithHooks && !Locked(latest.Info.Status) {
		hooks := t.probeHooks(in, d)
		d.RunningHook, v.Err = hooks.running, hooks.err
	}
	if t.WithHistory {
		d.History = t.history.all(in)
	}
	return v, d, true
}

// Label reads "revision 3 (shop-2.4.1)".
func (d *Details) Label() string {
	return fmt.Sprintf("revision %d (%s)", d.Entries[0].Revision, d.Latest.ChartName())
}

// JudgeHistory judges what Read has returned.
func (t *Tracker) JudgeHistory(in verdict.Input, v verdict.Verdict, d *Details) verdict.Verdict {
	if d.Latest == nil {
		return t.absent(v)
	}
	status := d.Latest.Info.Status
	mismatch := t.Version.mismatch(d.Entries[0].Revision, d.Latest)
	d.Counts = mismatch == ""
	if t.Want == WantDeployed {
		v = t.follow(in, v, d)
		if v.State == verdict.Failed {
			return v
		}
	}
	switch {
	case Locked(status):
		return t.locked(in, v, d)
	case t.Want == WantAbsent:
		return v.Wait(reason.Progressing, "is still installed").Because(fmt.Sprintf("%s is %s", d.Label(), status))
	case t.Want == WantUnlocked:
		return v.Pass("no operation holds it").Because(fmt.Sprintf("%s is %s", d.Label(), status))
	case !d.Counts:
		return v.Wait(reason.VersionMismatch, "%s is %s, but %s", d.Label(), status, mismatch)
	case status != helmv3.StatusDeployed:
		return t.Failed(in, v, d)
	}
	t.readPrevious(in, d)
	return t.deployed(v, d)
}

func (t *Tracker) absent(v verdict.Verdict) verdict.Verdict {
	switch {
	case t.Want == WantAbsent:
		return t.uninstalled(v)
	case t.Want == WantUnlocked:
		return v.Pass("is not installed")
	case t.followed != 0:
		return v.Fail(reason.Deleted, "was uninstalled during the wait")
	}
	return v.Wait(reason.NotFound, "is not installed (no %s of it)", t.Driver.Plural)
}

// follow fails the wait if the revision that it is for has been replaced by one that does not count.
func (t *Tracker) follow(in verdict.Input, v verdict.Verdict, d *Details) verdict.Verdict {
	latest := d.Entries[0].Revision
	if t.followed == 0 && d.Counts && !t.Objects.Endless && d.Latest.Info.Status != helmv3.StatusUninstalling {
		t.followed, t.followedRollback = latest, d.Latest.IsRollback()
	}
	if pinned := t.Version.Revision; pinned != 0 && latest > pinned && (t.followed == 0 || !d.Latest.IsRollback()) {
		return v.Fail(reason.Superseded, "revision %d was replaced by %s", pinned, d.Label())
	}
	if t.followed == 0 || latest <= t.followed {
		return v
	}
	if d.Latest.IsRollback() && !t.followedRollback {
		var why string
		if len(d.Entries) > 1 {
			previous, _, _ := t.history.body(in, d.Entries[1])
			if previous != nil && previous.Info.Status == helmv3.StatusFailed {
				why = previous.Info.Description
			}
		}
		if repaired := d.HeldByRepair() || strings.Contains(why, MarkedFailed); !repaired || !t.Repairs {
			return v.Fail(reason.RolledBack, "revision %d was rolled back during the wait. %s", t.followed, why)
		}
		t.followed = 0
		return v
	}
	if !d.Counts {
		return v.Fail(reason.Superseded, "revision %d was replaced by %s", t.followed, d.Label())
	}
	return v.Warn("revision %d replaced revision %d during the wait, and was followed", latest, t.followed)
}

// Failed is the verdict on a latest revision that is neither deployed nor pending.
func (t *Tracker) Failed(in verdict.Input, v verdict.Verdict, d *Details) verdict.Verdict {
	v.Parts = t.explanations(in, d)
	t.unfinished(in, d) // Helm's error may quote the values of any of them
	if status := d.Latest.Info.Status; status != helmv3.StatusFailed {
		return v.Fail(reason.ReleaseFailed, "%s is %s, and no later one is deployed", d.Label(), status)
	}
	return v.Fail(reason.ReleaseFailed, "%s has failed", d.Label()).Because(d.Latest.whyFailed())
}
