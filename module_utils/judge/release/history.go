package release

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	helmv3 "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/text/redact"
)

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
	return object.Query{
		Resource: s.Driver, Namespace: s.Namespace, Selector: labels.Set{"owner": "helm", "name": s.Name}.String(),
	}
}

// Entry is a revision as its labels show it.
type Entry struct {
	object.Object
	Revision int
	Status   helmv3.Status
}

// history reads a release's records: the metadata of all, and the bodies of the few that matter.
type history struct {
	Storage
	// entries has the newest first.
	entries []Entry
	// decoded has the bodies that this look has used, and earlier those of the look before.
	decoded, earlier map[int]*decoded
	// every is what all returned when the latest record was at the version everyAt.
	every   []*Record
	everyAt string
	// secrets gets those of each record.
	secrets *redact.Secrets
}

type decoded struct {
	version string // of the object
	record  *Record
	err     error
}

func (h *history) list(view object.View, after string) object.ReadResult {
	q := h.query()
	q.Detail, q.Series, q.After = object.Metadata, h.prefix(), after
	seen := view.Read(q)
	h.entries, h.decoded, h.earlier = nil, map[int]*decoded{}, h.decoded
	for _, o := range seen.Items {
		if revision, err := strconv.Atoi(strings.TrimPrefix(o.GetName(), h.prefix())); err == nil {
			h.entries = append(h.entries, Entry{o, revision, helmv3.Status(o.GetLabels()["status"])})
		}
	}
	slices.SortFunc(h.entries, func(a, b Entry) int { return b.Revision - a.Revision })
	return seen
}

func versionOf(o object.Object) string { return string(o.GetUID()) + "/" + o.GetResourceVersion() }

// body returns an entry's record. Without one or an error, it is yet to be read, or has just been deleted.
func (h *history) body(view object.View, e Entry) (*Record, object.ReadResult, error) {
	if known := cmp.Or(h.decoded[e.Revision], h.earlier[e.Revision]); known != nil && known.version == versionOf(e) {
		h.decoded[e.Revision] = known
		if known.record != nil {
			known.record.maskAs(h.secrets, e)
		}
		return known.record, object.ReadResult{State: object.Loaded}, known.err
	}
	seen := view.Read(
		object.Query{Resource: h.Driver, Namespace: h.Namespace, Name: e.GetName(), Once: true, After: versionOf(e)},
	)
	if seen.One() == nil {
		return nil, seen, nil
	}
	record, err := h.decode(seen.One())
	h.decoded[e.Revision] = &decoded{versionOf(e), record, err}
	return record, seen, err
}

func storedIn(o object.Object) []byte {
	switch o := o.(type) {
	case *corev1.Secret:
		return o.Data["release"]
	case *corev1.ConfigMap:
		return []byte(o.Data["release"])
	}
	return nil
}

func (h *history) decode(o object.Object) (*Record, error) {
	record, err := Decode(storedIn(o))
	if err != nil {
		return nil, err
	}
	record.maskAs(h.secrets, o)
	return record, nil
}

// all decodes every record, oldest first. Those that cannot be read are left out, as Helm does.
func (h *history) all(view object.View) []*Record {
	q := h.query()
	q.Once, q.After = true, versionOf(h.entries[0])
	if h.everyAt == q.After {
		return h.every
	}
	seen := view.Read(q)
	if seen.State != object.Loaded {
		return nil
	}
	var records []*Record
	for _, o := range seen.Items {
		if record, err := h.decode(o); err == nil {
			summary := &Record{Version: record.Version, Info: record.Info}
			summary.Chart.Metadata = record.Chart.Metadata
			records = append(records, summary)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int { return a.Version - b.Version })
	h.every, h.everyAt = records, q.After
	return records
}
