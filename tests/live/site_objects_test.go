package live_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"settled.k8s/tests/kit"
)

const (
	recordPrefix = "sh.helm.release.v1."
	claimKind    = "PersistentVolumeClaim"
	setKind      = "StatefulSet"
	// unlistedLabel keeps an object out of snapshots, such as a claim that a controller makes in its own time.
	unlistedLabel = "unlisted"
	gadgetGroup   = "differential.test"
	// ownNamespace stands for a site's namespace, so that two sites can be compared.
	ownNamespace = "NAMESPACE"
)

var siteResources = map[string]schema.GroupVersionResource{
	"ConfigMap":  {Version: "v1", Resource: "configmaps"},
	"Secret":     {Version: "v1", Resource: "secrets"},
	"Service":    {Version: "v1", Resource: "services"},
	claimKind:    {Version: "v1", Resource: "persistentvolumeclaims"},
	"Deployment": {Group: "apps", Version: "v1", Resource: "deployments"},
	setKind:      {Group: "apps", Version: "v1", Resource: "statefulsets"},
	"Gadget":     {Group: gadgetGroup, Version: "v1", Resource: "gadgets"},
}

func (s site) resource(kind string) dynamic.ResourceInterface {
	return dynamic.NewForConfigOrDie(config).Resource(siteResources[kind]).Namespace(s.Namespace)
}

// item is an object's identity.
type item struct{ kind, name string }

func (i item) String() string { return i.kind + "/" + i.name }

func sortedItems[V any](sets ...map[item]V) []item {
	var all []item
	for _, set := range sets {
		all = slices.AppendSeq(all, maps.Keys(set))
	}
	slices.SortFunc(all, func(a, b item) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(all)
}

// slots are what varies in an object. "label", "note" and "policy" are metadata, as are "app-label" and "app-note".
// "replicas", "whenScaled" and "whenDeleted" are a StatefulSet's. Any other is a key, a variable, a port or a setting, as suits the kind.
type slots map[string]string

var slotPorts = map[string]int{"one": 81, "two": 82, "app": 83, "other": 84}

// patch renders the slots alone. always goes before them in a Service's ports.
func (i item) patch(given slots, always ...any) args {
	object, list := args{}, always
	for _, slot := range slices.Sorted(maps.Keys(given)) {
		value, part := given[slot], args{}
		switch {
		case strings.HasSuffix(slot, "label"):
			part["metadata"] = args{"labels": args{slot: value}}
		case strings.HasSuffix(slot, "note"):
			part["metadata"] = args{"annotations": args{slot: value}}
		case slot == "policy":
			part["metadata"] = args{"annotations": args{"helm.sh/resource-policy": value}}
		case slot == "replicas" || strings.HasPrefix(slot, "when"):
		case i.kind == "ConfigMap":
			part["data"] = args{slot: value}
		case i.kind == "Secret":
			part["data"] = args{slot: base64.StdEncoding.EncodeToString([]byte(value))}
		case i.kind == "Gadget":
			part["spec"] = args{"settings": args{slot: value}}
		case i.kind == "Service":
			list = append(list, args{"name": slot, "port": slotPorts[slot], "appProtocol": value})
		case i.kind == "Deployment" || i.kind == setKind:
			list = append(list, args{"name": slot, "value": value})
		}
		object = merged(object, part)
	}
	switch i.kind {
	case "Service":
		if list != nil {
			object["spec"] = args{"ports": list}
		}
	case "Deployment", setKind:
		container := args{"name": "app", "image": kit.Image(1)}
		if list != nil {
			container["env"] = list
		}
		object["spec"] = args{"template": args{"spec": args{"containers": []any{container}}}}
	}
	return object
}

// with renders the whole object. Only a StatefulSet makes pods, whose claims are never bound.
func (i item) with(given slots) args {
	object := args{
		"apiVersion": siteResources[i.kind].GroupVersion().String(), "kind": i.kind, "metadata": args{"name": i.name},
	}
	switch i.kind {
	case "Service":
		object["spec"] = args{"clusterIP": "None"} // many histories would use up the cluster's addresses
		return merged(object, i.patch(given, args{"name": "http", "port": 80}))
	case "Deployment":
		labels := args{"app": i.name}
		object["spec"] = args{
			"replicas": 0, "selector": args{"matchLabels": labels},
			"template": args{"metadata": args{"labels": labels}},
		}
	case setKind:
		labels := args{"app": i.name}
		replicas, _ := strconv.Atoi(given["replicas"]) // 0 without the slot
		claim := unlisted(args{"metadata": args{"name": "data"}, "spec": item{claimKind, "data"}.with(nil)["spec"]})
		object["spec"] = args{
			"replicas": replicas, "selector": args{"matchLabels": labels}, "template": args{"metadata": args{"labels": labels}},
			"podManagementPolicy": "Parallel", "updateStrategy": args{"type": "OnDelete"}, "volumeClaimTemplates": []any{claim},
			"persistentVolumeClaimRetentionPolicy": args{
				"whenScaled": cmp.Or(given["whenScaled"], "Retain"), "whenDeleted": cmp.Or(given["whenDeleted"], "Retain"),
			},
		}
	case claimKind:
		object["spec"] = args{
			"storageClassName": "", "accessModes": []any{"ReadWriteOnce"},
			"resources": args{"requests": args{"storage": "1Mi"}},
		}
	case "Gadget":
		object["spec"] = args{"size": 1}
	}
	return merged(object, i.patch(given))
}

func unlisted(object args) args {
	return merged(object, args{"metadata": args{"labels": args{unlistedLabel: "true"}}})
}

// asHook makes an object a hook. An empty policy is Helm's default, which leaves it in place after its run.
func asHook(object args, event, policy string) args {
	annotations := args{"helm.sh/hook": event}
	if policy != "" {
		annotations["helm.sh/hook-delete-policy"] = policy
	}
	return merged(object, args{"metadata": args{"annotations": annotations}})
}

// leaves are an object's fields by their paths, without what the cluster writes by itself.
type leaves map[string]string

var writtenByTheCluster = []string{
	"status", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "finalizers", "namespace",
	"deployment.kubernetes.io/revision", "protocol", "targetPort",
}

func leavesOf(object args) leaves {
	all := leaves{}
	all.add("", object)
	for path, value := range all {
		if object["kind"] == "Secret" && strings.HasPrefix(path, ".data.") {
			plain, _ := base64.StdEncoding.DecodeString(value) // the server has checked it
			all[path] = string(plain)
		}
	}
	return all
}

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case args:
		for key, inner := range value {
			if !slices.Contains(writtenByTheCluster, key) {
				l.add(path+"."+key, inner)
			}
		}
	case []any:
		for index, inner := range value {
			var key any = index
			if entry, is := inner.(args); is && entry["name"] != nil {
				key = entry["name"]
			}
			l.add(fmt.Sprintf("%s[%v]", path, key), inner)
		}
	default:
		l[path] = fmt.Sprint(value)
	}
}

