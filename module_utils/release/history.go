package release

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/object"
)

// The search for a good revision decodes at most this many records.
const maxSearched = 10

// Storage says where a release's records are.
type Storage struct {
	// Driver is Secrets or ConfigMaps.
	Driver          object.Resource
	Namespace, Name string
}

func (s Storage) prefix() string { return "sh.helm.release.v1." + s.Name + ".v" }

// RecordName is the name of the object that holds a revision.
func (s Storage) RecordName(revision int) string { return s.prefix() + strconv.Itoa(revision) }

func (s Storage) query() object.Query {
	return object.Query{Resource: s.Driver, Namespace: s.Namespace, Selector: labels.Set{"owner": "helm", "name": s.Name}.String()}
}

// Entry is a revision as its labels show it.
type Entry struct {
	object.Object
	Revision int
	Status   string
}

// history reads a release's records: the metadata of all, and the bodies of the few that matter.
type history struct {
	Storage
	// entries has the newest first.
	entries []Entry
	decoded map[int]*decoded
	// every is what all returned when the latest record was at the version everyAt.
	every   []*Record
	everyAt string
	// onDecode is shown each record once.
	onDecode func(*Record)
}

type decoded struct {
	version string // of the object
	record  *Record
	err     error
}

func (h *history) list(view object.View, epoch string) object.Seen {
	q := h.query()
	q.Detail, q.Series, q.Epoch = object.Metadata, h.prefix(), epoch
	seen := view.Read(q)
	h.entries = nil
	for _, o := range seen.Items {
		if revision, err := strconv.Atoi(strings.TrimPrefix(o.GetName(), h.prefix())); err == nil {
			h.entries = append(h.entries, Entry{o, revision, o.GetLabels()["status"]})
		}
	}
	slices.SortFunc(h.entries, func(a, b Entry) int { return b.Revision - a.Revision })
	return seen
}

func versionOf(o object.Object) string { return string(o.GetUID()) + "/" + o.GetResourceVersion() }

// body returns an entry's record. Without one or an error, it is yet to be read, or has just been deleted.
func (h *history) body(view object.View, e Entry) (*Record, object.Seen, error) {
	if known := h.decoded[e.Revision]; known != nil && known.version == versionOf(e) {
		return known.record, object.Seen{Sight: object.Loaded}, known.err
	}
	seen := view.Read(object.Query{Resource: h.Driver, Namespace: h.Namespace, Name: e.GetName(), Once: true, Epoch: versionOf(e)})
	if seen.One() == nil {
		return nil, seen, nil
	}
	record, err := h.decode(seen.One())
	if h.decoded == nil || len(h.decoded) > 2*maxSearched {
		h.decoded = map[int]*decoded{}
	}
	h.decoded[e.Revision] = &decoded{versionOf(e), record, err}
	return record, seen, err
}

func (h *history) decode(o object.Object) (*Record, error) {
	var stored []byte
	switch o := o.(type) {
	case *corev1.Secret:
		stored = o.Data["release"]
	case *corev1.ConfigMap:
		stored = []byte(o.Data["release"])
	}
	record, err := Decode(stored)
	if err != nil {
		return nil, fmt.Errorf("the record %s cannot be read: %w", h.Driver.Ref("", o.GetName()), err)
	}
	if h.onDecode != nil {
		h.onDecode(record)
	}
	return record, nil
}

// all decodes every record, oldest first. Those that cannot be read are left out, as Helm does.
func (h *history) all(view object.View) []*Record {
	q := h.query()
	q.Once, q.Epoch = true, versionOf(h.entries[0])
	if h.everyAt == q.Epoch {
		return h.every
	}
	seen := view.Read(q)
	if seen.Sight != object.Loaded {
		return nil
	}
	var records []*Record
	for _, o := range seen.Items {
		if record, err := h.decode(o); err == nil {
			record.Manifest, record.Config, record.Hooks = "", nil, nil
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int { return a.Version - b.Version })
	h.every, h.everyAt = records, q.Epoch
	return records
}

// lastGood returns the newest revision before the latest that truly succeeded, or 0.
// It is unsure if a record that might be that one is out of reach.
func (h *history) lastGood(view object.View) (revision int, sure bool) {
	searched := 0
	for i, e := range h.entries[1:] {
		switch e.Status {
		case Deployed:
			return e.Revision, true
		case Uninstalled:
			return 0, true
		case Superseded:
		default:
			continue
		}
		if searched++; searched > maxSearched {
			return 0, false
		}
		record, _, _ := h.body(view, e)
		if record == nil {
			return 0, false
		}
		if strings.HasPrefix(record.Info.Description, "Uninstallation complete") {
			return 0, true // all before it is of an earlier life
		}
		good := succeeded(record.Info.Description)
		if good && record.IsRollback() && h.entries[i].Status != Deployed {
			// A rollback keeps one description from start to end. One that never ended is superseded by a failed rollback.
			next, _, _ := h.body(view, h.entries[i])
			if next == nil {
				return 0, false
			}
			good = !next.IsRollback() || !strings.Contains(next.Info.Description, "failed")
		}
		if good {
			return e.Revision, true
		}
	}
	return 0, h.entries[len(h.entries)-1].Revision == 1
}

// succeeded reads the description of a superseded record. Helm also supersedes failed and pending
// ones (helm pkg/action/upgrade.go, rollback.go), and --description can be anything.
func succeeded(description string) bool {
	bad := []string{"Preparing upgrade", "Initial install underway", "Deletion in progress", "unlocked from stale", `" failed`, `"failed"`, MarkedFailed}
	return !slices.ContainsFunc(bad, func(words string) bool { return strings.Contains(description, words) })
}
