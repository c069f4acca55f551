package release

import (
	"time"

	helmv3 "helm.sh/helm/v3/pkg/release"

	"settled.k8s/module_utils/model/verdict"
)

// The search for a good revision decodes at most this many records.
const maxSearched = 10

// findGood sets the last good revision before the latest: the newest that Helm finished, and
// that is not known never to have worked.
func (t *Tracker) findGood(in verdict.Input, d *Details) {
	deployed := d.Latest.Info.Status == helmv3.StatusDeployed
	finished, whole := t.finished(in, func(e Entry, r *Record) bool {
		// What a deployed rollback has copied is no alternative to it.
		copied := deployed && d.Latest.RollbackTarget() == e.Revision
		if copied || e.GetAnnotations()[FailedWith] != "" || (r != nil && t.neverRan(in, r)) {
			return false
		}
		d.Fallback = e.Revision
		return true
	})
	d.NeverDeployed = whole && finished == 0 && !deployed
	d.NeverRan = !Locked(d.Latest.Info.Status) && t.neverRan(in, d.Latest)
}

// A revision is new for a while after Helm's last write. Backups and relabelling write to old records too, so its
// operation must also have begun not long before.
const newAfterEnd, newAfterStart = 15 * time.Minute, time.Hour

// isNew reports whether the latest revision is new, or has been at some time in this wait.
func (t *Tracker) isNew(in verdict.Input, d *Details) bool {
	now, began := in.ServerTime(), d.Latest.Info.LastDeployed
	recent := now.Sub(d.lastWrite()) < newAfterEnd && (began.IsZero() || now.Sub(began.Time) < newAfterStart)
	if recent || Locked(d.Latest.Info.Status) {
		t.newRevision = d.Entries[0].Revision
	}
	return t.newRevision == d.Entries[0].Revision
}

// finished offers accept the revisions before the latest that Helm finished, newest first, until it takes one.
// It returns how many it offered, and whether it saw the whole history. It stops at a record that is out of reach, and
// at an uninstall.
func (t *Tracker) finished(in verdict.Input, accept func(Entry, *Record) bool) (count int, whole bool) {
	entries, searched := t.history.entries, 0
	for i, e := range entries[1:] {
		if e.Status == helmv3.StatusUninstalled {
			return count, false
		}
		if e.Status != helmv3.StatusDeployed && e.Status != helmv3.StatusSuperseded {
			continue
		}
		searched++
		if searched > maxSearched {
			return count, false
		}
		record, _, _ := t.history.body(in, e)
		if e.Status == helmv3.StatusSuperseded {
			if record == nil || record.EndsALife() {
				return count, false
			}
			ended, known := t.ended(in, record, entries[i])
			if !known {
				return count, false
			}
			if !ended {
				continue
			}
		}
		count++
		if accept(e, record) {
			return count, true
		}
	}
	return count, entries[len(entries)-1].Revision == 1
}

// ended reports whether a superseded revision's operation had succeeded. A rollback keeps one
// description from start to end, so one that never ended shows only by the failed rollback after it.
func (t *Tracker) ended(in verdict.Input, r *Record, next Entry) (ended, known bool) {
	if !r.Succeeded() || !r.IsRollback() || next.Status == helmv3.StatusDeployed {
		return r.Succeeded(), true
	}
	following, _, _ := t.history.body(in, next)
	if following == nil {
		return false, false
	}
	return !following.failedToRollBack(), true
}

// unfinished returns the records after the last good revision, the latest first.
func (t *Tracker) unfinished(in verdict.Input, d *Details) []*Record {
	records := []*Record{d.Latest}
	for _, e := range d.Entries[1:min(len(d.Entries), maxSearched)] {
		if e.Revision <= d.Fallback || e.Status == helmv3.StatusUninstalled {
			break
		}
		if record, _, _ := t.history.body(in, e); record != nil {
			records = append(records, record)
		}
	}
	return records
}