// differences lists the paths at which the two differ.
func (l leaves) differences(other leaves) []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(l)), maps.Keys(other))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return l[path] == other[path] })
}

// sighting is a live object. The zero one is an object that does not exist.
type sighting struct {
	leaves
	uid     types.UID
	created time.Time
	// owners says which fields Helm and the application manage.
	owners string
}

func ownersOf(o metav1.Object) (owners string) {
	for _, entry := range o.GetManagedFields() {
		if entry.Manager == "helm" || entry.Manager == "app" {
			owners += fmt.Sprintln(entry.Manager, entry.Operation, entry.FieldsV1)
		}
	}
	return owners
}

func (o sighting) exists() bool { return o.uid != "" }

func (o sighting) same(other sighting) bool {
	return o.uid == other.uid && maps.Equal(o.leaves, other.leaves)
}

// ours reports whether it has the three marks of the release shop.
func (o sighting) ours() bool {
	return o.leaves[".metadata.labels.app.kubernetes.io/managed-by"] == "Helm" &&
		o.leaves[".metadata.annotations.meta.helm.sh/release-name"] == "shop" &&
		o.leaves[".metadata.annotations.meta.helm.sh/release-namespace"] == ownNamespace
}

// snapshot returns the site's objects, apart from Helm's records, once none is on its way out.
func (s site) snapshot() map[item]sighting {
	s.t.Helper()
	return s.snapshotOf(s.kinds...)
}

func (s site) snapshotOf(kinds ...string) (all map[item]sighting) {
	s.t.Helper()
	s.until("deleted objects are gone", func() bool {
		all = map[item]sighting{}
		for _, kind := range kinds {
			list, err := s.resource(kind).List(s.t.Context(), metav1.ListOptions{LabelSelector: "owner!=helm,!" + unlistedLabel})
			check(s.t, err)
			for _, o := range list.Items {
				if o.GetDeletionTimestamp() != nil {
					return false
				}
				fields := leavesOf(o.Object)
				for path, value := range fields {
					fields[path] = strings.ReplaceAll(value, s.Namespace, ownNamespace)
				}
				created := o.GetCreationTimestamp().Time
				all[item{kind, o.GetName()}] = sighting{fields, o.GetUID(), created, ownersOf(&o)}
			}
		}
		return true
	})
	// A controller makes this one in its own time.
	delete(all, item{"ConfigMap", "kube-root-ca.crt"})
	return all
}

// contrast says how two snapshots differ in content.
func contrast(got, want map[item]sighting) (lines []string) {
	for _, i := range sortedItems(got, want) {
		if got[i].exists() != want[i].exists() {
			lines = append(lines, fmt.Sprintf("%s exists: %t, want %t", i, got[i].exists(), want[i].exists()))
			continue
		}
		for _, path := range got[i].differences(want[i].leaves) {
			is, wanted := got[i].leaves[path], want[i].leaves[path]
			lines = append(lines, fmt.Sprintf("%s %s is %q, want %q", i, path, is, wanted))
		}
	}
	return lines
}
