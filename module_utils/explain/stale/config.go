package stale

import (
	"reflect"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"settled.k8s/module_utils/judge/podconfig"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/outcome"
)

const (
	// The API server compacts etcd every 5 minutes, up to where it was the time before.
	historyKept = 10 * time.Minute
	// An object is followed back through this many writes.
	maxVersions = 5
)

// Release is the Details of a Helm release.
type Release interface {
	LatestUpgrade() (begun time.Time, before, after map[object.Ref]map[string]any)
}

// upgrade is a release's latest. Its manifests are nil if they are not known.
type upgrade struct {
	begun         time.Time
	before, after map[object.Ref]map[string]any
}

// config is a ConfigMap or a Secret. Only its metadata may be at hand.
type config struct {
	object.Object
	ref object.Ref
	// upgrade is set for a release's object.
	upgrade func() upgrade
}

func resourceOf(ref object.Ref) object.Resource {
	if ref.Kind == object.Secrets.Kind {
		return object.Secrets
	}
	return object.ConfigMaps
}

func configsOf(all []*outcome.Result) map[object.Ref]*config {
	configs, upgrades := map[object.Ref]*config{}, map[*outcome.Result]func() upgrade{}
	for _, r := range all {
		if release, is := r.Listing.Details.(Release); is {
			upgrades[r] = sync.OnceValue(func() (u upgrade) {
				u.begun, u.before, u.after = release.LatestUpgrade()
				return u
			})
		}
		ref := r.Subject
		if r.Clues.Object != nil && ref == resourceOf(ref).Ref(ref.Namespace, ref.Name) {
			configs[ref] = &config{r.Clues.Object, ref, upgrades[r.Whole]}
		}
	}
	return configs
}

// configNamed reads one that is not the task's. It returns nil if that fails.
func (f *finder) configNamed(ref object.Ref) *config {
	if c := f.configs[ref]; c != nil {
		return c
	}
	q := object.Query{Resource: resourceOf(ref), Namespace: ref.Namespace, Name: ref.Name, Detail: object.Metadata}
	for _, o := range f.list(q) {
		return &config{Object: o, ref: ref}
	}
	return nil
}

// lastWrite returns when a manager that has some of the data last wrote. The time moves with any of its fields, so it
// proves a change of the data only if the manager has nothing else, and has not merely created the object.
func lastWrite(o object.Object) (at time.Time, proves bool) {
	at, _ = object.LastWrite(o, object.SpecWrite)
	ofData, _ := object.LastWrite(o, func(part string) bool { return part == object.DataOnly })
	return at, ofData.Equal(at) && at.After(o.GetCreationTimestamp().Time)
}

// byHelm reports whether the release's manifests are to tell. Helm writes labels and data as one manager.
func (c *config) byHelm() bool {
	_, proves := lastWrite(c)
	return c.upgrade != nil && !proves
}

// mayHaveChanged decides without a read.
func (c *config) mayHaveChanged(use podconfig.Use, since time.Time) bool {
	written, _ := lastWrite(c)
	if !written.After(since) || !c.byHelm() {
		return written.After(since)
	}
	u, key := c.upgrade(), inManifest(c.ref)
	before, after := u.before[key], u.after[key]
	return before != nil && after != nil && !written.Before(u.begun) &&
		use.Differs(podconfig.DataOf(key.Kind, before), podconfig.DataOf(key.Kind, after))
}

// restarts reports whether the upgrade that wrote c has also replaced the workload's pods, as a checksum in an
// annotation makes it do.
func (c *config) restarts(w workload) bool {
	if !c.byHelm() || w.byDeletion {
		return false
	}
	template := func(objects map[object.Ref]map[string]any) any {
		found, _, _ := unstructured.NestedFieldNoCopy(objects[inManifest(w.Subject)], "spec", "template")
		return found
	}
	return !reflect.DeepEqual(template(c.upgrade().before), template(c.upgrade().after))
}

func inManifest(ref object.Ref) object.Ref {
	ref.APIVersion = ""
	return ref
}

// changedSince compares the data with what it was at a time, as far back as the server still has its versions.
func (f *finder) changedSince(c *config, use podconfig.Use, since time.Time) bool {
	if may := c.mayHaveChanged(use, since); !may || c.byHelm() {
		return may
	}
	oldest := c.Object
	for range maxVersions {
		if written, _ := lastWrite(oldest); !written.After(since) {
			break
		}
		earlier := f.version(c.ref, oldest, -1)
		if earlier == nil {
			break
		}
		oldest = earlier
	}
	if written, proves := lastWrite(oldest); proves && written.After(since) {
		return true
	}
	if oldest == c.Object {
		return false
	}
	now := f.version(c.ref, c, 0)
	data := func(o object.Object) podconfig.Data { return podconfig.DataOf(c.ref.Kind, object.Fields(o)) }
	return now != nil && use.Differs(data(oldest), data(now))
}

// version reads the whole of o as it was at an offset from its last write, or returns nil.
func (f *finder) version(ref object.Ref, o object.Object, offset int64) object.Object {
	number, err := strconv.ParseInt(o.GetResourceVersion(), 10, 64)
	if err != nil || number+offset < 1 {
		return nil
	}
	at := strconv.FormatInt(number+offset, 10)
	q := object.Query{Resource: resourceOf(ref), Namespace: ref.Namespace, Name: ref.Name, At: at}
	for _, found := range f.list(q) {
		// A server that does not know the parameter sends the latest.
		if (found.GetResourceVersion() == o.GetResourceVersion()) == (offset == 0) {
			return found
		}
	}
	return nil
}
