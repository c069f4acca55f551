package release

import (
	"cmp"
	"slices"

	helmv3 "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/target"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/model/verdict"
)

// ObjectNamespace is where the objects go that name no namespace. Flux can keep the record in another.
func (r *Record) ObjectNamespace(stored string) string {
	if len(validation.IsDNS1123Label(r.Namespace)) > 0 {
		return stored
	}
	return r.Namespace
}

// ObjectNamespace is that of the latest record.
func (d *Details) ObjectNamespace() string {
	return cmp.Or(d.Latest, &Record{}).ObjectNamespace(d.Namespace)
}

// parsed is what has been read of a record's manifest.
type parsed struct {
	items     []manifest.Item
	err       error
	hasItems  bool
	templates []template
	secrets   []map[string]any
	public    func(string) bool
	masked    bool
}

func (r *Record) items() ([]manifest.Item, error) {
	if !r.parsed.hasItems {
		r.parsed.items, r.parsed.err = manifest.ParseRendered(r.Manifest)
		r.parsed.hasItems = true
	}
	return r.parsed.items, r.parsed.err
}

// Since 3.2, Helm gives these to all of a release's objects but its hooks (helm pkg/action/validate.go).
var helmLabels = map[string]string{"app.kubernetes.io/managed-by": "Helm"}

// deployed adds the objects of a deployed revision as its parts.
func (t *Tracker) deployed(v verdict.Verdict, d *Details) verdict.Verdict {
	v = v.Pass("%s is deployed", d.Label())
	if !t.Workloads {
		return v
	}
	items, err := d.Latest.items()
	if err != nil {
		return v.Fail(reason.ReleaseUnreadable, "the manifest in the record %s cannot be read", d.Entries[0].GetName()).
			Because(err)
	}
	if name := t.Objects.UnknownContainer(items); name != "" {
		return v.Wait(reason.VersionMismatch, "%s has no container %s", d.Label(), name)
	}
	if len(items) == 0 {
		v = v.Warn("%s has no objects", d.Label())
	}
	for _, item := range items {
		if item.Name == "" {
			v = v.Warn("its %s %s* has only a generateName, so it was not checked", item.Kind.Name, item.GenerateName)
		}
	}
	// Helm applies before it records, so a read made after this one cannot show the old spec.
	objects := t.Objects
	objects.Namespace, objects.After = d.ObjectNamespace(), string(d.Entries[0].GetUID())
	hooks := objects.Parts(d.Latest.lastingHooks(objects.Namespace), verdict.MayBeGone)
	objects.AddedLabels = helmLabels
	v.Parts = append(objects.Parts(items, verdict.Installed), hooks...)
	return v
}

// uninstalled waits for the objects of the last record that was seen. Helm deletes them before
// the record, and does not wait for them to go.
func (t *Tracker) uninstalled(v verdict.Verdict) verdict.Verdict {
	v = v.Pass("is not installed")
	if t.lastSeen == nil || !t.Workloads {
		return v
	}
	items, _ := t.lastSeen.items() // what cannot be read cannot be waited for
	var objects target.Manifest
	objects.Namespace, objects.After = t.lastSeen.ObjectNamespace(t.Namespace), "uninstalled/"+t.Key()
	objects.Exclude = t.Objects.Exclude
	v.Parts = objects.Deletions(items)
	return v
}

// explanations returns what may show why an operation has not succeeded: its unfinished hooks, or else its workloads.
func (t *Tracker) explanations(in verdict.Input, d *Details) []verdict.Part {
	var hooks []verdict.Goal
	for _, h := range d.Latest.RanHooks() {
		if h.LastRun.Phase != helmv3.HookPhaseSucceeded {
			goals, _ := t.hookGoals(in, d, h, d.Entries[0].GetCreationTimestamp().Time) // they only explain
			hooks = append(hooks, goals...)
		}
	}
	if len(hooks) > 0 || !t.Workloads {
		return verdict.Explains.Parts(hooks...)
	}
	return verdict.Explains.Parts(t.workloads(d)...)
}

// workloads returns goals that describe the manifest's workloads, and never fail by patience running out.
func (t *Tracker) workloads(d *Details) []verdict.Goal {
	items, _ := d.Latest.items() // a manifest that cannot be read explains nothing
	running := slices.DeleteFunc(slices.Clone(items), func(item manifest.Item) bool {
		kind, _ := registry.Known(item.Kind)
		return !kind.RunsPods
	})
	var objects target.Manifest
	objects.Namespace, objects.Exclude, objects.AwaitRecreation = d.ObjectNamespace(), t.Objects.Exclude, true
	objects.AddedLabels = helmLabels
	return objects.Goals(running)
}
